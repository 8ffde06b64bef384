"""A game's values as bounded JSON: objects by field, enums by name, never an address."""

import math
import re
from collections import deque
from collections.abc import Iterable, Mapping
from enum import Enum
from itertools import islice
from types import ModuleType
from typing import Any

MOST_NODES = 5000
MOST_TEXT = 10_000
MOST_DEPTH = 8
SCALARS = (bool, int, float, str, type(None))

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")


def clean_text(text: str, most: int = MOST_TEXT) -> str:
    """Short enough, and encodable as UTF-8."""
    if len(text) > most:
        text = f"{text[:most]}… ({len(text) - most} more characters)"
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode("utf-8")


def to_tree(value: object, nodes: int = MOST_NODES, text: int = MOST_TEXT) -> Any:
    return Tree(nodes, text).of(value)


def fields_of(value: object) -> dict[str, Any]:
    """An object's own attributes, from its `__dict__` and its slots."""
    found = dict(getattr(value, "__dict__", ()))
    for kind in type(value).__mro__:
        slots = vars(kind).get("__slots__", ())
        for name in [slots] if isinstance(slots, str) else slots:
            if not name.startswith("__") and hasattr(value, name):
                found[name] = getattr(value, name)
    return found


class Tree:
    """One conversion. What does not fit in `nodes` is replaced by a count.

    A reference to `owner` is not followed.
    """

    def __init__(
        self, nodes: int = MOST_NODES, text: int = MOST_TEXT, owner: object = None
    ) -> None:
        self.left, self._text = nodes, text
        self._inside: list[int] = [] if owner is None else [id(owner)]

    def of(self, value: Any) -> Any:
        self.left -= 1
        if value is None or value is True or value is False:
            return value
        if isinstance(value, Enum):
            return value.name or str(value)
        if isinstance(value, int):
            return int(value) if value.bit_length() < 1000 else f"<{value.bit_length()}-bit int>"
        if isinstance(value, float):
            return float(value) if math.isfinite(value) else str(float(value))
        if isinstance(value, str):
            self.left -= min(len(value), self._text) // 20
            return clean_text(str(value), self._text)
        if id(value) in self._inside or len(self._inside) >= MOST_DEPTH:
            return f"<{type(value).__name__}>"
        self._inside.append(id(value))
        try:
            return self._of_compound(value)
        except BaseException:
            return f"<{type(value).__name__}>"
        finally:
            self._inside.pop()

    def _of_compound(self, value: Any) -> Any:
        kind = type(value)
        if isinstance(value, tuple) and hasattr(value, "_fields"):
            return self._mapping(dict(zip(value._fields, value, strict=False)))
        if isinstance(value, list | tuple | deque | range | bytes | bytearray):
            return self._sequence(value, len(value))
        if isinstance(value, Mapping):
            return self._mapping(value)
        if isinstance(value, set | frozenset):
            return _in_order(self._sequence(value, len(value)))
        if isinstance(value, type | ModuleType) or hasattr(value, "__qualname__"):
            return f"<{kind.__name__} {value.__name__}>"
        if kind.__module__ == "numpy":
            return self._sequence(value, len(value)) if value.ndim else self.of(value.item())
        if kind.__module__ in ("builtins", "array", "ctypes") or hasattr(kind, "_length_"):
            return self._of_native(value)
        fields = fields_of(value)
        library = kind.__module__.partition(".")[0] in ("pathlib", "fractions", "uuid")
        return self._mapping(fields) if fields and not library else self._words(value)

    def _of_native(self, value: Any) -> Any:
        """Pyxel's own objects, and Python's views and generators."""
        if hasattr(value, "__len__"):
            return self._sequence(value, len(value))
        if hasattr(value, "data_ptr"):
            return f"<{type(value).__name__} {value.width}x{value.height}>"
        if type(value).__name__ in ("generator", "map", "filter", "zip", "enumerate", "reversed"):
            # Reading it could use it up.
            return f"<{type(value).__name__}>"
        return self._words(value)

    def _words(self, value: object) -> str:
        return clean_text(_ADDRESS.sub("", str(value)), min(self._text, 200))

    def _sequence(self, items: Iterable[Any], count: int) -> list[Any]:
        tree: list[Any] = []
        for item in items:
            if self.left <= 0:
                return [*tree, f"… {count - len(tree)} more"]
            tree.append(self.of(item))
        return tree

    def _mapping(self, mapping: Mapping[Any, Any]) -> dict[str, Any]:
        """Plain values go first, so that one long list cannot crowd them out."""
        items = list(islice(mapping.items(), max(0, self.left)))
        plain = [isinstance(value, (*SCALARS, Enum)) for _, value in items]
        values = [self.of(item[1]) if plain[n] else None for n, item in enumerate(items)]
        for n, (_, value) in enumerate(items):
            if not plain[n]:
                values[n] = self.of(value) if self.left > 0 else f"<{describe(value)}>"
        tree = {self._key(key): value for (key, _), value in zip(items, values, strict=True)}
        if len(mapping) > len(items):
            tree["…"] = f"{len(mapping) - len(items)} more"
        return tree

    def _key(self, key: object) -> str:
        if isinstance(key, Enum):
            return str(key.name)
        return clean_text(key if isinstance(key, str) else _ADDRESS.sub("", repr(key)), 200)


def _in_order(items: list[Any]) -> list[Any]:
    try:
        return sorted(items)
    except TypeError:
        return sorted(items, key=str)


def describe(value: Any) -> str:
    """A value's type in a few words, with enough of its shape to write an expression."""
    kind = type(value).__name__
    if isinstance(value, Enum):
        return f"{kind}.{value.name}"
    if isinstance(value, (*SCALARS, ModuleType)):
        return kind
    if isinstance(value, list | tuple | deque | set | frozenset):
        inside = f" of {type(next(iter(value))).__name__}" if len(value) else ""
        return f"{kind}[{len(value)}]{inside}"
    try:
        keys = list(islice(value if isinstance(value, Mapping) else fields_of(value), 200))
    except Exception:
        return kind
    names = [key for key in keys if isinstance(key, str) and not key.startswith("_")]
    if not names:
        return f"{kind}[{len(value)}]" if isinstance(value, Mapping) else kind
    return clean_text(f"{kind}({', '.join(names[:8])}{', …' * (len(names) > 8)})", 160)
