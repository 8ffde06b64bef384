"""The map: one picture of the whole level, marked with what a search did there."""

import asyncio
import contextlib
import logging
import math
import statistics
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pixelwright.game.process.connection import Event
from pixelwright.game.process.plan import Capture, History
from pixelwright.game.process.pool import Games
from pixelwright.game.search.map_level import Level, Place, stitch
from pixelwright.game.search.map_picture import Marks, map_picture

_log = logging.getLogger(__name__)
_MOST_TRACED = 5000
_MOST_STOPS = 200
# A step this many times the usual one is a new life or a new level, not a move.
_LEAP, _FIRST_LEAP = 12, 3
_FEWEST_PLACES = 4


@dataclass(frozen=True)
class Survey:
    """What a search learnt of a level. Places are values of the two `position` expressions."""

    position: tuple[str, str]
    reached: Collection[Place]
    # The last place before a death, a crash or a return to the start.
    ended: Collection[Place] = ()
    soft_locks: Collection[Place] = ()
    # From the game's start, to the goal or else as far as play got.
    route: History | None = None
    # Other routes. The first stands in for a missing `route`.
    tours: Sequence[History] = ()
    # Where the search began.
    first_frame: int = 0
    won: bool = False


@dataclass(frozen=True)
class DrawnMap:
    png: bytes
    route: History | None
    # Where the route is on each of its frames, as shares of the picture's width and height.
    spots: list[tuple[int, float, float]]


async def draw_map(games: Games, survey: Survey, seconds: float = 3) -> DrawnMap | None:
    """None if it fails: a search's answer is worth having without its map.

    It plays the route twice, in games of its own, for at most `seconds` each.
    """
    try:
        return await _draw(games, survey, seconds)
    except Exception:
        _log.warning("The map could not be drawn", exc_info=True)
        return None


async def _draw(games: Games, survey: Survey, seconds: float) -> DrawnMap | None:
    level: Level | None = None
    route: dict[int, Place] = {}
    if history := survey.route or next(iter(survey.tours), None):
        level, route = await see_level(games, survey, history, seconds)
    reached, ended, soft_locks = (
        list(filter(_is_finite, places))
        for places in (survey.reached, survey.ended, survey.soft_locks)
    )
    if not (reached or route):
        return None
    marks = Marks(survey.position, reached, ended, soft_locks, list(route.values()), survey.won)
    if not (picture := await asyncio.to_thread(map_picture, level, marks)):
        return None
    frames = list(route)
    return DrawnMap(picture.png, history, [(frames[n], x, y) for n, x, y in picture.spots])


async def see_level(
    games: Games, survey: Survey, route: History, seconds: float
) -> tuple[Level | None, dict[int, Place]]:
    """The level that the route ends in, and the route's places in it, by frame."""
    stretches = _stretches(await _trace(games, survey, route, seconds))
    if not stretches:
        return None, {}
    # Winning may put the player at the start of the next level, which was not searched.
    long = [each for each in stretches if len(set(each.values())) >= _FEWEST_PLACES]
    last = long[-1] if long else max(stretches, key=len)
    return await _photograph(games, survey, route, last, seconds), last


def _is_finite(place: Sequence[object]) -> bool:
    return all(isinstance(value, int | float) and math.isfinite(value) for value in place)


async def _trace(games: Games, survey: Survey, route: History, seconds: float) -> dict[int, Place]:
    """The position after each frame that has one."""
    frames = range(survey.first_frame, route.frames, route.frames // _MOST_TRACED + 1)
    capture = Capture("state", frames, attrs=survey.position)
    plan = replace(route.plan(), captures=[capture], timeout=seconds + route.seconds)
    async with games.open(route.launch) as session:
        outcome = await session.advance(plan)
    places = {
        seen.frame or 0: tuple(map(seen.fields["values"].get, survey.position))
        for seen in outcome.captured[0]
    }
    return {frame: place for frame, place in places.items() if _is_finite(place)}


def _stretches(trace: dict[int, Place]) -> list[dict[int, Place]]:
    """The trace, cut wherever the player was put somewhere else."""
    steps = [math.dist(*pair) for pair in pairwise(trace.values())]
    usual = statistics.median([step for step in steps if step] or [0])
    # The first move is often the game's own, from the title screen to the level's start.
    first = next((step for step in steps if step), 0)
    if first > _FIRST_LEAP * usual:
        steps[steps.index(first)] = math.inf
    stretches: list[dict[int, Place]] = []
    for (frame, place), step in zip(trace.items(), [math.inf, *steps], strict=False):
        if step > _LEAP * usual:
            stretches.append({})
        stretches[-1][frame] = place
    return stretches


async def _photograph(
    games: Games, survey: Survey, route: History, stretch: dict[int, Place], seconds: float
) -> Level | None:
    moves = [frame for (_, old), (frame, new) in pairwise(stretch.items()) if old != new]
    first = min(stretch)
    # Just before the first move, any title screen has gone and the level is still untouched.
    start = max(first, moves[0] - 1) if moves else max(stretch)
    request = {
        "position": survey.position,
        "inputs": route.plan().to_json()["inputs"],
        "tries": [start, *moves[1:2]],
        # The last move may have ended the level.
        "stops": moves[: -1 : len(moves) // _MOST_STOPS + 1],
    }
    events: list[Event] = []
    async with games.open(route.launch) as session:
        await session.command("map.commands.prepare")
        if start:
            await session.advance(
                replace(route.plan(), frames=start, timeout=seconds + route.seconds)
            )
        # A `draw` that never returns from values that play would not give it is not waited for.
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds + 0.5):
                await session.command(
                    "map.commands.photograph", request, timeout=seconds, on_event=events.append
                )
    return await asyncio.to_thread(stitch, events)
