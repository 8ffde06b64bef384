"""The states worth returning to: for each view, the best way found into each of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pixelwright.game.search.rollouts import Table
from pixelwright.game.search.routes import Node
from pixelwright.game.search.variable_history import MOST_VARIABLES
from pixelwright.game.search.variables import MOST_CALM_VIEWS, CellView, Keys, Variables
from pixelwright.game.worker.search.wire import LARGEST_NUMBER, MAXIMIZE, Style

MOST_STATES = 100_000
_MOST_CELLS = 30_000
_MOST_RESTLESS_CELLS = 5000
# Passing through a cell explores it a little; setting out from it explores it more.
_PASSING = 0.2
_MOST_VIEWS = MOST_CALM_VIEWS + 1
# Each view has this share of the turns of the next coarser.
_FINER = 0.8
_MOST_PASSES = 16
# The most freshness that may lie ahead of a start. An untouched cell has 1.
_REACH = 6

Indices = NDArray[np.intp]
Odds = NDArray[np.float64]


@dataclass(frozen=True)
class Start:
    node: Node
    style: Style | None
    # How often trips have set out from here before.
    uses: int = 0


class _Level:
    """One view's cells."""

    def __init__(self, view: CellView) -> None:
        self.view = view
        self.room = _MOST_CELLS if view.calm else _MOST_RESTLESS_CELLS
        self.cells: dict[int, int] = {}
        self.states = np.zeros(self.room, np.intp)
        # The trips that set out from each cell, and those that passed through it.
        self.starts, self.passes = np.zeros((2, self.room))
        # The share of recent moves that found a new cell. Near 1, "new" means little here.
        self.novelty = 0.0

    def locate(self, keys: Keys) -> Indices:
        """Each key's cell, which is added if there is room, or else -1."""
        cells = self.cells
        found = [
            cells.setdefault(key, len(cells)) if len(cells) < self.room else cells.get(key, -1)
            for key in keys.tolist()
        ]
        return np.array(found, np.intp)

    @property
    def meaning(self) -> float:
        """How much it says that a cell is new."""
        return ((1 - self.novelty) ** 2 + 0.02) * (1 if self.view.calm else 0.2)

    def freshness(self) -> Odds:
        count = len(self.cells)
        fresh: Odds = (1 + self.starts[:count] + _PASSING * self.passes[:count]) ** -2
        return fresh


