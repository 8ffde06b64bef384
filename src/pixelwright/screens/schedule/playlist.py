"""A playlist: which saved screen's turn it is, and its latest picture. It knows no panel."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from pixelwright.clock import Clock
from pixelwright.panel.playable import Playable
from pixelwright.render.sources.live_data import Stale
from pixelwright.screens.schedule.reports import Journal, PlaylistReport, StaleSource, TurnReport
from pixelwright.screens.schedule.requests import Turn

# Timers can fire early, and a clock drawn at 11:59:59.999 would be wrong for a whole refresh.
_SECONDS_PAST_THE_TICK = 0.02
_SECONDS_TO_RETRY = 10


@dataclass(frozen=True)
class Redrawn:
    playable: Playable
    stale: Sequence[Stale] = ()


Redraw = Callable[[str], Awaitable[Redrawn]]


class Playlist:
    def __init__(
        self,
        turns: Sequence[Turn],
        refresh_seconds: float,
        redraw: Redraw,
        clock: Clock,
        journal: Journal,
    ) -> None:
        self.turns = turns
        self._journal = journal
        # The turn whose picture is the latest.
        self.turn: Turn | None = None
        self.picture: Playable | None = None
        # Set once there is a picture, every screen has failed, or it was ended.
        self.tried = asyncio.Event()
        self._refresh_seconds = refresh_seconds
        self._redraw = redraw
        self._clock = clock
        self._stale: dict[str, Sequence[Stale]] = {}

    async def run(self, changed: Callable[[], None]) -> None:
        """Rotate for good, calling `changed` after every redraw. A failing screen is skipped."""
        while True:
            played = [await self._play(turn, changed) for turn in self.turns]
            if not any(played):
                self.tried.set()
                await self._sleep(min(self._refresh_seconds, _SECONDS_TO_RETRY))

    def report(self) -> PlaylistReport:
        return PlaylistReport(
            process=os.getpid(),
            screens=[TurnReport(name=turn.name, seconds=turn.seconds) for turn in self.turns],
            refresh_seconds=self._refresh_seconds,
            current=self.turn.name if self.turn else None,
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

    async def _play(self, turn: Turn, changed: Callable[[], None]) -> bool:
        drawn = await self._draw(turn)
        changed()
        if not drawn:
            return False
        self.tried.set()
        ends = self._clock.monotonic() + turn.seconds
        # A lone screen has no turn to give up, so only the refresh redraws it.
        while (wait := self._until_refresh()) < ends - self._clock.monotonic() or (
            len(self.turns) == 1
        ):
            await self._sleep(wait)
            await self._draw(turn)
            changed()
        await self._sleep(ends - self._clock.monotonic())
        return True

    async def _draw(self, turn: Turn) -> bool:
        try:
            redrawn = await self._redraw(turn.name)
        except Exception as error:  # Whatever one screen does, the others go on.
            self._journal.record(f"screen {turn.name}", error)
            return False
        self.turn, self.picture = turn, redrawn.playable
        self._stale[turn.name] = redrawn.stale
        for source in redrawn.stale:
            self._journal.record(f"screen {turn.name}", f"data.{source.name}: {source.problem}")
        return True

    def _until_refresh(self) -> float:
        """Refreshes fall on the wall clock's ticks, so that a clock changes on the minute."""
        period = self._refresh_seconds
        return period - self._clock.now().timestamp() % period + _SECONDS_PAST_THE_TICK

    async def _sleep(self, seconds: float) -> None:
        await self._clock.wait(asyncio.Event(), max(seconds, 0))
