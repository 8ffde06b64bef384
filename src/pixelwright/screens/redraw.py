"""A saved screen, drawn again with fresh data."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from pixelwright.errors import InvalidScreen, PixelwrightError
from pixelwright.models import JsonObject
from pixelwright.panel.device import Device
from pixelwright.panel.playable import Playable, make_playable
from pixelwright.pixels.clip import Clip
from pixelwright.progress import ignore_progress
from pixelwright.render.arguments import read_request, sources_of
from pixelwright.render.conditions import check_condition, holds
from pixelwright.render.drawing import draw
from pixelwright.render.kind import Kind, RenderServices
from pixelwright.render.kinds import KINDS
from pixelwright.render.sources.requests import Source
from pixelwright.schema.repair import tidy_root_keys
from pixelwright.screens.saved.format import SavedScreen, without_delivery
from pixelwright.screens.saved.store import ScreenStore
from pixelwright.screens.schedule.playlist import Redrawn
from pixelwright.screens.schedule.requests import Turn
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


async def redraw(
    kind: Kind[Any], arguments: JsonObject, panel: Device, services: RenderServices
) -> Redrawn:
    """An opened screen, at the panel's size, to be shown with nobody waiting for it."""
    size = await panel.measure()
    request = await read_request(kind, kind.request, arguments, services, size, saved=True)
    rendering = await draw(kind, request, size, services, ignore_progress)
    sources = request.data
    return Redrawn(
        await seamless(rendering.clip),
        services.live_data.stale(sources) if sources else (),
        rendering.brightness,
        services.live_data.seconds_until_too_old(sources) if sources else None,
        {it.name: it.read_at for it in services.live_data.states(sources) if it.read_at}
        if sources
        else None,
    )


async def seamless(clip: Clip) -> Playable:
    """The clip, to be sent in the way that shows no loading screen."""
    playable = (
        make_playable(clip) if len(clip) == 1 else await asyncio.to_thread(make_playable, clip)
    )
    return replace(playable, seamless=True)


class PlaylistScreens:
    """The saved screens of one playlist. Each is read again whenever it is drawn."""

    def __init__(self, store: ScreenStore, services: RenderServices, panel: Device) -> None:
        self._store = store
        self._services = services
        self._panel = panel
        self._followed: dict[str, tuple[Mapping[str, Source], contextlib.ExitStack]] = {}
        self._changed: Callable[[str], None] | None = None

    async def check(self, turns: Sequence[Turn]) -> None:
        """Raise if a screen is missing or a condition is mistaken. Nothing is fetched."""
        opened = {name: await self._open(name) for name in dict.fromkeys(t.name for t in turns)}
        for index, turn in enumerate(turns):
            try:
                if turn.when:
                    check_condition(turn.when, opened[turn.name][1], self._services)
            except PixelwrightError as error:
                error.message = f"screens.{index} (`{turn.name}`): {error.message}"
                raise

    async def draw(self, turn: Turn, reuse_seconds: float) -> Redrawn | None:
        kind, arguments = await self._open(turn.name)
        with self._services.live_data.reusing(reuse_seconds):
            if turn.when and not await holds(turn.when, arguments, self._services):
                return None
            return await redraw(kind, arguments, self._panel, self._services)

    @contextlib.asynccontextmanager
    async def following(
        self, names: Sequence[str], changed: Callable[[str], None]
    ) -> AsyncIterator[None]:
        self._changed = changed
        try:
            for name in names:
                # Its turn tells what is wrong with it.
                with contextlib.suppress(Exception):
                    await self._open(name)
            yield
        finally:
            self._changed = None
            while self._followed:
                self._followed.popitem()[1][1].close()

    async def _open(self, name: str) -> tuple[Kind[Any], JsonObject]:
        kind, arguments = open_screen(await self._store.load(name), self._services.settings)
        sources = sources_of(arguments)
        before, following = self._followed.get(name) or ({}, contextlib.ExitStack())
        if self._changed and sources != before:
            # The old is closed last, so that a topic in both is never dropped.
            with following:
                self._followed[name] = sources, (stack := contextlib.ExitStack())
                wake = partial(self._changed, name)
                stack.enter_context(self._services.live_data.follow(sources, wake))
        return kind, arguments
