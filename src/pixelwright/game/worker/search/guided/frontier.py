"""The moments worth playing on from, at several grains and in several orders.

At each grain, a moment is kept only if its cell is new: its context, and roughly its position.
Coarse grains soon back out of a dead end, and fine ones thread a narrow gap.
"""

import heapq
import random
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Sequence
from operator import itemgetter
from typing import Any, NamedTuple

from ..play.moment import Moment
from ..play.variables import Row, Variables
from .roles import Roles

# The orders that are always there. Each followed comparison and each invariant adds its own.
PROGRESS, FARTHEST, RAREST, NEAREST = "progress", "farthest", "rarest", "nearest"
_REGION_STEPS = 8
_MOST_PAIRED = 10
_MOST_TIMES = 24


class Grain(NamedTuple):
    # The side of a cell, in frames of the player's travel; and the frames of a move.
    steps: float
    frames: int
    # Whether cells differ by the context, by the details, and by the time.
    context: bool = True
    details: bool = False
    timed: bool = False
    # Of the work.
    share: float = 1

    def cell(self, notes: "MomentNotes", offset: float) -> Hashable:
        x, y = notes.x, notes.y
        if self.steps:
            x, y = (x / self.steps + offset) // 1, (y / self.steps + offset) // 1
        return self.context and notes.context, self.details and notes.details, x, y


ACTION_GRAINS = (
    Grain(8, 8, share=0.2),
    Grain(4, 4, share=0.2),
    Grain(1.5, 2, details=True, share=0.1),
    Grain(0.5, 1, details=True, share=0.06),
    Grain(4, 4, timed=True, share=0.07),
    Grain(4, 6, context=False, details=True, share=0.07),
)
EXACT_GRAIN = Grain(0, 1, details=True)


class MomentNotes:
    __slots__ = ("context", "depth", "details", "done", "gauge", "in_play", "region", "x", "y")

    def __init__(self, gauge: float) -> None:
        self.gauge = gauge
        # Whether the game was asking about a button that steers.
        self.in_play = False
        self.context = self.details = self.depth = 0
        self.x = self.y = 0.0
        self.region: Hashable = None
        # The queues that have expanded it.
        self.done: tuple[object, ...] = ()


class _Queue:
    """The moments that one grain has kept, in each order."""

    def __init__(self, grain: Grain | None, offset: float) -> None:
        self.grain, self.offset = grain, offset
        self.cells: set[Hashable] = set()
        self.times: dict[Hashable, int] = {}
        self.heaps: dict[Hashable, list[tuple[Any, ...]]] = {}


def _getter(places: Sequence[int]) -> Callable[[Row], Any]:
    return itemgetter(*places) if places else lambda _: None


def _number(value: Any) -> float:
    return value if type(value) in (int, float) and -1e300 < value < 1e300 else 0


