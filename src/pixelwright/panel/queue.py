"""One panel's queue: one conversation at a time, and pushes kept apart."""

import asyncio
import contextlib
import re
import socket
import time
from collections.abc import AsyncIterator
from pathlib import Path

from pixelwright.panel.locks import SharedLock
from pixelwright.panel.pixoo.dialects import DIALECTS
from pixelwright.panel.pixoo.timing import Timing
from pixelwright.panel.record import Ledger


class PanelQueue:
    """Queues with the same `key` are one queue, in any process. None keeps it to this one."""

    def __init__(self, key: str | None, interval: float, timing: Timing) -> None:
        stem = _shared_folder() / key if key else None
        self.ledger = Ledger(stem)
        self._interval = interval
        self._talking = SharedLock(stem and Path(f"{stem}-talk"), timing.other_process)
        # Separate, so that a push which waits out the interval holds up no other command.
        self._pacing = SharedLock(stem and Path(f"{stem}-pace"), timing.other_process + interval)

    def turn(self) -> contextlib.AbstractAsyncContextManager[None]:
        return self._talking.held()

    @contextlib.asynccontextmanager
    async def paced_turn(self) -> AsyncIterator[None]:
        async with self._pacing.held():
            # Capped, since the clock may have been set back.
            wait = min(self._interval, self.ledger.read().sent_at + self._interval - time.time())
            if wait > 0:
                await asyncio.sleep(wait)
            async with self.turn():
                yield


def device_key(host: str, port: int | None) -> str:
    """A file name for the device, the same with and without a usual port."""
    usual = port is None or any(port == dialect.port for dialect in DIALECTS.values())
    return re.sub(r"[^\w.-]", "_", host.lower() if usual else f"{host.lower()}_{port}")[-100:]


async def resolve(host: str, seconds: float) -> str | None:
    """The host's address, so that a panel has one queue under all of its names."""
    with contextlib.suppress(OSError, UnicodeError):
        return str(socket.getaddrinfo(host, None, flags=socket.AI_NUMERICHOST)[0][4][0])
    with contextlib.suppress(OSError, UnicodeError):
        async with asyncio.timeout(seconds):
            found = await asyncio.get_running_loop().getaddrinfo(host, None)
        return str(min(found, key=lambda entry: (entry[0] != socket.AF_INET, entry[4]))[4][0])
    return None


def _shared_folder() -> Path:
    from platformdirs import user_state_path

    folder = user_state_path("pixelwright", appauthor=False) / "panels"
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder
