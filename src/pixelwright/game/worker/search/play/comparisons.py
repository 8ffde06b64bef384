"""The game's own comparisons: how far apart their sides are shows the way to a rare outcome."""

import ast
import builtins
from collections.abc import Iterable, Mapping
from typing import Any

from ...loop.game import Game
from ..source.files import COMPARE, EVERY, SourceFiles
from .distance import OPERATORS, apart

# A comparison is listened to for this many calls after each choice, unless it is chosen.
_TRIAL_CALLS = 120
_MOST_CALLS_A_FRAME = 40
_RARE = 0.12
_NUMBERS = (int, float)


class _Outcomes:
    def __init__(self, operator: Any) -> None:
        self.operator, self.compare = operator, OPERATORS.get(operator)
        # How often it was false, and true.
        self.counts = [0, 0]
        self.calls_left = _TRIAL_CALLS
        self.gaps: set[float] = set()
        self.frame = self.calls_in_frame = 0
        self.is_busy = False
        self.wanted: bool | None = {ast.Eq: True, ast.NotEq: False, "all": True, "any": False}.get(
            operator
        )

    @property
    def rarer(self) -> bool:
        return self.counts[1] <= self.counts[0] if self.wanted is None else self.wanted


class Comparisons:
    def __init__(self, game: Game, files: SourceFiles) -> None:
        self._game, self._files = game, files
        self._outcomes: dict[int, _Outcomes] = {}
        # The rare outcome of each that is followed.
        self.followed: dict[int, bool] = {}
        # Since it was cleared, for each that is followed: how often it turned out the rare way,
        # and how near it came in the last frame in which it did not.
        self.readings: dict[int, tuple[int, float]] = {}
        vars(builtins).update({COMPARE: self._compare, EVERY: self._every})

    def _of(self, number: int) -> _Outcomes:
        if number not in self._outcomes:
            self._outcomes[number] = _Outcomes(self._files.comparisons[number].operator)
        return self._outcomes[number]

    def _compare(self, number: int, a: Any, b: Any) -> Any:
        outcomes = self._outcomes.get(number) or self._of(number)
        result = outcomes.compare(a, b)  # type: ignore[misc]
        try:
            gap = abs(a - b) if type(a) in _NUMBERS and type(b) in _NUMBERS else apart(a, b)
            self._note(number, outcomes, result is True, gap)
        except Exception:
            self._files.listening[number] = 0
        return result

    def _every(self, number: int, function: Any, items: Iterable[Any]) -> Any:
        if function is not all and function is not any:
            return function(items)
        rest = iter(items)
        result = function(rest)
        try:
            left = 1 + sum(bool(item) == result for item in rest)
        except Exception:
            # Past the first, its items were never meant to be read.
            self._files.listening[number] = 0
        else:
            self._note(number, self._of(number), result, left)
        return result

    def _note(self, number: int, outcomes: _Outcomes, result: bool, gap: float) -> None:
        outcomes.counts[result] += 1
        again = outcomes.frame == self._game.frame and number in self.readings
        outcomes.frame = self._game.frame
        outcomes.calls_in_frame = outcomes.calls_in_frame + 1 if again else 1
        hits, least = self.readings.get(number, (0, gap))
        if result is self.followed.get(number):
            self.readings[number] = (hits + 1, float("inf"))
        else:
            self.readings[number] = (hits, min(gap, least) if again else gap)
        if outcomes.calls_in_frame > _MOST_CALLS_A_FRAME:
            outcomes.is_busy, self._files.listening[number] = True, 0
        elif number not in self.followed:
            outcomes.calls_left -= 1
            self._files.listening[number] = outcomes.calls_left > 0
            if len(outcomes.gaps) < 8:
                outcomes.gaps.add(gap)

    def decides(self, number: int, deciding: Mapping[int, int]) -> bool:
        """Whether the goal hangs directly on it."""
        return deciding.get(self._files.comparisons[number].statement) == 0

    def choose(self, deciding: Mapping[int, int], tried: Mapping[Any, int], most: int) -> None:
        """`deciding` has the statements that lead to the goal; `tried`, the fruitless turns."""
        ranked = []
        for number, outcomes in self._outcomes.items():
            rare, total = outcomes.counts[outcomes.rarer], sum(outcomes.counts)
            if outcomes.is_busy or len(outcomes.gaps) < 2 or rare > _RARE * total:
                continue
            remoteness = deciding.get(self._files.comparisons[number].statement, 5)
            rank = 2 * remoteness + (outcomes.wanted is None) + bool(rare)
            ranked.append((rank + tried.get(number, 0).bit_length() / 2, number))
        self.followed = {n: self._outcomes[n].rarer for _, n in sorted(ranked)[:most]}
        for number, outcomes in self._outcomes.items():
            outcomes.calls_left = _TRIAL_CALLS
            self._files.listening[number] = not outcomes.is_busy
