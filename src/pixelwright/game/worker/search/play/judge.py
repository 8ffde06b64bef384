"""The caller's expressions, held against each frame, and the best route to each thing found."""

import ast
import math
from collections.abc import Callable
from typing import Any, NamedTuple

from ...inspect.expressions import UNRESOLVED, Expression
from ...loop.game import Game
from ...wire import Json
from .distance import distance_to, parsed
from .moment import Moment

_MOST_FAULTS = 20


class Target(NamedTuple):
    """`name` is an invariant, or what tells a crash or a hang from the others."""

    kind: str
    name: str = ""


# The last is the farthest place of a missed goal, for the map.
GOAL, BEST, FARTHEST_PLACE = Target("goal"), Target("best"), Target("place")


class _Term:
    """An expression that may have no value in some states."""

    def __init__(self, expression: Expression, convert: Callable[[Any], Any]) -> None:
        self.expression, self._evaluate, self._convert = expression, expression.evaluate, convert
        self.had_value = False
        self.error: BaseException | None = None

    def value(self) -> Any:
        try:
            value = self._convert(self._evaluate())
        except BaseException as error:
            self.error = error
            return None
        self.had_value = True
        return value

    def is_broken(self) -> bool:
        """As in `run`, a name that does not exist yet is no breach, and any other error is one."""
        value = self.value()
        return value is False or (value is None and not isinstance(self.error, UNRESOLVED))


class Judge:
    def __init__(self, game: Game, question: Json) -> None:
        self._game = game
        self._terms: list[_Term] = []
        goal, maximize = question["goal"], question["maximize"]
        self._goal = self._term(goal, bool) if goal else None
        self._avoid = self._term(question["avoid"], bool) if question["avoid"] else None
        self._kept = [self._term(each, bool) for each in question["keep"]]
        self._waypoints = [self._term(each, bool) for each in question["waypoints"]]
        self._invariants = {each: self._term(each, bool) for each in question["invariants"]}
        self.unbroken = list(self._invariants.values())
        # What `best` is the value of; and, without `maximize`, what it should come near.
        self.measured: str | None
        self.measured, self._aim = (maximize, math.inf) if maximize else _compared_in(goal)
        self._measure = None
        if self.measured:
            self._measure = _Term(game.expression(self.measured), _finite)
            self._terms += [self._measure] if maximize else []
        self._maximizes = bool(maximize)

        def compile_(source: str) -> Callable[[], Any]:
            return game.expression(source).evaluate

        steps = [*question["waypoints"], *filter(None, [goal])]
        self._distances = [distance_to(each, True, compile_) for each in steps]
        self._margins = {each: distance_to(each, False, compile_) for each in self._invariants}
        self.found: dict[Target, Moment] = {}
        self.best, self._best_score = 0.0, -math.inf
        # Without `maximize`, a value that play never bettered is not worth telling.
        self.bettered = bool(maximize)
        self.stage = self.most_stages = 0
        self.stops_at_goal = True
        # While a route is shortened: only this is looked for, and nothing is noted.
        self.focus: Target | None = None
        self.is_at_farthest_place: Callable[[], bool] = lambda: False
        # The moment that the frame just played ends in.
        self.now: Callable[[], Moment] = Moment

    def _term(self, source: str, convert: Callable[[Any], Any]) -> _Term:
        self._terms.append(_Term(self._game.expression(source), convert))
        return self._terms[-1]

    def check(self) -> str | None:
        """After a frame: why play ends here, if it does."""
        if self._avoid and self._avoid.value():
            return "avoid"
        if self._kept and any(term.is_broken() for term in self._kept):
            return "avoid"
        waypoints = self._waypoints
        while self.stage < len(waypoints) and waypoints[self.stage].value():
            self.stage += 1
            self.most_stages = max(self.most_stages, self.stage)
        if self.focus:
            return "goal" if self._shows(self.focus) else None
        for term in self.unbroken:
            if term.is_broken():
                self.note(Target("invariant", term.expression.source), self.now())
                self.unbroken = [each for each in self.unbroken if each is not term]
        if self._measure:
            self._note_measure()
        if self._goal and self.stage == len(waypoints) and self._goal.value():
            self.note(GOAL, self.now())
            return "goal" if self.stops_at_goal else None
        return None

    def _score(self) -> tuple[float, Any]:
        value = self._measure.value() if self._measure else None
        if value is None:
            return -math.inf, None
        if math.isinf(self._aim):
            return (value if self._aim > 0 else -value), value
        return -abs(value - self._aim), value

    def _note_measure(self) -> None:
        score, value = self._score()
        if score > self._best_score:
            self.bettered = self.bettered or BEST in self.found
            self._best_score, self.best, self.found[BEST] = score, value, self.now()

    def _shows(self, target: Target) -> bool:
        if target == GOAL:
            return bool(self._goal and self.stage == len(self._waypoints) and self._goal.value())
        if target == FARTHEST_PLACE:
            return self.is_at_farthest_place()
        if target == BEST:
            return self._score()[0] >= self._best_score
        return target.kind == "invariant" and self._invariants[target.name].is_broken()

    def note(self, target: Target, moment: Moment) -> None:
        rival = self.found.get(target)
        failure = rival is None and target.kind in ("crash", "hang")
        if self.focus or (failure and len(self.faults("crash", "hang")) >= _MOST_FAULTS):
            return
        if rival is None or moment.frame < rival.frame:
            self.found[target] = moment

    def faults(self, *kinds: str) -> list[Target]:
        return [target for target in self.found if target.kind in kinds]

    def forget(self) -> None:
        """All that was found, since it was found in play that was not true to the game."""
        self.found, self.unbroken = {}, list(self._invariants.values())
        self._best_score, self.most_stages = -math.inf, 0

    def gauge(self, stage: int) -> float:
        """Progress, where more is better. A waypoint may lie the other way from `maximize`."""
        if self._maximizes and stage >= len(self._waypoints):
            return max(self._score()[0], -1e300)
        return -self._distances[stage]() if stage < len(self._distances) else 0.0

    @property
    def margins_watched(self) -> list[tuple[str]]:
        return [(term.expression.source,) for term in self.unbroken]

    def margins(self) -> dict[Any, tuple[int, float]]:
        """How near each unbroken invariant is to breaking."""
        if not self.unbroken:
            return {}
        return {name: (0, self._margins[name[0]]()) for name in self.margins_watched}

    def problems(self, *, now: bool = False) -> dict[str, tuple[str, str | None]]:
        """For each expression that has never had a value: why, and the name that is missing."""
        found = {}
        for term in self._terms:
            if not term.had_value and (now or term.error is None):
                term.value()
            if not term.had_value and (error := term.error):
                name = getattr(error, "name", None) if isinstance(error, UNRESOLVED) else None
                found[term.expression.source] = (term.expression.why_not(error), name)
        return found

    @property
    def has_problems(self) -> bool:
        return not all(term.had_value for term in self._terms)


