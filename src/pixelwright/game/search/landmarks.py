"""States worth returning to whatever their cell: where new code ran, and where a number peaked.

They cover what the views leave out: a score, a list that grows, a scene that only time ends.
"""

import random
from collections.abc import Hashable, Sequence
from dataclasses import replace

import numpy as np

from pixelwright.game.search.archive import Start
from pixelwright.game.search.rollouts import Table
from pixelwright.game.search.routes import Node
from pixelwright.game.search.variable_history import MOST_VARIABLES
from pixelwright.game.worker.search.wire import LARGEST_NUMBER, Style

_MOST = 2000


class Landmarks:
    def __init__(self, chance: random.Random) -> None:
        self._chance = chance
        self._starts: dict[Hashable, Start] = {}
        # Each variable's highest value, and the highest of its negative.
        self._records = np.full((2, MOST_VARIABLES), -np.inf, np.float32)

    def note_new_code(self, node: Node, style: Style | None) -> None:
        if len(self._starts) < _MOST:
            self._starts[node] = Start(node, style)

    def note_records(self, table: Table, nodes: Sequence[Node], style: Style | None) -> None:
        is_number = np.abs(table) < LARGEST_NUMBER
        for side, signed in enumerate((table, -table)):
            values, records = np.where(is_number, signed, -np.inf), self._records[side]
            peaks, rows = values.max(axis=0), values.argmax(axis=0)
            for column in np.flatnonzero(peaks > records[: len(peaks)]).tolist():
                records[column] = peaks[column]
                # A clock sets a record whenever it is asked to, so what was spent on it stands.
                before = self._starts.get((side, column))
                self._starts[side, column] = Start(
                    nodes[rows[column]], style, before.uses if before else 1
                )

    def peak(self, column: int) -> Start | None:
        return self._use((0, column)) if (0, column) in self._starts else None

    def choose(self) -> Start | None:
        """None the more often, the more they have all been used."""
        odds = [(1 + start.uses) ** -2 for start in self._starts.values()]
        (key,) = self._chance.choices([None, *self._starts], [0.3, *odds])
        return None if key is None else self._use(key)

    def _use(self, key: Hashable) -> Start:
        start = self._starts[key]
        self._starts[key] = replace(start, uses=start.uses + 1)
        return start
