"""The caller's expressions, held against each frame."""

import math
from collections.abc import Callable
from typing import Any

from ..inspect.expressions import UNRESOLVED, Expression
from ..loop.game import Game
from ..wire import Json
from .distance import distance_to
from .state import Row, number
from .wire import GAUGE, GOAL, MAXIMIZE


class _Term:
    """An expression that may have no value in some states."""

    def __init__(self, expression: Expression, convert: Callable[[Any], Any]) -> None:
        self.expression, self._convert = expression, convert
        self.had_value = False
        self.error: BaseException | None = None

    def value(self) -> Any:
        try:
            value = self._convert(self.expression.evaluate())
        except BaseException as error:
            self.error = error
            return None
        self.had_value, self.error = True, None
        return value


class Judge:
    def __init__(self, game: Game, question: Json) -> None:
        self._game = game
        self._terms: list[_Term] = []
        self._goal = self._term(question["goal"], bool)
        self._avoid = self._term(question["avoid"], bool)
        self._maximize = self._term(question["maximize"], _finite)
        self._invariants = {each: self._term(each, bool) for each in question["invariants"]}

        def compile_(source: str) -> Callable[[], Any]:
            return game.expression(source).evaluate

        self._distances = {
            f"{GAUGE}{each}": distance_to(each, False, compile_) for each in self._invariants
        }
        if self._goal:
            self._distances[GOAL] = distance_to(question["goal"], True, compile_)
        self._least = self._maximize.value() if self._maximize else None
        self.begin(False, [], False)

    def _term(self, source: str | None, convert: Callable[[Any], Any]) -> _Term | None:
        if source is None:
            return None
        self._terms.append(_Term(self._game.expression(source), convert))
        return self._terms[-1]

    def begin(self, goal: bool, invariants: list[str], cautious: bool) -> None:
        """Start a trip, which watches for these. A `cautious` one ends at a setback."""
        self._seeking = self._goal if goal else None
        self._watched = [term for each in invariants if (term := self._invariants[each])]
        # For each invariant that broke, and for the best value, the frames completed by then.
        self.breaches: dict[str, int] = {}
        self.best: tuple[float, int] | None = None
        self.set_back, self._cautious = False, cautious
        self._last: float | None = None

    def verdict(self) -> str | None:
        """After a frame: why the trip ends here, if it does."""
        if self._avoid and self._avoid.value():
            return "avoid"
        for term in self._watched:
            # As in `run`, a name that does not exist yet is no breach, and any other error is one.
            if not term.value() and not isinstance(term.error, UNRESOLVED):
                self.breaches[term.expression.source] = self._game.frame
                self._watched = [each for each in self._watched if each is not term]
        value = self._maximize.value() if self._maximize else None
        if value is not None and value != self._last:
            self._note(value)
        if self._seeking and self._seeking.value():
            return "goal"
        return "setback" if self._cautious and self.set_back else None

    def _note(self, value: float) -> None:
        if self.best is None or value > self.best[0]:
            self.best = (value, self._game.frame)
        last, least, self._last = self._last, self._least, value
        if last is not None and least is not None:
            self.set_back = self.set_back or is_setback(least, last, value)

    def gauges(self) -> Row:
        row = {name: -distance() for name, distance in self._distances.items()}
        if self._maximize and (value := self._maximize.value()) is not None:
            row[MAXIMIZE] = number(value)
        return row

    def valued(self) -> list[str]:
        return [term.expression.source for term in self._terms if term.had_value]

    def problems(self, identifiers: set[str]) -> Json:
        """Why each expression has no value here, and whether the source lacks the name too."""
        found = {}
        for term in self._terms:
            if term.value() is None and (error := term.error):
                name = getattr(error, "name", None) if isinstance(error, UNRESOLVED) else None
                hopeless = bool(name) and name not in identifiers
                found[term.expression.source] = [term.expression.why_not(error), hopeless]
        return found


def is_setback(least: float, last: float, value: float) -> bool:
    """Half of all progress lost at once is a death or a restart."""
    return last > least and value < (last + least) / 2


def _finite(value: Any) -> float:
    if isinstance(value, str | bytes) or not hasattr(value, "__float__"):
        raise TypeError(f"it should be a number, not {type(value).__name__}")
    if not math.isfinite(value):
        raise ValueError(f"it should be a finite number, not {value}")
    return int(value) if isinstance(value, int) else float(value)
