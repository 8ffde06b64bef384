"""A game's state as a row of named numbers, one for each variable.

Members of a collection share a variable for each field, such as `enemies[Bat].x`. So there are few
variables, and the search can tell a box's place from the timer beside it.
"""

import contextlib
import functools
import marshal
import zlib
from array import array
from collections import deque
from collections.abc import Callable, Collection, Iterable, Mapping
from enum import Enum
from itertools import chain, islice
from types import FunctionType, GeneratorType, MethodType, SimpleNamespace
from typing import Any

from ..inspect.values import fields_of
from .wire import LARGEST_NUMBER

Row = dict[str, float]

_PLAIN = frozenset((bool, int, float, str, bytes, type(None)))
_SEQUENCES = frozenset((list, tuple))
# A sequence this short may be a record, such as [x, y, timer].
_SHORT = 6
_MOST_KEYS = 40
_MOST_MEMBERS = 2000
_MOST_VISITS = 600


def digest(code: int) -> float:
    """Exact as a 32-bit float, and above every number."""
    return (code & 0x7FFFFF | 0x800000) * 2.0**40


def _digest_of(plain: Any) -> float:
    """Raises ValueError unless it is made of Python's own types. Version 2 ignores identity."""
    return digest(zlib.crc32(marshal.dumps(plain, 2)))


def number(value: float) -> float:
    return value if -LARGEST_NUMBER < value < LARGEST_NUMBER else digest(0)


_NONE = _digest_of(None)


