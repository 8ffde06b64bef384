"""Which names a statement reads and writes, and in what way.

A name stands for every variable, attribute and string key that is spelt so. That errs on the safe
side: a read of one `x` counts as a read of them all.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

_COUNTING = (ast.Add, ast.Sub, ast.Mult)
_SET_OPERATORS = (ast.BitOr, ast.BitAnd, ast.BitXor, ast.Sub)
_UNORDERED_METHODS = frozenset(
    ("add", "remove", "discard", "clear", "update", "issubset", "issuperset", "isdisjoint")
)
_UNORDERED_CALLS = frozenset(("len", "bool", "sorted"))


@dataclass
class NameUses:
    # But for a counter's read of itself, as in `moves = moves + 1`.
    reads: set[str] = field(default_factory=set)
    writes: set[str] = field(default_factory=set)
    # Those that go straight into `pyxel.text`, which is no read unless the screen is read.
    shown: set[str] = field(default_factory=set)
    calls: set[str] = field(default_factory=set)
    # Those used in some other way than as `name.field`; and than as `name["field"]`.
    beyond_fields: set[str] = field(default_factory=set)
    beyond_items: set[str] = field(default_factory=set)
    # Those used in a way that would show the order of a set.
    in_order: set[str] = field(default_factory=set)
    # Each `owner.name` by the last name of its owner.
    fields: set[tuple[str, str]] = field(default_factory=set)
    # The names that are given `pyxel.frame_count` as it is, which is no read of it until they are.
    clocks: set[str] = field(default_factory=set)

    def update(self, other: "NameUses") -> None:
        for name, names in vars(other).items():
            vars(self)[name] |= names


def children_of(node: ast.AST) -> Iterator[ast.AST]:
    """As the author wrote them, without marks and probes."""
    for child in ast.iter_child_nodes(node):
        while hasattr(child, "original"):
            child = child.original
        if not hasattr(child, "is_mark"):
            yield child


def name_of(node: Any) -> str | None:
    if isinstance(node, ast.Subscript):
        key = getattr(node.slice, "value", None)
        return key if isinstance(node.slice, ast.Constant) and isinstance(key, str) else None
    return node.id if isinstance(node, ast.Name) else getattr(node, "attr", None)


def uses_in(statement: ast.AST, *, with_lambdas: bool = False) -> NameUses:
    """Without the statements inside it, which have marks of their own."""
    shown = _shown_by(statement)
    uses = NameUses(shown={name_of(node) or "" for node in shown})
    own_reads = _own_reads(statement) | shown
    match statement:
        case ast.Assign([ast.Name(name)], ast.Attribute(ast.Name(), "frame_count")):
            return NameUses(writes={name}, clocks={name})
    parents: dict[ast.AST, Any] = {statement: None}
    nodes: list[Any] = [statement]
    for node in nodes:
        lazy = isinstance(node, ast.Lambda) and not with_lambdas
        for child in [node.args] if lazy else children_of(node):
            if not isinstance(child, ast.stmt):
                parents[child] = node
                nodes.append(child)
        if used := name_of(node):
            _note(uses, used, node, parents, own=node in own_reads)
        elif isinstance(node, ast.alias):
            for names in (uses.reads, uses.beyond_fields, uses.beyond_items, uses.in_order):
                names.update((node.name, "__import__"))
        elif isinstance(node, ast.MatchClass):
            uses.reads.update(("getattr", *node.kwd_attrs))
    return uses


def _note(uses: NameUses, name: str, node: Any, parents: dict[ast.AST, Any], *, own: bool) -> None:
    parent = parents[node]
    if isinstance(node, ast.Attribute):
        uses.fields.add((name_of(node.value) or "", name))
    if not isinstance(node.ctx, ast.Load):
        uses.writes.add(name)
        if isinstance(parent, ast.AugAssign) and not isinstance(parent.op, _COUNTING):
            uses.reads.add(name)
        return
    if not own:
        uses.reads.add(name)
    if isinstance(parent, ast.Call) and parent.func is node:
        uses.calls.add(name)
    if not isinstance(parent, ast.Attribute) or parent.attr.startswith("__"):
        uses.beyond_fields.add(name)
    if not (isinstance(parent, ast.Subscript) and name_of(parent)):
        uses.beyond_items.add(name)
    if _shows_order(name, node, parents):
        uses.in_order.add(name)


def _own_reads(statement: ast.AST) -> set[ast.AST]:
    """The target's own appearances in arithmetic that cannot fail for any one value of it."""
    if not (isinstance(statement, ast.Assign) and len(statement.targets) == 1):
        return set()
    target = ast.unparse(statement.targets[0])
    found, parts = set[ast.AST](), [statement.value]
    for part in parts:
        if isinstance(part, ast.BinOp) and isinstance(part.op, _COUNTING):
            parts += [part.left, part.right]
        elif isinstance(part, ast.BinOp) and isinstance(part.op, ast.Mod):
            modulus = part.right.value if isinstance(part.right, ast.Constant) else None
            parts += [part.left] if type(modulus) is int and modulus else []
        elif name_of(part) and ast.unparse(part) == target:
            found.add(part)
    return found


def _shown_by(statement: ast.AST) -> set[ast.AST]:
    """The variables that `pyxel.text` is given as text, in a way that no one value could fail."""
    match statement:
        case ast.Expr(ast.Call(ast.Attribute(ast.Name("pyxel" | "px"), "text"), [_, _, text, *_])):
            parts = [text]
        case _:
            return set()
    found = set[ast.AST]()
    for part in parts:
        match part:
            case ast.JoinedStr(values):
                parts += values
            case ast.BinOp(left, ast.Add(), right):
                parts += [left, right]
            case ast.FormattedValue(value, _, spec) if not spec or "c" not in ast.unparse(spec):
                found.add(value)
            case ast.Call(ast.Name("str"), [value], []):
                found.add(value)
    return {node for node in found if name_of(node)}


def _shows_order(name: str, node: ast.AST, parents: dict[ast.AST, Any]) -> bool:
    parent = parents[node]
    while isinstance(parent, ast.BinOp) and isinstance(parent.op, _SET_OPERATORS):
        node, parent = parent, parents[parent]
    if isinstance(parent, ast.Assign):
        return any(name_of(target) != name for target in parent.targets)
    if isinstance(parent, ast.Attribute):
        return parent.attr not in _UNORDERED_METHODS
    if isinstance(parent, ast.Call):
        return bool(getattr(parent.func, "id", None) not in _UNORDERED_CALLS or parent.keywords)
    if isinstance(parent, ast.comprehension):
        whole = parents[parent]
        reducer = getattr(getattr(parents[whole], "func", None), "id", None)
        effects = any(isinstance(n, ast.Call | ast.NamedExpr) for n in ast.walk(whole))
        return effects or reducer not in ("all", "any")
    if isinstance(parent, ast.BoolOp):
        return not isinstance(parents[parent], ast.If | ast.While)
    return not isinstance(parent, ast.Compare | ast.If | ast.While | ast.UnaryOp)
