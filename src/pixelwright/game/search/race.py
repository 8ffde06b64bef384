"""A rival search on a second core: one search in ten takes very long, but seldom do both."""

import asyncio
import math
import os

from pixelwright.game.contract.results import GameFailure
from pixelwright.game.search.report import SearchReport
from pixelwright.game.search.searcher import CannotStart, Searcher

# Most answers come sooner than this, and need no second process.
HEAD_START_SECONDS = 1.0


async def race(searcher: Searcher, care: int) -> SearchReport:
    """The report of the first to reach the goal, or else of the one with the higher `maximize`."""
    if not _gains_by_a_rival(searcher):
        return await searcher.search(care)
    rival = searcher.rival(HEAD_START_SECONDS)
    first = asyncio.create_task(searcher.search(care))
    second = asyncio.create_task(_join(rival, searcher, care))
    try:
        await asyncio.wait([first, second], return_when=asyncio.FIRST_COMPLETED)
        if second.done() and second.result().route_to("goal"):
            return second.result()
        report = await first
        if report.route_to("goal") or report.impossible or searcher.has_more:
            return report
        other = await second
        higher = searcher.question.maximize and _height(other) > _height(report)
        return other if other.route_to("goal") or higher else report
    finally:
        first.cancel()
        second.cancel()
        await asyncio.gather(first, second, return_exceptions=True)
        searcher.count_in(rival)


def _gains_by_a_rival(searcher: Searcher) -> bool:
    """A `budget` promises one result on any machine, and a proof is one process's work."""
    question = searcher.question
    aimed = bool(question.goal or question.maximize)
    goes_on = question.shortest or question.soft_locks or question.invariants
    spare_core = (os.cpu_count() or 1) > 1 and searcher.games.settings.game_workers != 1
    return aimed and not goes_on and spare_core and searcher.budget is None


async def _join(rival: Searcher, first: Searcher, care: int) -> SearchReport:
    if not rival.has_more:
        return SearchReport()
    await first.loaded.wait()
    await asyncio.sleep(HEAD_START_SECONDS)
    try:
        return await rival.search(care)
    except (CannotStart, GameFailure):
        # The first search meets the same, and tells of it.
        return SearchReport()


def _height(report: SearchReport) -> tuple[int, float]:
    best = report.route_to("best")
    return report.stages, best.best if best else -math.inf