class Reader:
    def __init__(self, is_games: Callable[[type], bool]) -> None:
        self._is_games = is_games
        self._handlers: dict[type, Callable[[str, Any], None]] = {}
        self._row: Row = {}
        self._seen: set[int] = set()
        self._queue: deque[tuple[str, Any]] = deque()

    def read(self, roots: Iterable[tuple[str, Any]]) -> Row:
        """Breadth first, so that a thing is known by its shortest path."""
        self._row, self._seen = {}, set()
        self._take("", roots)
        queue, handlers = self._queue, self._handlers
        for _ in range(_MOST_VISITS):
            if not queue:
                break
            path, value = queue.popleft()
            try:
                (handlers.get(type(value)) or self._handler(type(value)))(path, value)
            except Exception:
                # The game's own `__iter__` or `__hash__` may do anything.
                continue
        queue.clear()
        return self._row

    def _take(self, prefix: str, fields: Iterable[tuple[Any, Any]]) -> None:
        row = self._row
        for name, value in fields:
            kind = type(value)
            if kind is int or kind is bool or kind is float:
                row[f"{prefix}{name}"] = value if -1e18 < value < 1e18 else _NONE
            elif value is None:
                row[f"{prefix}{name}"] = _NONE
            elif kind is str:
                row[f"{prefix}{name}"] = digest(hash(value))
            else:
                self._queue.append((f"{prefix}{name}", value))

    def _is_new(self, value: object) -> bool:
        return id(value) not in self._seen and not self._seen.add(id(value))  # type: ignore[func-returns-value]

    def _handler(self, kind: type) -> Callable[[str, Any], None]:
        choices: list[tuple[Any, Callable[[str, Any], None]]] = [
            (Enum | type | str, self._named),
            (int | float, lambda path, value: self._take(path, [("", float(value))])),
            (list | tuple | deque, self._sequence),
            (set | frozenset, self._set),
            (dict, self._mapping),
            (bytes | bytearray | array, self._buffer),
            (FunctionType | MethodType | functools.partial, self._callable),
            (GeneratorType, self._generator),
        ]
        handler = next((each for kinds, each in choices if issubclass(kind, kinds)), None)
        if handler is None and (kind is SimpleNamespace or self._is_games(kind)):
            handler = self._object
        self._handlers[kind] = handler or self._foreign
        return self._handlers[kind]

    def _named(self, path: str, value: Any) -> None:
        self._row[path] = digest(hash(str(value)))

    def _buffer(self, path: str, value: Any) -> None:
        self._row[path] = digest(zlib.crc32(value))

    def _foreign(self, path: str, value: Any) -> None:
        """A library's object: an array, a vector, or nothing that can be read."""
        if type(value).__module__ == "numpy":
            if value.size <= _SHORT:
                self._take(f"{path}.", enumerate(value.ravel().tolist()))
            else:
                self._buffer(path, value.tobytes())
        elif hasattr(type(value), "x") and hasattr(type(value), "y"):
            self._take(f"{path}.", [("x", value.x), ("y", value.y)])

    def _object(self, path: str, value: Any) -> None:
        # Even where its fields are read under another path: `scene` says which is current.
        self._row[path] = digest(hash(type(value).__name__))
        if self._is_new(value):
            self._take(f"{path}.", _fields(value).items())

    def _callable(self, path: str, value: Any) -> None:
        if isinstance(value, functools.partial):
            self._take(f"{path}.", [("func", value.func), *enumerate(value.args)])
            return
        self._row[path] = digest(hash(value.__qualname__))
        if isinstance(value, MethodType):
            self._queue.append((f"{path}.self", value.__self__))
            return
        for name, cell in zip(value.__code__.co_freevars, value.__closure__ or (), strict=True):
            # A cell may be empty.
            with contextlib.suppress(ValueError):
                if self._is_new(cell):
                    self._take(f"{path}.", [(name, cell.cell_contents)])

    def _generator(self, path: str, value: Any) -> None:
        if (frame := value.gi_frame) and self._is_new(value):
            self._row[path] = digest(frame.f_lasti)
            self._take(f"{path}.", [*frame.f_locals.items(), ("from", value.gi_yieldfrom)])

    def _mapping(self, path: str, value: Mapping[Any, Any]) -> None:
        if not self._is_new(value):
            return
        if len(value) <= _MOST_KEYS and all(type(key) is str for key in value):
            self._take(f"{path}.", value.items())
            return
        self._row[f"{path}#"] = len(value)
        try:
            self._row[path] = digest(hash(frozenset(value.items())))
            if type(next(iter(value.values()))) in _PLAIN:
                return
        except TypeError:
            pass
        self._row[path] = digest(hash(frozenset(value)))
        self._members(f"{path}[]", list(islice(value.values(), _MOST_MEMBERS)))

    def _set(self, path: str, value: Collection[Any]) -> None:
        self._row[f"{path}#"] = len(value)
        kind = type(next(iter(value), None))
        if kind in _PLAIN or issubclass(kind, tuple | Enum):
            self._row[path] = digest(hash(frozenset(value)))
        else:
            self._members(path, list(islice(value, _MOST_MEMBERS)))

    def _sequence(self, path: str, value: Any) -> None:
        if type(value) is list and not self._is_new(value):
            return
        self._row[f"{path}#"] = len(value)
        if len(value) <= _SHORT and _PLAIN.issuperset(map(type, value)):
            self._take(f"{path}.", enumerate(value))
        else:
            self._members(path, list(islice(value, _MOST_MEMBERS)))

    def _members(self, path: str, members: list[Any], depth: int = 0) -> None:
        kinds = set(map(type, members))
        if kinds <= _PLAIN:
            self._row[path] = _digest_of(members)
        elif depth > 3:
            return
        elif kinds <= _SEQUENCES:
            self._nested(path, members, depth)
        elif len(kinds) == 1:
            self._alike(f"{path}[{kinds.pop().__name__}]", members, depth)
        else:
            self._row[path] = _digest_of([type(member).__name__ for member in members])
            for kind in sorted(kinds, key=lambda kind: kind.__name__):
                alike = [member for member in members if type(member) is kind]
                self._alike(f"{path}[{kind.__name__}]", alike, depth)

    def _nested(self, path: str, members: list[Any], depth: int) -> None:
        lengths = set(map(len, members))
        if len(lengths) == 1 and 2 < lengths.pop() <= _SHORT:
            for index, column in enumerate(zip(*members, strict=True)):
                self._members(f"{path}[].{index}", list(column), depth + 1)
            return
        try:
            self._row[path] = _digest_of(members)
        except ValueError:
            inner = islice(chain.from_iterable(members), _MOST_MEMBERS)
            self._members(f"{path}[]", list(inner), depth + 1)

    def _alike(self, path: str, members: list[Any], depth: int) -> None:
        kind = type(members[0])
        handler = self._handlers.get(kind) or self._handler(kind)
        if len(members) == 1:
            self._take(path, [("", members[0])])
        elif handler == self._object or handler == self._mapping:
            self._records(path, members, depth)
        elif kind in _PLAIN or handler == self._named:
            self._row[path] = _digest_of(list(map(str, members)))
        elif handler in (self._sequence, self._set, self._buffer):
            self._nested(path, list(map(tuple, members)), depth)

    def _records(self, path: str, members: list[Any], depth: int) -> None:
        fresh = [member for member in members if id(member) not in self._seen]
        self._seen.update(map(id, fresh))
        records = fresh if isinstance(members[0], dict) else list(map(_fields, fresh))
        for name in islice(records[0], _MOST_KEYS) if records else ():
            self._members(f"{path}.{name}", [each.get(name) for each in records], depth + 1)


def _fields(value: Any) -> dict[str, Any]:
    return getattr(value, "__dict__", None) or fields_of(value)
