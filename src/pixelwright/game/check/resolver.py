"""What an expression stands for, where the source leaves no doubt.

A name means something only if every assignment to it agrees. Anything else is None, and goes
unchecked: a missed mistake costs less than a false alarm.
"""

import ast
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pixelwright.game.check.project import Project
from pixelwright.game.check.source import Binding, Imported, Source
from pixelwright.game.check.stubs import Member, PyxelApi

NUMBERS = frozenset({"int", "float", "bool", "number"})
_DEEPEST = 60
_LONGEST_CONSTANT = 10_000
_FOLDED: dict[type, Callable[[Any, Any], Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.FloorDiv: operator.floordiv,
}
_BUILTIN_RESULTS = {"len": "int", "int": "int", "float": "float", "str": "str", "bool": "bool"}


@dataclass(frozen=True)
class Value:
    """Something of a known type. "number" is an int or a float."""

    type: str
    constant: int | float | str | None = None


@dataclass(frozen=True)
class Foreign:
    """A module that is not the game's own, or a name in one: "pyxel", "math.sin"."""

    name: str


@dataclass(frozen=True)
class GameCallable:
    """One of the game's functions or classes."""

    source: Source
    node: ast.FunctionDef | ast.Lambda | ast.ClassDef


@dataclass(frozen=True)
class Instance:
    of: GameCallable


# A `Path` is one of the game's modules.
Meaning = Value | Foreign | GameCallable | Instance | Member | Path | None
PYXEL = Foreign("pyxel")
_NONE = Value("None")


def type_of(meaning: Meaning) -> str | None:
    if isinstance(meaning, Value) or (isinstance(meaning, Member) and not meaning.signatures):
        return meaning.type
    return None


class Resolver:
    def __init__(self, project: Project, api: PyxelApi) -> None:
        self.project = project
        self.api = api
        self._known: dict[object, Meaning] = {}
        self._depth = 0
        # Any object's attribute may be any other's of that name, so they are pooled.
        self.stores: dict[str, list[tuple[Source, ast.Attribute]]] = defaultdict(list)
        # With these, an attribute can change where no assignment shows.
        self._sets_by_name = False
        for source in project.sources.values():
            self._sets_by_name |= any(n.id in ("setattr", "vars") for n in source.nodes(ast.Name))
            self._sets_by_name |= any(n.attr == "__dict__" for n in source.nodes(ast.Attribute))
            for node in source.nodes(ast.Attribute):
                if not isinstance(node.ctx, ast.Load):
                    self.stores[node.attr].append((source, node))

    def of(self, source: Source, node: ast.AST) -> Meaning:
        if node in self._known or self._depth > _DEEPEST:
            return self._known.get(node)
        self.project.budget.check_time()
        # Seen from within itself, a definition is unknown.
        self._known[node] = None
        self._depth += 1
        meaning = self._known[node] = self._work_out(source, node)
        self._depth -= 1
        return meaning

    def owner(self, meaning: Meaning) -> str | None:
        """The key in `PyxelApi.owners` under which the attributes of this are listed."""
        if meaning == PYXEL:
            return "pyxel"
        is_class = isinstance(meaning, Member) and meaning.name == meaning.type
        name = meaning.type if isinstance(meaning, Member) and is_class else type_of(meaning)
        return name if name in self.api.owners else None

    def attribute(self, base: Meaning, name: str) -> Meaning:
        if owner := self.owner(base):
            return self.api.owners[owner].get(name)
        if isinstance(base, Foreign):
            return Foreign(f"{base.name}.{name}")
        if base == Value("Path") and name == "parent":
            return base
        if isinstance(base, Path):
            return None if name in self.stores else self._in_module(base, name)
        return self._in_instance(base.of, name) if isinstance(base, Instance) else None

    def bank_behind(self, source: Source, call: ast.Call) -> Member | None:
        """`pyxel.images` for `pyxel.image(0)`, as older games reach it."""
        getter = call.func
        if not isinstance(getter, ast.Attribute) or self.of(source, getter.value) != PYXEL:
            return None
        bank = self.api.module.get(f"{getter.attr}s")
        return bank if bank and bank.bounds and getter.attr not in self.api.module else None

    def from_stars(self, source: Source, name: str) -> Meaning:
        """What `from … import *` gives the name."""
        for star in reversed(source.star_imports):
            module = self._imported(source, star)
            can_be_seen = not isinstance(module, Foreign) or module == PYXEL
            if can_be_seen and (found := self.attribute(module, name)):
                return found
        return None

    def _work_out(self, source: Source, node: ast.AST) -> Meaning:
        match node:
            case ast.Name(id=name):
                if bindings := source.bindings(node):
                    return self._agreed((source, binding) for binding in bindings)
                return PYXEL if name == "pyxel" else self.from_stars(source, name)
            case ast.Attribute():
                return self.attribute(self.of(source, node.value), node.attr)
            case ast.Call():
                return self._result(source, node)
            case ast.Subscript():
                sliced = isinstance(node.slice, ast.Slice)
                return None if sliced else _item_of(self.of(source, node.value))
            case ast.For():
                return _item_of(self.of(source, node.iter))
            case ast.BinOp():
                return _combine(node.op, self.of(source, node.left), self.of(source, node.right))
            case ast.UnaryOp(op=ast.USub()):
                return _combine(ast.Sub(), Value("int", 0), self.of(source, node.operand))
            case ast.FunctionDef(decorator_list=[]) | ast.Lambda() | ast.ClassDef():
                return GameCallable(source, node)
            case ast.arg():
                return self._parameter(source, node)
        return _literal(node)

    def _agreed(self, bindings: Iterable[tuple[Source, Binding]]) -> Meaning:
        meanings, steps = set(), []
        for source, binding in bindings:
            if isinstance(binding, ast.AugAssign):
                steps.append((binding.op, self.of(source, binding.value)))
            elif isinstance(binding, Imported):
                meanings.add(self._imported(source, binding))
            else:
                meanings.add(self.of(source, binding) if binding else None)
        if len(meanings) == 1 and not steps:
            return None if _NONE in meanings else meanings.pop()
        # `None` is the usual placeholder until the real value is set.
        meanings.discard(_NONE)
        if len(meanings) == 1 and isinstance(only := next(iter(meanings)), Instance):
            return only
        types = {type_of(meaning) for meaning in meanings}
        for step in steps:
            # A number stays one under `+=`, whatever is added.
            types |= {
                type_of(_combine(step[0], Value(kind), step[1]))
                or ("number" if kind in NUMBERS else None)
                for kind in types
                if kind
            }
        if len(types) == 1:
            return Value(kind) if (kind := types.pop()) else None
        return Value("number") if types and types <= NUMBERS else None

    def _imported(self, source: Source, imported: Imported) -> Meaning:
        whole = Imported(imported.module, None, imported.level)
        module: Meaning = self.project.locate(source, whole)
        if module is None and not imported.level:
            module = Foreign(imported.module)
        return self.attribute(module, imported.name) if imported.name else module

    def _in_module(self, path: Path, name: str) -> Meaning:
        if (path, name) in self._known:
            return self._known[path, name]
        self._known[path, name] = found = None
        if source := self.project.sources.get(path):
            bindings = source.bound_in(source.tree, name)
            found = self._agreed((source, binding) for binding in bindings)
            if not bindings:
                found = self.from_stars(source, name)
        if found is None and (source is None or path.name == "__init__.py"):
            folder = path.parent if source else path
            inner = (folder / name / "__init__.py", folder / f"{name}.py")
            found = next((file for file in inner if file in self.project.sources), None)
        self._known[path, name] = found
        return found

    def _in_instance(self, kind: GameCallable, name: str) -> Meaning:
        if (kind, name) in self._known:
            return self._known[kind, name]
        self._known[kind, name] = None
        declared = [(kind.source, each) for each in kind.source.bound_in(kind.node, name)]
        stores = self.stores.get(name, [])
        if not declared and not any(kind.node in s.ancestors(target) for s, target in stores):
            return None
        found = self._agreed([*declared, *((s, s.assigned(target)) for s, target in stores)])
        # A subclass, or a data class's constructor, may give it another value.
        if isinstance(found, Value) and (
            declared or (self._sets_by_name and not self.owner(found))
        ):
            found = None
        self._known[kind, name] = found
        return found

    def _parameter(self, source: Source, node: ast.arg) -> Meaning:
        kind = source.scopes[source.scopes[node]]
        if node.arg == "self" and isinstance(kind, ast.ClassDef):
            return Instance(GameCallable(source, kind))
        annotated = self.of(source, node.annotation) if node.annotation else None
        is_class = isinstance(annotated, Member) and annotated.name in self.api.owners
        return Value(annotated.name) if isinstance(annotated, Member) and is_class else None

    def _result(self, source: Source, call: ast.Call) -> Meaning:
        called = self.of(source, call.func)
        if isinstance(called, Member):
            return Value(called.type) if called.signatures and "|" not in called.type else None
        if isinstance(called, GameCallable) and isinstance(called.node, ast.ClassDef):
            return Instance(called)
        if called == Foreign("pathlib.Path"):
            return Value("Path")
        if bank := self.bank_behind(source, call):
            return _item_of(bank)
        if isinstance(call.func, ast.Name) and call.func.id in _BUILTIN_RESULTS:
            return None if source.bindings(call.func) else Value(_BUILTIN_RESULTS[call.func.id])
        return None


def _item_of(meaning: Meaning) -> Meaning:
    held = type_of(meaning) or ""
    return Value(held[5:-1]) if held.startswith("list[") else None


def _literal(node: ast.AST) -> Meaning:
    match node:
        case ast.Constant(value=None):
            return _NONE
        case ast.Constant(value=int() | float() | str() as constant):
            return Value(type(constant).__name__, constant)
        case ast.JoinedStr():
            return Value("str")
        case ast.List() | ast.ListComp():
            return Value("list")
        case ast.Tuple():
            return Value("tuple")
    return None


def _combine(operation: ast.operator, left: Meaning, right: Meaning) -> Meaning:
    types = {type_of(left), type_of(right)}
    if "Path" in types:
        return Value("Path")
    if types == {"str"} and isinstance(operation, ast.Add):
        kind = "str"
    elif not types <= NUMBERS or isinstance(operation, ast.Pow):
        return None
    elif "float" in types or isinstance(operation, ast.Div):
        kind = "float"
    else:
        kind = "number" if "number" in types else "int"
    first, second = getattr(left, "constant", None), getattr(right, "constant", None)
    if first is None or second is None or type(operation) not in _FOLDED:
        return Value(kind)
    try:
        folded = _FOLDED[type(operation)](first, second)
    except ArithmeticError:
        return Value(kind)
    size = len(folded) if kind == "str" else abs(folded)
    return Value(kind, folded if size <= _LONGEST_CONSTANT else None)
