"""The one expression language: Python, with names found by a `Scope`."""

import ast
import builtins
import difflib
import functools
from collections.abc import Callable, Iterator, Mapping
from enum import Enum
from types import FunctionType
from typing import Any, TypeVar

from ..wire import Json
from .scope import CALLED, Ambiguous, Scope
from .values import clean_text, fields_of, to_tree

# What it means for a name not to exist, or not yet.
UNRESOLVED = (NameError, AttributeError)
_MOST_PARTS = 8
_JSON_WORDS = {"true": "True", "false": "False", "null": "None"}
# No expression can spell them.
_AS_SHOWN, _WATCHED = "as shown", "watched call"
FILENAME = "<expression>"
_HARMLESS = {_AS_SHOWN, *(name + CALLED for name in ("len", "abs", "min", "max", "all", "any"))}

_Node = TypeVar("_Node", bound=ast.AST)
# Given an expression, the number of a call in it and the function, gives what to call instead.
Watch = Callable[[str, int, Any], Any]


class Overdue(Exception):
    """Raised inside an expression, a statement or a policy that outlasts the time limit."""


class Expression:
    """`evaluate()` gives the value now, and raises whatever the expression raises."""

    def __init__(self, source: str, scope: Scope, watch: Watch | None = None) -> None:
        self.source, self._scope = source, scope
        try:
            self.evaluate = _compile(source, scope, watch)
        except (SyntaxError, ValueError, RecursionError) as error:
            self.evaluate = functools.partial(_refuse, getattr(error, "msg", str(error)))

    def why_not(self, error: BaseException) -> str:
        """The failure in a sentence, with the nearest real names if one was not found."""
        words = f"{type(error).__name__}: {clean_text(str(error), 200)}"
        name = getattr(error, "name", None)
        if isinstance(error, Ambiguous) or not isinstance(error, UNRESOLVED) or not name:
            return f"{words}."
        if isinstance(error, AttributeError):
            known = {key: key for key in dir(error.obj) if not key.startswith("__")}
            own = list(fields_of(error.obj))
        else:
            variables = self._scope.variables()
            own = list(variables)
            known = {full: full.rpartition(".")[2] for full in own}
            known |= {_JSON_WORDS[name]: name} if name in _JSON_WORDS else {}
            for owner, value in variables.items():
                known.update({f"{owner}.{key}": key for key in list(_keys_of(value))[:50]})
        near = nearest(name, known)
        if near:
            return f"{words}. Did you mean {' or '.join(f'`{each}`' for each in near)}?"
        return f"{words}. It has: {', '.join(own[:12])}." if own else f"{words}."

    def parts(self) -> Json:
        """The value of each name in it, such as `player.x`, and of each `len(…)`."""
        values: Json = {}
        for source in dict.fromkeys(map(ast.unparse, _parts(_parse(self.source)))):
            try:
                value = _compile(source, self._scope)()
            except Exception:
                continue
            if not callable(value) and len(values) < _MOST_PARTS:
                values[source] = to_tree(value, nodes=20, text=300)
        return values


class Condition:
    """An expression whose names may come to exist only later."""

    def __init__(self, expression: Expression) -> None:
        self.expression = expression
        self._evaluate = expression.evaluate
        self.resolved = False
        self.error: BaseException | None = None
        self.broken = False

    def holds(self) -> bool | None:
        """None if a name is missing, or if it is `broken` by any other exception."""
        try:
            value = bool(self._evaluate())
        except UNRESOLVED as error:
            self.error = error
            return None
        except BaseException as error:
            self.error, self.broken = error, True
            return None
        self.resolved = True
        return value

    def problem(self) -> str | None:
        """Why it has no value, if it broke or never had one."""
        if self.error is None or (self.resolved and not self.broken):
            return None
        return self.expression.why_not(self.error)

    def report(self, passed: bool, frame: int | None) -> Json:
        values = self.expression.parts()
        check = {"expr": self.expression.source, "passed": passed, "frame": frame, "values": values}
        return {**check, "error": self.problem()}


def _refuse(reason: str) -> Any:
    raise SyntaxError(reason)


def _parse(source: str) -> ast.expr:
    return ast.parse(f"({source.strip()}\n)", FILENAME, "eval").body


def _compile(source: str, scope: Scope, watch: Watch | None = None) -> Callable[[], Any]:
    body = adapt(_parse(source))
    calls = [node for node in ast.walk(body) if isinstance(node, ast.Call)] if watch else []
    for place, call in enumerate(calls):
        if getattr(call.func, "id", None) not in _HARMLESS:
            given = [ast.Constant(source), ast.Constant(place), call.func]
            call.func = ast.Call(ast.Name(_WATCHED, ast.Load()), given, [])
    # As a function, its comprehensions see the same names as the rest of it.
    helpers = ast.arguments([], [ast.arg(_AS_SHOWN), ast.arg(_WATCHED)], None, [], [], None, [])
    function = ast.fix_missing_locations(ast.Expression(ast.Lambda(helpers, body)))
    code = eval(compile(function, FILENAME, "eval"), {}).__code__
    return FunctionType(code, scope, argdefs=(_as_shown, watch))


