"""Making a route as short to read as it can be, while it still shows the same thing."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice

from pixelwright.game.search.best_routes import Lead
from pixelwright.game.search.core_search import Lane
from pixelwright.game.search.parallel import together
from pixelwright.game.search.rollouts import Order, Trip
from pixelwright.game.search.routes import cut, length, merged, to_events
from pixelwright.game.search.search import Search
from pixelwright.game.worker.search.wire import Move

Route = list[Move]
# What may take the place of some successive moves.
Edit = Callable[[Route], Iterable[Route]]

# An edited route may get there a little later.
_SLACK = 20
# However busy the machine, the simplest routes are tried.
_LEAST_TRIALS = 10
_PACES = (2, 4, 8, 16)


class _OutOfTime(Exception):
    pass


class Shrinker:
    def __init__(self, search: Search, lanes: Sequence[Lane], lead: Lead, until: float) -> None:
        self._search, self._lanes, self._lead, self._until = search, lanes, lead, until
        self._nodes = search.root.extended(lead.route)
        self._tried: set[int] = set()
        self._cautious = False
        self._least = 0 if lead.target.kind in ("goal", "best") else _LEAST_TRIALS

    @property
    def _route(self) -> Route:
        return self._lead.route

    async def shrink(self) -> None:
        try:
            if self._least or length(self._route) < 300:
                await self._first_of(_plain_routes(self._route))
            await self._erase_loops()
            self._adopt(merged(self._route))
            before = None
            while before != (before := _cost(self._route)):
                await self._pass()
        except _OutOfTime:
            pass

    async def _pass(self) -> None:
        if len(self._route) > 1 and not any(move.held for move in self._route):
            await self._first_of(_evenly_paced(self._route))
        for name in _buttons(self._route):
            await self._first_of([[_without(move, name) for move in self._route]])
        size = 1 << max(0, len(self._route) // 2).bit_length()
        while size := size // 2:
            await self._sweep(size, _removals)
        await self._sweep(1, _simplifications)
        await self._sweep(2, _joins)

    async def _erase_loops(self) -> None:
        """Cut out what lies between two visits to one cell, in the coarsest view that allows it."""
        if len(self._route) < 8:
            return
        search = self._search
        trip = await self._lanes[0].travel(self._order(0, self._route, observe=True))
        self._cautious = not trip.set_back and not self._least
        if len(trip.table) < 2:
            return
        table, route = search.variables.table_of(trip), self._route
        visits = [keys.tolist() for keys in search.archive.keys(table)]
        # A loop may be a wait that the game insists on, most often before its first change.
        change = next((n for keys in visits for n, key in enumerate(keys) if key != keys[0]), 0)
        await self._first_of(
            [*route[:kept], *_without_loops(route[kept:], keys[kept:])]
            for kept in sorted({0, change, len(route) // 8, len(route) // 2})
            for keys in visits
        )

    async def _sweep(self, size: int, edit: Edit) -> None:
        """From the end, where a trial is cheapest and an edit has the least to upset."""
        stop = len(self._route)

        def edited() -> Iterator[Route]:
            nonlocal stop
            route = self._route
            for end in range(min(stop, len(route)), 0, -size if edit is _removals else -1):
                stop, start = end, max(0, end - size)
                for moves in edit(route[start:end]):
                    yield [*route[:start], *moves, *route[end:]]

        while await self._first_of(edited()):
            stop += size * (len(self._lanes) - 1)

    async def _first_of(self, routes: Iterable[Route]) -> bool:
        """Adopt the first that is an improvement and still works."""
        cost = _cost(self._route)
        worthy = (route for route in map(merged, routes) if self._is_worth_trying(route, cost))
        while batch := list(islice(worthy, len(self._lanes))):
            trials = (self._trial(*each) for each in zip(self._lanes, batch, strict=False))
            working = [route for route in await together(trials) if route]
            if working and _cost(best := min(working, key=_cost)) < cost:
                self._adopt(best)
                return True
        return False

    def _is_worth_trying(self, route: Route, cost: tuple[int, ...]) -> bool:
        if time.monotonic() > self._until and len(self._tried) > self._least:
            raise _OutOfTime
        key = hash(tuple(route))
        if not route or key in self._tried or _cost(route) >= cost:
            return False
        self._tried.add(key)
        return True

    async def _trial(self, lane: Lane, route: Route) -> Route | None:
        shared = self._shared_with(route[:-1])
        last = route[-1]._replace(frames=route[-1].frames + _SLACK)
        trip: Trip = await lane.travel(self._order(shared, [*route[shared:-1], last]))
        self._search.frames += trip.played
        frames = self._lead.target.frames_in(trip)
        return None if frames is None else cut([*route[:-1], last], frames)

    def _order(self, shared: int, script: Route, observe: bool = False) -> Order:
        target, search = self._lead.target, self._search
        return Order(
            self._nodes[shared],
            script,
            goal=target.kind == "goal",
            invariants=[target.name] if target.kind == "invariant" else [],
            cautious=self._cautious,
            observe=observe,
            awake=search.awake,
            patience=search.patience,
            seconds=2 + 5 * length(script) * self._lanes[0].costs.frame,
        )

    def _shared_with(self, route: Route) -> int:
        """The moves that begin both. Never this route's last, for that is where the target is."""
        pairs = enumerate(zip(self._route[:-1], route, strict=False))
        return next((n for n, (a, b) in pairs if a != b), min(len(self._route) - 1, len(route)))

    def _adopt(self, route: Route) -> None:
        shared = self._shared_with(route)
        self._nodes[shared:] = self._nodes[shared].extended(route[shared:])
        self._lead.route = route


def _cost(route: Route) -> tuple[int, int, int]:
    inputs = sum(
        len(m.held) + len(m.tap) + len(m.axes) + len(m.text) + bool(m.mouse) for m in route
    )
    return len(to_events(route)), inputs, length(route)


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


def _without_loops(route: Route, keys: list[int]) -> Route:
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
