"""What the Games page can ask for, and the news that it gets."""

import asyncio
import functools
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, Literal

from pydantic import ConfigDict, Field, StringConstraints, validate_call
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pixelwright.errors import InvalidArguments
from pixelwright.game.contract.requests import Frame, InputEvent, Source
from pixelwright.game.contract.results import GameFailure, invalid
from pixelwright.game.installation import pyxel_folder
from pixelwright.game.play.validation import check_inputs
from pixelwright.game.process.pool import Games
from pixelwright.game.watch import keepsakes, questions
from pixelwright.game.watch.letters import Letter
from pixelwright.game.watch.watched_game import WatchedGame
from pixelwright.game.watch.watched_games import WatchedGames
from pixelwright.models import JsonObject
from pixelwright.web.studio.games.state import listing, state_of
from pixelwright.web.studio.tabs import Operation, StudioSection, StudioTab

MOST_NOTE_CHARACTERS = 2000
# All but the picture is read by eye.
_STATE_EVERY_SECONDS = 0.1
_LEAST_SHOT_GAP_SECONDS = 0.008
_EXAMPLES = ("10_platformer.py", "02_jump_game.py", "09_shooter.py", "07_snake.py")
_OPERATIONS = (
    *("open", "forget", "join", "seek", "pause", "play", "press", "options", "hand_back"),
    *("pin", "unpin", "open_note", "plot", "numbers", "pixel", "map_spots", "sound", "keep"),
)
_NoteText = Annotated[
    str, StringConstraints(strip_whitespace=True, min_length=1, max_length=MOST_NOTE_CHARACTERS)
]


def _operation(method: Callable[..., Awaitable[object]]) -> Operation:
    checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True))(method)

    @functools.wraps(method)
    async def perform(tab: StudioTab, **args: Any) -> object:
        try:
            return await checked(tab, **args)
        except GameFailure as failure:
            raise InvalidArguments(failure.fault.message, hint=failure.fault.hint or "") from None

    return perform


