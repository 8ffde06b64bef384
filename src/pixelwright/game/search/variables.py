"""Which of a game's variables make one state different from another.

Nothing is known of them but how they behave. Those that change while the player rests are clocks,
animation or the world's own motion. Those that only count up are tallies. The rest are put in order
of how seldom they change: the scene and the keys held, then where the boxes are, then where the
player is, and last whatever stirs on every move. Each beginning of that order is a coarser or finer
way to tell states apart, and the search keeps several.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from pixelwright.game.search.trips import Table, Trip
from pixelwright.game.worker.search.wire import ABSENT, GAUGE, LARGEST_NUMBER, REST

MOST_VARIABLES = 256
_MOST_VIEWS = 6
# A view is worth keeping if it has this many times fewer states than the next finer.
_COARSER = 2.5
_SAMPLE = 3000
_RESTLESS_SHARE = 0.4
_TALLY_SHARE, _TALLY_STEPS = 0.85, 30
_GRAINS = (8.0, 32.0, 128.0)

Keys = NDArray[np.uint64]


@dataclass(frozen=True, order=True)
class Feature:
    """A variable, in whole multiples of `grain` unless that is 0."""

    column: int
    grain: float = 0.0


@dataclass(frozen=True)
class View:
    """One way to tell states apart. A `calm` one holds nothing that moves by itself."""

    features: frozenset[Feature]
    calm: bool


class Variables:
    def __init__(self, baseline: Mapping[str, float]) -> None:
        self.names: list[str] = []
        self._columns: dict[str, int] = {}
        self._baseline = baseline
        self.defaults = np.zeros(MOST_VARIABLES, np.float32)
        self._salts = np.random.default_rng(0).integers(2**62, size=MOST_VARIABLES, dtype=np.uint64)
        # Of moves: those of the trips on which it changed at all, and how it changed.
        self._chances, self._changes, self._rises, self._falls, self._strides, self._travel = (
            np.zeros((6, MOST_VARIABLES))
        )
        # Of the rests that began while it was changing: all, and those where it never settled.
        self._rests, self._unsettled = np.zeros((2, MOST_VARIABLES))
        self._lowest, self._highest = np.full((2, MOST_VARIABLES), [[np.inf], [-np.inf]])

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

    def learn(self, table: Table, rested: bool) -> None:
        width = table.shape[1]
        changed = table[1:] != table[:-1]
        active = changed.any(axis=0)
        if rested:
            first, second = np.array_split(changed[1 - len(REST) :], 2)
            stirring = changed[-2 - len(REST) :].any(axis=0) & (table[-len(REST)] != ABSENT)
            unsettled = first.all(axis=0) | (first.any(axis=0) & second.any(axis=0))
            self._rests[:width] += stirring | unsettled
            self._unsettled[:width] += unsettled
        is_number = np.abs(table) < LARGEST_NUMBER
        steps = np.where(is_number[1:] & is_number[:-1], table[1:] - table[:-1], 0)
        sizes = np.abs(steps)
        self._chances[:width] += active * len(changed)
        self._changes[:width] += changed.sum(axis=0)
        self._rises[:width] += (steps > 0).sum(axis=0)
        self._falls[:width] += (steps < 0).sum(axis=0)
        self._strides[:width] += ((sizes > 2) | (sizes % 1 > 0)).sum(axis=0)
        self._travel[:width] += sizes.sum(axis=0)
        lowest, highest = self._lowest[:width], self._highest[:width]
        np.minimum(lowest, np.where(is_number, table, np.inf).min(axis=0), out=lowest)
        np.maximum(highest, np.where(is_number, table, -np.inf).max(axis=0), out=highest)

    def untested(self) -> NDArray[np.bool_]:
        """The variables that change often, and have seldom been watched at rest."""
        width = len(self.names)
        return (self._rests[:width] < 3) & (self._changes[:width] > 20 * (1 + self._rests[:width]))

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

    def views(self, states: Table) -> list[View]:
        """From coarse to fine, going by how many of these states each tells apart."""
        sample = states[:: len(states) // _SAMPLE + 1]
        calm, restless = self._ordered_features()
        features = [*calm, *restless]
        sums = accumulate(self._terms(sample, features).T)
        counts = [1, *(len(np.unique(keys)) for keys in sums)]
        sizes = _cuts(counts[: len(calm) + 1], _MOST_VIEWS - 1)
        views = [View(frozenset(features[:size]), True) for size in sizes]
        return [*views, View(frozenset(features), False)] if restless else views

    def _ordered_features(self) -> tuple[list[Feature], list[Feature]]:
        tallies = self._tallies()
        rates: dict[Feature, float] = {}
        restless: list[tuple[float, Feature]] = []
        for column, name in enumerate(self.names):
            # What a growing list holds is as much a tally as its length.
            if name in tallies or any(name.startswith(t[:-1]) for t in tallies if t[-1] == "#"):
                continue
            rate = (self._changes[column] + 0.1) / (self._chances[column] + 10)
            span = max(0.0, float(self._highest[column] - self._lowest[column]))
            if self._unsettled[column] > _RESTLESS_SHARE * self._rests[column]:
                if span > 8 and "[" not in name:
                    restless.append((rate, Feature(column, 2.0 ** round(np.log2(span / 8)))))
                continue
            # Of two that change together, the one with fewer values goes first.
            rates[Feature(column)] = rate * (1.02 + 0.02 * np.log1p(span or 100))
            steps = self._rises[column] + self._falls[column]
            if self._strides[column] > 0.3 * steps:
                stride = self._travel[column] / steps
                for grain in (grain for grain in _GRAINS if span > 2 * grain):
                    rates[Feature(column, grain)] = rate * min(1.0, stride / grain)
        return sorted(rates, key=rates.__getitem__), [each for _, each in sorted(restless)[-4:]]

    def _tallies(self) -> set[str]:
        """Numbers that go one way and keep going, as a dial that wraps round does not."""
        steps = self._rises + self._falls
        one_way = np.maximum(self._rises, self._falls) > _TALLY_SHARE * steps
        span = self._highest - self._lowest
        far = span > _TALLY_STEPS
        return {self.names[c] for c in np.flatnonzero(one_way & (steps > _TALLY_STEPS) & far)}


def _cuts(counts: list[int], most: int) -> list[int]:
    """How many features each view has. Each ends just before the states multiply."""
    sizes = [len(counts) - 1]
    coarser = max(_COARSER, counts[-1] ** (1 / (most + 1)))
    for size in range(len(counts) - 2, 0, -1):
        if 1 < counts[size] <= counts[sizes[-1]] / coarser and len(sizes) < most:
            sizes.append(size)
    return sizes[::-1]
