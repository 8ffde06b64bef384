"""A playtest file as a pytest test."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

import pytest

from pixelwright.errors import PixelwrightError
from pixelwright.game.playtests.replay import Verdict, run_playtest
from pixelwright.game.process.pool import Games
from pixelwright.settings import load_settings


class _Player:
    """One warm interpreter for all of a pytest process's playtests."""

    def __init__(self) -> None:
        self._games = Games(load_settings({"PIXELWRIGHT_TOOLS": "game"}))
        # With a factory, the loop does not become the thread's own, which other tests may use.
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)

    def play(self, path: Path, *, update: bool) -> Verdict:
        return self._runner.run(run_playtest(path, self._games, update=update))

    def close(self) -> None:
        with self._runner:
            self._runner.run(self._games.aclose())


_PLAYER = pytest.StashKey[_Player]()


class PlaytestFile(pytest.File):
    def collect(self) -> Iterator[pytest.Item]:
        # The file is read when it runs, so that a damaged one does not stop the other tests.
        item = PlaytestItem.from_parent(self, name=self.path.name[: -len(".playtest.json")])
        item.add_marker("playtest")
        yield item


class PlaytestItem(pytest.Item):
    def runtest(self) -> None:
        try:
            verdict = self._player().play(self.path, update=self.config.option.playtest_update)
            failure = None if verdict.passed else verdict.explanation()
        except PixelwrightError as error:
            failure = f"{error} {error.hint}"
        if failure:
            pytest.fail(failure, pytrace=False)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, f"playtest {self.name}"

    def _player(self) -> _Player:
        if _PLAYER not in self.config.stash:
            player = self.config.stash[_PLAYER] = _Player()
            self.config.add_cleanup(player.close)
        return self.config.stash[_PLAYER]
