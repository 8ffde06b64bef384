"""Having a worker search, and another go on if the game kills it."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from pixelwright.game.contract.results import invalid
from pixelwright.game.process.connection import Event
from pixelwright.game.process.outcome import Ending
from pixelwright.game.process.plan import History, Plan
from pixelwright.game.process.pool import Games
from pixelwright.game.search.question import Question
from pixelwright.game.search.report import READ_REPORT, FoundRoute, SearchReport
from pixelwright.game.worker.search.wire import HANG_SECONDS, SHRINK_SECONDS, Move, route_of
from pixelwright.game.worker.wire import Json

_LOAD_SECONDS = 30
_MOST_DEATHS = 8
_LEAST_SECONDS = 0.5


class CannotStart(Exception):
    """The game ended before the search's first move."""

    def __init__(self, ending: Ending) -> None:
        self.ending = ending


@dataclass
class Searcher:
    games: Games
    # What leads to the search's start.
    origin: History
    question: Question
    seed: int
    # What is left of each.
    seconds: float
    budget: int | None
    on_progress: Callable[[Json], None] = lambda _: None
    # The frames that have been played by the search's start, and by all its workers.
    first_frame: int = 0
    frames: int = 0
    seconds_a_frame: float = 0.0
    # Why nothing that a worker reports from now on is a proof.
    doubts: list[str] = field(default_factory=list)
    # A rival makes no proofs, and keeps fewer states.
    is_rival: bool = False
    processes: int = 1
    loaded: asyncio.Event = field(default_factory=asyncio.Event)
    _deaths: dict[str, FoundRoute] = field(default_factory=dict)
    _banned: set[str] = field(default_factory=set)

    @property
    def has_more(self) -> bool:
        return self.seconds > _LEAST_SECONDS and (self.budget is None or self.budget > 0)

    def rival(self, head_start: float) -> "Searcher":
        """For the same question, with other luck."""
        seed, seconds = self.seed + 2**32, self.seconds - head_start
        return Searcher(self.games, self.origin, self.question, seed, seconds, None, is_rival=True)

    def count_in(self, rival: "Searcher") -> None:
        self.frames += rival.frames
        self.seconds_a_frame = max(self.seconds_a_frame, rival.seconds_a_frame)
        self.processes = max(self.processes, 1 + rival.loaded.is_set())

    async def search(self, care: int) -> SearchReport:
        """Raises `CannotStart` and `GameFailure`."""
        report = None
        for _ in range(_MOST_DEATHS):
            banned = len(self._banned)
            if (report := await self._attempt(care)) or len(self._banned) == banned:
                break
        report = report or SearchReport()
        report.routes += self._deaths.values()
        if doubts := ["some input killed the game's process"] if self._deaths else self.doubts:
            report.doubts[:0] = doubts
            report.impossible = report.shortest = False
            if report.soft_lock:
                report.soft_lock.doubts.append(report.doubts[0])
        return report

    def _plan(self) -> Plan:
        origin = self.origin
        loading = Plan(0, changes=origin.changes, timeout=_LOAD_SECONDS)
        return origin.plan() if origin.frames else loading

    async def _attempt(self, care: int) -> SearchReport | None:
        seconds = max(self.seconds, _LEAST_SECONDS if self._deaths else 0)
        request = {
            "question": vars(self.question),
            "origin": self._plan().to_json(),
            "seed": self.seed,
            "seconds": seconds,
            "budget": self.budget,
            "care": care,
            "rival": self.is_rival,
            "banned": sorted(self._banned),
        }
        async with self.games.open(self.origin.launch) as session:
            prepared = await session.command("search.commands.prepare", timeout=_LOAD_SECONDS)
            await session.advance(self._plan())
            if session.ending:
                raise CannotStart(session.ending)
            self.loaded.set()
            self.first_frame, began, earlier = session.frame, time.monotonic(), self.frames
            timeout = seconds + SHRINK_SECONDS + 3 * HANG_SECONDS
            hear = partial(self._hear, earlier)
            try:
                answer = await session.command(
                    "search.commands.search", request, timeout=timeout, on_event=hear
                )
            finally:
                taken = time.monotonic() - began
                self.seconds -= taken
            if answer.result is None:
                # What it last told of depends on the machine's speed.
                self.frames = earlier
                assert session.ending is not None
                self._note_death(session.ending, _last_route(Path(prepared.result)))
                return None
        if misspelt := answer.result.get("misspelt"):
            name, source = next(each for each in self.question.expressions() if each[1] in misspelt)
            raise invalid(f"{name}: `{source[:200]}` never had a value. {misspelt[source]}")
        report = READ_REPORT(answer.result)
        self.frames = earlier + report.frames
        self.budget = report.budget_left
        self.seconds_a_frame = taken / max(report.frames, 1000)
        return report

    def _hear(self, earlier_frames: int, event: Event) -> None:
        if event.name == "progress":
            self.frames = earlier_frames + event.fields["frames"]
            self.on_progress(event.fields)

    def _note_death(self, ending: Ending, route: list[Move]) -> None:
        """The next worker does without the last move's rarest button: the others got it there."""
        route, fault = route or [Move(1)], ending.fault
        place = f"{fault.path}:{fault.line}" if fault else ""
        kind = "hang" if ending.kind == "hang" else "crash"
        self._deaths.setdefault(place, FoundRoute(kind, place, route))  # type: ignore[arg-type]
        uses = Counter(name for move in route for name in (*move.held, *move.tap))
        if pressed := [*route[-1].held, *route[-1].tap]:
            self._banned.add(min(reversed(pressed), key=uses.__getitem__))


def _last_route(journal: Path) -> list[Move]:
    try:
        lines = journal.read_bytes().partition(b"\0")[0].splitlines()
        return [move for move in route_of(map(json.loads, lines)) if move.frames]
    except (OSError, ValueError):
        return []
