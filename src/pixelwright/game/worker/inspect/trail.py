"""What a live game's variables and picture were on each frame, to compare two versions' play.

Finding the variables is slow and reading them is quick, so they are found once for each block of
frames. Blocks begin on the same frames in every game.
"""

import contextlib
import json
import operator
import zlib
from collections import deque
from collections.abc import Callable
from enum import Enum
from itertools import islice
from types import ModuleType
from typing import Any

from ..wire import MOST_TRAIL_FRAMES, TRAIL_PICTURE, Json
from .scope import Scope
from .values import SCALARS, fields_of, to_tree

_BLOCK_FRAMES = 120
_MOST_VALUES = 100
_MOST_ITEMS, _MOST_KEYS, _MOST_DEPTH = 4, 20, 3
_TEXT = 60
_INDEXED = (list, tuple, deque, dict)
_NUMBERS = {bool, int, float, type(None)}

_Reader = Callable[[], Any]


class Trail:
    def __init__(self, scope: Scope, pixels: Callable[[], Any]) -> None:
        self._scope, self._pixels = scope, pixels
        self._blocks: list[bytes] = []
        self._groups: list[tuple[list[str], _Reader]] = []
        self._rows: list[list[Any]] = []
        self._first = self._next = -1

    def note(self, frame: int) -> None:
        """After each frame."""
        if frame >= MOST_TRAIL_FRAMES:
            return
        if frame != self._next or frame % _BLOCK_FRAMES == 0:
            self._blocks += self._open_block()
            self._first, self._rows, self._groups = frame, [], []
            # The game's own `__getattr__` may raise anything.
            with contextlib.suppress(Exception):
                self._groups = _find(self._scope)
        self._next = frame + 1
        row: list[Any] = [zlib.crc32(self._pixels())]
        for names, read in self._groups:
            try:
                row += read()
            except Exception:
                row += [None] * len(names)
        self._rows.append(row)

    def blocks(self) -> list[bytes]:
        """Each is compressed JSON: its first frame, its length, and each name's values.

        A name whose value never changes in the block has only that one.
        """
        return self._blocks + self._open_block()

    def _open_block(self) -> list[bytes]:
        if not self._rows:
            return []
        names = [TRAIL_PICTURE, *(name for group, _ in self._groups for name in group)]
        values = dict(zip(names, map(_column, zip(*self._rows, strict=True)), strict=True))
        block = json.dumps([self._first, len(self._rows), values], separators=(",", ":"))
        return [zlib.compress(block.encode(), 1)]


def _column(values: tuple[Any, ...]) -> list[Any]:
    kinds = set(map(type, values))
    if kinds <= {*_NUMBERS, str} and values.count(values[0]) == len(values):
        return [to_tree(values[0], text=_TEXT)]
    if kinds <= _NUMBERS and max(map(abs, filter(None, values)), default=0) < 1e300:
        return list(values)
    return [to_tree(v, text=_TEXT) if _is_plain(v) else f"<{type(v).__name__}>" for v in values]


def _is_plain(value: object) -> bool:
    return isinstance(value, (*SCALARS, Enum))


def _find(scope: Scope) -> list[tuple[list[str], _Reader]]:
    """The nearest values first, in groups, each with the way to read it."""
    groups: list[tuple[list[str], _Reader]] = []
    roots = scope.holders()
    queue = deque((prefix, holder, _constant(holder), 0) for prefix, holder in roots)
    seen, room, named = {id(holder) for _, holder in roots}, _MOST_VALUES, set()
    while queue and room > 0:
        prefix, holder, reach, depth = queue.popleft()
        getter = operator.itemgetter if isinstance(holder, _INDEXED) else operator.attrgetter
        plain = {}
        for name, (key, value) in _parts(prefix, holder, depth).items():
            if name in named:
                continue
            named.add(name)
            if _is_plain(value):
                plain[name] = key
            elif depth < _MOST_DEPTH and id(value) not in seen and _holds_state(value):
                seen.add(id(value))
                queue.append((name, value, _then(reach, getter(key)), depth + 1))
        if keys := list(plain.values()):
            read = _then(reach, getter(*keys))
            groups.append((list(plain), read if len(keys) > 1 else _then(read, _alone)))
        if depth and isinstance(holder, list | deque | set | dict):
            groups.append(([f"len({prefix})"], _then(_then(reach, len), _alone)))
        room -= len(plain) + 1
    return groups


def _holds_state(value: object) -> bool:
    if isinstance(value, type):
        return value.__module__ == "__main__" and not issubclass(value, Enum)
    return not (callable(value) or isinstance(value, ModuleType))


def _parts(prefix: str, holder: Any, depth: int) -> dict[str, tuple[Any, Any]]:
    """For each part's name in an expression, its key in the holder and its value."""
    if isinstance(holder, list | tuple | deque):
        return {f"{prefix}[{n}]": (n, v) for n, v in enumerate(islice(holder, _MOST_ITEMS))}
    if depth and isinstance(holder, dict):
        items = islice(holder.items(), _MOST_KEYS)
        return {f"{prefix}[{k!r}]": (k, v) for k, v in items if isinstance(k, str | int)}
    fields: Json = holder if isinstance(holder, dict) else fields_of(holder)
    dot = "." if prefix else ""
    return {
        f"{prefix}{dot}{key}": (key, value)
        for key, value in fields.items()
        if isinstance(key, str) and key.isidentifier() and key[0] != "_" and not key.isupper()
    }


def _constant(value: object) -> _Reader:
    return lambda: value


def _then(first: _Reader, second: Callable[[Any], Any]) -> _Reader:
    return lambda: second(first())


def _alone(value: object) -> tuple[object]:
    return (value,)
