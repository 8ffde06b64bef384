"""For each type of object: how to copy it shallowly, put the copy back, and find what it holds."""

import array
import contextlib
import functools
import gc
import io
import random
import sys
from collections import OrderedDict, deque
from collections.abc import Callable, Iterable
from enum import Enum
from types import (
    BuiltinFunctionType,
    CellType,
    FunctionType,
    GeneratorType,
    MappingProxyType,
    MemberDescriptorType,
    MethodType,
    MethodWrapperType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple

import pyxel

from ...process.program import is_ours

ATOMS = frozenset((type(None), bool, int, float, str, bytes))
ABSENT = object()

_HOLDERS = (MappingProxyType, staticmethod, classmethod, property)
_VALUES = (int, float, str, bytes, complex, range, slice, type(...), type(NotImplemented))
_VALUE_MODULES = frozenset(("datetime", "decimal", "re", "pathlib", "_struct", "fractions"))
# Types, descriptors and the like: they are all that they will ever be.
_INERT_MODULES = frozenset(
    ("typing", "types", "abc", "_abc", "__future__", "operator", "dataclasses")
)
_INERT_NAMES = ("descriptor", "wrapper", "_tuplegetter", "code", "ModuleSpec", "Loader", "object")
_INERT_NAMES_MODULES = ("builtins", "collections", "importlib", "importlib_external")
# Putting these back would do harm, or make no sense.
_SYSTEM_MODULES = frozenset(
    ("threading", "logging", "asyncio", "concurrent", "multiprocessing", "subprocess", "socket")
)
_MOST_SHARED_GENERATORS = 256
# The forms of types whose objects are not all of one kind.
_DEPENDING = frozenset(("module", "class", "file"))


class ObjectKind(NamedTuple):
    """With `copy` and no `put`, an object's changes can be noticed but not undone."""

    holds: Callable[[Any], Iterable[Any]] = lambda _: ()
    copy: Callable[[Any], Any] | None = None
    put: Callable[[Any, Any], object] | None = None
    # What to compare with the copy, where the interpreter can do that by itself.
    view: Callable[[Any], Any] | None = None
    # What part it plays in a state's key.
    form: str = "parts"
    # Why a state that holds one may not be known in full.
    doubt: str = ""


class ModuleFields:
    """What a game keeps in somebody else's module, as in `pyxel.score = 0`."""

    def __init__(self, module: ModuleType, names: Iterable[str]) -> None:
        self.variables, self.names = vars(module), sorted(names)

    def copy(self) -> tuple[Any, ...]:
        return tuple(self.variables.get(name, ABSENT) for name in self.names)

    def put(self, values: tuple[Any, ...]) -> None:
        for name, value in zip(self.names, values, strict=True):
            self.variables[name] = value
            if value is ABSENT:
                del self.variables[name]


class ObjectKinds(dict[type, ObjectKind]):
    def __init__(self, is_followed: Callable[[str], bool]) -> None:
        """`is_followed` says, by a module's name, whether its variables and classes are state."""
        super().__init__(_BUILT_IN)
        self._is_followed = is_followed

    def of(self, value: Any) -> ObjectKind:
        kind = self[type(value)]
        if kind.form not in _DEPENDING:
            return kind
        if kind.form == "file":
            return _CONSTANT if value.closed else _unreadable(type(value))
        if kind.form == "module":
            return _NAMESPACE if self._is_followed(value.__name__) else _CONSTANT
        own = self._is_followed(value.__module__) or hasattr(value, "__dataclass_fields__")
        return _CLASS if own else _CONSTANT

    def __missing__(self, kind: type) -> ObjectKind:
        self[kind] = self._choose(kind)
        return self[kind]

    def _choose(self, kind: type) -> ObjectKind:
        package, name = str(kind.__module__).partition(".")[0], kind.__name__
        if issubclass(kind, ModuleType | type):
            return ObjectKind(form="class" if issubclass(kind, type) else "module")
        if kind in (pyxel.Image, pyxel.Tilemap, pyxel.Font) or package.startswith("_pixelwright_w"):
            return _CONSTANT
        if issubclass(kind, io.IOBase):
            return ObjectKind(form="file")
        if issubclass(kind, Enum):
            return _FIELDS
        made_here = package in ("types", "abc") and kind.__dictoffset__
        if not (self._is_followed(kind.__module__) or made_here):
            if package in _SYSTEM_MODULES:
                return _unreadable(kind)
            if package in _VALUE_MODULES or kind in _VALUES:
                return ObjectKind(form="text")
            inert = name.endswith(_INERT_NAMES) and package.endswith(_INERT_NAMES_MODULES)
            if inert or package in _INERT_MODULES:
                return _CONSTANT
        return _of_numpy(kind) if package == "numpy" else _of_instance(kind)


def _put_items(container: Any, items: Any) -> None:
    container[:] = items


def _put_dict(container: dict[Any, Any], items: dict[Any, Any]) -> None:
    dict.clear(container)
    dict.update(container, items)


def _put_ordered(container: Any, items: Any) -> None:
    OrderedDict.clear(container)
    for key, value in items:
        OrderedDict.__setitem__(container, key, value)


def _put_set(container: set[Any], items: set[Any]) -> None:
    # Left alone, it keeps its order too.
    if container != items:
        set.clear(container)
        set.update(container, items)


def _put_deque(container: deque[Any], items: deque[Any]) -> None:
    deque.clear(container)
    deque.extend(container, items)


def _put_fields(owner: Any, fields: dict[str, Any]) -> None:
    # Without clearing, which would undo the interpreter's tuning of the code that reads them.
    own = owner.__dict__
    own.update(fields)
    if len(own) != len(fields):
        _put_dict(own, fields)


def _put_class(kind: type, fields: dict[str, Any]) -> None:
    own = vars(kind)
    for name in own.keys() - fields.keys():
        type.__delattr__(kind, name)
    for name, value in fields.items():
        if own.get(name, ABSENT) is not value:
            type.__setattr__(kind, name, value)


def _in_cell(cell: CellType) -> tuple[Any, ...]:
    return tuple(gc.get_referents(cell))


def _put_cell(cell: CellType, contents: tuple[Any, ...]) -> None:
    if contents:
        cell.cell_contents = contents[0]
    else:
        with contextlib.suppress(ValueError):
            del cell.cell_contents


def _in_function(function: Any) -> Iterable[Any]:
    if is_ours(function.__code__.co_filename):
        return ()
    return (function.__closure__, function.__defaults__, function.__kwdefaults__, vars(function))


def _in_namespace(owner: Any) -> list[Any]:
    return [value for name, value in vars(owner).items() if name != "__builtins__"]


@functools.lru_cache(_MOST_SHARED_GENERATORS)
def _shared(words: tuple[int, ...]) -> bytes:
    return array.array("I", words).tobytes()


def _copy_generator(generator: random.Random) -> tuple[Any, ...]:
    """Its 624 words change only once in as many draws, so many copies can share them."""
    _, words, spare = random.Random.getstate(generator)
    return _shared(words[:-1]), words[-1], spare


def _put_generator(generator: random.Random, state: tuple[Any, ...]) -> None:
    words = (*array.array("I", state[0]), state[1])
    random.Random.setstate(generator, (3, words, state[2]))


def _progress(generator: Any) -> tuple[Any, ...]:
    frame = generator.gi_frame
    return (frame and frame.f_lasti, *_in_generator(generator))


def _in_generator(generator: Any) -> list[Any]:
    return [each for each in gc.get_referents(generator) if type(each).__name__ != "frame"]


def _flattened(parts: Any) -> Iterable[Any]:
    for part in parts:
        if type(part) in (tuple, list):
            yield from (len(part), *_flattened(part))
        else:
            yield repr(part) if type(part) is range else part


def _reduced(value: Any) -> tuple[Any, ...]:
    """What `pickle` would keep of a native object, such as an iterator's place."""
    try:
        return tuple(_flattened(value.__reduce_ex__(2)[1:3]))
    except Exception:
        return (repr(value),) if type(value).__module__ == "itertools" else ()


def _unreadable(kind: type) -> ObjectKind:
    return ObjectKind(form="identity", doubt=f"it holds a {kind.__name__}, which cannot be read")


def _put_buffer(value: Any, copy: tuple[bytes]) -> None:
    memoryview(value).cast("B")[:] = copy[0]


def _of_native(kind: type) -> ObjectKind:
    doubt = f"it holds a {kind.__name__}, which cannot be restored"
    with contextlib.suppress(Exception):
        # Such as a library's vector.
        if kind.__module__ != "builtins" and not memoryview(kind()).cast("B").readonly:
            return ObjectKind(copy=lambda value: (bytes(memoryview(value)),), put=_put_buffer)
    if hasattr(kind, "__next__"):
        return ObjectKind(gc.get_referents, _reduced, doubt=doubt)
    return _unreadable(kind)


def _of_numpy(kind: type) -> ObjectKind:
    numpy = sys.modules["numpy"]

    def copy(values: Any) -> tuple[Any, ...]:
        items = values.ravel().tolist() if values.dtype.hasobject else [values.tobytes()]
        return (str(values.shape), values.dtype.str, *items)

    def put(values: Any, saved: tuple[Any, ...]) -> None:
        if values.dtype.hasobject:
            for index, item in enumerate(saved[2:]):
                values.flat[index] = item
        elif values.flags.writeable:
            values[...] = numpy.frombuffer(saved[2], values.dtype).reshape(values.shape)

    def holds(values: Any) -> list[Any]:
        return [values.base, *(values.flat if values.dtype.hasobject else ())]

    if issubclass(kind, numpy.ndarray):
        return ObjectKind(holds, copy, put, form="array")
    if issubclass(kind, numpy.generic | numpy.dtype | numpy.ufunc):
        return ObjectKind(form="text")
    if kind.__name__ in ("Generator", "RandomState"):
        return ObjectKind(copy=_copy_numpys_generator, put=_put_numpys_generator)
    return _CONSTANT if "Dispatcher" in kind.__name__ else _unreadable(kind)


def _copy_numpys_generator(generator: Any) -> tuple[bytes]:
    modern = hasattr(generator, "bit_generator")
    state = generator.bit_generator.state if modern else generator.get_state(legacy=False)
    return (sys.modules["pickle"].dumps(state),)


def _put_numpys_generator(generator: Any, copy: tuple[bytes]) -> None:
    state = sys.modules["pickle"].loads(copy[0])
    if hasattr(generator, "bit_generator"):
        generator.bit_generator.state = state
    else:
        generator.set_state(state)


def _of_slots(slots: list[Any]) -> ObjectKind:
    def read(slot: Any, owner: Any) -> Any:
        try:
            return slot.__get__(owner)
        except AttributeError:
            return ABSENT

    def copy(owner: Any) -> tuple[Any, ...]:
        return tuple([read(slot, owner) for slot in slots])

    def put(owner: Any, values: tuple[Any, ...]) -> None:
        for slot, value in zip(slots, values, strict=True):
            slot.__set__(owner, value)
            if value is ABSENT:
                slot.__delete__(owner)

    return ObjectKind(copy, copy, put)


def _of_instance(kind: type) -> ObjectKind:
    """It may have three parts: a built-in container or value, slots, and a `__dict__`."""
    made = [base for base in kind.__mro__ if "__slots__" in vars(base)]
    slots = [v for base in made for v in vars(base).values() if type(v) is MemberDescriptorType]
    parts = [_of_slots(slots)] if slots else []
    parts += [_FIELDS] if kind.__dictoffset__ else []
    native = next(base for base in kind.__mro__ if base in _BUILT_IN or _is_native(base))
    if native in _BUILT_IN:
        parts.append(_BUILT_IN[native])
    elif native in _VALUES:
        parts.append(ObjectKind(lambda value: (native.__repr__(value),)))
    elif native.__name__ == "defaultdict":
        parts.append(_BUILT_IN[dict])
    elif native not in (object, SimpleNamespace) or not (parts or made):
        return _of_native(kind)
    if len(parts) == 1 and parts[0].form != "set":
        return parts[0]
    return _combined(parts)


def _is_native(kind: type) -> bool:
    return getattr(vars(kind).get("__new__"), "__self__", None) is kind


def _combined(parts: list[ObjectKind]) -> ObjectKind:
    changing = [(part.copy, part.put) for part in parts if part.copy and part.put]

    def holds(value: Any) -> list[Any]:
        return [each for part in parts for each in part.holds(value)]

    def copy(value: Any) -> list[Any]:
        return [copy_part(value) for copy_part, _ in changing]

    def put(value: Any, copies: list[Any]) -> None:
        for (_, put_part), each in zip(changing, copies, strict=True):
            put_part(value, each)

    return ObjectKind(holds, copy, put, form="combined") if changing else ObjectKind(holds)


def _itself(value: Any) -> Any:
    return value


def _in_dict(value: dict[Any, Any]) -> list[Any]:
    return [*dict.keys(value), *dict.values(value)]


_CONSTANT = ObjectKind(form="identity")
_FIELDS = ObjectKind(
    lambda o: [*o.__dict__.values(), type(o)],
    lambda o: o.__dict__.copy(),
    _put_fields,
    vars,
    "fields",
)
_NAMESPACE = _FIELDS._replace(holds=_in_namespace, form="namespace")
_CLASS = ObjectKind(
    lambda kind: [*_in_namespace(kind), *kind.__bases__],
    lambda kind: dict(vars(kind)),
    _put_class,
    lambda kind: gc.get_referents(vars(kind))[0],
    "namespace",
)
_BUILT_IN: dict[type, ObjectKind] = {
    **dict.fromkeys(_HOLDERS, ObjectKind(gc.get_referents)),
    tuple: ObjectKind(tuple.__iter__),
    frozenset: ObjectKind(frozenset.__iter__, form="set"),
    MethodType: ObjectKind(lambda method: (method.__func__, method.__self__), form="method"),
    BuiltinFunctionType: ObjectKind(lambda function: (function.__self__, function.__name__)),
    MethodWrapperType: ObjectKind(lambda method: (method.__self__, method.__name__)),
    functools.partial: ObjectKind(lambda call: (call.func, call.args, call.keywords)),
    FunctionType: ObjectKind(_in_function, form="function"),
    list: ObjectKind(list.__iter__, list.copy, _put_items, _itself, "list"),
    dict: ObjectKind(_in_dict, dict.copy, _put_dict, _itself, "dict"),
    set: ObjectKind(set.__iter__, set.copy, _put_set, _itself, "set"),
    deque: ObjectKind(deque.__iter__, lambda d: deque(d, d.maxlen), _put_deque, _itself, "deque"),
    OrderedDict: ObjectKind(_in_dict, lambda d: list(OrderedDict.items(d)), _put_ordered),
    bytearray: ObjectKind(copy=lambda b: (bytes(b),), put=lambda b, c: _put_items(b, c[0])),
    array.array: ObjectKind(
        copy=lambda a: (a.typecode, a.tobytes()), put=lambda a, c: _put_items(a, array.array(*c))
    ),
    CellType: ObjectKind(_in_cell, _in_cell, _put_cell),
    random.Random: ObjectKind(copy=_copy_generator, put=_put_generator),
    GeneratorType: ObjectKind(
        _in_generator, _progress, doubt="it holds a generator, which cannot be restored"
    ),
    ModuleFields: ObjectKind(ModuleFields.copy, ModuleFields.copy, ModuleFields.put),
}
