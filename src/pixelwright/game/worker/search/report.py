"""What a search found, for the server to replay and put into words."""

import math
from collections.abc import Hashable, Iterator
from typing import Any

from ..isolation.clock import real_seconds
from ..loop.game import Steps
from ..wire import Json
from .engine import SearchEngine
from .places import Places
from .play.discovery import GameVariable
from .play.judge import BEST, FARTHEST_PLACE, GOAL, Target
from .play.moment import Moment
from .play.observer import Extent
from .shrink import Shrinker
from .wire import SHRINK_SECONDS, Move, merged

_SHRINK_FRAMES, _MOST_SHRINK_FRAMES = 6000, 40_000
_MOST_RANGES, _MOST_LABELS = 16, 8


def report(engine: SearchEngine) -> Steps[Json]:
    simulator, judge, exact = engine.simulator, engine.judge, engine.exact
    simulator.usage.refresh()
    frames, lock = simulator.frames, engine.soft_lock()
    fewest = engine.fewest_moves() if engine.question["shortest"] else None
    shortest = bool(fewest and fewest is exact.goal and not exact.doubts())
    ended = engine.is_exhausted and GOAL not in judge.found
    found: Json = {
        "frames": frames,
        "budget_left": None if math.isinf(left := simulator.budget - frames) else max(0, left),
        "states": max(len(exact.states), len(engine.guided.frontier.kept), 1),
        "exact_states": len(exact.states),
        "closed": exact.closed,
        "impossible": ended and bool(engine.question["goal"]),
        "fewest_moves": fewest and fewest.moves,
        "shortest": shortest,
        "doubts": exact.doubts(),
        "left_out": sorted(keys.left_out) if (keys := simulator.snapshots.keys) else [],
        "waits": engine.guided.frontier.roles.waits,
        "replays": simulator.replays,
        "stages": judge.most_stages,
        "measured": judge.measured,
        "buttons": simulator.polls.ever_asked(),
        "coverage": simulator.usage.coverage(),
        "ranges": list(_ranges(engine))[:_MOST_RANGES],
        "soft_lock": lock
        and {**vars(lock), "route": merged(lock.route), "moments": len(lock.moments)},
        "farthest": merged(engine.observer.farthest.route()),
    }
    places = Places(engine)
    found["map"] = places.marks(lock)
    if judge.has_problems:
        # Later in the game there are more names to suggest.
        yield from simulator.go(engine.observer.farthest)
    found["problems"] = judge.problems(now=True)
    routes = yield from _routes(engine, fewest, places)
    if found["map"]:
        found["map"]["route"] = routes.pop(FARTHEST_PLACE, None) or merged(places.farthest.route())
    found["routes"] = [
        {**target._asdict(), "route": route, "best": judge.best} for target, route in routes.items()
    ]
    return found


def _routes(
    engine: SearchEngine, fewest: Moment | None, places: Places
) -> Steps[dict[Target, list[Move]]]:
    simulator, judge = engine.simulator, engine.judge
    ends = dict(judge.found)
    if GOAL in ends or not judge.bettered:
        ends.pop(BEST, None)
    if engine.question["goal"] and GOAL not in ends and places.farthest.frame:
        ends[FARTHEST_PLACE], judge.is_at_farthest_place = places.farthest, places.is_at_farthest()
    routes = {target: merged(end.route()) for target, end in ends.items()}
    if fewest:
        routes[GOAL] = merged(fewest.route())
        del ends[GOAL]
    # Hangs last: each trial that works has to be waited for.
    targets = sorted(ends, key=lambda target: target.kind == "hang")
    frames = min(_SHRINK_FRAMES + simulator.frames // 8, _MOST_SHRINK_FRAMES)
    # With a budget the result must not depend on the machine, so `seconds` may be used up too.
    repeats = not math.isinf(simulator.budget)
    due = max(real_seconds(), simulator.watchdog.due if repeats else 0) + SHRINK_SECONDS
    simulator.listen(False)
    for done, target in enumerate([] if engine.question["moves"] else targets):
        now = real_seconds()
        simulator.budget = simulator.frames + frames
        simulator.watchdog.due = now + (due - now) / (len(targets) - done)
        # A fault may be in the drawing, and so may what makes a shorter route fail.
        simulator.draws = target.kind in ("crash", "hang")
        shrinker = Shrinker(simulator, target, ends[target])
        yield from shrinker.shrink(lambda moment: _cell(engine, moment))
        routes[target] = shrinker.route
    simulator.draws = False
    return routes


def _cell(engine: SearchEngine, moment: Moment) -> Hashable:
    roles, row = engine.guided.frontier.roles, engine.observer.variables.whole(moment.row)
    places = (*roles.context, *roles.details, *roles.scores, *(n for n, _ in roles.position))
    return (moment.stage, *(row[n] for n in places))


def _ranges(engine: SearchEngine) -> Iterator[Json]:
    """Of the variables that decide the goal, the nearest first; and of those that moves change."""
    variables, causes = engine.observer.variables, engine.causes
    roles, dormant = engine.guided.frontier.roles, variables.dormant[0]
    position = {name for name, _ in engine.guided.finder.map}
    moved = {*roles.context, *roles.details, *roles.scores, *(n for n, _ in roles.position)}
    found: list[tuple[float, GameVariable, Extent]] = []
    extents = engine.observer.extents()
    for n, (variable, extent) in enumerate(zip(variables.followed, extents, strict=True)):
        if variable.leaf and not variable.is_digest and (variable.leaf in causes or n in moved):
            rank = 0.5 if variable.name in position else 5 + (n in roles.details)
            found.append((min(rank, causes.get(variable.leaf, 9)), variable, extent))
    for variable, value in zip(dormant.variables, dormant.values, strict=True):
        assigned = variable.leaf in engine.simulator.usage.assigned_after_loading
        if variable.leaf in causes and (assigned or not causes[variable.leaf]):
            found.append((causes[variable.leaf], variable, Extent(value)))
    never_assigned = engine.simulator.usage.never_assigned()
    for _, variable, extent in sorted(found, key=lambda each: each[0]):
        if not variable.collection or variable.name.startswith("len(") or variable.name in position:
            values, depth = _shown(extent), causes.get(variable.leaf)
            decides = variable.leaf in never_assigned or values in ([False], [0, 0])
            placed = variable.name in position
            # What stays as it was made, and no untried code sets, is as good as a constant.
            if decides or placed or depth == 0 or len(set(values)) > 1:
                name, decides = variable.name, decides and bool(depth)
                yield {"name": name, "values": values, "decides": decides, "position": placed}


def _shown(extent: Extent) -> list[Any]:
    if extent.least is not None:
        return [extent.least, extent.most]
    labels = [each[:40] if isinstance(each, str) else each for each in extent.values]
    return sorted((each for each in labels if type(each) in (bool, str, type(None))), key=str)[
        :_MOST_LABELS
    ]
