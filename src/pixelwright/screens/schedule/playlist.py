"""A playlist: which saved screen's turn it is, and its latest picture. It knows no panel."""

import asyncio
import itertools
import os
import re
from collections.abc import Callable, Sequence
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass
from datetime import datetime
from typing import Protocol

from pixelwright.clock import Clock
from pixelwright.errors import DataTooOld
from pixelwright.panel.playable import Playable
from pixelwright.panel.state import Light
from pixelwright.render.sources.live_data import Stale
from pixelwright.screens.schedule.reports import (
    PlaylistReport,
    ProblemJournal,
    Skipped,
    StaleSource,
    TurnReport,
)
from pixelwright.screens.schedule.requests import Programme, Turn
from pixelwright.screens.schedule.timetable import Timetable

# Timers can fire early, and a clock drawn at 11:59:59.999 would be wrong for a whole refresh.
SECONDS_PAST_THE_TICK = 0.02
_SECONDS_TO_RETRY = 10


@dataclass(frozen=True)
class Redrawn:
    playable: Playable
    stale: Sequence[Stale] = ()
    brightness: int | None = None
    # Until a source passes its `maxAgeSeconds`.
    seconds_valid: float | None = None
    read_at: dict[str, datetime] | None = None


class TurnDrawer(Protocol):
    """What a playlist needs of saved screens."""

    async def draw(self, turn: Turn, reuse_seconds: float) -> Redrawn | None:
        """None while its `when` is false. Web sources read within `reuse_seconds` are not asked."""

    def following(
        self, names: Sequence[str], changed: Callable[[str], None]
    ) -> AbstractAsyncContextManager[None]:
        """Meanwhile, `changed` gets the name of a screen whose data has news."""


class Playlist:
    def __init__(
        self,
        programme: Programme,
        drawer: TurnDrawer,
        clock: Clock,
        journal: ProblemJournal,
        revision: str | None = None,
    ) -> None:
        self.turns = programme.screens
        self.timetable = Timetable(programme.schedule)
        # Of the stored playlist, if this is a kept one.
        self.revision = revision
        # The turn whose picture is the latest. None while there is nothing to show.
        self.turn: Turn | None = None
        self.latest: Redrawn | None = None
        # Set once there is a picture, every screen has been skipped, or it was ended.
        self.tried = asyncio.Event()
        # For the scheduler to set when it has done what it can with `latest`.
        self.presented = asyncio.Event()
        self.begun = False
        self._programme = programme
        self._drawer = drawer
        self._clock = clock
        self._journal = journal
        self._stale: dict[str, Sequence[Stale]] = {}
        self._skipped: dict[Turn, Skipped] = {}
        self._news: set[str] = set()
        self._stirred = asyncio.Event()
        self._changed: Callable[[], None] = lambda: None

    async def run(self, changed: Callable[[], None]) -> None:
        """Rotate for good, calling `changed` after every redraw."""
        self._changed = changed
        names = list(dict.fromkeys(turn.name for turn in self.turns))
        async with self._drawer.following(names, self._hear):
            missed, reuse = 0, 0.0
            for turn in itertools.cycle(self.turns):
                if await self._draw(turn, reuse):
                    missed, reuse = 0, 0
                    playing: Turn | None = turn
                    while playing:
                        playing = await self._play(playing)
                elif (missed := missed + 1) == len(self.turns):
                    missed, reuse = 0, await self._stand_by()

    def refresh(self) -> None:
        """Draw again now, as after the machine has slept."""
        self._news.clear()
        self._stirred.set()

    def scheduled(self) -> Light:
        return self.timetable.light(self._clock.now())

    def report(self) -> PlaylistReport:
        return PlaylistReport(
            process=os.getpid(),
            screens=[
                TurnReport(**turn.model_dump(), skipped=self._skipped.get(turn))
                for turn in self.turns
            ],
            refresh_seconds=self._programme.refresh_seconds,
            schedule=self._programme.schedule or None,
            kept=bool(self.revision) or None,
            current=self.turn.name if self.turn else None,
            revision=self.revision,
            begun=self.begun,
            light=self.scheduled(),
            read_at=self.latest.read_at if self.latest else None,
            stale=[
                StaleSource(
                    screen=screen,
                    source=source.name,
                    read_at=source.read_at.replace(microsecond=0),
                    problem=source.problem,
                )
                for screen, sources in self._stale.items()
                for source in sources
            ],
            errors=self._journal.problems,
        )

    async def _play(self, turn: Turn) -> Turn | None:
        """A turn that is drawn already. Returns one that cuts it short, likewise drawn."""
        # It starts when the picture shows, which may be long after it was drawn.
        await self._clock.wait(self.presented, None)
        # A lone screen has no turn to give up, so only the refresh redraws it.
        ends = self._clock.monotonic() + (turn.seconds if len(self.turns) > 1 else float("inf"))
        while (left := ends - self._clock.monotonic()) > 0:
            wait = self._until_redraw([turn])
            news = await self._sleep(min(wait, left))
            if news is None and left <= wait:
                break
            reuse = self._programme.refresh_seconds if news else 0
            for other in [other for other in self._skipped if other.name in (news or ())]:
                if await self._draw(other, reuse):
                    return other
            if (not news or turn.name in news) and not await self._draw(turn, reuse):
                break
        return None

    async def _stand_by(self) -> float:
        """With nothing to show. Returns how old a web source's value may be on the next round."""
        self._present(None, None)
        wait = self._until_redraw(self.turns)
        if "failed" in self._skipped.values():
            wait = min(self._programme.refresh_seconds, _SECONDS_TO_RETRY)
        return self._programme.refresh_seconds if await self._sleep(wait) else 0

    async def _draw(self, turn: Turn, reuse_seconds: float) -> bool:
        why: Skipped = "when"
        try:
            redrawn = await self._drawer.draw(turn, reuse_seconds)
        except Exception as error:  # Whatever one screen does, the others go on.
            self._journal.record(f"screen {turn.name}", error)
            redrawn, why = None, "old" if isinstance(error, DataTooOld) else "failed"
        self._stale[turn.name] = redrawn.stale if redrawn else ()
        if redrawn is None:
            self._skipped[turn] = why
            self._changed()
            return False
        self._skipped.pop(turn, None)
        for source in redrawn.stale:
            self._journal.record(f"screen {turn.name}", f"data.{source.name}: {source.problem}")
        self._present(turn, redrawn)
        return True

    def _present(self, turn: Turn | None, redrawn: Redrawn | None) -> None:
        self.turn, self.latest, self.presented = turn, redrawn, asyncio.Event()
        self.tried.set()
        self._changed()

    def _until_redraw(self, turns: Sequence[Turn]) -> float:
        """Refreshes fall on the wall clock's ticks, so that a clock changes on the minute."""
        periods = [self._programme.refresh_seconds]
        if any(re.search(r"\bnow\b", turn.when or "") for turn in turns):
            periods.append(60)
        waits = [period - self._clock.now().timestamp() % period for period in periods]
        if self.latest and self.latest.seconds_valid is not None:
            waits.append(max(self.latest.seconds_valid, 0))
        return min(waits) + SECONDS_PAST_THE_TICK

    def _hear(self, name: str) -> None:
        self._news.add(name)
        self._stirred.set()

    async def _sleep(self, seconds: float) -> set[str] | None:
        """None if it slept that long; else the screens that have news, or none for a refresh."""
        await self._clock.wait(self._stirred, seconds)
        if not self._stirred.is_set():
            return None
        self._stirred.clear()
        news, self._news = self._news, set()
        return news
