"""The game's objects, saved as shallow copies and restored in place.

Most of what a game holds never changes. So what exists at the start is a `Layer`: it is compared
with its first copies in bulk, and only what has once differed is saved from then on. Much that is
made later, as when a level is loaded, becomes another layer, which later states share.
"""

from collections.abc import Iterable
from gc import get_referents
from itertools import chain
from operator import is_
from typing import Any, NamedTuple

from .kinds import ATOMS, ObjectKind, ObjectKinds

_NEW_OBJECTS_OF_A_LAYER = 400
_BYTES_AN_OBJECT, _BYTES_AN_ITEM = 300, 24

# An object, what puts a copy back into it, and the copy.
_Record = tuple[Any, Any, Any]


def is_same(a: Any, b: Any) -> bool:
    """For copies: equal values of equal types, and identical objects."""
    kind = type(a)
    if kind is not type(b) or len(a) != len(b):
        return False
    if kind is dict:
        a, b = [*a, *a.values()], [*b, *b.values()]
    pairs = zip(a, b, strict=True)
    return all(x is y or (type(x) is type(y) and type(x) in ATOMS and x == y) for x, y in pairs)


class _Member(NamedTuple):
    value: Any
    kind: ObjectKind
    first: Any


class Layer:
    def __init__(self, objects: dict[int, Any], kinds: ObjectKinds) -> None:
        self.objects = objects
        # Those that have been seen to change, in that order.
        self.changing: list[_Member] = []
        self.first_copies: dict[int, Any] = {}
        self._viewed: list[_Member] = []
        self._others: list[_Member] = []
        for number, value in objects.items():
            kind = kinds.of(value)
            if kind.copy:
                member = _Member(value, kind, kind.copy(value))
                self.first_copies[number] = member.first
                watched = self._viewed if kind.view else self._others
                one_way = not kind.put or kind.form == "combined"
                (self.changing if one_way else watched).append(member)
        self._contents = {id(m.value): get_referents(_view(m)) for m in self._viewed}
        self._index()

    def _index(self) -> None:
        self._views = [_view(member) for member in self._viewed]
        self._copies = [member.first for member in self._viewed]
        self._all_contents: list[Any] | None = None

    def check(self, *, strictly: bool) -> None:
        """`==` takes 1.0 for 1 and a new list for an equal one, which a proof cannot afford."""
        if not _equal(self._views, self._copies):
            self._move([m for m in self._viewed if not _equal(_view(m), m.first)])
        if strictly and self._views:
            if self._all_contents is None:
                lists = (self._contents[id(member.value)] for member in self._viewed)
                self._all_contents = list(chain.from_iterable(lists))
            if not all(map(is_, get_referents(*self._views), self._all_contents)):
                self._move([m for m in self._viewed if not self._is_untouched(m)])
        for member in self._others:
            value, kind, first = member
            if not is_same(kind.copy(value), first):  # type: ignore[misc]
                self.changing.append(member)
                self._others = [each for each in self._others if each is not member]

    def _is_untouched(self, member: _Member) -> bool:
        return all(map(is_, get_referents(_view(member)), self._contents[id(member.value)]))

    def _move(self, changed: list[_Member]) -> None:
        self.changing += changed
        moved = {id(member) for member in changed}
        self._viewed = [member for member in self._viewed if id(member) not in moved]
        self._index()


def _view(member: _Member) -> Any:
    return member.kind.view(member.value)  # type: ignore[misc]


def _equal(a: Any, b: Any) -> bool:
    try:
        return bool(a == b)
    except Exception:
        # An array's, or the game's own, `__eq__`.
        return False


class HeapCopy(NamedTuple):
    # Each layer, with how many of its objects had changed by then.
    layers: list[tuple[Layer, int]]
    records: list[_Record]
    # What cannot be put back, with how to copy it: it has to be as it was.
    one_way: list[_Record]
    size: int


