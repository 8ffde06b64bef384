"""Key constants used as if they were flags or truth values."""

import ast
import re
from collections.abc import Iterator

from pixelwright.game.check.api_calls import ApiCalls
from pixelwright.game.check.categories import Category, Mistake

_KEY = re.compile(r"pyxel\.(KEY_|MOUSE_[A-Z]|GAMEPAD\d)")
_AXIS = re.compile(r"_AXIS_|MOUSE_POS_|MOUSE_WHEEL_")


def misused_keys(view: ApiCalls) -> Iterator[Mistake]:
    for call in view.calls_to("pyxel.btn", "pyxel.btnp", "pyxel.btnr", "pyxel.btnv"):
        given = call.arguments.get("key")
        name = view.qualified(given)
        if given and _joins_keys(view, given):
            each = f"{call.name}(A) or {call.name}(B)"
            message = f"Keys are numbers, so joining them gives one key only. Write {each}."
            yield Mistake(given, Category.KEYS, message)
        elif (
            given and _KEY.match(name) and bool(_AXIS.search(name)) != (call.member.name == "btnv")
        ):
            right = "an axis. Use pyxel.btnv" if _AXIS.search(name) else "a button. Use pyxel.btn"
            yield Mistake(given, Category.KEYS, f"{name} is {right}.")
    branches: list[ast.If | ast.While] = [*view.source.nodes(ast.If), *view.source.nodes(ast.While)]
    for branch in branches:
        for test in _operands(branch.test):
            # A variable that holds a key may be meant as "is one set?".
            spelt = getattr(test, "attr", None) or getattr(test, "id", "")
            if _KEY.match(f"pyxel.{spelt}") and view.qualified(test) == f"pyxel.{spelt}":
                message = f"pyxel.{spelt} is a number, so it is always true. Pass it to pyxel.btn."
                yield Mistake(test, Category.KEYS, message)


def _joins_keys(view: ApiCalls, node: ast.expr) -> bool:
    if isinstance(node, ast.Name) and len(bindings := view.source.bindings(node)) == 1:
        node = bindings[0] if isinstance(bindings[0], ast.expr) else node
    if not isinstance(node, ast.BoolOp | ast.BinOp):
        return False
    return all(_KEY.match(view.qualified(operand)) for operand in _operands(node))


def _operands(node: ast.expr) -> Iterator[ast.expr]:
    pending = [node]
    while pending:
        match pending.pop():
            case ast.BoolOp(values=values):
                pending += values
            case ast.BinOp(left=left, op=ast.BitOr() | ast.BitAnd() | ast.Add(), right=right):
                pending += [left, right]
            case ast.UnaryOp(op=ast.Not(), operand=operand):
                pending.append(operand)
            case operand:
                yield operand
