"""A saved screen, drawn again with fresh data."""

import asyncio
from typing import Any

from pixelwright.errors import InvalidScreen, PixelwrightError
from pixelwright.models import JsonObject
from pixelwright.panel.playable import make_playable
from pixelwright.pixels.size import Size
from pixelwright.progress import ignore_progress
from pixelwright.render.arguments import read_request
from pixelwright.render.kind import Kind, RenderServices
from pixelwright.render.kinds import KINDS
from pixelwright.schema.repair import tidy_root_keys
from pixelwright.screens.saved.format import SavedScreen, without_delivery
from pixelwright.screens.saved.store import ScreenStore
from pixelwright.screens.schedule.playlist import Redrawn
from pixelwright.settings import Settings


def open_screen(screen: SavedScreen, settings: Settings) -> tuple[Kind[Any], JsonObject]:
    """Only a kind that the settings allow: a stored file gains no other rights."""
    kind = KINDS.get(screen.tool)
    if kind is None or not kind.allowed(settings):
        raise InvalidScreen(
            f"The saved screen `{screen.name}` needs {screen.tool[:60]}, which is not a render "
            "tool of this server.",
            hint="PIXELWRIGHT_TOOLS must include `game` for pixoo_show_game, and "
            "PIXOO_HTML_ENABLED be true for pixoo_render_html.",
        )
    try:
        return kind, tidy_root_keys(kind.request, without_delivery(screen.arguments))
    except PixelwrightError as error:
        raise InvalidScreen(f"The saved screen `{screen.name}`: {error}") from None


async def redraw(store: ScreenStore, services: RenderServices, size: Size, name: str) -> Redrawn:
    kind, arguments = open_screen(await store.load(name), services.settings)
    request = await read_request(kind, kind.request, arguments, services)
    clip = (await kind.draw(request, size, services, ignore_progress)).clip
    playable = (
        make_playable(clip) if len(clip) == 1 else await asyncio.to_thread(make_playable, clip)
    )
    return Redrawn(playable, services.live_data.stale(request.data) if request.data else ())