def _compared_in(goal: str | None) -> tuple[str | None, float]:
    """In a goal such as `score >= 50`, the number to watch and the value to bring it towards."""
    whole = parsed(goal or "0")
    both = isinstance(whole, ast.BoolOp) and isinstance(whole.op, ast.And)
    for node in getattr(whole, "values", ()) if both else [whole]:
        if not (isinstance(node, ast.Compare) and len(node.ops) == 1):
            continue
        watched, bound, rising = node.left, node.comparators[0], 1
        if _number_in(watched) is not None:
            watched, bound, rising = bound, watched, -1
        aim = {
            **dict.fromkeys((ast.Gt, ast.GtE), rising * math.inf),
            **dict.fromkeys((ast.Lt, ast.LtE), -rising * math.inf),
            ast.Eq: _number_in(bound),
        }.get(type(node.ops[0]))
        if aim is not None:
            return ast.unparse(watched), aim
    return None, 0


def _number_in(node: ast.expr) -> float | None:
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError):
        return None
    return value if type(value) in (int, float) else None


def _finite(value: Any) -> float:
    if type(value) is int:
        return value
    if isinstance(value, str | bytes) or not hasattr(value, "__float__"):
        raise TypeError(f"it should be a number, not {type(value).__name__}")
    if not math.isfinite(value):
        raise ValueError(f"it should be a finite number, not {value}")
    return int(value) if isinstance(value, int) else float(value)
