"""Where an expression's names are found."""

import builtins
import ctypes
import functools
import inspect
import math
import sys
from collections.abc import Callable, Iterator
from enum import Enum
from types import CellType, FrameType, GenericAlias, MethodType, ModuleType, UnionType
from typing import Any

import pyxel

from ..process.program import Program
from ..wire import Json
from .values import describe, fields_of

MISSING: Any = object()
# Ends a name that is being called, so that `max(a, b)` works in a game that has a `self.max`.
CALLED = "()"
_MOST_NAMES = 60
_MOST_CONSTANTS = 12
_PYXELS_CONSTANTS = {name: value for name, value in vars(pyxel).items() if name.isupper()}
_KINDS_OF_CODE = (
    *("builtin_function_or_method", "method", "partial"),
    *("member_descriptor", "method_descriptor", "getset_descriptor"),
)


class Ambiguous(NameError):
    pass


class Scope(dict[str, Any]):
    """The globals of every expression. It stays empty, so each name is looked up afresh."""

    def __init__(self, program: Program, specials: dict[str, Callable[[], object]]) -> None:
        super().__init__()
        self._program, self._specials = program, specials
        self.forget()

    def forget(self) -> None:
        self.app: Any = None
        self._in_run = False
        self._cells: dict[str, CellType] = {}
        self._callers: list[FrameType] = []
        # The globals of what a launcher has started, by `import` or `runpy`.
        self._launched: list[Json] = []
        self._flipper: FrameType | None = None

    def enter_run(self, callbacks: tuple[Any, ...], caller: FrameType) -> None:
        self.forget()
        self._in_run = True
        self._take_stack(caller)
        for callback in reversed(callbacks):
            self._take_callback(callback)
        if self.app is None and self._callers:
            self.app = self._callers[0].f_locals.get("self")

    def enter_flip(self, caller: FrameType) -> None:
        if caller is self._flipper:
            return
        self._flipper = caller
        if not self._in_run:
            self._take_stack(caller)
            owners = (stack.f_locals.get("self") for stack in reversed(self._callers))
            self.app = next((owner for owner in owners if owner is not None), None)

    def _take_callback(self, callback: Any) -> None:
        while isinstance(callback, functools.partial):
            self.app = callback.args[0] if callback.args else self.app
            callback = callback.func
        if inspect.isfunction(callback):
            inner = inspect.unwrap(callback, stop=inspect.ismethod)
            callback = inner if inspect.ismethod(inner) else callback
        if isinstance(callback, MethodType):
            self.app = callback.__self__
        elif not hasattr(callback, "__qualname__"):
            self.app = callback
        if closure := getattr(callback, "__closure__", None):
            self._cells.update(zip(callback.__code__.co_freevars, closure, strict=True))

    def _take_stack(self, stack: FrameType | None) -> None:
        """The game's functions and modules that are under way, nearest first."""
        self._callers, self._launched = [], []
        while stack:
            if self._program.owns(stack.f_code.co_filename):
                if stack.f_code.co_name != "<module>":
                    self._callers.append(stack)
                elif stack.f_globals is not vars(self._program.main):
                    self._launched.append(stack.f_globals)
            stack = stack.f_back

    def __missing__(self, name: str) -> Any:
        if name.endswith(CALLED):
            name = name.removesuffix(CALLED)
            found = self._nearby(name)
            return found if callable(found) else getattr(builtins, name)
        found = self._nearby(name)
        if found is MISSING and (home := self._module_with(name)):
            found = vars(home)[name]
        if found is not MISSING:
            return found
        if name in self._specials:
            return self._specials[name]()
        if name in ("self", "app") and self.app is not None:
            return self.app
        if name == "math":
            return math
        # Python goes on to the builtins, and then raises NameError.
        raise KeyError(name)

    def _nearby(self, name: str) -> Any:
        if self.app is not None and (found := getattr(self.app, name, MISSING)) is not MISSING:
            return found
        if name in self._cells:
            try:
                return self._cells[name].cell_contents
            except ValueError:
                pass
        for names in self._namespaces():
            if name in names:
                return names[name]
        modules = self._program.modules()
        by_last_part = (module for full, module in modules.items() if full.endswith("." + name))
        return modules.get(name) or next(by_last_part, MISSING)

    def _namespaces(self) -> Iterator[Json]:
        for stack in self._callers[:1]:
            yield stack.f_locals
        yield vars(self._program.main)
        # Those that were imported are found among the modules.
        yield from (names for names in self._launched if names.get("__spec__") is None)
        for stack in self._callers[1:]:
            yield stack.f_locals
        if self._in_run and self._flipper:
            yield self._flipper.f_locals

    def _module_with(self, name: str) -> ModuleType | None:
        homes = [module for module in self._program.modules().values() if name in vars(module)]
        if any(vars(home)[name] is not vars(homes[0])[name] for home in homes):
            choices = " or ".join(f"{home.__name__}.{name}" for home in homes)
            raise Ambiguous(f"`{name}` is in several modules: write {choices}")
        return homes[0] if homes else None

    def holds(self, name: str) -> bool:
        """Whether the name is the game's own."""
        return self._nearby(name) is not MISSING or self._module_with(name) is not None

    def assign(self, name: str, value: object) -> None:
        """Rebind a name in the place where it is found."""
        if self.app is not None and hasattr(self.app, name):
            setattr(self.app, name, value)
        elif name in self._cells:
            self._cells[name].cell_contents = value
        elif (names := next((n for n in self._namespaces() if name in n), None)) is not None:
            self._assign_in(names, name, value)
        elif home := self._module_with(name):
            for module in self._program.modules().values():
                if name in vars(module) and module is not home:
                    setattr(module, name, value)
            setattr(home, name, value)
        else:
            raise NameError(f"`{name}` is not one of the game's variables")

    def _assign_in(self, names: Json, name: str, value: object) -> None:
        frames = [stack for stack in (*self._callers, self._flipper) if stack]
        owner = next((stack for stack in frames if stack.f_locals is names), None)
        names[name] = value
        if owner and sys.version_info < (3, 13):
            # Until 3.13, a function's f_locals is only a copy.
            ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(owner), 0)

    def top_level(self) -> Json:
        """A shallow copy of the App's attributes, or of the script's variables without an App."""
        if self.app is not None:
            return fields_of(self.app)
        return {
            **(self._launched[0] if self._launched else {}),
            **vars(self._program.main),
            **(self._callers[0].f_locals if self._callers else {}),
        }

    def holders(self) -> list[tuple[str, Any]]:
        """The objects and namespaces whose variables stay current, each with its prefix."""
        modules = self._program.modules().items()
        return [
            *([] if self.app is None else [("", self.app)]),
            *(("", names) for names in (vars(self._program.main), *self._launched)),
            *((full.rpartition(".")[2], vars(module)) for full, module in modules),
        ]

    def variables(self) -> Json:
        """Every name that holds data, nearest first. Another module's are given in full."""
        found: Json = {}
        places: list[Json] = [self.top_level()]
        if self.app is not None:
            kinds = type(self.app).__mro__[:-1]
            places += [dict(vars(kind)) for kind in kinds]
        places += [{name: self._nearby(name) for name in self._cells}, *self._namespaces()]
        for names in places:
            for name, value in without_pyxels(names).items():
                if is_data(name, value) and value is not self.app:
                    found.setdefault(name, value)
        # A name that one module imports from another is listed once.
        seen = {(name, id(value)) for name, value in found.items()}
        for full, module in self._program.modules().items():
            for name, value in without_pyxels(vars(module)).items():
                if is_data(name, value) and (name, id(value)) not in seen:
                    seen.add((name, id(value)))
                    found[f"{full.rpartition('.')[2]}.{name}"] = value
        return found | self._class_attributes(places)

    def _class_attributes(self, places: list[Json]) -> Json:
        """Of the game's own classes. An enum's members and a dataclass's defaults are no state."""
        modules, found = self._program.modules(), {}
        for names in (*places, *map(vars, modules.values())):
            for kind in (value for value in names.values() if isinstance(value, type)):
                own = kind.__module__ == "__main__" or kind.__module__ in modules
                is_app = kind is self.app or isinstance(self.app, kind)
                if not own or issubclass(kind, Enum) or is_app:
                    continue
                fields = getattr(kind, "__dataclass_fields__", {}).values()
                defaults = [field.name for field in fields if "ClassVar" not in str(field.type)]
                for name, value in vars(kind).items():
                    computed = hasattr(type(value), "__get__")
                    if is_data(name, value) and not computed and name not in defaults:
                        found[f"{kind.__name__}.{name}"] = value
        return found

    def names(self, without: Json) -> dict[str, str]:
        """What can be read, with its type. Constants come last, and only a few of them."""
        found = {name: value for name, value in self.variables().items() if name not in without}
        constants = [name for name in found if name.rpartition(".")[2].isupper()]
        others = [name for name in found if not name.rpartition(".")[2].isupper()]
        listed = [*others, *constants[:_MOST_CONSTANTS]][:_MOST_NAMES]
        names = {name: describe(found[name]) for name in listed}
        if len(found) > len(listed):
            names["…"] = f"{len(found) - len(listed)} more"
        return names


def without_pyxels(names: Json) -> Json:
    """Without the hundreds of constants that `from pyxel import *` brings."""
    if not all(name in names for name in _PYXELS_CONSTANTS):
        return names
    return {k: v for k, v in names.items() if _PYXELS_CONSTANTS.get(k, MISSING) is not v}


def is_data(name: object, value: object) -> bool:
    """Whether a variable holds some of the game's state, rather than code or a type."""
    if not isinstance(name, str) or name.startswith("_") or value is MISSING:
        return False
    code = isinstance(value, type | ModuleType | classmethod | staticmethod)
    alias = isinstance(value, GenericAlias | UnionType) or name == "TYPE_CHECKING"
    typing = alias or type(value).__module__ in ("typing", "typing_extensions", "__future__")
    function = hasattr(type(value), "__code__") or type(value).__name__ in _KINDS_OF_CODE
    return not (code or typing or function)
