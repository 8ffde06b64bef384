"""Finding a game's variables, each as an expression that `run` could evaluate too."""

import keyword
from collections import deque
from collections.abc import Iterator
from enum import Enum
from itertools import islice
from types import FunctionType, GeneratorType, ModuleType
from typing import Any, NamedTuple

from ...inspect.values import fields_of
from ...loop.game import Game
from ..state.kinds import ATOMS

# A sequence this short may be a record, such as [x, y, timer].
_SHORT = 4
_MOST_KEYS = 40
_MOST_VISITS = 1500
_MOST_ITEMS = 5000
_DEEPEST = 5
_COLLECTIONS = (list, tuple, deque, set, frozenset, dict, bytearray)


class GameVariable(NamedTuple):
    name: str
    # Over `app`, `main` and `scope`, which is quicker than looking each name up.
    code: str
    # The last name in it, by which the source knows it.
    leaf: str
    # The collection whose length, contents or members' field it is.
    collection: str = ""
    # Whether it is a number that stands for many values, and means nothing by itself.
    is_digest: bool = False

    def field(self, name: str) -> "GameVariable":
        return self._replace(name=f"{self.name}.{name}", code=f"{self.code}.{name}", leaf=name)

    def item(self, key: Any, *, safely: bool = False) -> "GameVariable":
        code = f"{self.code}.get({key!r})" if safely else f"{self.code}[{key!r}]"
        leaf = key if isinstance(key, str) else self.leaf
        return self._replace(name=f"{self.name}[{key!r}]", code=code, leaf=leaf)

    def through(self, function: str, *arguments: str) -> "GameVariable":
        name, code = (f"{function}({', '.join((s, *arguments))})" for s in (self.name, self.code))
        return GameVariable(name, code, self.leaf, self.name, function != "len")


def discover(game: Game) -> Iterator[GameVariable]:
    """Breadth first, so that a thing is known by its shortest name."""
    queue = deque((variable, value, 0) for variable, value in _roots(game))
    seen = {id(game.scope.app)}
    for _ in range(_MOST_VISITS):
        if not queue:
            return
        variable, value, depth = queue.popleft()
        if type(value) in ATOMS or isinstance(value, Enum | int | float | str):
            yield variable
            continue
        if not isinstance(value, _COLLECTIONS):
            # Its type, which may say what the scene is.
            yield variable
        if depth < _DEEPEST and (id(value) not in seen or type(value) is tuple):
            seen.add(id(value))
            try:
                yield from _summaries(variable, value)
                queue.extend((each, part, depth + 1) for each, part in _parts(variable, value))
            except Exception:
                # The game's own `__len__` or `__iter__` may do anything.
                continue


def _roots(game: Game) -> Iterator[tuple[GameVariable, Any]]:
    scope, main = game.scope, vars(game.program.main)
    own = fields_of(scope.app) if scope.app is not None else {}
    private = {name: v for name, v in scope.top_level().items() if not str(name).startswith("__")}
    found = {**scope.variables(), **{n: v for n, v in private.items() if n not in ("self", "app")}}
    for module in (game.program.main, *game.program.modules().values()):
        prefix = "" if module is game.program.main else f"{module.__name__.rpartition('.')[2]}."
        for name, value in vars(module).items():
            defined_here = isinstance(value, type | FunctionType) and not isinstance(
                value, type(Enum)
            )
            if defined_here and value.__module__ == module.__name__:
                found.setdefault(prefix + name, value)
    for name, value in sorted(found.items(), key=lambda each: each[0].isupper()):
        first, *rest = name.split(".")
        if not all(map(_is_name, (first, *rest))) or isinstance(value, ModuleType):
            continue
        code = f"scope[{first!r}]"
        if first in own:
            code = f"app.{first}"
        elif first in main and main[first] is value:
            code = f"main[{first!r}]"
        variable = GameVariable(name, ".".join((code, *rest)), name.rpartition(".")[2])
        if isinstance(value, type | FunctionType) and value.__name__ == variable.leaf:
            # The scope has some of them already, by the bare name of the class.
            parts = _parts(variable, value)
            yield from (each for each in parts if f"{variable.leaf}.{each[0].leaf}" not in found)
        else:
            yield variable, value


