"""`service install`: from whatever runs now to a service that the system looks after."""

import asyncio

from pixelwright.errors import MachineProblem
from pixelwright.service.presence import ensure_service, stop_service
from pixelwright.service.stored_settings import ensure_token, given_here, store_settings
from pixelwright.service.units import SystemUnit
from pixelwright.settings import Settings


async def install_service(unit: SystemUnit, settings: Settings) -> None:
    """Settings that are not set here stay as stored, since an editor may have given them."""
    store_settings(given_here(settings))
    ensure_token()
    was_running = await stop_service()
    try:
        await asyncio.to_thread(unit.install)
    except MachineProblem:
        if was_running:
            await ensure_service()
        raise
    await ensure_service()
