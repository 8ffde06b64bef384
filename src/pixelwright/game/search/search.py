"""The search itself: choose a start, send a scout, and learn from its trip."""

import asyncio
import random
import time
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from pixelwright.game.search.archive import Archive, Odds, Start
from pixelwright.game.search.best_routes import Leads, Target
from pixelwright.game.search.core_search import Lane, Opening
from pixelwright.game.search.coverage import LinesRun
from pixelwright.game.search.landmarks import Landmarks
from pixelwright.game.search.play_styles import Inputs, next_style
from pixelwright.game.search.rollouts import Order, Question, Trip, Wander
from pixelwright.game.search.routes import Node
from pixelwright.game.search.variables import Variables
from pixelwright.game.worker.search.wire import GAUGE, GOAL, MAXIMIZE, REST, Move

LONGEST_ROUTE = 36_000
HANG_SECONDS = 2.0
_LONGEST_TRIP_SECONDS = 2.0
# A name that is nowhere in the source, and still missing after this many trips, is a mistake.
_TRIPS_TO_FIND_A_NAME = 20
_DOOMED_FRAMES = 6
_CHEAP_START = 3
_FIRST_RESTS, _RESTING_SHARE = 12 * sum(REST), 0.06
_LONG_HOLD = (Move(20),) * 12


