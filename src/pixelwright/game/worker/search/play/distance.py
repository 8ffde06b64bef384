"""How far a condition is from holding, so that `score >= 50` is its own measure of progress."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

Distance = Callable[[], float]
Compile = Callable[[str], Callable[[], Any]]

OPERATORS: dict[type, Callable[[Any, Any], Any]] = {
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
}
# For a part that cannot be evaluated here.
_FAR = 100.0
_MOST_MATCHED = 12
_MOST_ITEMS = 200


def parsed(source: str) -> ast.expr:
    return ast.parse(f"({source.strip()}\n)", mode="eval").body


def distance_to(source: str, wanted: bool, compile_: Compile) -> Distance:
    """0 where the expression's truth is `wanted`, and otherwise 1 or more."""
    return _distance(parsed(source), wanted, compile_)


def _distance(node: ast.expr, wanted: bool, compile_: Compile) -> Distance:
    if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
        return _distance(node.operand, not wanted, compile_)
    if isinstance(node, ast.Compare) and len(node.ops) > 1:
        links = zip([node.left, *node.comparators], node.ops, node.comparators, strict=False)
        node = ast.BoolOp(ast.And(), [ast.Compare(a, [op], [b]) for a, op, b in links])
    if isinstance(node, ast.BoolOp):
        parts = [_distance(value, wanted, compile_) for value in node.values]
        join = sum if isinstance(node.op, ast.And) == wanted else min
        return lambda: join([part() for part in parts])
    gap = _gap(node, wanted, compile_)

    def distance() -> float:
        try:
            left = gap()
        except Exception:
            return _FAR
        return 0.0 if left is None else min(_FAR, 1 + math.log1p(left))

    return distance


def _gap(node: ast.expr, wanted: bool, compile_: Compile) -> Callable[[], float | None]:
    """None where nothing is left to do."""
    if isinstance(node, ast.Compare) and (compare := OPERATORS.get(type(node.ops[0]))):
        left, right = compile_(ast.unparse(node.left)), compile_(ast.unparse(node.comparators[0]))
        return lambda: None if compare(a := left(), b := right()) == wanted else apart(a, b)
    needs_every_item = "all" if wanted else "any"
    if isinstance(node, ast.Call) and ast.unparse(node.func) == needs_every_item and node.args:
        items = compile_(ast.unparse(node.args[0]))
        return lambda: sum(bool(item) != wanted for item in items()) or None
    value = compile_(ast.unparse(node))
    return lambda: None if bool(found := value()) == wanted else _size(found)


def apart(a: Any, b: Any) -> float:
    """How unlike two values are."""
    if isinstance(a, int | float) and isinstance(b, int | float):
        return abs(a - b)
    if isinstance(a, list | tuple) and isinstance(b, list | tuple) and len(a) <= _MOST_ITEMS:
        pairs = zip(a, b, strict=False)
        return abs(len(a) - len(b)) + sum([apart(x, y) for x, y in pairs if x != y])
    if isinstance(a, set | frozenset) and isinstance(b, set | frozenset):
        extra, missing = a - b, b - a
        if not (0 < len(extra) <= _MOST_MATCHED and 0 < len(missing) <= _MOST_MATCHED):
            return len(extra) + len(missing)
        return sum([2 + min([apart(x, y) for y in missing]) for x in extra])
    return 1


def _size(value: Any) -> float:
    if isinstance(value, int | float):
        return abs(value)
    return len(value) if isinstance(value, list | tuple | set | dict) else 1