class Archive:
    def __init__(self, variables: Variables, root: Node, seed: int) -> None:
        self._variables, self._chance = variables, np.random.default_rng(seed)
        self._nodes: list[Node] = [root]
        self._styles: list[Style | None] = [None]
        # Pages that are never written take no memory.
        self._rows = np.zeros((MOST_STATES, MOST_VARIABLES), np.float32)
        self._frames, self._starts, self._passes = np.zeros((3, MOST_STATES))
        self._homes = np.zeros((MOST_STATES, _MOST_VIEWS), np.intp)
        self._width = 0
        self._levels: list[_Level] = []
        self.regroup()

    @property
    def states(self) -> int:
        return max(len(level.cells) for level in self._levels)

    @property
    def full(self) -> bool:
        return len(self._nodes) > MOST_STATES - 5000

    def focus(self) -> list[str]:
        """The variables of a fine view in which play keeps coming back to known cells."""
        levels = [each for each in self._levels if each.view.calm and each.novelty < 0.4]
        finest = levels[-3:]
        features = finest[self._chance.integers(len(finest))].view.features if finest else ()
        return [self._variables.names[each.column] for each in features if not each.grain]

    def keys(self, table: Table) -> list[Keys]:
        """For each calm view, from coarse to fine."""
        views = (level.view for level in self._levels if level.view.calm)
        return [self._variables.keys(table, view.features) for view in views]

    def add(self, table: Table, nodes: Sequence[Node], style: Style | None) -> Odds:
        """Keep each row that is in a new cell, or is a better way into a known one.

        Returns, for each row, the fewest frames in which its cell is known to be reached.
        """
        self._widen()
        frames = np.array([node.frame for node in nodes], np.float64)
        scores = self._scores(table, MAXIMIZE)
        homes = np.full((len(table), self._homes.shape[1]), -1, np.intp)
        wanted, touched, soonest = [], [], frames
        for number, level in enumerate(self._levels):
            known = len(level.cells)
            homes[:, number] = level.locate(self._variables.keys(table, level.view.features))
            cells, rows = np.unique(homes[:, number], return_index=True)
            cells, rows = cells[cells >= 0], rows[cells >= 0]
            level.passes[cells] += 1
            level.novelty += ((len(level.cells) - known) / len(table) - level.novelty) * 0.02
            holders = level.states[cells]
            gain = scores[rows] - self._scores(self._rows, MAXIMIZE, holders)
            # Where the cell already says how far the player has got, the way in is what counts.
            gain *= not level.view.shows(self._variables.column(MAXIMIZE))
            sooner = (gain == 0) & (frames[rows] < self._frames[holders])
            better = (cells >= known) | (gain > 0) | sooner
            wanted.append((level, cells[better], rows[better], holders[better], known))
            touched.append(holders[cells < known])
        self._passes[np.concatenate(touched)] += 1
        kept = np.unique(np.concatenate([each[2] for each in wanted]))
        first = self._store(table[kept], [nodes[row] for row in kept], homes[kept], style)
        for level, cells, rows, holders, known in wanted:
            level.states[cells] = first + np.searchsorted(kept, rows)
            heirs, holders = level.states[cells[cells < known]], holders[cells < known]
            self._passes[heirs] = self._passes[holders]
        for number, level in enumerate(self._levels):
            if level.view.calm and level.novelty < 0.4 and homes[:, number].min() >= 0:
                soonest = self._frames[level.states[homes[:, number]]]
        return soonest

    def _store(self, rows: Table, nodes: list[Node], homes: Indices, style: Style | None) -> int:
        first = len(self._nodes)
        span = slice(first, first + len(nodes))
        self._nodes += nodes
        self._styles += [style] * len(nodes)
        self._rows[span, : self._width], self._homes[span] = rows, homes
        self._frames[span] = [node.frame for node in nodes]
        self._starts[span], self._passes[span] = 0, 1
        return first

    def _widen(self) -> None:
        span = slice(self._width, len(self._variables.names))
        self._rows[: len(self._nodes), span] = self._variables.defaults[span]
        self._width = span.stop

    def _scores(self, table: Table, gauge: str, rows: Indices | slice = slice(None)) -> Odds:
        column = self._variables.column(gauge)
        values = table[rows, :1].sum(axis=1) * 0 if column is None else table[rows, column]
        return np.where(np.abs(values) < LARGEST_NUMBER, values, -LARGEST_NUMBER).astype(np.float64)

    def regroup(self) -> None:
        """Choose the views anew, and sort the states into them."""
        self._widen()
        count = len(self._nodes)
        rows = self._rows[:count, : self._width]
        views = self._variables.views(rows)
        if views == [level.view for level in self._levels] and not self.full:
            return
        novelty = {level.view: level.novelty for level in self._levels}
        self._levels = [_Level(view) for view in views]
        # Best first, so that each cell is founded by the state that it should keep.
        order = np.lexsort((self._frames[:count], -self._scores(rows, MAXIMIZE)))
        self._homes[:count] = -1
        for number, level in enumerate(self._levels):
            if self.full and number:
                level.room //= 2
            homes = level.locate(self._variables.keys(rows[order], level.view.features))
            level.room, level.novelty = len(level.states), novelty.get(level.view, 0.0)
            states, homes = order[homes >= 0], homes[homes >= 0]
            self._homes[states, number] = homes
            level.states[homes[::-1]] = states[::-1]
            np.add.at(level.starts, homes, self._starts[states])
            np.add.at(level.passes, homes, self._passes[states])
        self._drop_unused()

    def _drop_unused(self) -> None:
        kept = np.unique(np.concatenate([each.states[: len(each.cells)] for each in self._levels]))
        self._nodes = [self._nodes[state] for state in kept]
        self._styles = [self._styles[state] for state in kept]
        self._rows[: len(kept), : self._width] = self._rows[kept, : self._width]
        for column in (self._frames, self._starts, self._passes, self._homes):
            column[: len(kept)] = column[kept]
        for level in self._levels:
            level.states = np.searchsorted(kept, level.states)

    def choose(self, gauge: str | None) -> list[Start]:
        """Where to set out from next: a cell that is little explored, and high on the gauge."""
        chance = self._chance
        shares = np.array([each.meaning * _FINER**n for n, each in enumerate(self._levels)])
        for _ in range(_MOST_PASSES):
            number = int(self._weighted(shares, 1)[0])
            level = self._levels[number]
            freshness = level.freshness()
            # Weighing is dear where there are many cells, so it serves several trips.
            draws = 1 + len(freshness) // 4000
            if gauge:
                scores = self._scores(self._rows, gauge, level.states[: len(freshness)])
                cells = self._leading(freshness, scores, draws)
            else:
                cells = self._weighted(freshness ** chance.choice((1, 2, 4)), draws)
            # A view whose cells are worn passes its turn.
            promise = np.sqrt(freshness[cells[0]]) / self._crowding(number, cells[0])
            if chance.random() < promise:
                break
        return [self._set_out(self._state_in(number, cell)) for cell in cells]

    def _crowding(self, number: int, cell: int) -> float:
        """A dead end has fine cells without number, so there the wear of a coarser one counts."""
        middle = (len(self._levels) - 1) // 2
        if number <= middle:
            return 1
        home = self._homes[self._levels[number].states[cell], middle]
        starts = self._levels[middle].starts[: len(self._levels[middle].cells)]
        return float(1 + (starts[home] / (4 + 2 * starts.mean())) ** 2) if home >= 0 else 1

    def _weighted(self, odds: Odds, draws: int) -> Indices:
        bounds = np.cumsum(odds)
        found: Indices = np.searchsorted(bounds, self._chance.random(draws) * bounds[-1])
        return found

    def _state_in(self, number: int, cell: int) -> int:
        """The cell's best state, or, once that has been tried, some other."""
        best = int(self._levels[number].states[cell])
        if self._chance.random() < 1 / (1 + self._starts[best]):
            return best
        states = np.flatnonzero(self._homes[: len(self._nodes), number] == cell)
        return int(states[self._weighted((1 + self._starts[states]) ** -2, 1)[0]])

    def _leading(self, freshness: Odds, scores: Odds, draws: int) -> Indices:
        """Cells with little freshness ahead of them. So a dead end, once worn, is looked past."""
        chance = self._chance
        # Among equals, the fresher tend to come first.
        order = np.lexsort((chance.exponential(size=len(scores)) / freshness**2, -scores))
        bounds = np.cumsum(freshness[order])
        reach = min(bounds[-1], _REACH * 30 ** -chance.random())
        found: Indices = order[np.searchsorted(bounds, chance.random(draws) * reach)]
        return found

    def _set_out(self, state: int) -> Start:
        for level, home in zip(self._levels, self._homes[state], strict=False):
            if home >= 0:
                level.starts[home] += 1
        self._starts[state] += 1
        return Start(self._nodes[state], self._styles[state], int(self._starts[state]) - 1)
