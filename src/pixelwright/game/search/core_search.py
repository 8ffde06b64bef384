"""One core's share of the search: it takes trips, one at a time.

Where processes can fork, a lane keeps checkpoints, which are processes that wait at a moment of
play. A trip is a fork of the nearest one. Elsewhere each trip is a new process that replays.
"""

import time
from dataclasses import dataclass, replace

from pixelwright.game.process.outcome import Ending
from pixelwright.game.process.plan import History, Plan
from pixelwright.game.process.pool import Games
from pixelwright.game.process.session import CommandReply, GameSession
from pixelwright.game.search.rollouts import Lines, Order, Question, Trip
from pixelwright.game.search.routes import Node
from pixelwright.game.worker.search.wire import Move
from pixelwright.game.worker.wire import Json

_LOAD_SECONDS = 20
# A fork that has not answered this long after it should have is stuck in native code.
_SPARE_SECONDS = 2
# A checkpoint costs about this many trips' overhead, so a shorter replay is not worth one.
_CHECKPOINT_COST = 2.5
# A checkpoint stands this many moves short of the trip's start, where neighbours can use it too.
_MOVES_SHORT = 4


class CannotStart(Exception):
    """The game ended before the search's first move."""

    def __init__(self, ending: Ending) -> None:
        self.ending = ending


@dataclass(frozen=True)
class Opening:
    """The game where the search begins."""

    frame: int
    baseline: dict[str, float]
    # For each expression that has no value: why, and whether the source lacks the name altogether.
    problems: dict[str, tuple[str, bool]]
    outlines: Json
    lines: Lines
    can_fork: bool
    megabytes: float


class Costs:
    """In seconds of real time, so only their ratio means much on a busy machine."""

    def __init__(self) -> None:
        self.overhead = 0.005
        self._seconds, self._frames = 0.001, 10.0

    @property
    def frame(self) -> float:
        return self._seconds / self._frames

    def note(self, trip: Trip, seconds: float) -> None:
        if trip.stop != "hang":
            self.overhead += (seconds - trip.seconds - self.overhead) * 0.1
            self._seconds = self._seconds * 0.95 + trip.seconds
            self._frames = self._frames * 0.95 + trip.played


