"""File names that a game puts together from constants and `__file__`."""

import ast
import os
from collections.abc import Callable

from pixelwright.game.check.api_calls import ApiCalls

_DEEPEST = 20
_SAME = ("str", "os.fspath", "os.path.abspath", "os.path.realpath", "os.path.normpath")
_FUNCTIONS: dict[str, Callable[..., str]] = {
    "os.path.dirname": os.path.dirname,
    **dict.fromkeys(_SAME, str),
}
_JOINERS = ("os.path.join", "pathlib.Path")


def spelt_path(view: ApiCalls, node: ast.AST | None, depth: int = 0) -> str | None:
    """None if any part of it is known only at run time."""
    if node is None or depth > _DEEPEST:
        return None
    if (text := view.text(node)) is not None:
        return text

    def joined(combine: Callable[..., str], *parts: ast.AST) -> str | None:
        texts = [spelt_path(view, part, depth + 1) for part in parts]
        return None if None in texts else combine(*texts)

    match node:
        case ast.Name(id="__file__"):
            return str(view.source.path)
        case ast.Name() if len(bindings := view.source.bindings(node)) == 1:
            return joined(str, bindings[0]) if isinstance(bindings[0], ast.expr) else None
        case ast.BinOp(op=ast.Div() | ast.Add() as operation):
            combine = os.path.join if isinstance(operation, ast.Div) else _concatenate
            return joined(combine, node.left, node.right)
        case ast.JoinedStr(values=parts):
            return joined(_concatenate, *parts)
        case (
            ast.FormattedValue(value=inner, conversion=-1, format_spec=None)
            | ast.Call(func=ast.Attribute(value=inner, attr="resolve" | "absolute"), args=[])
        ):
            return joined(str, inner)
        case ast.Attribute(value=inner, attr="parent"):
            return joined(os.path.dirname, inner)
        case ast.Call(args=[_, *rest] as parts):
            name = view.qualified(node.func) or getattr(node.func, "id", "")
            known = os.path.join if name in _JOINERS else None if rest else _FUNCTIONS.get(name)
            return joined(known, *parts) if known else None
    return None


def _concatenate(*texts: str) -> str:
    return "".join(texts)
