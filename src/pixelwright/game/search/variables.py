"""Which of a game's variables make one state different from another.

Nothing is known of them but how they behave. Those that change while the player rests, and that no
button steers, are clocks, animation or the world's own motion. Those that only count up are
tallies. The rest are put in order of how seldom they change: the scene and the keys held, then
where the boxes are, then where the player is, and last whatever stirs on every move. Each beginning
of that order is a coarser or finer way to tell states apart, and the search keeps several.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from pixelwright.game.search.rollouts import Table, Trip
from pixelwright.game.search.variable_history import MOST_VARIABLES, Numbers, VariableHistory
from pixelwright.game.worker.search.wire import ABSENT, GAUGE, LARGEST_NUMBER, MAXIMIZE

MOST_CALM_VIEWS = 6
# A view is worth keeping if it has this many times fewer states than the next finer.
_COARSER = 2.0
_SAMPLE = 3000
_GRAINS = (8.0, 16.0, 32.0, 128.0)
_HEAD_START = 4

Keys = NDArray[np.uint64]


@dataclass(frozen=True, order=True)
class Feature:
    """A variable, in whole multiples of `grain` unless that is 0."""

    column: int
    grain: float = 0.0


@dataclass(frozen=True)
class CellView:
    """One way to tell states apart. A `calm` one holds nothing that moves by itself."""

    features: frozenset[Feature]
    calm: bool

    def shows(self, column: int | None) -> bool:
        return any(feature.column == column for feature in self.features)


class Variables:
    def __init__(self, baseline: Mapping[str, float]) -> None:
        self.names: list[str] = []
        self._columns: dict[str, int] = {}
        self._baseline = baseline
        self.defaults = np.zeros(MOST_VARIABLES, np.float32)
        self._salts = np.random.default_rng(0).integers(2**62, size=MOST_VARIABLES, dtype=np.uint64)
        self.habits = VariableHistory()

    def column(self, name: str) -> int | None:
        return self._columns.get(name)

    def table_of(self, trip: Trip) -> Table:
        """The trip's rows, with a column for every variable that has ever changed."""
        for name in trip.names:
            room = MOST_VARIABLES if name.startswith(GAUGE) else MOST_VARIABLES - 8
            if name not in self._columns and len(self.names) < room:
                self.defaults[len(self.names)] = self._baseline.get(name, ABSENT)
                self._columns[name] = len(self.names)
                self.names.append(name)
        table = np.tile(self.defaults[: len(self.names)], (len(trip.table), 1))
        known = [index for index, name in enumerate(trip.names) if name in self._columns]
        table[:, [self._columns[trip.names[index]] for index in known]] = trip.table[:, known]
        return table

    def keys(self, table: Table, features: frozenset[Feature]) -> Keys:
        """Equal for rows that these features do not tell apart."""
        total: Keys = self._terms(table, list(features)).sum(axis=1, dtype=np.uint64)
        return total

    def _terms(self, table: Table, features: list[Feature]) -> Keys:
        columns = [feature.column for feature in features]
        grains = np.array([feature.grain for feature in features], np.float32)
        values = table[:, columns]
        # A digest has no coarser form.
        coarse = np.floor(np.minimum(values, LARGEST_NUMBER) / np.where(grains, grains, 1))
        # Adding 0 makes -0.0 into 0.0.
        values = np.ascontiguousarray(np.where(grains, coarse, values) + np.float32(0))
        salts = self._salts[columns] + grains.view(np.uint32)
        mixed = (values.view(np.uint32) + salts) * np.uint64(0x9E3779B97F4A7C15)
        terms: Keys = (mixed ^ (mixed >> np.uint64(29))) * np.uint64(0xBF58476D1CE4E5B9)
        return terms

    def views(self, states: Table) -> list[CellView]:
        """From coarse to fine, going by how many of these states each tells apart."""
        sample = states[:: len(states) // _SAMPLE + 1]
        rates, restless = self._features()
        calm = sorted(rates, key=rates.__getitem__)
        features = [*calm, *restless]
        sums = accumulate(self._terms(sample, features).T)
        seen = [len(np.unique(keys)) for keys in sums]
        # Where nearly all of the sample differ, there are many more to be seen.
        counts = [1, *(count / max(1 - (count - 1) / len(sample), 0.2) for count in seen)]
        sizes = _cuts([rates[each] for each in calm], counts)
        views = [CellView(frozenset(features[:size]), True) for size in sizes]
        return [*views, CellView(frozenset(features), False)] if restless else views

    def _features(self) -> tuple[dict[Feature, float], list[Feature]]:
        """The calm ones with their rates; and coarse forms of a few that move by themselves."""
        habits = self.habits
        rate, span, stride, steered = self._rates(), habits.span, habits.stride, habits.steered
        noise, tallies = self._noise(), self._tallies()
        rates: dict[Feature, float] = {}
        restless: list[tuple[float, Feature]] = []
        for column, name in enumerate(self.names):
            if column in tallies:
                continue
            if column in noise:
                if span[column] > 8 and not _collection(name):
                    grain = 2.0 ** round(np.log2(span[column] / 8))
                    restless.append((rate[column], Feature(column, grain)))
                continue
            # Of two that change together, the one with fewer values goes first.
            rates[Feature(column)] = rate[column] * (1.02 + 0.02 * np.log1p(span[column] or 100))
            # Roughly where the player is matters more than speed or facing, however they compare.
            head_start = _HEAD_START if steered[column] else 1
            for grain in _GRAINS if stride[column] else ():
                if span[column] > 2 * grain:
                    share = min(1, stride[column] / grain) / head_start
                    rates[Feature(column, grain)] = rate[column] * share
        return rates, [each for _, each in sorted(restless)[-4:]]

    def _rates(self) -> Numbers:
        """What a collection holds is no steadier than its length."""
        rate = self.habits.rate
        for column, name in enumerate(self.names):
            if (length := self.column(f"{_collection(name) or name}#")) is not None:
                rate[column] = max(rate[column], rate[length])
        return rate

    def _noise(self) -> set[int]:
        """What moves by itself. That includes any doubtful field of a collection that does."""
        steered, restless, still = self.habits.steered, self.habits.restless, self.habits.still
        names = list(enumerate(self.names))
        lively = {_collection(n) for c, n in names if restless[c] and not steered[c]} - {""}
        return {
            column
            for column, name in names
            if not steered[column] and name != MAXIMIZE
            if restless[column] or ((_collection(name) or name) in lively and not still[column])
        }

    def _tallies(self) -> set[int]:
        tally = self.habits.tally
        names = [(column, name) for column, name in enumerate(self.names) if name != MAXIMIZE]
        # What a growing list holds is as much a tally as its length.
        lists = {name[:-1] for column, name in names if tally[column] and name.endswith("#")}
        return {c for c, name in names if tally[c] or (_collection(name) or name) in lists}


def _collection(name: str) -> str:
    """`enemies` for `enemies[Bat].x` and for its length, `enemies#`. Otherwise nothing."""
    found = re.match(r"[^@[#]*(?=[\[#])", name)
    return found[0] if found else ""


def _cuts(rates: list[float], counts: list[float]) -> list[int]:
    """How many features each calm view has. `counts[n]` is the states that n of them tell apart.

    Features with like rates, such as an x and a y, belong together: so cut at the widest gaps.
    """
    sizes = [len(rates)]
    coarser = max(_COARSER, counts[len(rates)] ** (1 / (MOST_CALM_VIEWS + 3)))
    for size in sorted(range(1, len(rates)), key=lambda n: rates[n - 1] / rates[n]):
        count = counts[size]
        apart = (max(count, counts[n]) >= coarser * min(count, counts[n]) for n in sizes)
        if count > 1 and all(apart) and len(sizes) < MOST_CALM_VIEWS:
            sizes.append(size)
    return sorted(sizes)
