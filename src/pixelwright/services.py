"""What outlives a call. Each service starts, and is imported, on first use."""

import asyncio
import os
from collections.abc import Callable
from contextlib import AsyncExitStack
from functools import cached_property
from typing import TYPE_CHECKING, Protocol

from pixelwright.clock import Clock
from pixelwright.errors import InvalidArguments
from pixelwright.files import Scratch
from pixelwright.panel.registry import Panels
from pixelwright.screens.saved.store import ScreenStore
from pixelwright.settings import Settings

if TYPE_CHECKING:
    from pixelwright.game.play.live_games import LiveGames
    from pixelwright.game.process.pool import Games
    from pixelwright.game.watch.handover import Handover
    from pixelwright.game.watch.watched_games import WatchedGames
    from pixelwright.html.renderer import PageRenderer
    from pixelwright.pixels.read.decoders import Decoders
    from pixelwright.render.sources.live_data import LiveData
    from pixelwright.render.templates.expand import Templates
    from pixelwright.screens.schedule.schedulers import Schedulers

# Each comes before those that it uses, or it would start them up again.
_CLOSING_ORDER = (
    "viewer",
    "handover",
    "schedulers",
    "live_games",
    "games",
    "browser",
    "decoders",
    "live_data",
    "panels",
)


class Viewer(Protocol):
    """The studio, as `watch` sees it."""

    watched: "WatchedGames | None"

    def url(self, handle: str | None = None) -> str: ...

    async def aclose(self) -> None: ...


class Services:
    def __init__(
        self, settings: Settings, *, clock: Clock | None = None, panels: Panels | None = None
    ) -> None:
        self.settings = settings
        self.clock = clock or Clock()
        self.panels = panels or Panels(settings)
        self.scratch = Scratch()
        # The studio is built on the tools, so whoever made the toolbox supplies it.
        self.start_viewer: Callable[[], Viewer] | None = None
        # What a reply calls the process that they live in.
        self.process_name = "this program"

    @cached_property
    def games(self) -> "Games":
        from pixelwright.game.process.pool import Games

        return Games(self.settings)

    @cached_property
    def live_games(self) -> "LiveGames":
        from pixelwright.game.play.live_games import LiveGames

        return LiveGames(self.games)

    @cached_property
    def handover(self) -> "Handover":
        from pixelwright.game.watch.handover import Handover

        return Handover(self.live_games)

    def handover_for(self, owner: str | None) -> "Handover | None":
        """None, with nothing loaded, until a studio opens here or one elsewhere leaves a letter.

        The studio belongs to this machine's user, so a caller who is signed in has none.
        """
        from pixelwright.game.watch.folders import letters_folder

        in_use = "handover" in vars(self) or os.path.isdir(letters_folder())
        return self.handover if in_use and owner is None else None

    @cached_property
    def viewer(self) -> Viewer:
        if self.start_viewer is None:
            raise InvalidArguments("There is no studio here to watch in.")
        return self.start_viewer()

    @property
    def has_viewer(self) -> bool:
        """Whether `watch` has opened the studio."""
        return "viewer" in vars(self)

    @cached_property
    def browser(self) -> "PageRenderer":
        from pixelwright.html.renderer import PageRenderer

        return PageRenderer(self.settings)

    @cached_property
    def decoders(self) -> "Decoders":
        from pixelwright.pixels.read.decoders import Decoders

        return Decoders()

    @cached_property
    def templates(self) -> "Templates":
        from pixelwright.render.templates.expand import Templates

        return Templates()

    @cached_property
    def live_data(self) -> "LiveData":
        from pixelwright.render.sources.live_data import LiveData

        return LiveData(self.settings, self.clock, self.templates)

    @cached_property
    def store(self) -> ScreenStore:

        return ScreenStore(self.settings)

    @cached_property
    def schedulers(self) -> "Schedulers":
        from pixelwright.screens.schedule.schedulers import Schedulers

        return Schedulers(self.clock)

    async def wait_until_idle(self) -> None:
        """Wait out the notifications, playlists and streams, which closing would cut short."""
        waits = [self.schedulers.wait_until_idle()] if "schedulers" in vars(self) else []
        await asyncio.gather(self.panels.wait_until_idle(), *waits)

    async def aclose(self) -> None:
        async with AsyncExitStack() as closing:
            for name in reversed(_CLOSING_ORDER):
                if name in vars(self):
                    closing.push_async_callback(getattr(self, name).aclose)
