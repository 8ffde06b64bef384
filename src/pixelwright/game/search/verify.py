"""Searching until what is found also happens in a fresh process."""

import asyncio
from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass, field
from typing import Any, Literal, TypeVar

from pixelwright.game.contract.results import GameWarning
from pixelwright.game.search.contract import Finding
from pixelwright.game.search.race import race
from pixelwright.game.search.replay import Replayed, Replayer
from pixelwright.game.search.report import FoundRoute, SearchReport
from pixelwright.game.search.searcher import Searcher
from pixelwright.game.worker.search.wire import ALWAYS_REPLAYS, SKIPS_DRAWING

T = TypeVar("T")

_REPLAYS_AT_ONCE = 3


@dataclass
class Verified:
    report: SearchReport
    replayer: Replayer
    # To the goal if it was `reached`, and otherwise to the best value.
    route: Replayed | None = None
    reached: bool = False
    faults: list[tuple[Finding, Replayed]] = field(default_factory=list)
    warnings: list[GameWarning] = field(default_factory=list)

    @property
    def verdict(self) -> Literal["reached", "impossible", "unknown"]:
        if self.reached:
            return "reached"
        return "impossible" if self.report.impossible else "unknown"


async def search_and_verify(
    searcher: Searcher, *, live: bool = False, on_stage: Callable[[str], None] = lambda _: None
) -> Verified:
    """What does not replay shows that the search trusted too much, so it is run with more care."""
    for care in range(SKIPS_DRAWING, ALWAYS_REPLAYS + 1):
        on_stage("searching")
        report = await race(searcher, care)
        on_stage("replaying")
        verified = await _verify(report, searcher, live)
        if not (verified.warnings and searcher.has_more) or verified.reached:
            break
        # A game that has once played otherwise than it was searched allows no proof.
        searcher.doubts = ["a route that the search found did not replay"]
    return verified


async def _verify(report: SearchReport, searcher: Searcher, live: bool) -> Verified:
    position = report.map.position if report.map else ()
    measures = [*dict.fromkeys(filter(None, [report.measured, *position]))]
    verified = Verified(report, replayer := Replayer(searcher, live, measures))
    if found := report.route_to("goal", "best"):
        verified.route = await replayer.route(found)
        verified.reached = bool(verified.route) and found.kind == "goal"
        verified.warnings += [] if verified.route else [_did_not_replay(found)]
    faults = [each for each in report.routes if each.kind not in ("goal", "best")]
    distinct: dict[object, tuple[Finding, Replayed]] = {}
    for first in range(0, len(faults), _REPLAYS_AT_ONCE):
        batch = faults[first : first + _REPLAYS_AT_ONCE]
        for fault, shown in zip(batch, await together(map(replayer.fault, batch)), strict=True):
            if shown is None:
                verified.warnings.append(_did_not_replay(fault))
            else:
                distinct.setdefault(_mistake(shown[0]), shown)
    verified.faults = sorted(
        distinct.values(), key=lambda f: (f[0].kind == "invariant", f[0].frame)
    )
    if report.soft_lock and verified.reached:
        lock = await replayer.soft_lock(report.soft_lock, position)
        verified.faults += [lock] if lock else []
    if verified.warnings:
        report.impossible = False
    return verified


def _mistake(finding: Finding) -> object:
    """Equal for findings that one change would mend."""
    if finding.kind != "crash":
        return finding.kind, finding.expr, finding.path, finding.line
    error = finding.message.partition(": ")[2]
    # A name that is missing is missing wherever it is used.
    named = error.startswith(("AttributeError", "NameError")) and "NoneType" not in error
    return error if named else (finding.path, finding.line, error.partition(":")[0])


def _did_not_replay(found: FoundRoute) -> GameWarning:
    what = {"goal": "route to the goal", "best": "best route", "invariant": "breach"}
    name = f" ({found.name})" if found.name else ""
    message = (
        f"A {what.get(found.kind, found.kind)}{name} was seen, but did not happen again in a "
        "fresh process, so it is left out. The game may depend on threads or outside data."
    )
    return GameWarning(kind="replay_differs", message=message)


async def together(jobs: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """If one fails, the others are stopped before its error is raised."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]