class GamesSection(StudioSection):
    """Each page looks at one game, which it has joined, or at none."""

    name, title = "games", "Games"

    def __init__(self, games: Games, post: Callable[[Letter], None]) -> None:
        self.operations = {name: _operation(getattr(self, name)) for name in _OPERATIONS}
        self.routes = [Route("/{handle}/map.png", self._map)]
        self._tabs: dict[StudioTab, WatchedGame | None] = {}
        self._listening: set[str] = set()
        self._changed: set[WatchedGame] = set()
        # Whether each has a newer picture waiting.
        self._just_shown: dict[WatchedGame, bool] = {}
        self._listed: list[JsonObject] = []
        self._timer: asyncio.TimerHandle | None = None
        self._told_at = 0.0
        self.watched = WatchedGames(games, self, post)

    # News.

    def opened(self, tab: StudioTab) -> None:
        self._tabs[tab] = None

    def closed(self, tab: StudioTab) -> None:
        self._leave(tab)
        del self._tabs[tab]

    def show_shot(self, game: WatchedGame) -> None:
        """At once, unless one has only just gone: no display could show both."""
        shot, behind = game.transport.shot, game in self._just_shown
        self._just_shown[game] = behind
        if behind:
            return
        asyncio.get_running_loop().call_later(_LEAST_SHOT_GAP_SECONDS, self._show_latest, game)
        if shot:
            fields = {**shot.fields, "handle": game.handle, "frames": game.transport.frames}
            for tab in self._viewers(game):
                tab.send("games.shot", fields, shot.pixels, latest=True)

    def _show_latest(self, game: WatchedGame) -> None:
        if self._just_shown.pop(game):
            self.show_shot(game)

    def show_change(self, game: WatchedGame) -> None:
        self._changed.add(game)
        if self._timer is None:
            due = self._told_at + _STATE_EVERY_SECONDS
            self._timer = asyncio.get_running_loop().call_at(due, self._tell)

    def _tell(self) -> None:
        if self._timer:
            self._timer.cancel()
        changed, self._changed, self._timer = self._changed, set(), None
        self._told_at = asyncio.get_running_loop().time()
        if (listed := listing(self.watched)) != self._listed:
            self._listed = listed
            for tab in self._tabs:
                tab.send("games.list", listed, latest=True)
        for game in changed:
            if viewers := self._viewers(game):
                state = state_of(game)
                for tab in viewers:
                    tab.send("games.state", state, latest=True)

    def _viewers(self, game: WatchedGame) -> list[StudioTab]:
        return [tab for tab, joined in self._tabs.items() if joined is game]

    async def _map(self, request: Request) -> Response:
        game = self.watched.by_handle.get(request.path_params["handle"])
        found = game and game.map
        return Response(found.png, media_type="image/png") if found else Response(None, 404)

    # Choosing a game.

    async def open(self, tab: StudioTab, script: Source) -> str:
        return self.watched.open(script.strip().strip("\"'")).handle

    async def forget(self, tab: StudioTab, handle: str) -> None:
        game = self.watched.find(handle)
        if game.viewers or game.person_has_controls:
            raise invalid("Another tab has this game open.", hint="Close it there first.")
        self.watched.remove(game)
        game.journal.remove()

    async def join(self, tab: StudioTab, handle: str | None) -> JsonObject:
        """A handle that is not here joins nothing."""
        game = self.watched.by_handle.get(handle or "")
        if tab in self._tabs and game is not self._tabs[tab]:
            self._leave(tab)
            self._tabs[tab] = game
            if game:
                game.join(tab.id)
                self.show_shot(game)
                self._tell()
        examples = () if self.watched.games.settings.roots else _EXAMPLES
        paths = (pyxel_folder() / "examples" / name for name in examples)
        return {
            "joined": game is not None,
            "games": listing(self.watched),
            "examples": [str(path) for path in paths if path.is_file()],
        }

    def _leave(self, tab: StudioTab) -> None:
        if game := self._tabs[tab]:
            self._tabs[tab] = None
            self._listening.discard(tab.id)
            game.leave(tab.id)
            game.transport.sound = not self._listening.isdisjoint(game.viewers)

    def _game(self, tab: StudioTab) -> WatchedGame:
        if not (game := self._tabs.get(tab)):
            raise invalid("This page has no game open.")
        return self.watched.find(game.handle)

    # Moving and playing.

    async def seek(
        self, tab: StudioTab, frame: Frame, take: str | None = None, watch: bool = False
    ) -> None:
        game = self._game(tab)
        chosen = next((each for each in game.takes if each.id == take), None)
        game.seek(tab.id, frame, chosen, watch=watch)
        self._tell()

    async def pause(self, tab: StudioTab) -> None:
        self._game(tab).pause(tab.id)
        self._tell()

    async def play(self, tab: StudioTab) -> None:
        self._game(tab).play(tab.id)
        self._tell()

    async def press(self, tab: StudioTab, **change: Any) -> None:
        event = InputEvent.model_validate({**change, "frame": 0}, strict=False)
        check_inputs([event], self.watched.games.settings)
        self._game(tab).press(tab.id, event)

    async def options(
        self,
        tab: StudioTab,
        sound: bool | None = None,
        speed: Annotated[float, Field(ge=0.1, le=8)] | None = None,
    ) -> None:
        game = self._game(tab)
        if sound is not None:
            (self._listening.add if sound else self._listening.discard)(tab.id)
        game.transport.sound = not self._listening.isdisjoint(game.viewers)
        game.transport.speed = speed or game.transport.speed
        game.transport.changed()

    async def sound(self, tab: StudioTab, name: str) -> None:
        if wav := self._game(tab).transport.sounds.get(name):
            tab.send("games.wav", name, wav)

    # Asking.

    async def plot(self, tab: StudioTab, expressions: list[Source]) -> list[str]:
        """Gives the warnings of those that are new and have no value on this frame."""
        transport = self._game(tab).transport
        questions.check_harmless(expressions)
        new = [each for each in expressions if each not in transport.expressions]
        transport.expressions = tuple(dict.fromkeys(expressions))
        transport.changed()
        return await questions.problems_with(transport, new) if new else []

    async def numbers(self, tab: StudioTab) -> dict[str, float]:
        return await questions.numbers_on_offer(self._game(tab).transport)

    async def pixel(self, tab: StudioTab, x: Frame, y: Frame) -> JsonObject:
        game = self._game(tab)
        game.pause(tab.id)
        return await questions.calls_behind(game.transport, x, y)

    async def map_spots(self, tab: StudioTab) -> JsonObject | None:
        found = self._game(tab).map
        return {"take": found.take.id, "spots": found.spots} if found else None

    # Handing back.

    async def pin(self, tab: StudioTab, text: _NoteText) -> None:
        self._game(tab).pin(text)
        self._tell()

    async def unpin(self, tab: StudioTab, number: Frame) -> None:
        self._game(tab).unpin(number)
        self._tell()

    async def open_note(self, tab: StudioTab, number: Frame) -> None:
        game = self._game(tab)
        for note in game.notes[number : number + 1]:
            game.seek(tab.id, note.frame, None if game.is_on_this_take(note) else note.take)
        self._tell()

    async def hand_back(self, tab: StudioTab) -> None:
        self._game(tab).hand_back(tab.id)
        self._tell()

    async def keep(self, tab: StudioTab, kind: Literal["playtest", "gif"]) -> JsonObject:
        keep = keepsakes.keep_as_gif if kind == "gif" else keepsakes.keep_as_playtest
        path, said = await keep(self._game(tab).transport, self.watched.games)
        return {"path": str(path), "text": said}