class Frontier:
    def __init__(
        self, variables: Variables, roles: Roles, orders: Iterable[Hashable], chance: random.Random
    ) -> None:
        self._variables, self.roles, self._chance = variables, roles, chance
        self.orders = list(orders)
        self.grains = (EXACT_GRAIN,) if roles.waits else ACTION_GRAINS
        # The last is for random play, and takes what any other does.
        self._queues = [_Queue(grain, 0) for grain in (*self.grains, None)]
        self.kept: list[Moment] = []
        self.regions: dict[Hashable, int] = {}
        self.places: set[Hashable] = set()
        self._counts: dict[Hashable, int] = {}
        self._numbers: dict[Any, int] = {}
        self._records: dict[Hashable, tuple[Any, ...]] = {}
        # The most waypoints passed, and the most progress after them.
        self.lead: tuple[int, float] = (-1, 0)
        # How often each followed comparison has come nearer to turning than ever.
        self.approaches: Counter[Hashable] = Counter()
        self._context = _getter(roles.context)
        self._details = _getter(roles.details)
        self._atoms = (*roles.context, *roles.scores, *roles.details)
        self._paired = (*roles.context, *(roles.details if roles.waits else ()))[:_MOST_PAIRED]
        self._axes = (*roles.position, (-1, 1), (-1, 1))[:2]
        self._serial = 0

    def annotate(self, moment: Moment) -> MomentNotes:
        row, notes, numbers = self._variables.whole(moment.row), moment.notes, self._numbers
        # A variable that has woken since the roles were given counts as context.
        context = (moment.stage, self._context(row), *self._woken(row))
        grain = 0 if self.roles.waits else 4
        others = [_cell(row[n], step * grain) for n, step in self.roles.coordinates]
        notes.context = numbers.setdefault(context, len(numbers))
        notes.details = numbers.setdefault((self._details(row), *others), len(numbers))
        (across, x_step), (down, y_step) = self._axes
        notes.x = _number(row[across]) / x_step if across >= 0 else 0
        notes.y = _number(row[down]) / y_step if down >= 0 else 0
        side = 1 if self.roles.waits else _REGION_STEPS
        notes.region = (notes.context, notes.x // side, notes.y // side)
        return notes  # type: ignore[no-any-return]

    def _woken(self, row: Row) -> list[Any]:
        first = self._variables.first_values
        return [(n, row[n]) for n in range(self.roles.width, len(row)) if row[n] != first[n]]

    def offer(
        self,
        moment: Moment,
        *,
        forced: bool = False,
        only: int | None = None,
        annotated: bool = False,
    ) -> bool:
        """`only` is a grain that takes it whatever its cell. True if any grain kept it."""
        notes = moment.notes if annotated else self.annotate(moment)
        forced = self._sets_record(moment) or forced
        takers = []
        for number, queue in enumerate(self._queues[:-1]):
            if self._is_new(queue, moment, notes) or forced or number == only:
                takers.append(queue)
        if not takers:
            if not self._has_new_score(moment):
                return False
            takers = self._queues[:-1][:2]
        self.kept.append(moment)
        self._push(moment, [*takers, self._queues[-1]])
        return True

    def _has_new_score(self, moment: Moment) -> bool:
        row = self._variables.whole(moment.row)
        return any((n, row[n]) not in self._counts for n in self.roles.scores)

    def _sets_record(self, moment: Moment) -> bool:
        lead = (moment.stage, moment.notes.gauge)
        if lead < self.lead:
            return False
        found, self.lead = lead > self.lead, lead
        for name, (hits, gap) in moment.meters.items():
            mark = (lead, hits, -gap)
            if name not in self._records or mark > self._records[name]:
                if name in self._records and mark[:2] == self._records[name][:2]:
                    self.approaches[name] += 1
                self._records[name], found = mark, True
        return found and not self.roles.waits

    def _is_new(self, queue: _Queue, moment: Moment, notes: MomentNotes) -> bool:
        grain = queue.grain
        assert grain is not None
        cell = grain.cell(notes, queue.offset)
        if grain.timed:
            place, cell = cell, (cell, moment.frame // grain.frames)
            if cell in queue.cells or queue.times.get(place, 0) >= _MOST_TIMES:
                return False
            queue.times[place] = queue.times.get(place, 0) + 1
        elif cell in queue.cells:
            return False
        queue.cells.add(cell)
        return True

    def _push(self, moment: Moment, queues: Iterable[_Queue]) -> None:
        notes, counts = moment.notes, self._counts
        above = moment.parent.notes if moment.parent else None
        notes.depth = self.regions.setdefault(notes.region, above.depth + 1 if above else 0)
        row, place = self._variables.whole(moment.row), notes.region[1:]
        self.places.add(place)
        rarity = crowd = counts.get(notes.region, 0)
        counts[notes.region] = crowd + 1
        atoms: list[Hashable] = [(n, row[n]) for n in self._atoms]
        atoms += [(n, row[n], place, 0) for n in self._paired]
        for atom in (*atoms, (place,)):
            count = counts.get(atom, 0)
            counts[atom] = count + 1
            rarity = count if count < rarity else rarity
        self._serial += 1
        waits = self.roles.waits
        tie = self._serial if waits else moment.frame - self._serial / 2**32
        lead, lag = (-moment.stage, -notes.gauge), crowd / 8 - notes.depth
        entries: dict[Hashable, tuple[Any, ...]] = {
            PROGRESS: (*lead, rarity if waits else lag, tie, moment),
            FARTHEST: (lead[0], 0, lag, tie, moment),
            RAREST: (lead[0], 0, rarity, tie, moment),
            NEAREST: (moment.moves, 0, 0, self._serial, moment),
        }
        for name, (hits, gap) in moment.meters.items():
            entries[name] = (*lead, (-hits, gap, rarity), tie, moment)
        for queue in queues:
            timed = queue.grain and queue.grain.timed
            for order in self.orders:
                if entry := entries.get(order):
                    if timed and order in (PROGRESS, FARTHEST):
                        entry = (*entry[:2], -moment.frame, tie, moment)
                    heapq.heappush(queue.heaps.setdefault(order, []), entry)

    def entry_in_sortie(self, moment: Moment, order: Hashable, crowd: int) -> tuple[Any, ...]:
        """`crowd` is how many moments of its region the sortie has had already."""
        notes = moment.notes
        self._serial += 1
        lag = crowd / 3 - self.regions.get(notes.region, notes.depth)
        if order == RAREST:
            lag = crowd / 3 + self._counts.get(notes.region, 0).bit_length()
        hits, gap = moment.meters.get(order, (0, 0))
        progress = 0 if order in (FARTHEST, RAREST) else notes.gauge
        return -moment.stage, -progress, -hits, gap, lag, -self._serial, moment

    def take(self, order: Hashable, grain: int) -> Moment | None:
        """The first in this order that this grain has not expanded."""
        queue = self._queues[grain]
        heap = queue.heaps.get(order)
        while heap:
            moment: Moment = heapq.heappop(heap)[-1]
            if queue not in moment.notes.done and not moment.stop:
                moment.notes.done += (queue,)
                return moment
        return None

    def queues_like(self, others: Iterable[Any]) -> tuple[object, ...]:
        """Its own that have the same grains as those of an earlier frontier."""
        grains = [queue.grain for queue in others]
        return tuple(queue for queue in self._queues if queue.grain and queue.grain in grains)

    def renew(self, grain: int) -> None:
        """Lay its cells anew, a little to one side, so that other moments win them."""
        queue = self._queues[grain] = _Queue(self._queues[grain].grain, self._chance.random())
        for moment in self._chance.sample(self.kept, min(len(self.kept), 24)):
            if not queue.grain or self._is_new(queue, moment, moment.notes):
                self._push(moment, [queue])

    def try_again(self, grain: int) -> None:
        """Have some moments expanded once more, where only a sample of their moves was tried."""
        queue = self._queues[grain]
        for moment in self._chance.sample(self.kept, min(len(self.kept), 24)):
            moment.notes.done = ()
            self._push(moment, [queue])

    def set_orders(self, orders: Iterable[Hashable]) -> None:
        self.orders = list(orders)
        for queue in self._queues:
            queue.heaps = {name: heap for name, heap in queue.heaps.items() if name in self.orders}

    def best(self, count: int) -> list[Moment]:
        """The founders of the rarest regions and the farthest ahead, to start afresh with."""
        founders: dict[Hashable, Moment] = {}
        for moment in self.kept:
            founders.setdefault(moment.notes.region, moment)
        chosen = list(founders.values())
        chosen = self._chance.sample(chosen, count) if len(chosen) > count else chosen
        ahead = heapq.nlargest(count // 4, self.kept, key=lambda m: (m.stage, m.notes.gauge))
        recent = self.kept[-count // 2 :]
        return sorted(
            dict.fromkeys([self.kept[0], *chosen, *ahead, *recent]), key=lambda m: m.frame
        )


def _cell(value: Any, side: float) -> Any:
    return _number(value) // side if side else value