def adapt(tree: _Node) -> _Node:
    """Make Python's syntax mean what it does here. The result needs `HELPERS` among its names."""
    nodes = list(ast.walk(tree))
    bound = {n.id for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
    bound |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    for node in nodes:
        called = node.func if isinstance(node, ast.Call) else None
        if isinstance(called, ast.Name) and called.id in vars(builtins) and called.id not in bound:
            called.id += CALLED
        if isinstance(node, ast.Compare) and len(node.ops) == 1:
            _compare_as_shown(node)
    return ast.fix_missing_locations(tree)


def _compare_as_shown(node: ast.Compare) -> None:
    """Results show an enum as its name and a tuple as a list, so `scene == "PLAY"` should hold."""

    def wrapped(value: ast.expr, choices: list[ast.expr]) -> ast.expr:
        if not any(map(_is_text_or_list, choices)):
            return value
        return ast.Call(ast.Name(_AS_SHOWN, ast.Load()), [value, *choices], [])

    [operator], left, [right] = node.ops, node.left, node.comparators
    if isinstance(operator, ast.Eq | ast.NotEq):
        node.left, node.comparators = wrapped(left, [right]), [wrapped(right, [left])]
    elif isinstance(operator, ast.In | ast.NotIn):
        node.left = wrapped(left, getattr(right, "elts", []))


def _is_text_or_list(node: ast.expr) -> bool:
    return isinstance(node, ast.List) or isinstance(getattr(node, "value", None), str)


def _as_shown(value: object, *choices: object) -> object:
    if isinstance(value, Enum | tuple) and (shown := to_tree(value)) in choices:
        return shown
    return value


HELPERS = {_AS_SHOWN: _as_shown}


def _parts(node: ast.AST) -> Iterator[ast.AST]:
    if isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        yield node
        if not isinstance(node, ast.Name) and not _is_path(node):
            yield from _parts(node.value)
        return
    children = list(ast.iter_child_nodes(node))
    if isinstance(node, ast.Call):
        if isinstance(node.func, ast.Name) and node.func.id == "len":
            yield node
        children[0:1] = [node.func.value] if isinstance(node.func, ast.Attribute) else []
    for child in children:
        yield from _parts(child)


def _is_path(node: ast.AST) -> bool:
    while isinstance(node, ast.Attribute | ast.Subscript):
        node = node.value
    return isinstance(node, ast.Name)


def _keys_of(value: object) -> Iterator[str]:
    if not isinstance(value, Enum):
        yield from (key for key in fields_of(value) if not key.startswith("_"))


def nearest(name: str, known: dict[str, str]) -> list[str]:
    """`known` maps each full name to its last part; either may be the near one."""
    wanted = name.lower()

    def likeness(full: str) -> float:
        spellings = (full.lower().replace(".", "_"), known[full].lower())
        return max(difflib.SequenceMatcher(None, wanted, each).ratio() for each in spellings)

    scores = {full: likeness(full) for full in list(known)[:2000]}
    # Between `scene` and `Scene`, the one in the same case.
    ranked = sorted(scores, key=lambda full: (-scores[full], full.islower() != name.islower()))
    return [full for full in ranked[:3] if scores[full] >= 0.6]


def assign(target: str, value: Any, scope: Scope) -> Callable[[], None]:
    """Set a name, attribute or item that already exists. Returns the way to undo that."""
    node = _parse(target)
    store: Callable[[Any], None]
    if isinstance(node, ast.Subscript):
        holder, key = (_compile(ast.unparse(part), scope)() for part in (node.value, node.slice))
        if isinstance(holder, dict) and key not in holder:
            holder[key] = value
            return lambda: holder.__delitem__(key)
        old, store = holder[key], lambda new: holder.__setitem__(key, new)
    elif isinstance(node, ast.Attribute):
        holder, attribute = _compile(ast.unparse(node.value), scope)(), node.attr
        old, store = getattr(holder, attribute), lambda new: setattr(holder, attribute, new)
    else:
        assert isinstance(node, ast.Name)
        name = node.id
        old, store = _compile(target, scope)(), lambda new: scope.assign(name, new)
    store(_like(old, value))
    return lambda: store(old)


def _like(old: Any, value: Any) -> Any:
    """JSON has no enums, tuples or sets: a new value takes the type of the one that it replaces."""
    kind = type(old)
    if isinstance(old, Enum):
        members = kind.__members__
        if isinstance(value, str) and value.rpartition(".")[2] in members:
            return members[value.rpartition(".")[2]]
        if value not in [member.value for member in members.values()]:
            raise ValueError(f"{value!r} is not one of {', '.join(members)}")
        return kind(value)
    if isinstance(value, dict) and not isinstance(old, Mapping) and fields_of(old):
        raise TypeError(f"it is a {kind.__name__}, so set each of its fields by name")
    if isinstance(value, list) and not isinstance(old, str | dict) and hasattr(old, "__iter__"):
        sample = next(iter(old), None)
        items = [_like(sample, item) if isinstance(item, list) else item for item in value]
        if hasattr(old, "_make"):
            return old._make(items)
        if hasattr(old, "maxlen"):
            return kind(items, old.maxlen)
        return kind(items) if kind in (tuple, set, frozenset) else items
    return value