class Lane:
    def __init__(self, games: Games, history: History, question: Question, root: Node) -> None:
        self.costs = Costs()
        self.most_checkpoints = 0
        self._games, self._history, self._question, self._root = games, history, question, root
        # The one used longest ago comes first.
        self._checkpoints: dict[Node, GameSession] = {}
        self._unused: GameSession | None = None
        self._first_frame = 0

    async def open(self) -> Opening:
        """Raises `CannotStart`."""
        started = time.monotonic()
        session, opening = await self._start()
        self._first_frame = opening.frame
        if opening.can_fork:
            self._checkpoints[self._root] = session
        else:
            self._unused, self.costs.overhead = session, time.monotonic() - started
        return opening

    async def close(self) -> None:
        sessions = [*self._checkpoints.values(), *filter(None, [self._unused])]
        self._checkpoints, self._unused = {}, None
        for session in sessions:
            await session.close()

    async def travel(self, order: Order) -> Trip:
        base = await self._base_for(order.start)
        started = time.monotonic()
        if base is None:
            trip = await self._travel_in(await self._fresh(), self._root, order)
        else:
            trip = await self._travel_from(base, order)
        if trip.seconds:
            self.costs.note(trip, time.monotonic() - started)
        return trip

    def cost_of(self, start: Node) -> float:
        """Of getting there, where 1 is a trip that replays nothing."""
        base = self._nearest_checkpoint(start) or self._root
        return 1 + (start.frame - base.frame) * self.costs.frame / self.costs.overhead

    def _nearest_checkpoint(self, start: Node) -> Node | None:
        return next((node for node in start.ancestry() if node in self._checkpoints), None)

    async def problems_at(self, node: Node) -> dict[str, tuple[str, bool]]:
        session = await self._fresh()
        try:
            answer = await self._follow(session, node.moves_since())
        finally:
            await session.close()
        return answer.result["problems"] if answer.result else {}

    async def _start(self) -> tuple[GameSession, Opening]:
        history = self._history
        session = await self._games.start(history.launch)
        try:
            await session.command("search.commands.prepare", timeout=_LOAD_SECONDS)
            await session.advance(history.plan() if history.frames else self._loading())
            if not session.ending:
                question = vars(self._question)
                answer = await session.command("search.commands.begin", question, timeout=30)
            if session.ending:
                raise CannotStart(session.ending)
            return session, Opening(session.frame, **answer.result)
        except BaseException:
            await session.close()
            raise

    def _loading(self) -> Plan:
        return Plan(0, changes=self._history.changes, timeout=_LOAD_SECONDS)

    async def _fresh(self) -> GameSession:
        session, self._unused = self._unused, None
        return session or (await self._start())[0]

    async def _travel_from(self, base: Node, order: Order) -> Trip:
        session, allowance = self._checkpoints[base], self._allowance(base, order)
        request = {**order.to_json(order.start.moves_since(base)), "allowance": allowance}
        answer = await session.command(
            "search.commands.travel_in_fork", request, timeout=allowance + 30
        )
        if trip := self._trip_in(answer, order):
            return trip
        # The fork died. The same trip in a process of the server's own tells how, and where.
        twin = await session.copy()
        if twin is None:
            await self._checkpoints.pop(base).close()
            return await self._travel_in(await self._fresh(), self._root, order)
        return await self._travel_in(twin, base, order)

    async def _travel_in(self, session: GameSession, base: Node, order: Order) -> Trip:
        try:
            request = order.to_json(order.start.moves_since(base))
            allowance = self._allowance(base, order)
            answer = await session.command("search.commands.travel", request, timeout=allowance)
        finally:
            await session.close()
        if trip := self._trip_in(answer, order):
            return trip
        moves = [Move.of_json(e.fields["move"]) for e in answer.events if e.name == "move"]
        trip = Trip(order, moves, session.frame - self._first_frame, "quit")
        if (ending := session.ending) and (fault := ending.fault):
            trip = replace(trip, stop=ending.kind, fault=f"{fault.path}:{fault.line}")
        return trip

    def _trip_in(self, answer: CommandReply, order: Order) -> Trip | None:
        for event in answer.events:
            if event.name == "trip":
                return Trip.of_report(order, event.fields, event.blob, self._first_frame)
        return None

    def _allowance(self, base: Node, order: Order) -> float:
        replay = (order.start.frame - base.frame) * self.costs.frame
        return 5 * replay + order.seconds + order.patience + _SPARE_SECONDS

    async def _base_for(self, start: Node) -> Node | None:
        """The nearest checkpoint, perhaps a new one."""
        checkpoints = self._checkpoints
        base = self._nearest_checkpoint(start)
        if base is None:
            return None
        checkpoints[base] = checkpoints.pop(base)
        site, costs = start.back(_MOVES_SHORT), self.costs
        worthwhile = (site.frame - base.frame) * costs.frame > _CHECKPOINT_COST * costs.overhead
        if worthwhile and self.most_checkpoints > 1 and await self._make_checkpoint(base, site):
            return site
        return base

    async def _make_checkpoint(self, base: Node, site: Node) -> bool:
        checkpoints = self._checkpoints
        if len(checkpoints) >= self.most_checkpoints:
            spare = next((n for n in checkpoints if n is not self._root and n is not base), None)
            if spare is None:
                return False
            await checkpoints.pop(spare).close()
        twin = await checkpoints[base].copy()
        if twin is None:
            return False
        checkpoints[site] = twin
        answer = await self._follow(twin, site.moves_since(base))
        if not (answer.result and answer.result["can_fork"]):
            await checkpoints.pop(site).close()
        return site in checkpoints

    async def _follow(self, session: GameSession, route: list[Move]) -> CommandReply:
        request = {"route": route, "patience": _LOAD_SECONDS}
        timeout = _LOAD_SECONDS + 10 * self.costs.frame * sum(move.frames for move in route)
        return await session.command("search.commands.follow", request, timeout=timeout)
