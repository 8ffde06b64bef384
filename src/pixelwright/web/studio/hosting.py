"""The whole studio in this process, for `pixelwright studio` and for `watch`."""

import contextlib
from collections.abc import Callable

from pixelwright.errors import InvalidSetting
from pixelwright.game.watch.letters import Letter
from pixelwright.game.watch.watched_games import WatchedGames
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.studio.games.section import GamesSection
from pixelwright.web.studio.listener import StudioListener
from pixelwright.web.studio.panels.section import PanelsSection
from pixelwright.web.studio.return_address import ReturnAddress, return_addresses
from pixelwright.web.studio.tabs import StudioSection


class LocalStudio:
    """Listens from when it is made. `post` takes a person's notes and play to the agent."""

    def __init__(self, toolbox: Toolbox, post: Callable[[Letter], None], port: int = 0) -> None:
        self.watched: WatchedGames | None = None
        self._address = ReturnAddress()
        sections: list[StudioSection] = [self._address]
        if toolbox.settings.offers("game"):
            games = GamesSection(toolbox.services.games, post)
            sections.append(games)
            self.watched = games.watched
        if toolbox.settings.offers("panel"):
            sections.append(PanelsSection(toolbox))
        self._listener = _listen(sections, port)
        self._address.port, self._address.secret = self._listener.port, self._listener.secret
        self._address.forget()

    def url(self, handle: str | None = None, *, once: bool = False) -> str:
        """The address of the page, at that game. With `once` it opens only once."""
        return self._listener.url(f"games/{handle}" if handle else "", once=once)

    async def aclose(self) -> None:
        self._address.leaving = True
        await self._listener.aclose()
        if self.watched:
            await self.watched.aclose()


def _listen(sections: list[StudioSection], wanted: int) -> StudioListener:
    for port, secret in return_addresses():
        if wanted in (0, port):
            with contextlib.suppress(InvalidSetting):
                return StudioListener(sections, port, secret)
    return StudioListener(sections, wanted)
