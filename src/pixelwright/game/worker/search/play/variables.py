"""Reading the variables that play has changed, as one row of plain values.

The others lie dormant, and join the row's end when they are first seen to differ.
"""

import marshal
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

from ...inspect.scope import Scope
from ..state.kinds import ATOMS
from .discovery import GameVariable, discover
from .simulator import Simulator

Row = tuple[Any, ...]
_Reader = Callable[[Any, Any, Any], Row]

_MOST_FOLLOWED, _MOST_DORMANT = 160, 400
# Of the rows that are read: how often dormant digests are, and those of a large table of data.
_DIGESTS_EVERY, _TABLES_EVERY = 12, 600
_TABLE_BYTES = 20_000
_SHOWN = ATOMS | {list, tuple}
_READING = """
    try:
        v{n} = {code}
        if type(v{n}) not in ATOMS:
            v{n} = label(v{n})
    except Exception:
        v{n} = None"""


def _label(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.name
    if isinstance(value, int | float) or type(value).__module__ == "numpy":
        return float(value) if getattr(value, "size", 1) == 1 else "array"
    return getattr(value, "__qualname__", None) or type(value).__name__


def _plain(value: Any) -> Any:
    if type(value) in ATOMS:
        return value
    if isinstance(value, dict):
        value = value.items()
    elif not hasattr(value, "__len__") or isinstance(value, type):
        return _label(value)
    return [_plain(each) for each in value]


def _flat(value: Any) -> bytes:
    try:
        return marshal.dumps(value, 2)
    except ValueError:
        return marshal.dumps(_plain(value), 2)


def _digest(value: Any) -> int:
    return hash(frozenset(value) if isinstance(value, set | frozenset) else _flat(value))


def _column(members: Any, name: str) -> bytes:
    values = [
        each.get(name) if type(each) is dict else getattr(each, name, None)
        for each in (members.values() if isinstance(members, dict) else members)
    ]
    if ATOMS.issuperset(map(type, values)):
        return marshal.dumps(values, 2)
    return _flat([each if type(each) in _SHOWN else _label(each) for each in values])


class _Names(dict[str, Any]):
    """For one reading: a module is looked up once, however many variables it has."""

    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def __missing__(self, name: str) -> Any:
        found = self[name] = self._scope[name]
        return found


class Variables:
    def __init__(self, simulator: Simulator, map_sources: Sequence[str]) -> None:
        self._game = simulator.game
        self._assigned = simulator.files.assigned_in_play
        self._helpers = {
            "ATOMS": ATOMS,
            "label": _label,
            "digest": _digest,
            "column": lambda members, name: hash(_column(members, name)),
            "banks": simulator.snapshots.banks,
            "stack": simulator.snapshots.stack,
            "given": [self._game.expression(source).evaluate for source in map_sources],
        }
        self.followed = [
            GameVariable("the tilemaps and images", "banks.digest()", "", is_digest=True),
            GameVariable("the place in the script", "stack.lines()", "", is_digest=True),
            *(GameVariable(source, f"given[{n}]()", "") for n, source in enumerate(map_sources)),
        ]
        self._read = self._compile(self.followed)
        # Each one's value when it was found.
        self.first_values: Row = self._call(self._read)
        # Plain values, digests, and the digests of tables.
        self.dormant = (_Dormant(1), _Dormant(_DIGESTS_EVERY), _Dormant(_TABLES_EVERY))
        self._known: set[str] = set()
        self._reads = 0

    def _compile(self, variables: list[GameVariable], **helpers: Any) -> _Reader:
        body = "".join(_READING.format(n=n, code=v.code) for n, v in enumerate(variables))
        values = "".join(f"v{n}, " for n in range(len(variables)))
        names = self._helpers | helpers
        exec(f"def read(app, main, scope):{body}\n    return ({values})", names)
        return names["read"]  # type: ignore[return-value]

    def _call(self, reader: _Reader) -> Row:
        game = self._game
        return reader(game.scope.app, game.program.main.__dict__, _Names(game.scope))

    def discover(self) -> None:
        new = {each.name: each for each in discover(self._game) if each.name not in self._known}
        self._known.update(new)
        changeable = list(filter(self._may_change, new.values()))
        plain = [each for each in changeable if not each.is_digest]
        digests = [each for each in changeable if each.is_digest]
        tables = self._tables_among(digests)
        small = [each for each in digests if each not in tables]
        for group, found in zip(self.dormant, (plain, small, tables), strict=True):
            if found := found[: _MOST_DORMANT - len(group.variables)]:
                group.values += self._call(self._compile(found))
                group.variables += found
                group.read = self._compile(group.variables)

    def _tables_among(self, digests: list[GameVariable]) -> list[GameVariable]:
        flats = self._call(self._compile(digests, digest=_flat, column=_column)) if digests else ()
        pairs = zip(digests, flats, strict=True)
        return [variable for variable, flat in pairs if len(flat or b"") > _TABLE_BYTES]

    def _may_change(self, variable: GameVariable) -> bool:
        constant = variable.name.rpartition(".")[2].isupper() and variable.leaf.isupper()
        return not constant or bool(variable.collection) or variable.leaf in self._assigned

    def read(self, *, thoroughly: bool = False) -> Row:
        self._reads += 1
        for group in self.dormant:
            due = self._reads % group.every == 0 or (thoroughly and group.every < _TABLES_EVERY)
            if due and group.read and (values := self._call(group.read)) != group.values:
                self._wake(group, values)
        return self._call(self._read)

    def _wake(self, group: "_Dormant", values: Row) -> None:
        both = list(zip(group.variables, group.values, values, strict=True))
        woken = [(variable, was) for variable, was, now in both if was != now]
        woken = woken[: _MOST_FOLLOWED - len(self.followed)]
        self.followed += [variable for variable, _ in woken]
        self.first_values += tuple(was for _, was in woken)
        group.variables = [variable for variable, was, now in both if was == now]
        group.values = tuple(was for _, was, now in both if was == now)
        group.read, self._read = self._compile(group.variables), self._compile(self.followed)

    def whole(self, row: Row) -> Row:
        """With the variables that have woken since it was read."""
        return row if len(row) == len(self.first_values) else row + self.first_values[len(row) :]


class _Dormant:
    def __init__(self, every: int) -> None:
        self.every = every
        self.variables: list[GameVariable] = []
        self.values: Row = ()
        self.read: _Reader | None = None