class Search:
    def __init__(
        self,
        question: Question,
        opening: Opening,
        root: Node,
        buttons: Sequence[str] | None,
        seed: int,
    ) -> None:
        self.question, self.root = question, root
        self.leads, self.lines, self.inputs = Leads(), LinesRun(), Inputs(buttons)
        self.variables = Variables(opening.baseline)
        self.archive = Archive(self.variables, root, seed)
        self.frames = self.trips = 0
        # The expressions that have had no value yet.
        self.problems = dict(opening.problems)
        # Where new code last ran, which is as good a guess as any at the farthest point.
        self.farthest = root
        self.awake: list[str] = []
        self.patience = 0.1
        self._chance = random.Random(seed)
        self._landmarks = Landmarks(self._chance)
        self._chosen: dict[str | None, list[Start]] = {}
        # Each gauge's highest value, and the trip that reached it.
        self._records: dict[str | None, tuple[float, int]] = {}
        self._rests = 0
        self._errands: deque[Order] = deque()
        self._turn = asyncio.Lock()
        self._regroup_at = self._regrouped_width = 0
        self._regroup_after = 0.0
        self.lines.outline(opening.outlines)
        self.lines.add(opening.lines)
        self._try_holding(self.inputs.buttons, root)

    @property
    def misspelt(self) -> list[str]:
        hopeless = [source for source, (_, lost) in self.problems.items() if lost]
        return hopeless if self.trips >= _TRIPS_TO_FIND_A_NAME else []

    @property
    def answered(self) -> bool:
        """Without a goal it never is, for there may always be another crash."""
        broken = all(map(self.leads.broken, self.question.invariants))
        return bool(self.misspelt or (self.leads.goal and broken))

    async def work(self, lane: Lane, until: float) -> None:
        while (left := until - time.monotonic()) > 0 and not self.answered:
            async with self._turn:
                order = self._next_order(lane, min(left, _LONGEST_TRIP_SECONDS))
            trip = await self._confirmed(lane, await lane.travel(order))
            async with self._turn:
                await self._learn(trip)

    def _next_order(self, lane: Lane, seconds: float) -> Order:
        chance, question = self._chance, self.question
        if not self.trips and not self._regroup_at:
            order, self._regroup_at = Order(self.root, [Move(1)] * 4, rest=True), 1
        elif self._errands and chance.random() < 0.3:
            order = self._errands.popleft()
        else:
            order = self._wandering(lane)
        return replace(
            order,
            goal=bool(question.goal and not self.leads.goal),
            invariants=[each for each in question.invariants if not self.leads.broken(each)],
            awake=self.awake,
            thorough=self.trips < 20 or chance.random() < 0.1,
            patience=self.patience,
            seconds=seconds,
        )

    def _wandering(self, lane: Lane) -> Order:
        chance, gauge = self._chance, self._choose_gauge()
        # A start far from any checkpoint costs several trips, and is taken that much more seldom.
        for _ in range(3):
            start = self._choose_start(gauge)
            if chance.random() * lane.cost_of(start.node) < _CHEAP_START:
                break
        node, style = start.node, next_style(start.style, chance)
        # A state may be past saving, as in mid-fall. The more it has failed, the likelier.
        if chance.random() < min(0.6, 0.15 + 0.1 * start.uses):
            node = node.back(int(min(60, 4 + 4 * start.uses) ** chance.random()))
        if node.frame > LONGEST_ROUTE:
            node = self.root
        # Play for about as long as it takes to get there. With no gauge to say when a trip has
        # gone astray, shorter ones waste less.
        length = min(lane.cost_of(node), _CHEAP_START) if gauge else 0.7
        frames = length * lane.costs.overhead / lane.costs.frame * 2 ** chance.uniform(0, 2)
        moves = int(min(max(frames / style.pace, 8), 500))
        # A rest is long, and some games always have a variable that has not been seen in one.
        affordable = self._rests * sum(REST) < _FIRST_RESTS + _RESTING_SHARE * self.frames
        rest = affordable and chance.random() < (0.4 if self.variables.habits.untested else 0.03)
        self._rests += rest
        weights, focus = self.inputs.weights(gauge, chance), self.archive.focus()
        wander = Wander(style, moves, chance.getrandbits(32), weights, self.inputs.fixed, focus)
        aim = None if rest else gauge
        return Order(node, wander=wander, rest=rest, cautious=aim == MAXIMIZE, gauge=aim)

    def _choose_start(self, gauge: str | None) -> Start:
        chance = self._chance
        # The archive keeps the best of `maximize`, but another gauge may be in none of its views.
        column = self.variables.column(gauge) if gauge and gauge != MAXIMIZE else None
        if column is not None and chance.random() < 0.15 and (peak := self._landmarks.peak(column)):
            return peak
        if not gauge and chance.random() < 0.25 and (landmark := self._landmarks.choose()):
            return landmark
        self._chosen[gauge] = self._chosen.get(gauge) or self.archive.choose(gauge)
        return self._chosen[gauge].pop()

    def _choose_gauge(self) -> str | None:
        """Only a gauge that has moved says anything. None is for novelty alone."""
        unbroken = [each for each in self.question.invariants if not self.leads.broken(each)]
        odds = {f"{GAUGE}{each}": 1 / len(unbroken) for each in unbroken}
        if not self.leads.goal:
            odds.update({MAXIMIZE: 4.0, GOAL: 0.3 if self.question.maximize else 3.0})
        moved = {name: odds[name] for name in odds if self.variables.column(name) is not None}
        novelty = min(1.2, 0.3 + min(map(self._stalled, moved), default=0) / 400)
        return self._chance.choices([None, *moved], [novelty, *moved.values()])[0]

    def _stalled(self, gauge: str | None) -> int:
        return self.trips - self._records.get(gauge, (0, 0))[1]

    async def _confirmed(self, lane: Lane, trip: Trip) -> Trip:
        """A frame may be merely slow, or the machine busy, so a new hang is given longer."""
        known = Target("hang", trip.fault or "") in self.leads.faults
        if trip.stop != "hang" or known or trip.order.patience >= HANG_SECONDS:
            return trip
        again = await lane.travel(replace(trip.order, patience=HANG_SECONDS))
        if again.stop != "hang":
            self.patience = min(HANG_SECONDS, 2 * self.patience)
        return again

    async def _learn(self, trip: Trip) -> None:
        self.trips, self.frames = self.trips + 1, self.frames + trip.played
        self.leads.take(trip)
        self.awake = sorted({*self.awake, *trip.awake})
        for source in trip.valued:
            self.problems.pop(source, None)
        style = trip.order.wander.style if trip.order.wander else None
        nodes = trip.order.start.extended(trip.moves[: max(0, len(trip.table) - 1)])
        self.lines.outline(trip.outlines)
        for moves, lines in trip.lines:
            if self.lines.add(lines) and moves < len(nodes):
                self.farthest = nodes[moves]
                self._landmarks.note_new_code(nodes[moves], style)
        soonest = await self._keep_states(trip, nodes) if len(nodes) > 1 else None
        self._try_holding(
            self.inputs.learn(trip, soonest), self.farthest if self.trips > 1 else self.root
        )

    async def _keep_states(self, trip: Trip, nodes: list[Node]) -> Odds:
        style = trip.order.wander.style if trip.order.wander else None
        table = self.variables.table_of(trip)
        # One button held, on an errand, makes any variable look like a tally.
        if style or trip.order.rest:
            rested = trip.order.rest and trip.stop is None
            self.variables.habits.learn(table, trip.moves, rested)
        for column, name in enumerate(self.variables.names):
            if name.startswith(GAUGE):
                self.inputs.note_effects(name, np.diff(table[:, column]).tolist(), trip.moves)
                peak = table[:, column].max()
                if name not in self._records or peak > self._records[name][0]:
                    self._records[name] = peak, self.trips
        if trip.stop in ("avoid", "setback"):
            # The moments before a death are the farthest, and the least use.
            nodes = nodes[: max(1, sum(node.frame < trip.frame - _DOOMED_FRAMES for node in nodes))]
            table = table[: len(nodes)]
        self._landmarks.note_records(table, nodes, style)
        due = self.trips >= self._regroup_at or table.shape[1] > self._regrouped_width
        if self.archive.full or (due and time.monotonic() > self._regroup_after):
            await self._regroup()
        return self.archive.add(table, nodes, style)

    async def _regroup(self) -> None:
        started = time.process_time()
        if self.archive.states > 2000:
            await asyncio.to_thread(self.archive.regroup)
        else:
            self.archive.regroup()
        self._regroup_after = time.monotonic() + 10 * (time.process_time() - started)
        self._regroup_at = self.trips + min(self.trips // 4, 300) + 1
        self._regrouped_width = len(self.variables.names)

    def _try_holding(self, buttons: Sequence[str], start: Node) -> None:
        """The first thing that a tester does, and one that chance seldom does."""
        keys = [name for name in buttons if not name.startswith("GAMEPAD")]
        for name in keys or buttons:
            self._errands.append(Order(start, [move._replace(held=(name,)) for move in _LONG_HOLD]))
