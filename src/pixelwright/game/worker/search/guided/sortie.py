"""A short search with cells of its own.

The frontier keeps one moment for each cell, which may have come too early for a moving hazard or
too slowly for a jump. A sortie starts a little way back, and wins the same cells afresh.
"""

import heapq
import random
from collections.abc import Hashable, Iterable
from typing import Any

from ..play.moment import Moment
from .frontier import Frontier, Grain

_GRAINS = (Grain(4, 4), Grain(3, 3, details=True), Grain(2, 2), Grain(6, 6, details=True))


class Sortie:
    def __init__(self, frontier: Frontier, order: Hashable, chance: random.Random) -> None:
        self.frontier, self._order = frontier, order
        self.grain, self._offset = chance.choice(_GRAINS), chance.random()
        self._left = chance.choice((25, 50, 100))
        self._cells: set[Hashable] = set()
        self._crowds: dict[Hashable, int] = {}
        self._heap: list[tuple[Any, ...]] = []

    def offer(self, moments: Iterable[Moment]) -> None:
        for moment in moments:
            notes = moment.notes
            if (cell := self.grain.cell(notes, self._offset)) not in self._cells:
                self._cells.add(cell)
                crowd = self._crowds[notes.region] = self._crowds.get(notes.region, -1) + 1
                if entry := self.frontier.entry_in_sortie(moment, self._order, crowd):
                    heapq.heappush(self._heap, entry)

    def take(self) -> Moment | None:
        self._left -= 1
        return heapq.heappop(self._heap)[-1] if self._heap and self._left >= 0 else None