class Heap:
    def __init__(self, roots: Iterable[Any], kinds: ObjectKinds) -> None:
        self.kinds, self.roots = kinds, list(roots)
        # For each object of the base, those that hold it.
        self.holders: dict[int, list[int]] = {}
        self.doubts: dict[str, None] = {}
        self.base = Layer(self._survey(), kinds)
        self._layers: list[Layer] = []
        self._most_new = _NEW_OBJECTS_OF_A_LAYER
        # Whether the game has run since the base was last checked, and whether that was strictly.
        self.stale = self._loose = False

    def _survey(self) -> dict[int, Any]:
        objects = {id(root): root for root in self.roots}
        todo = list(objects.values())
        for value in todo:
            kind = self.kinds.of(value)
            if kind.doubt:
                self.doubts[kind.doubt] = None
            for child in kind.holds(value):
                if type(child) not in ATOMS:
                    self.holders.setdefault(id(child), []).append(id(value))
                    if id(child) not in objects:
                        objects[id(child)] = child
                        todo.append(child)
        return objects

    def check(self, *, strictly: bool) -> None:
        if self.stale or (strictly and self._loose):
            self.base.check(strictly=strictly)
            self.stale, self._loose = False, not strictly

    def save(self, extra: Iterable[Any], *, strictly: bool) -> HeapCopy:
        self.check(strictly=strictly)
        for layer in self._layers:
            layer.check(strictly=strictly)
        extra = list(extra)
        copy, new = self._walk(extra)
        if len(new) > self._most_new:
            self._layers = [*self._layers, Layer(new, self.kinds)]
            size, (copy, _) = copy.size, self._walk(extra)
            copy = copy._replace(size=copy.size + 2 * size)
        self._drop_restless_layers()
        return copy

    def _drop_restless_layers(self) -> None:
        """One made of things that all move, such as particles, saves nothing."""
        for layer in self._layers:
            if len(layer.changing) > len(layer.objects) // 3:
                self._layers = [each for each in self._layers if each is not layer]
                self._most_new = max(self._most_new, 2 * len(layer.objects))

    def _walk(self, extra: list[Any]) -> tuple[HeapCopy, dict[int, Any]]:
        known, of = self.base.objects, self.kinds.of
        layers, unmet = [self.base], list(self._layers)
        records: list[_Record] = []
        one_way: list[_Record] = []
        new: dict[int, Any] = {}
        items = 0
        todo = [(tuple(extra), self.kinds[tuple]), *[m[:2] for m in self.base.changing]]
        for value, (holds, copy, put, _, _, doubt) in todo:
            if copy:
                (records if put else one_way).append((value, put or copy, copy(value)))
            if doubt:
                self.doubts[doubt] = None
            for child in holds(value):
                items += 1
                if type(child) in ATOMS or (number := id(child)) in known or number in new:
                    continue
                if self._layers and any(number in layer.objects for layer in self._layers):
                    todo += self._meet(number, layers, unmet)
                else:
                    new[number] = child
                    todo.append((child, of(child)))
        self._layers = [layer for layer in self._layers if layer not in unmet]
        size = _BYTES_AN_OBJECT * (len(records) + len(new)) + _BYTES_AN_ITEM * items
        size += sum(len(c[-1]) for _, _, c in records if type(c) is tuple and c and _is_bulk(c[-1]))
        counts = [(layer, len(layer.changing)) for layer in layers]
        return HeapCopy(counts, records, one_way, size), new

    def _meet(self, number: int, met: list[Layer], unmet: list[Layer]) -> list[Any]:
        """A layer may hold objects of older ones, so they are kept with it."""
        newest = next((n for n, layer in enumerate(unmet) if number in layer.objects), -1)
        found, unmet[:] = unmet[: newest + 1], unmet[newest + 1 :]
        met += found
        return [member[:2] for layer in found for member in layer.changing]

    def can_restore(self, saved: HeapCopy) -> bool:
        return not saved.one_way or all(is_same(copy(o), was) for o, copy, was in saved.one_way)

    def restore(self, saved: HeapCopy, *, strictly: bool) -> None:
        self.check(strictly=strictly)
        if self._layers or len(saved.layers) > 1:
            self._layers = [layer for layer, _ in saved.layers[1:]]
            for layer in self._layers:
                layer.check(strictly=strictly)
        for layer, count in saved.layers:
            for value, kind, first in layer.changing[count:]:
                kind.put(value, first)  # type: ignore[misc]
        for value, put, copy in saved.records:
            put(value, copy)


def _is_bulk(part: Any) -> bool:
    return type(part) is bytes
