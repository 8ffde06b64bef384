"""Making a route as short to read as it can be, while it still shows the same thing."""

import contextlib
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import pairwise

from ..loop.game import Steps
from .play.judge import Target
from .play.moment import Moment
from .play.simulator import Simulator, Spent
from .wire import Move, length, merged

Route = list[Move]
# What may take the place of some successive moves.
Edit = Callable[[Route], Iterable[Route]]

# An edited route may get there a little later.
_SLACK = 20
_PACES = (2, 4, 8, 16)


class Shrinker:
    def __init__(self, simulator: Simulator, target: Target, end: Moment) -> None:
        self._simulator, self._target = simulator, target
        self._first = [moment for moment in end.ancestry() if moment.move.frames][::-1]
        self.route = merged(end.route())
        # After each of the route's first moves, as far as they have been played.
        self._moments = [simulator.root]
        self._tried: set[tuple[Move, ...]] = set()

    def shrink(self, cell_of: Callable[[Moment], Hashable]) -> Steps[None]:
        """Until nothing more can go, or the simulator's budget is spent."""
        self._simulator.judge.focus = self._target
        with contextlib.suppress(Spent):
            if self._target.kind not in ("goal", "best", "place") or length(self.route) < 300:
                yield from self._first_of(_plain_routes(self.route))
            yield from self._first_of(self._without_loops(cell_of))
            before = None
            while before != (before := _cost(self.route)):
                yield from self._pass()
        self._simulator.judge.focus = None

    def _pass(self) -> Steps[None]:
        if len(self.route) > 1 and not any(move.held for move in self.route):
            yield from self._first_of(_evenly_paced(self.route))
        for name in _buttons(self.route):
            yield from self._first_of([[_without(move, name) for move in self.route]])
        size = 1 << max(0, len(self.route) // 2).bit_length()
        while size := size // 2:
            yield from self._sweep(size, _removals)
        yield from self._sweep(1, _simplifications)
        yield from self._sweep(2, _joins)

    def _without_loops(self, cell_of: Callable[[Moment], Hashable]) -> Iterator[Route]:
        """Without what lies between two visits to one cell."""
        route = [moment.move for moment in self._first]
        cells = [None, *(cell_of(each) if each.row else each for each in self._first[:-1])]
        # A loop may be a wait that the game insists on, most often before its first change.
        change = next((n for n, cell in enumerate(cells[1:]) if cell != cells[1]), 0)
        for kept in sorted({0, change, len(route) // 8, len(route) // 2}):
            yield [*route[:kept], *_without_loops(route[kept:], cells[kept:])]

    def _sweep(self, size: int, edit: Edit) -> Steps[None]:
        """From the end, where a trial is cheapest and an edit has the least to upset."""
        end = len(self.route)
        while end > 0:
            route, start = self.route, max(0, end - size)
            edited = ([*route[:start], *moves, *route[end:]] for moves in edit(route[start:end]))
            if not (yield from self._first_of(edited)):
                end -= size if edit is _removals else 1
            end = min(end, len(self.route))

    def _first_of(self, routes: Iterable[Route]) -> Steps[bool]:
        """Adopt the first that is an improvement and still works."""
        cost = _cost(self.route)
        for route in map(merged, routes):
            if route and _cost(route) < cost and tuple(route) not in self._tried:
                self._tried.add(tuple(route))
                moments = yield from self._trial(route)
                if moments and _cost(played := merged(moments[-1].route())) < cost:
                    self.route, self._moments = played, moments[: len(played)]
                    return True
        return False

    def _trial(self, route: Route) -> Steps[list[Moment] | None]:
        """The moments of the route, if it shows the target."""
        simulator = self._simulator
        pairs = enumerate(zip(self.route[:-1], route[:-1], strict=False))
        shared = next((n for n, (a, b) in pairs if a != b), min(len(self.route), len(route)) - 1)
        moments = self._moments[: shared + 1]
        rest = [*route[len(moments) - 1 : -1], route[-1]._replace(frames=route[-1].frames + _SLACK)]
        for move in rest:
            if len(moments) == shared + 1:
                self._moments = moments + self._moments[len(moments) :]
                yield from simulator.keep(moments[-1])
            moments.append((yield from simulator.play(moments[-1], move)))
            if stop := moments[-1].stop:
                failed = stop == self._target.kind and simulator.failure == self._target
                return moments if stop == "goal" or failed else None
        return None


def _cost(route: Route) -> tuple[int, int, int]:
    """Its events, in which evenly spaced taps count as one; its inputs; and its frames."""
    events = sum(a.held != b.held or a.axes != b.axes for a, b in pairwise([Move(0), *route]))
    events += sum(
        bool(b.tap) and (a.tap, a.frames) != (b.tap, b.frames)
        for a, b in pairwise([Move(0), *route[:-1]])
    )
    events += sum(bool(move.mouse or move.text or move.wheel) for move in route)
    events += bool(route[-1].tap) and (len(route) < 2 or route[-2].tap != route[-1].tap)
    inputs = sum(len(m.held) + len(m.tap) + len(m.axes) + len(m.text) for m in route)
    return events, inputs, length(route)


def _buttons(route: Route) -> list[str]:
    """The last pressed first."""
    return list(dict.fromkeys(name for move in route[::-1] for name in (*move.tap, *move.held)))


def _plain_routes(route: Route) -> Iterator[Route]:
    """No input at all, or one button."""
    frames = min(2 * length(route), length(route) + 600)
    yield [Move(frames)]
    for name in _buttons(route)[:4]:
        yield [Move(frames, held=(name,))]
    for name in _buttons(route)[:2]:
        yield [Move(2, tap=(name,))] * min(frames // 2, 1000)


def _evenly_paced(route: Route) -> Iterator[Route]:
    for pace in _PACES:
        yield [move._replace(frames=pace) for move in route if move != Move(move.frames)]


def _without_loops(route: Route, keys: list[Hashable]) -> Route:
    last_visit = {key: index for index, key in enumerate(keys)}
    kept, index = [], 0
    while index < len(route):
        index = last_visit[keys[index]] if index < len(keys) else index
        kept += route[index : index + 1]
        index += 1
    return kept


def _without(move: Move, name: str) -> Move:
    held, tap = (tuple(each for each in names if each != name) for names in (move.held, move.tap))
    return move._replace(held=held, tap=tap)


def _removals(moves: Route) -> Iterator[Route]:
    yield []
    yield [Move(length(moves))]
    if len(moves) > 1:
        yield [moves[0]._replace(frames=length(moves))]


def _simplifications(moves: Route) -> Iterator[Route]:
    (move,) = moves
    for name in _buttons(moves):
        yield [_without(move, name)]
    for field in ("mouse", "axes", "text", "wheel"):
        yield [move._replace(**{field: Move._field_defaults[field]})]
    least = 2 if move.tap else 1
    for frames in (least, move.frames // 2, move.frames * 3 // 4):
        yield [move._replace(frames=max(least, frames))]


def _joins(moves: Route) -> Iterator[Route]:
    if len(moves) == 2:
        first, second = moves
        yield [first._replace(frames=length(moves))]
        yield [first._replace(held=second.held), second]
        yield [first, second._replace(held=first.held)]
        yield [second._replace(mouse=second.mouse or first.mouse)]
