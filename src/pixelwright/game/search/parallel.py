"""The lanes of one search: how many, what they may keep, and running them together."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Coroutine, Iterable
from typing import Any, TypeVar

from pixelwright.game.process.plan import History
from pixelwright.game.process.pool import Games
from pixelwright.game.search.core_search import Lane, Opening
from pixelwright.game.search.rollouts import Question
from pixelwright.game.search.routes import Node

MOST_LANES = 16
# Over all lanes. Each lane also has one process on a trip, and one that cleans up after them.
MOST_CHECKPOINTS = 48
CHECKPOINT_MEGABYTES = 1024
CHECKPOINTS_A_LANE = 12

T = TypeVar("T")


def cores() -> int:
    usable = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return usable or 1


@contextlib.asynccontextmanager
async def open_lanes(
    games: Games, history: History, question: Question, root: Node
) -> AsyncIterator[tuple[list[Lane], Opening]]:
    """Raises `CannotStart`."""
    lanes = [Lane(games, history, question, root)]
    try:
        opening = await lanes[0].open()
        affordable = max(1, int(CHECKPOINT_MEGABYTES / max(opening.megabytes, 1)))
        count = min(cores(), games.settings.game_workers or MOST_LANES, MOST_LANES, affordable)
        lanes += [Lane(games, history, question, root) for _ in range(count - 1)]
        await together(lane.open() for lane in lanes[1:])
        for lane in lanes:
            share = min(MOST_CHECKPOINTS, affordable) // count
            lane.most_checkpoints = min(CHECKPOINTS_A_LANE, share)
        yield lanes, opening
    finally:
        # A second cancellation must not leave processes behind.
        await asyncio.shield(asyncio.gather(*(lane.close() for lane in lanes)))


async def together(jobs: Iterable[Coroutine[Any, Any, T]]) -> list[T]:
    """If one fails, the others are stopped before its error is raised."""
    try:
        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(job) for job in jobs]
    except ExceptionGroup as failures:
        raise failures.exceptions[0] from None
    return [task.result() for task in tasks]
