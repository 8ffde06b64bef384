"""A state's key: equal for two states only if no update could tell them apart.

It is the objects' contents, not a hash of them. An object that was there at the start, and under
which nothing has ever changed, stands in it by number.
"""

import marshal
import sys
from collections.abc import Callable, Iterable
from enum import Enum
from functools import cache
from operator import is_
from typing import Any

from ..source.usage import Usage
from .heap import Heap
from .kinds import ABSENT, ATOMS, ObjectKind

# Up to this many objects beside or under one that changes are expected to change too.
_MOST_NEIGHBOURS = 100
_SHORT = 8
_DATA = frozenset(("list", "dict", "set", "deque", "fields"))
_NOTHING: frozenset[str] = frozenset()

_Former = Callable[[Any, ObjectKind, str], Any]


class StateKeys:
    def __init__(self, heap: Heap, usage: Usage) -> None:
        self._heap, self._usage, self._kinds = heap, usage, heap.kinds
        self._numbers = {number: [n] for n, number in enumerate(heap.base.objects)}
        self._fixed = dict(self._numbers)
        # Those that are known by identity alone are kept alive, so that no other takes their place.
        self._kept: list[Any] = []
        self._noticed = 0
        # For a module or a class, the names in it that can differ; and the others, with values.
        self._varying: dict[int, tuple[list[str], dict[str, Any]]] = {}
        self._ever_varying: dict[int, set[str]] = {}
        self._first, self._replaced = heap.base.first_copies, set[int]()
        self._visits: dict[int, int] = {}
        self._passing: list[Any] = []
        self._roots: list[Any] = []
        self._unread = usage.unread
        # The variables that have been left out, and the holders that allowed it.
        self.left_out: set[str] = set()
        self._holders: set[tuple[str, str]] = set()
        # The names under which sets have been met. "" for none.
        self.sets: set[str] = set()
        self.doubts: dict[str, None] = {}
        # Keys of different versions cannot be compared.
        self.version = 0
        self._formers: dict[str, _Former] = {
            name.removeprefix("_of_"): getattr(self, name)
            for name in dir(self)
            if name[:4] == "_of_"
        }

    def review(self) -> None:
        """After new code has run."""
        uses, unread = self._usage.uses, self._usage.unread
        exposed = any(name in getattr(uses, way) for way, name in self._holders)
        if exposed or unread != self._unread:
            self._unread = unread
            self.left_out, self._holders = set(), set()
            self.version += 1

    def key(self, extra: list[Any], rest: Any) -> bytes:
        """`extra` holds objects, and `rest` only plain values."""
        while True:
            if self._noticed != len(self._heap.base.changing):
                self._notice_changes()
            version = self.version
            self._visits, self._passing = {}, []
            parts = [self._form(root, "self") for root in self._roots]
            parts += [self._form(each, "") for each in extra]
            if version == self.version:
                return marshal.dumps((parts, rest), 2)

    def _notice_changes(self) -> None:
        base = self._heap.base
        for value, _, _ in base.changing[self._noticed :]:
            self._loosen(id(value))
            for holder in self._heap.holders.get(id(value), ()):
                if type(base.objects[holder]) in (list, tuple):
                    self._loosen_under(base.objects[holder])
        self._noticed = len(base.changing)

    def _loosen(self, number: int) -> None:
        """From now on it stands by its contents, and so must all that hold it."""
        todo = [number]
        for each in todo:
            if self._fixed.pop(each, None):
                todo += self._heap.holders.get(each, ())
                self._varying = {}
                self.version += 1
        self._roots = [root for root in self._heap.roots if id(root) not in self._fixed]

    def _loosen_under(self, value: Any) -> None:
        todo = [value]
        for each in todo:
            kind = self._kinds.of(each)
            if len(todo) > _MOST_NEIGHBOURS:
                return
            if kind.form in _DATA or type(each) is tuple:
                todo += [child for child in kind.holds(each) if id(child) in self._fixed]
        for each in todo:
            if self._kinds.of(each).form in _DATA and not isinstance(each, Enum):
                self._loosen(id(each))

    def _form(self, value: Any, name: str) -> Any:
        """Lists are structure; anything else stands for itself."""
        cls = type(value)
        if cls is tuple and (len(value) <= _SHORT or id(value) not in self._fixed):
            if ATOMS.issuperset(map(type, value)):
                return value
            return tuple(self._forms(value))
        if cls in ATOMS:
            return value
        if fixed := self._fixed.get(id(value)):
            return fixed
        kind = self._kinds.of(value)
        if kind.doubt:
            self.doubts[kind.doubt] = None
        if kind.form == "set":
            self.sets.add(name if len(value) > 1 else "?")
        if kind.copy or kind.form == "function":
            visits = self._visits
            if id(value) in visits:
                return [-1, visits[id(value)], self._hidden_from(value, kind, name)]
            visits[id(value)] = len(visits)
        return self._formers[kind.form](value, kind, name)

    def _forms(self, values: Iterable[Any]) -> list[Any]:
        return [each if type(each) in ATOMS else self._form(each, "") for each in values]

    def _class_form(self, value: Any) -> Any:
        """A class's own variables are met under the roots."""
        return self._numbers.get(id(type(value))) or self._form(type(value), "")

    def _named(self, fields: dict[str, Any], unread: frozenset[str]) -> list[Any]:
        forms: list[Any] = []
        for name, value in fields.items():
            if type(value) not in ATOMS:
                value = self._form(value, name)
            elif name in unread:
                self.left_out.add(name)
                value = [type(value).__name__]
            forms += (name, value)
        return forms

    def _unread_in(self, value: Any, kind: ObjectKind, name: str) -> frozenset[str]:
        """A dictionary or a dataclass can be read whole, as by `==`, unless that is never done."""
        cls: type = type(value)
        uses = self._usage.uses
        if not self._unread or (kind.form == "fields" and _is_opaque(cls)):
            return self._unread
        way = "beyond_fields" if kind.form == "fields" else "beyond_items"
        names = (name, "self") if kind.form == "fields" else (name,)
        if not name or any(each in getattr(uses, way) for each in names):
            return _NOTHING
        self._holders.update((way, each) for each in names)
        return self._unread

    def _hidden_from(self, value: Any, kind: ObjectKind, name: str) -> Any:
        """What the first meeting may have left out, if this way to it shows all."""
        if kind.form not in ("fields", "dict") or self._unread_in(value, kind, name):
            return None
        fields = vars(value) if kind.form == "fields" else value
        return [v for k, v in fields.items() if k in self._unread and type(v) in ATOMS]

    def _notice_replaced(self, first: dict[Any, Any], fields: dict[Any, Any]) -> None:
        """So that a restart's new list equals the first one."""
        fixed = self._fixed
        for name, value in first.items():
            replaced = id(value) in fixed and fields.get(name) is not value
            if replaced and id(value) not in self._replaced:
                self._replaced.add(id(value))
                self._loosen_under(value)

    def _of_fields(self, value: Any, kind: ObjectKind, name: str) -> Any:
        fields = value.__dict__
        if id(value) in self._first:
            self._notice_replaced(self._first[id(value)], fields)
        return [self._class_form(value), self._named(fields, self._unread_in(value, kind, name))]

    def _of_namespace(self, value: Any, kind: ObjectKind, name: str) -> Any:
        fields, first = kind.view(value), self._first.get(id(value))  # type: ignore[misc]
        if first is None:
            self.doubts["it makes classes or imports modules as it plays"] = None
            return self._of_identity(value, kind, name)
        varying, steady = self._varying.get(id(value)) or self._sort_names(value, fields, first)
        as_many = len(fields) == len(steady) + sum(map(fields.__contains__, varying))
        if not (as_many and all(map(is_, map(fields.get, steady), steady.values()))):
            self.version += 1
            varying, _ = self._sort_names(value, fields, first)
        chosen = {each: fields.get(each, ABSENT) for each in varying}
        self._notice_replaced({each: first.get(each) for each in varying}, fields)
        return [self._numbers[id(value)], self._named(chosen, self._unread)]

    def _sort_names(
        self, owner: Any, fields: dict[str, Any], first: dict[str, Any]
    ) -> tuple[list[str], dict[str, Any]]:
        before = self._ever_varying.setdefault(id(owner), set())
        before.update(name for name in fields if name not in first)
        for name, value in first.items():
            loose = type(value) not in ATOMS and id(value) not in self._fixed
            moved = fields.get(name, ABSENT) is not value
            if (loose and name != "__builtins__") or moved or name in self._usage.uses.writes:
                before.add(name)
        steady = {name: value for name, value in first.items() if name not in before}
        self._varying[id(owner)] = sorted(before), steady
        return self._varying[id(owner)]

    def _of_list(self, value: Any, kind: ObjectKind, name: str) -> Any:
        items = value[:] if ATOMS.issuperset(map(type, value)) else self._forms(value)
        return ["list" if type(value) is list else self._class_form(value), items]

    def _of_deque(self, value: Any, kind: ObjectKind, name: str) -> Any:
        return [self._class_form(value), value.maxlen, self._forms(value)]

    def _of_dict(self, value: Any, kind: ObjectKind, name: str) -> Any:
        if type(value) is dict and id(value) in self._first:
            self._notice_replaced(self._first[id(value)], value)
        if type(value) is dict and all(type(key) is str for key in value):
            return ["dict", self._named(value, self._unread_in(value, kind, name))]
        factory = getattr(value, "default_factory", None)
        return [self._class_form(value), self._forms([factory, *value, *value.values()])]

    def _of_set(self, value: Any, kind: ObjectKind, name: str) -> Any:
        return [type(value).__name__, sorted([marshal.dumps(f, 2) for f in self._forms(value)])]

    def _of_method(self, value: Any, kind: ObjectKind, name: str) -> Any:
        return ["method", self._form(value.__func__, ""), self._form(value.__self__, "self")]

    def _of_function(self, value: Any, kind: ObjectKind, name: str) -> Any:
        code, (closure, *rest) = value.__code__, kind.holds(value) or (None,)
        cells = []
        for each, cell in zip(code.co_freevars, closure or (), strict=False):
            if id(cell) in self._fixed or id(cell) in self._visits:
                cells.append(self._form(cell, ""))
            else:
                self._visits[id(cell)] = len(self._visits)
                contents = dict(zip([each], self._kinds.of(cell).holds(cell), strict=False))
                cells.append([None, self._named(contents, self._unread)])
        return [self._of_identity(code, kind, ""), cells, self._forms(rest)]

    def _of_array(self, value: Any, kind: ObjectKind, name: str) -> Any:
        if value.base is not None and id(value) not in self._numbers:
            self.doubts["it keeps a view of a numpy array"] = None
        return ["array", self._form(value.base, ""), self._forms(kind.copy(value))]  # type: ignore[misc]

    def _of_parts(self, value: Any, kind: ObjectKind, name: str) -> Any:
        return [self._class_form(value), self._forms((kind.copy or kind.holds)(value))]

    def _of_combined(self, value: Any, kind: ObjectKind, name: str) -> Any:
        # The copies are made for the occasion, and must outlive the visits that note them.
        copies = kind.copy(value)  # type: ignore[misc]
        self._passing.append(copies)
        return [self._class_form(value), self._forms([*copies, *kind.holds(value)])]

    def _of_text(self, value: Any, kind: ObjectKind, name: str) -> Any:
        return [self._class_form(value), repr(value)]

    def _of_identity(self, value: Any, kind: ObjectKind, name: str) -> Any:
        if id(value) not in self._numbers:
            self._numbers[id(value)] = [len(self._numbers)]
            self._kept.append(value)
        return self._numbers[id(value)]


@cache
def _is_opaque(cls: type) -> bool:
    """Whether only the game's own statements, which name them, can read its instances' fields."""
    written = (getattr(base, "__module__", "") for base in cls.__mro__[:-1])
    standard = any(name.partition(".")[0] in sys.stdlib_module_names - {"abc"} for name in written)
    return not (standard or hasattr(cls, "__dataclass_fields__"))