def _is_name(name: Any) -> bool:
    return isinstance(name, str) and name.isidentifier() and not keyword.iskeyword(name)


def _is_record(value: Any) -> bool:
    if isinstance(value, dict):
        return 0 < len(value) <= _MOST_KEYS and all(type(key) is str for key in value)
    return isinstance(value, list | tuple) and 1 < len(value) <= _SHORT


def _summaries(variable: GameVariable, value: Any) -> Iterator[GameVariable]:
    if type(value).__module__ == "numpy" and value.size > _SHORT:
        yield variable.through("digest")
    if not isinstance(value, _COLLECTIONS) or len(value) > _MOST_ITEMS:
        return
    members = list(islice(value.values() if isinstance(value, dict) else value, _SHORT * 2))
    if not (type(value) is tuple and _is_plain(value) and _is_record(value)):
        yield variable.through("len")
        if not (_is_record(value) and (isinstance(value, dict) or _is_plain(members))):
            yield variable.through("digest")
    if not (isinstance(value, dict) and _is_record(value)):
        fields = {name: None for member in members for name in _fields(member) if _is_name(name)}
        yield from (variable.through("column", repr(name)) for name in islice(fields, _MOST_KEYS))


def _is_plain(values: Any) -> bool:
    return ATOMS.issuperset(map(type, values))


def _fields(value: Any) -> dict[Any, Any]:
    if isinstance(value, dict):
        return value
    return {} if isinstance(value, (*ATOMS, *_COLLECTIONS, Enum, type)) else fields_of(value)


def _parts(variable: GameVariable, value: Any) -> Iterator[tuple[GameVariable, Any]]:
    if isinstance(value, dict):
        for key, item in value.items() if _is_record(value) else ():
            yield variable.item(key, safely=True), item
    elif isinstance(value, tuple) and (names := getattr(value, "_fields", ())):
        yield from ((variable.field(name), getattr(value, name)) for name in names)
    elif isinstance(value, list | tuple | deque):
        plain = _is_record(value) and _is_plain(value)
        # Otherwise the ends, of which one may be a snake's head.
        indices = range(len(value)) if plain else (0, -1) if value else ()
        member = variable if plain else variable._replace(collection=variable.name)
        ends = (index for index in indices if plain or _is_record(value[index]) or not index)
        yield from ((member.item(index), value[index]) for index in ends)
    elif type(value).__module__ == "numpy":
        small = value.ndim == 1 and value.size <= _SHORT
        yield from ((variable.item(n), 0) for n in range(value.size if small else 0))
    elif isinstance(value, GeneratorType):
        yield from _in_generator(variable, value)
    elif isinstance(value, FunctionType):
        for index, name in enumerate(value.__code__.co_freevars):
            cell = variable.field("__closure__").item(index).field("cell_contents")
            if name != "__class__":
                yield cell._replace(leaf=name), (value.__closure__ or ())[index].cell_contents
    else:
        yield from _attributes(variable, value)


def _in_generator(variable: GameVariable, value: Any) -> Iterator[tuple[GameVariable, Any]]:
    if value.gi_frame:
        frame = variable.field("gi_frame")
        yield frame.field("f_lasti"), 0
        for name, each in value.gi_frame.f_locals.items():
            yield frame.field("f_locals").item(name), each


def _attributes(variable: GameVariable, value: Any) -> Iterator[tuple[GameVariable, Any]]:
    fields = dict(vars(value)) if isinstance(value, type) else fields_of(value)
    if not fields and hasattr(type(value), "x") and hasattr(type(value), "y"):
        fields = {"x": value.x, "y": value.y}
    for name, each in fields.items():
        code = isinstance(value, type) and hasattr(each, "__get__")
        if _is_name(name) and not name.startswith("__") and not code:
            yield variable.field(name), each
