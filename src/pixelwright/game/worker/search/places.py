"""Where a search has been, in the two values that the map plots."""

from collections.abc import Callable, Iterable
from typing import Any

from ..wire import Json
from .engine import SearchEngine
from .exact.soft_locks import SoftLock
from .play.judge import GOAL
from .play.moment import Moment

Place = tuple[float, float]

_MOST_PLACES = 40_000
# Within this share of the way to the farthest place, another counts as the same.
_NEAR = 0.01
_ENDED_NEAR = 0.05


class Places:
    def __init__(self, engine: SearchEngine) -> None:
        self._engine, self._variables = engine, engine.observer.variables
        self.names = list(engine.question["map"] or (n for n, _ in engine.guided.finder.map))
        dormant = self._variables.dormant[0]
        self._unchanged = {
            v.name: x for v, x in zip(dormant.variables, dormant.values, strict=True)
        }
        self._columns = {variable.name: n for n, variable in enumerate(self._variables.followed)}
        moments = (*engine.guided.frontier.kept, *engine.exact.states) if self.names else ()
        self._placed = {moment: place for moment in moments if (place := self._of(moment))}
        self._start = self._placed[min(self._placed, key=_frame)] if self._placed else (0, 0)
        # The goal; or else from where play began, of those that got through the most waypoints.
        self.farthest = engine.judge.found.get(GOAL) or max(
            self._placed,
            key=lambda each: (each.stage, _apart(self._placed[each], self._start), -each.frame),
            default=engine.simulator.root,
        )

    def _of(self, moment: Moment) -> Place | None:
        row, columns = self._variables.whole(moment.row), self._columns
        values = [row[columns[n]] if n in columns else self._unchanged.get(n) for n in self.names]
        return _place(values) if moment.row else None

    def _of_all(self, moments: Iterable[Moment]) -> list[Place]:
        found = list(dict.fromkeys(filter(None, map(self._of, moments))))
        return found[:: len(found) // _MOST_PLACES + 1]

    def marks(self, lock: SoftLock | None) -> Json | None:
        if not self._placed:
            return None
        ended, end = (
            self._of_all(self._engine.guided.tries.endings),
            self._placed.get(self.farthest),
        )
        near = _ENDED_NEAR * _apart(end, self._start) if end else 0
        return {
            "position": self.names,
            "reached": self._of_all(self._placed),
            "ended": ended,
            "soft_locks": self._of_all(lock.moments if lock else ()),
            "dead_end": end if end and any(_apart(each, end) < near for each in ended) else None,
        }

    def is_at_farthest(self) -> Callable[[], bool]:
        """A test of the game as it stands."""
        simulator, end = self._engine.simulator, self._placed[self.farthest]
        expressions = [simulator.game.expression(name) for name in self.names]
        near, stage = _NEAR * _apart(end, self._start), self.farthest.stage

        def is_there() -> bool:
            try:
                place = _place([each.evaluate() for each in expressions])
            except Exception:
                return False
            return bool(place and _apart(place, end) <= near and simulator.judge.stage == stage)

        return is_there


def _place(values: list[Any]) -> Place | None:
    x, y = values
    numbers = all(type(each) in (int, float) and abs(each) < 1e15 for each in values)
    return (round(x, 2), round(y, 2)) if numbers else None


def _apart(one: Place, other: Place) -> float:
    """A fall is no way forward, so height counts for less."""
    return abs(one[0] - other[0]) + abs(one[1] - other[1]) / 4


def _frame(moment: Moment) -> int:
    return moment.frame
