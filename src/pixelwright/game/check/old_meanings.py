"""Calls that still exist, used as they were before Pyxel 1.5. Most fail without a word."""

import ast
from collections.abc import Iterator
from functools import cached_property

from pixelwright.game.check.api_calls import ApiCall, ApiCalls
from pixelwright.game.check.categories import Category, Mistake
from pixelwright.game.check.clearing import screen_size
from pixelwright.game.check.flow import Views
from pixelwright.game.check.resolver import NUMBERS, GameCallable, type_of
from pixelwright.game.worker.inspect.renames import TILE_AS_PAIR

_TILE = 8
_USUAL_SCREEN = (128, 128)
_PAIRS = {
    "Tilemap.pget": f"Tilemap.pget gives a pair, never a number. {TILE_AS_PAIR}",
    "pyxel.play_pos": "pyxel.play_pos gives (sound, seconds), or None when silent; never a number.",
}
_OLD_RESOURCES = (
    "Pyxel cannot read a .pyxel file. Load it and save it as .pyxres with Pyxel 1.1. In a game so "
    "old, rect, rectb and clip are also given two corners, where they now take x, y, w, h."
)


def old_meanings(views: Views) -> Iterator[tuple[ApiCalls, Mistake]]:
    as_numbers = [
        (view, Mistake(use, Category.OLD_MEANING, message))
        for name, message in _PAIRS.items()
        for view, use in _Results(views, name).used_as_numbers()
    ]
    yield from as_numbers
    for view in views.values():
        for load in view.calls_to("pyxel.load"):
            if (view.text(load.arguments.get("filename")) or "").endswith(".pyxel"):
                yield view, Mistake(load.node, Category.OLD_MEANING, _OLD_RESOURCES)
    maps = [(view, call) for view in views.values() for call in view.calls_to("pyxel.bltm")]
    if not maps:
        return
    is_old = bool(as_numbers) or any(map(_is_old, views.values()))
    screen = screen_size(views) or _USUAL_SCREEN
    for view, call in maps:
        if not call.spread and _counts_tiles(view, call, screen, is_old):
            width, height = (view.integer(call.arguments.get(side)) for side in "wh")
            drawn = f", so this draws only {width} by {height} pixels" if width and height else ""
            message = (
                f"Since Pyxel 1.5, pyxel.bltm counts pixels and not tiles{drawn}. "
                "If these are tiles, multiply u, v, w and h by 8."
            )
            yield view, Mistake(call.node, Category.OLD_MEANING, message)


def _is_old(view: ApiCalls) -> bool:
    return any("caption" in init.arguments for init in view.calls_to("pyxel.init")) or any(
        node.attr in ("get", "copy", "data") and type_of(view.meaning(node.value)) == "Tilemap"
        for node in view.source.nodes(ast.Attribute)
    )


def _counts_tiles(view: ApiCalls, call: ApiCall, screen: tuple[int, int], is_old: bool) -> bool:
    sizes = [call.arguments.get(side) for side in "wh"]
    if all(_scaled(view, size, ast.Div, ast.FloorDiv) for size in sizes):
        return True
    if any(_scaled(view, size, ast.Mult) for size in sizes):
        return False
    width, height = (abs(view.integer(size) or 0) for size in sizes)
    if not (width and height):
        return is_old and not any(map(view.qualified, sizes))
    if width * 2 > screen[0] and height * 2 > screen[1]:
        return False
    # As pixels it is a scrap, and as tiles it would fill most of the screen.
    fills = width * _TILE >= screen[0] * 0.7 and height * _TILE >= screen[1] * 0.6
    is_scrap = width * 3 <= screen[0] and height * 3 <= screen[1]
    corner = [view.integer(call.arguments.get(name)) for name in "xy"]
    stays = all(each is not None and each <= 2 * _TILE for each in corner)
    return is_old or (fills and is_scrap and (stays or bool(width % _TILE or height % _TILE)))


def _scaled(view: ApiCalls, node: ast.AST | None, *operations: type[ast.operator]) -> bool:
    """Whether the last thing done to it, but for adding a margin, is to scale it by a tile."""
    if isinstance(node, ast.Name) and len(bindings := view.source.bindings(node)) == 1:
        node = bindings[0] if isinstance(bindings[0], ast.expr) else None
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add | ast.Sub):
        node = node.left
    if isinstance(node, ast.Call) and len(node.args) == 1:
        node = node.args[0]
    if not isinstance(node, ast.BinOp) or not isinstance(node.op, operations):
        return False
    factors = (node.left, node.right) if isinstance(node.op, ast.Mult) else (node.right,)
    return any(view.integer(f) == _TILE or view.qualified(f) == "pyxel.TILE_SIZE" for f in factors)


