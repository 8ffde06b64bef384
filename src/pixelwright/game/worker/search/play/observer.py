"""Looking at each new moment: its variables, whether it ran new code, and whether it draws."""

from collections.abc import Sequence
from typing import Any

from ...loop.game import Steps
from ..source.drawing import changes_nothing
from .moment import Moment
from .simulator import Simulator
from .variables import Row, Variables

_ROWS_AT_ONCE = 256
_MOST_VALUES = 64
_FIRST_CHECKS = 24
_DISCOVER_EVERY = 400


class Untrue(Exception):
    """Play so far has not been true to the game. The simulator now takes more care."""


class Extent:
    """The values that a variable has had."""

    def __init__(self, first: Any) -> None:
        self.values = {first}
        self.least: Any = first if type(first) in (int, float) else None
        self.most: Any = self.least

    def add(self, values: Sequence[Any]) -> None:
        distinct = set(values)
        if len(self.values) < _MOST_VALUES:
            self.values |= distinct
        numbers = [v for v in (*distinct, self.least, self.most) if type(v) in (int, float)]
        if numbers := [each for each in numbers if -1e300 < each < 1e300]:
            self.least, self.most = min(numbers), max(numbers)


class Observer:
    def __init__(self, simulator: Simulator, map_sources: Sequence[str], draw_every: int) -> None:
        self._simulator, self._draw_every = simulator, draw_every
        self.variables = Variables(simulator, map_sources)
        # The moments that ran new code, for the guided search to take; and the last of them.
        self.news: list[Moment] = []
        self.farthest = simulator.root
        self._extents: list[Extent] = []
        self._rows: list[Row] = []
        self._looks = self._checks = 0
        self._harmless: tuple[object, bool] = (None, False)
        self.variables.discover()
        simulator.root.row = self.variables.read()

    @property
    def drawing_is_harmless(self) -> bool:
        """Whether the source shows it. Without `pyxel.run` there is no drawing to skip."""
        simulator = self._simulator
        callbacks, files = simulator.game.callbacks, simulator.files
        if self._harmless[0] != (mark := (id(callbacks), len(files.statements))):
            self._harmless = (mark, callbacks is None or changes_nothing(callbacks[1], files))
        return self._harmless[1]

    def look(self, moment: Moment) -> bool:
        """With the game at it. True if it ran new code."""
        simulator, variables = self._simulator, self.variables
        is_new = simulator.usage.refresh()
        if is_new:
            simulator.save_again()
        if is_new and (keys := simulator.snapshots.keys):
            keys.review()
        if simulator.now is not moment:
            return False
        self._looks += 1
        if is_new or self._looks % _DISCOVER_EVERY == 0:
            variables.discover()
        moment.row = variables.read(thoroughly=is_new or self._looks < _DISCOVER_EVERY)
        self._rows.append(moment.row)
        if len(self._rows) >= _ROWS_AT_ONCE:
            self.extents()
        if is_new and not moment.stop:
            self.news.append(moment)
            self.farthest = moment
        return is_new

    def extents(self) -> list[Extent]:
        """For each variable that is followed."""
        self._extents += map(Extent, self.variables.first_values[len(self._extents) :])
        columns = zip(*map(self.variables.whole, self._rows), strict=True)
        for extent, values in zip(self._extents, columns, strict=False):
            extent.add(values)
        self._rows = []
        return self._extents

    def is_due_a_check(self) -> bool:
        return self._checks < _FIRST_CHECKS or self._looks % self._draw_every == 0

    def check(self, moment: Moment) -> Steps[None]:
        """Play its move again from a restored state, drawing, and see that the same comes of it.

        A crash in the drawing becomes its `stop`. Raises `Untrue`.
        """
        simulator, parent = self._simulator, moment.parent
        if not parent or moment.stop or simulator.now is not moment or simulator.replays:
            return
        self._checks += 1
        trusted = self.drawing_is_harmless or simulator.always_draws
        compares = not trusted or self._checks < _FIRST_CHECKS
        if not compares and (simulator.always_draws or simulator.game.callbacks is None):
            return
        before = None if trusted else self._key()
        if not (yield from self._play_again(moment, draws=True)):
            return
        after = self._key() if before else None
        if before and after and before[0] != after[0]:
            # The drawing changed something that had never changed, so keys are now made otherwise.
            alive = yield from self._play_again(moment, draws=False)
            before = self._key() if alive else None
        strays = self.variables.read()[: len(moment.row)] != moment.row
        differs = bool(before and after and before[0] == after[0] and before != after)
        if not trusted and (strays or differs or simulator.drew_input):
            simulator.always_draws = True
            raise Untrue
        if strays:
            simulator.snapshots.usable = False
            raise Untrue

    def _play_again(self, moment: Moment, *, draws: bool) -> Steps[bool]:
        simulator = self._simulator
        assert moment.parent is not None
        simulator.draws = draws
        try:
            again = yield from simulator.play(moment.parent, moment.move)
        finally:
            simulator.draws = False
        simulator.usage.refresh()
        if keys := simulator.snapshots.keys:
            keys.review()
        moment.stop, simulator.now = again.stop, None if again.stop else moment
        return not again.stop

    def _key(self) -> tuple[object, bytes] | None:
        snapshots = self._simulator.snapshots
        key = snapshots.key()
        return ((snapshots.keys, snapshots.keys.version), key) if key and snapshots.keys else None
