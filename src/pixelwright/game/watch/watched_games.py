"""The games that a studio offers: those that the agent showed, and those that a person opened."""

import asyncio
import contextlib
import secrets
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from pixelwright.game.contract.requests import LaunchOptions, is_playtest
from pixelwright.game.contract.results import GameFailure, invalid
from pixelwright.game.playtests.as_script import open_playtest
from pixelwright.game.process.game_files import FileRead
from pixelwright.game.process.launch import find_entry, find_script, make_launch
from pixelwright.game.process.plan import History
from pixelwright.game.process.pool import Games
from pixelwright.game.watch.journal import Journal
from pixelwright.game.watch.letters import Letter
from pixelwright.game.watch.take import Take
from pixelwright.game.watch.watched_game import AGENTS_TITLE, Audience, TakeMap, WatchedGame

if TYPE_CHECKING:
    from pixelwright.game.search.answer import SearchAnswer

MOST_WATCHED = 20


class WatchedGames:
    """`post` takes a person's notes and play to the agent."""

    def __init__(self, games: Games, audience: Audience, post: Callable[[Letter], None]) -> None:
        self.games, self._audience, self._post = games, audience, post
        # Oldest first.
        self.by_handle: dict[str, WatchedGame] = {}
        # Those that an earlier server left.
        self.earlier: set[str] = set()
        self._closing: set[asyncio.Task[None]] = set()
        with contextlib.suppress(OSError):
            for handle in Journal.handles():
                self._recover(handle)

    def find(self, handle: str) -> WatchedGame:
        if handle not in self.by_handle:
            raise invalid(f"The game {handle[:40]} is no longer here.", hint="Open another.")
        return self.by_handle[handle]

    def open(self, script: str, args: Sequence[str] = (), python: str | None = None) -> WatchedGame:
        """A game at its first frame, or a playtest's game with its play. Raises `GameFailure`."""
        settings = self.games.settings
        if is_playtest(script):
            history = open_playtest(script, settings).history
            return self.show([Take("route", "The playtest", _harmless(history, ()))])
        options = LaunchOptions(args=list(args), python=python)
        launch = make_launch(script, options, settings, seed=None, keep_files=False)
        if not launch.is_app:
            find_entry(launch.script)
        return self._add(None, [Take("start", "The start", History(launch))])

    def show_agents(
        self, history: History, files_read: Sequence[FileRead], live: str | None
    ) -> WatchedGame:
        """What a `run` played, or all that the live game of that name has."""
        history = _harmless(history, files_read)
        if game := self.by_handle.get(live or ""):
            game.agent_played(history)
        else:
            game = self.show([Take("agent", AGENTS_TITLE, history)], live)
        game.is_live = live is not None
        self.earlier.discard(game.handle)
        return game

    def show_search(self, answer: "SearchAnswer") -> WatchedGame:
        """Its route and findings, and its map with the take that is drawn on it."""
        ways, drawn = answer.ways, answer.map
        game = self.show([Take(kind, title, _harmless(way, ())) for kind, title, way in ways])
        if drawn and drawn.route:
            mapped = Take("route", "The route on the map", _harmless(drawn.route, ()))
            same = (take for take in game.takes if take.frames_shared_with(mapped) == mapped.frames)
            if (take := next(same, mapped)) is mapped:
                game.takes.append(mapped)
            game.map = TakeMap(drawn.png, take, drawn.spots)
        return game

    def show(self, takes: list[Take], handle: str | None = None) -> WatchedGame:
        """A new game, whose first take runs as soon as someone looks."""
        game = self._add(handle, takes)
        game.show(takes[0])
        return game

    def remove(self, game: WatchedGame) -> None:
        """Its journal stays."""
        del self.by_handle[game.handle]
        closing = asyncio.create_task(game.aclose())
        self._closing.add(closing)
        closing.add_done_callback(self._closing.discard)
        self._audience.show_change(game)

    async def aclose(self) -> None:
        await asyncio.gather(*(game.aclose() for game in self.by_handle.values()), *self._closing)

    def _add(self, handle: str | None, takes: list[Take]) -> WatchedGame:
        unused = [g for g in self.by_handle.values() if not (g.viewers or g.person_has_controls)]
        if len(self.by_handle) >= MOST_WATCHED and unused:
            # One with a person's play in it is the last to go.
            self.remove(min(unused, key=lambda g: bool(g.notes or g.takes[-1].by_person)))
        handle = handle or f"g-{secrets.token_hex(4)}"
        game = WatchedGame(handle, takes, self.games, self._audience, self._post)
        self.by_handle[handle] = game
        self._audience.show_change(game)
        return game

    def _recover(self, handle: str) -> None:
        journal = Journal(handle)
        with contextlib.suppress(OSError, ValueError, IndexError, GameFailure):
            takes, notes = journal.read()
            find_script(str(takes[0].base.launch.script), self.games.settings)
            game = self._add(handle, takes)
            game.journal, game.notes = journal, notes
            game.transport.go(takes[-1].frames, take=takes[-1])
            self.earlier.add(handle)


def _harmless(history: History, files_read: Sequence[FileRead]) -> History:
    """The same play, writing no file. A save that it has since changed is as it first found it."""
    launch = history.launch
    saves = {
        file.path: file.content
        for file in files_read
        if launch.keep_files and file.rewritten and (file.content is not None or file.size is None)
    }
    files = {**saves, **launch.files}
    return replace(history, launch=replace(launch, keep_files=False, seeded=True, files=files))
