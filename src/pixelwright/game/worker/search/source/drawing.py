"""Whether the source shows that `draw` changes nothing, in any state.

Trying it would not do for a proof, since it may change something in a state that was never drawn.
"""

import ast
from collections.abc import Iterator
from typing import Any

from .files import Definition, SourceFiles
from .names import children_of, name_of

_PYXELS = frozenset(
    (
        *("cls", "pset", "line", "rect", "rectb", "circ", "circb", "elli", "ellib", "tri"),
        *("trib", "fill", "blt", "bltm", "blt3d", "bltm3d", "text", "camera", "clip", "pal"),
        *("dither", "pget", "ceil", "floor", "clamp", "sgn", "sqrt", "sin", "cos", "atan2"),
        *("noise", "btn", "btnp", "btnr", "btnv", "tilemap", "image", "text_width"),
    )
)
_BUILTINS = frozenset(
    (
        *("abs", "all", "any", "bool", "chr", "dict", "divmod", "enumerate", "float", "format"),
        *("frozenset", "int", "isinstance", "len", "list", "max", "min", "ord", "pow", "print"),
        *("range", "repr", "reversed", "round", "set", "sorted", "str", "sum", "super", "tuple"),
        *("zip",),
    )
)
_METHODS = frozenset(
    (
        *("get", "items", "keys", "values", "index", "count", "copy", "join", "format", "upper"),
        *("lower", "title", "split", "splitlines", "strip", "startswith", "endswith", "ljust"),
        *("rjust", "center", "zfill", "replace"),
    )
)
_GROWING = frozenset(("append", "extend", "add"))
_FRESH = (ast.List, ast.ListComp, ast.Dict, ast.DictComp, ast.Set, ast.SetComp)
_PLAIN_DECORATORS = frozenset(("property", "staticmethod", "classmethod"))
_CHANGING = (ast.Import, ast.ImportFrom, ast.With, ast.Yield, ast.Await)
# With these, what looks like a read may run code of the game's that changes something.
_HIDDEN_EFFECTS = frozenset(("defaultdict", "cached_property", "setattr", "exec", "eval"))


def changes_nothing(draw: Any, files: SourceFiles) -> bool:
    code = getattr(getattr(draw, "__func__", draw), "__code__", None)
    if code is None or files.identifiers & _HIDDEN_EFFECTS:
        return False
    by_name: dict[str, list[Definition]] = {}
    for definition in files.definitions:
        by_name.setdefault(definition.name.rpartition(".")[2], []).append(definition)
    name = code.co_name.replace("<lambda>", "")
    here = [each for each in by_name.get(name, ()) if each.path == code.co_filename]
    reached = [each for each in here if name or _is_lambda_of(each, code)]
    if not reached:
        # A function with nothing in it has no definition.
        return any(each.path == code.co_filename for each in files.statements) and not code.co_names
    operators = [n for n in by_name if n.startswith("__") and not n.endswith("init__")]
    reached += [each for operator in operators for each in by_name.pop(operator)]
    functions = {name for name in by_name if name not in files.assigned}
    for definition in reached:
        nodes = list(_walk(definition.node))
        if not _Body(nodes, functions, files).changes_nothing():
            return False
        for node in nodes:
            reached += by_name.pop(name_of(node) or "?", ())
    return True


def _is_lambda_of(definition: Definition, code: Any) -> bool:
    """A line may hold several. Constants, such as the number of its mark, tell them apart."""
    same_line = definition.node.lineno == code.co_firstlineno
    return same_line and definition.first_statement in code.co_consts


def _walk(node: ast.AST) -> Iterator[ast.AST]:
    yield node
    for child in children_of(node):
        yield from _walk(child)


class _Body:
    def __init__(self, nodes: list[ast.AST], functions: set[str], files: SourceFiles) -> None:
        self._nodes, self._functions = nodes, functions
        self._builtins = (_BUILTINS | _PYXELS) - files.assigned
        self._math = {name for package, name in files.imports if package == "math"}
        literal = {
            node.targets[0]
            for node in nodes
            if isinstance(node, ast.Assign) and isinstance(node.value, _FRESH)
            if len(node.targets) == 1
        }
        stores = [n for n in nodes if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
        self._stored = _bound_by(nodes)
        # The local names of containers that this call made itself.
        self._fresh = {n.id for n in stores} - {n.id for n in stores if n not in literal}
        self._fresh -= {node.arg for node in nodes if isinstance(node, ast.arg)}

    def changes_nothing(self) -> bool:
        return all(map(self._is_harmless, self._nodes))

    def _is_harmless(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Attribute | ast.Subscript):
            return isinstance(node.ctx, ast.Load) or self._is_fresh(node.value)
        if isinstance(node, ast.AugAssign):
            # On a list or a set, it works in place.
            return isinstance(node.op, ast.Add | ast.Sub) and _is_arithmetic(node.value)
        if isinstance(node, ast.Global | ast.Nonlocal):
            return self._stored.isdisjoint(node.names)
        if isinstance(node, ast.FunctionDef):
            return all(name_of(each) in _PLAIN_DECORATORS for each in node.decorator_list)
        if isinstance(node, ast.Call):
            keys = [each.value for each in node.keywords if each.arg == "key"]
            return all(map(self._may_call, [node.func, *keys]))
        return not isinstance(node, _CHANGING)

    def _is_fresh(self, node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id in self._fresh

    def _may_call(self, called: ast.AST) -> bool:
        if isinstance(called, ast.Name):
            return called.id in self._functions or called.id in self._builtins
        if not isinstance(called, ast.Attribute):
            return isinstance(called, ast.Lambda)
        owner, name = getattr(called.value, "id", None), called.attr
        if owner in self._math or (name in _GROWING and self._is_fresh(called.value)):
            return True
        if owner in ("pyxel", "px"):
            return name in _PYXELS
        # A method of the game's may share its name with one of a list's, or of a bank's.
        mistakable = any(hasattr(kind, name) for kind in (list, dict, set)) or name in _PYXELS
        reading = name in _METHODS or name in ("pget", "text_width")
        return reading or (name in self._functions and (owner == "self" or not mistakable))


def _bound_by(nodes: list[ast.AST]) -> set[str | None]:
    """By assignment, `del`, `def`, `except … as` or a pattern."""
    names = (n for n in nodes if isinstance(n, ast.Name) and not isinstance(n.ctx, ast.Load))
    others = (getattr(node, field, None) for node in nodes[1:] for field in ("name", "rest"))
    return {*(node.id for node in names), *others}


def _is_arithmetic(node: ast.AST) -> bool:
    if isinstance(node, ast.BinOp):
        sides = (node.left, node.right)
        return any(map(_is_arithmetic, sides)) and not any(isinstance(s, _FRESH) for s in sides)
    return isinstance(node, ast.Constant | ast.JoinedStr)
