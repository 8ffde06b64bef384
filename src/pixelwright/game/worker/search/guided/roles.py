"""What part each variable plays, going by how it answers to the moves.

From one state, the game is played with no input and with each move. What changes anyway moves by
itself; what the moves change is steered; what seldom changes at all says how far play has got.
"""

import math
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import compress
from operator import ne

from ..play.discovery import GameVariable
from ..play.observer import Extent, Observer
from ..play.variables import Row

_ACROSS = re.compile(r"(?i)(?:^|[._'])(?:p|pl|player|pos|hero|cur|[a-z]*_)?(x|col|column)(?:'])?$")
_SPEED = re.compile(r"(?i)(?:^|[._'])(?:[dv]_?[xy]|.*(?:vel|speed|dir|accel).*)(?:'?])?$")
_NOT_THE_PLAYER = re.compile(
    r"(?i)cam|scroll|offset|view|mouse|last|prev|old|target|enem|bullet|shot"
)
_PARTNERS = {"x": "y", "X": "Y", "col": "row", "column": "row"}
_FEW_VALUES = 24
_MOST_STEPS = 40
# Anything longer is the mouse's doing.
_LONGEST_STEP = 16.0


@dataclass
class _Habits:
    # Expansions since it woke, and those in which it changed with no input.
    watched: int = 0
    drifts: int = 0
    # Expansions that followed a change of it; and of these, those in which it went on changing
    # with no input, and those in which a move made a difference to it.
    warm: int = 0
    restless: int = 0
    steered: int = 0
    # Expansions in which it stood still with no input, and a move changed it.
    driven: int = 0
    rises: int = 0
    falls: int = 0
    # How far it went in a frame.
    steps: list[float] = field(default_factory=list)

    @property
    def step(self) -> float:
        usual = sorted(self.steps)[len(self.steps) * 2 // 3] if self.steps else 1
        return float(2 ** round(math.log2(usual)))


@dataclass(frozen=True)
class Roles:
    """Variables are given by their place in a row."""

    # The position that the player steers, each with how far it goes in a frame.
    position: tuple[tuple[int, float], ...] = ()
    # Other steered numbers with a wide range, likewise.
    coordinates: tuple[tuple[int, float], ...] = ()
    # What seldom changes: the scene, the keys held, the doors opened.
    context: tuple[int, ...] = ()
    # What is steered and has few values, or no order: speed, facing, where the boxes are.
    details: tuple[int, ...] = ()
    # What seldom changes but has many values, such as a score.
    scores: tuple[int, ...] = ()
    # What changes without end.
    clocks: tuple[int, ...] = ()
    # Whether nothing happens until the player moves.
    waits: bool = False
    # How many variables have been given a part, if only that of noise.
    width: int = 0


class RoleFinder:
    def __init__(self, observer: Observer, aims: Collection[str]) -> None:
        """`aims` are the names in the goal and in `maximize`."""
        self._observer, self._aims = observer, aims
        self._habits: list[_Habits] = []
        self._expansions = 0
        # The two expressions for the map, and their places in a row where they have any.
        self.map: tuple[tuple[str, int | None], ...] = ()

    def learn(self, before: Row, row: Row, idle: Row, moved: Sequence[Row], frames: int) -> None:
        """`before` is the row of the state before this one, and `idle` follows no input."""
        whole = self._observer.variables.whole
        row, idle, before = whole(row), whole(idle), whole(before)
        habits, places = self._habits, range(len(row))
        habits += (_Habits() for _ in places[len(habits) :])
        steered: set[int] = set()
        for after in map(whole, moved):
            for n in compress(places, map(ne, after, idle)):
                steered.add(n)
                _note_step(habits[n], row[n], after[n], frames)
        for n, each in enumerate(habits):
            drifts = idle[n] != row[n]
            each.watched += 1
            each.driven += n in steered and not drifts
            if drifts:
                each.drifts += 1
                _note_step(each, row[n], idle[n], frames)
            if before[n] != row[n]:
                each.warm += 1
                each.restless += drifts
                each.steered += n in steered

    def roles(self, unread: Collection[str], *, holds: bool) -> Roles:
        """`holds` says that the game has buttons to hold, and so moves a little at a time."""
        variables, extents = self._observer.variables.followed, self._observer.extents()
        self._habits += (_Habits() for _ in variables[len(self._habits) :])
        parts = [
            self._part(*each, unread) for each in zip(variables, self._habits, extents, strict=True)
        ]
        lively = {
            v.collection
            for v, part in zip(variables, parts, strict=True)
            if part == "noise" and v.is_digest
        }
        growing = {
            v.collection
            for v, part in zip(variables, parts, strict=True)
            if part == "clock" and v.name.startswith("len(")
        }
        for n, variable in enumerate(variables):
            own = self._habits[n]
            if not variable.leaf and not variable.is_digest:
                parts[n] = "noise"
            elif variable.collection in growing - {""}:
                parts[n] = "clock"
            elif variable.collection in lively - {""} and (
                own.drifts > 0.03 * own.watched or variable.name.startswith(variable.collection)
            ):
                parts[n] = parts[n] if parts[n] == "axis" else "noise"

        def having(part: str) -> tuple[int, ...]:
            return tuple(n for n, each in enumerate(parts) if each == part)

        # A jump is steered only as it begins, but height belongs with the distance across.
        places = {variable.name: n for n, variable in enumerate(variables)}
        for across, n in places.items():
            down = places.get(_partner(across))
            if down is not None and "axis" in (parts[n], parts[down]):
                parts[n] = parts[down] = "axis"
        axes = having("axis")
        position = self._position(axes)
        # What moves by itself, though it heeds the player, is a pursuer.
        least = sum(self._habits[n].driven for n in position) / 20
        others = [n for n in axes if n not in position and self._habits[n].driven >= least][:4]
        counted = (*axes, *having("detail"))
        moving = [n for n in counted if self._habits[n].restless > 0.2 * self._habits[n].warm]
        drifting = [n for n in having("noise") if variables[n].leaf not in unread]
        roams = any(_is_place(variables[n].leaf) for n in drifting)
        waits = not (holds or moving or roams) and (bool(counted) or not drifting)
        steps = _alike([min(self._habits[n].step, _LONGEST_STEP) for n in position])
        return Roles(
            tuple(zip(position, steps, strict=True)),
            tuple((n, self._habits[n].step) for n in others),
            having("context"),
            having("detail"),
            having("score"),
            having("clock"),
            waits=waits,
            width=len(variables),
        )

    def _part(
        self, variable: GameVariable, habits: _Habits, extent: Extent, unread: Collection[str]
    ) -> str:
        numeric = extent.least is not None and not variable.is_digest
        many = len(extent.values) > _FEW_VALUES
        known = habits.warm >= 3
        least = 0.08 if _SPEED.search(variable.name) and not variable.collection else 0.4
        steered = known and habits.steered > least * habits.warm
        restless = known and habits.restless > 0.5 * habits.warm
        restless = restless or (habits.drifts > 3 and habits.drifts > 0.12 * habits.watched)
        placed = numeric and _is_place(variable.name) and not _SPEED.search(variable.name)
        aimed_at = variable.leaf in self._aims and not variable.is_digest
        if placed and steered:
            return "axis"
        if aimed_at and not (steered and many):
            return "context"
        one_way = max(habits.rises, habits.falls) > 6 * min(habits.rises, habits.falls)
        idle_count = variable.leaf in unread and (steered or restless)
        if idle_count or (numeric and many and one_way and (steered or restless) and not aimed_at):
            return "clock"
        if steered and numeric:
            wide = extent.most - extent.least > 12 * habits.step
            is_other = _SPEED.search(variable.name) or variable.name.startswith("len(")
            return "axis" if wide and not is_other else "detail"
        if restless:
            return "noise"
        if steered:
            return "detail"
        return "score" if numeric and many else "context"

    def _position(self, axes: Sequence[int]) -> tuple[int, ...]:
        """Across first. Names settle which is which, or else the order of their making."""
        variables = self._observer.variables
        names = {each.name: n for n, each in enumerate(variables.followed) if each.leaf}
        dormant = {each.name for each in variables.dormant[0].variables}
        pairs = []
        for across in (*names, *sorted(dormant)):
            down = _partner(across)
            found = [names[each] for each in (across, down) if names.get(each) in axes]
            if found and (down in names or down in dormant):
                strength = sum(self._habits[n].steered + 4 * self._habits[n].driven for n in found)
                rank = (bool(_NOT_THE_PLAYER.search(across)), "[-1]" in across, -strength)
                pairs.append((rank, across, down, tuple(found)))
        if pairs:
            _, across, down, found_axes = min(pairs)
            self.map = ((across, names.get(across)), (down, names.get(down)))
            return found_axes
        chosen = sorted(sorted(axes, key=lambda n: -self._habits[n].steered)[:2])
        self.map = tuple((variables.followed[n].name, n) for n in chosen) if len(chosen) > 1 else ()
        return tuple(chosen)


def _alike(steps: list[float]) -> list[float]:
    """Falling is quicker than walking, but a gap is as narrow one way as the other."""
    return [min(steps)] * len(steps) if steps and max(steps) <= 4 * min(steps) else steps


def _note_step(habits: _Habits, before: object, after: object, frames: int) -> None:
    if type(before) not in (int, float) or type(after) not in (int, float):
        return
    step = after - before  # type: ignore[operator]
    if not 1e-9 < abs(step) < 1e12:
        return
    steps = habits.steps
    # A leap is a restart, and says nothing of direction.
    if len(steps) < 4 or abs(step) <= 3 * frames * max(steps[:4]):
        habits.rises += step > 0
        habits.falls += step < 0
    if len(steps) < _MOST_STEPS:
        steps.append(abs(step) / frames)


def _partner(name: str) -> str:
    """`player.y` for `player.x`, and `pos[1]` for `pos[0]`."""
    if name.endswith("[0]"):
        return f"{name[:-3]}[1]"
    found = _ACROSS.search(name)
    if not found or found[1] not in _PARTNERS:
        return ""
    return name[: found.start(1)] + _PARTNERS[found[1]] + name[found.end(1) :]


def _is_place(name: str) -> bool:
    across = re.sub(r"(?:row|y)('\])?$", r"x\1", name.replace("[1]", "[0]"), flags=re.I)
    return bool(_partner(across)) and (not across.endswith("]") or not _is_other_pair(across))


def _is_other_pair(name: str) -> bool:
    return not re.search(r"(?i)'x'|pos|player|hero|head|snake|cursor|loc|^p\[", name)