class _Results:
    """Follows what one Pyxel function returns through variables, returns and arguments."""

    def __init__(self, views: Views, function: str) -> None:
        self._views, self._function = views, function

    def used_as_numbers(self) -> Iterator[tuple[ApiCalls, ast.expr]]:
        views = self._views.values()
        pending: list[tuple[ApiCalls, ast.expr]]
        pending = [(view, call.node) for view in views for call in view.calls_to(self._function)]
        seen = set()
        while pending:
            view, node = pending.pop()
            if node not in seen:
                seen.add(node)
                if _is_used_as_number(view, node):
                    yield view, node
                pending += self._passed_on(view, node)

    def _passed_on(self, view: ApiCalls, node: ast.expr) -> Iterator[tuple[ApiCalls, ast.expr]]:
        source = view.source
        match source.parents[node]:
            case ast.Assign(targets=[ast.Name() as name]) if len(source.bindings(name)) == 1:
                yield from _reads(view, name.id, node)
            case ast.Return():
                yield from self._callers.get(source.scopes[node], ())
            case ast.Call(func=callee, args=given) if node in given:
                called = view.meaning(callee)
                if isinstance(called, GameCallable) and not isinstance(called.node, ast.ClassDef):
                    parameters = [each for each in called.node.args.args if each.arg != "self"]
                    for each in parameters[given.index(node) :][:1]:
                        inside = self._views[called.source.path]
                        if not _asks_types(called.node):
                            yield from _reads(inside, each.arg, each)

    @cached_property
    def _callers(self) -> dict[ast.AST, list[tuple[ApiCalls, ast.expr]]]:
        callers: dict[ast.AST, list[tuple[ApiCalls, ast.expr]]] = {}
        for view in self._views.values():
            for call in view.source.nodes(ast.Call):
                if isinstance(called := view.meaning(call.func), GameCallable):
                    callers.setdefault(called.node, []).append((view, call))
        return callers


def _asks_types(function: ast.AST) -> bool:
    """Such a function may take a pair or a number."""
    return any(getattr(node, "id", "") in ("isinstance", "type") for node in ast.walk(function))


def _reads(view: ApiCalls, name: str, only: ast.AST) -> Iterator[tuple[ApiCalls, ast.expr]]:
    view.resolver.project.budget.check_time()
    for node in view.source.nodes(ast.Name):
        is_read = node.id == name and isinstance(node.ctx, ast.Load)
        if is_read and view.source.bindings(node) == [only]:
            yield view, node


def _is_used_as_number(view: ApiCalls, node: ast.expr) -> bool:
    match outer := view.source.parents[node]:
        case ast.Compare(left=left, ops=[ast.In() | ast.NotIn()], comparators=[held]):
            return left is node and _holds_numbers(view, held)
        case ast.Compare(left=left, comparators=others):
            return any(_is_number(view, each) for each in (left, *others))
        case ast.BinOp(left=left, right=right):
            repeats = isinstance(outer.op, ast.Mult)
            return not repeats and (_is_number(view, left) or _is_number(view, right))
        case ast.Match(cases=cases):
            return any(_is_number(view, getattr(case.pattern, "value", None)) for case in cases)
    return False


def _is_number(view: ApiCalls, node: ast.AST | None) -> bool:
    return type_of(view.meaning(node)) in NUMBERS


def _holds_numbers(view: ApiCalls, node: ast.AST) -> bool:
    values: list[object] = [node]
    if isinstance(node, ast.Name):
        values = [*view.source.bindings(node)]
    elif isinstance(node, ast.Attribute):
        stores = view.resolver.stores.get(node.attr, ())
        values = [source.assigned(target) for source, target in stores if source is view.source]
    match values:
        case [ast.List(elts=items) | ast.Tuple(elts=items) | ast.Set(elts=items)]:
            return bool(items) and all(_is_number(view, item) for item in items)
        case [ast.Call(func=ast.Name(id="range"))]:
            return True
    return False
