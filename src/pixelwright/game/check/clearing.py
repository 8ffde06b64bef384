"""Whether `draw` clears the screen, or paints over all of it."""

import ast
import itertools
import math
from collections.abc import Iterator
from typing import NamedTuple

from pixelwright.game.check.api_calls import ApiCall, ApiCalls
from pixelwright.game.check.categories import Category, Mistake
from pixelwright.game.check.flow import Flow, ReachedCall, Views, callbacks

_PAINTERS = frozenset(
    {"blt", "bltm", "pset", "line", "text", "fill", "blt3d", "bltm3d"}
    | {"rect", "rectb", "circ", "circb", "elli", "ellib", "tri", "trib"}
)
_BOXES = ("rect", "blt", "bltm", "blt3d", "bltm3d")
_MOST_BOXES = 30
_DEEPEST = 12
# Stands for a screen whose size is known only at run time.
_SMALL_SCREEN = (64, 64)


class _Span(NamedTuple):
    low: float
    high: float
    # The loops whose variables it moves with.
    loops: frozenset[ast.For] = frozenset()


def uncleared_screen(views: Views) -> Iterator[tuple[ApiCalls, Mistake]]:
    clears = [(view, call) for view in views.values() for call in view.calls_to("pyxel.cls")]
    updates = {function.node for function in callbacks(views, "update")}
    if any(view.source.scopes[call.node] in updates for view, call in clears):
        return
    for function in callbacks(views, "draw"):
        painted: list[tuple[ReachedCall, ApiCall]] = []
        for step in Flow(views).steps(views[function.source.path], function.node):
            verb = getattr(step.node.func, "attr", "")
            # A scene's `draw`, chosen at run time, may well clear the screen.
            if verb == "cls" or step.name == "pyxel.cls" or (not step.call and _may_draw(step)):
                break
            if step.call and _paints_screen(step.view, step.call):
                painted.append((step, step.call))
        if not painted:
            continue
        first = painted[0][0]
        # A game that clears now and then, and paints now and then, keeps a canvas.
        if not (clears and not first.is_certain) and not _cover_together(views, painted):
            message = f"{first.name} paints over the last frame. Call pyxel.cls first."
            yield first.view, Mistake(first.node, Category.CLS_MISSING, message)


def screen_size(views: Views) -> tuple[int, int] | None:
    for view in views.values():
        for init in view.calls_to("pyxel.init"):
            width, height = (view.integer(init.arguments.get(side)) for side in ("width", "height"))
            if width and height:
                return width, height
    return None


def covers_screen(views: Views, view: ApiCalls, call: ApiCall) -> bool:
    """Whether it starts at the corner and is as large as the screen, for all that can be seen."""
    if call.member.name not in _BOXES or call.spread:
        return False
    x, y, width, height = (view.integer(call.arguments.get(name)) for name in "xywh")
    if width is None or height is None:
        return x is not None and y is not None and x <= 0 and y <= 0
    screens = [
        (each.integer(init.arguments.get("width")), each.integer(init.arguments.get("height")))
        for each in views.values()
        for init in each.calls_to("pyxel.init")
    ]
    at_corner = (x or 0) <= 0 and (y or 0) <= 0
    return at_corner and any(w and h and width >= w and height >= h for w, h in screens)


def _may_draw(step: ReachedCall) -> bool:
    if step.view.qualified(step.node.func):
        return False
    spelt = ast.unparse(step.node.func).lower()
    return any(word in spelt for word in ("draw", "render", "clear", "scene", "["))


def _paints_screen(view: ApiCalls, call: ApiCall) -> bool:
    on_screen = view.qualified(getattr(call.node.func, "value", None)) == "pyxel.screen"
    if on_screen and call.member.name in ("set", "load", "data_ptr"):
        return True
    return call.member.name in _PAINTERS and (on_screen or call.member.owner == "pyxel")


def _cover_together(views: Views, painted: list[tuple[ReachedCall, ApiCall]]) -> bool:
    """As a sky and a ground do, or the tiles of a loop. Gaps within one loop are not seen."""
    screen = width, height = screen_size(views) or _SMALL_SCREEN
    boxes = []
    for step, call in painted:
        if call.spread or call.member.name in ("set", "load", "data_ptr"):
            return True
        if covers_screen(views, step.view, call):
            return True
        across, down = (_extent(step.view, call, axis, screen) for axis in (0, 1))
        # One loop for both directions draws a diagonal.
        if across and down and not (len(across.loops) == 1 and across.loops == down.loops):
            boxes.append((across, down))
    boxes = boxes[:_MOST_BOXES]
    columns = {0, *(across.high for across, _ in boxes if 0 < across.high < width)}
    rows = {0, *(down.high for _, down in boxes if 0 < down.high < height)}
    return all(
        any(across.low <= x < across.high and down.low <= y < down.high for across, down in boxes)
        for x, y in itertools.product(columns, rows)
    )


def _extent(view: ApiCalls, call: ApiCall, axis: int, screen: tuple[int, int]) -> _Span | None:
    """The most that it may paint along one axis; None where it is taken to be a sprite."""

    def span(name: str) -> _Span | None:
        return _values(view, call.arguments.get(name), screen, 0)

    place, verb = "xy"[axis], call.member.name
    start = span(place)
    if verb == "line":
        start, end = span(f"{place}1"), span(f"{place}2")
        return start and _Span(
            min(start.low, (end or start).low),
            max(start.high, end.high if end else math.inf) + 1,
            start.loops,
        )
    if verb == "pset":
        return start and start._replace(high=start.high + 1)
    if verb == "circ" and start and (radius := span("r")):
        reach = radius.high / math.sqrt(2)
        return start._replace(low=start.low - reach, high=start.high + reach)
    if verb not in _BOXES:
        return None
    size = span("wh"[axis])
    length = max(abs(size.low), abs(size.high)) if size else math.inf
    if start:
        return start._replace(high=start.high + length)
    # A backdrop that scrolls, or that follows the camera.
    is_backdrop = length >= screen[axis] and (size or verb == "bltm")
    return _Span(0, math.inf) if is_backdrop else None


def _values(
    view: ApiCalls, node: ast.AST | None, screen: tuple[int, int], depth: int
) -> _Span | None:
    """The least and the most that an expression may be."""
    if node is None or depth > _DEEPEST:
        return None
    if (number := view.integer(node)) is not None:
        return _Span(number, number) if abs(number) < 2**31 else None
    sides = {"pyxel.width": screen[0], "pyxel.height": screen[1]}
    if side := sides.get(view.qualified(node)):
        return _Span(side, side)

    def inner(part: ast.AST) -> _Span | None:
        return _values(view, part, screen, depth + 1)

    match node:
        case ast.Name():
            around = [outer for outer, _ in view.within_function(node)]
            bindings = view.source.bindings(node)
            loops = [each for each in around if isinstance(each, ast.For) and _binds(each, node.id)]
            if loops:
                return _counted(loops[0], [inner(given) for given in _range_of(loops[0])])
            only = bindings[0] if len(bindings) == 1 else None
            return inner(only) if isinstance(only, ast.expr) else None
        case ast.BinOp(op=operation):
            left, right = inner(node.left), inner(node.right)
            # A scroll offset is a remainder, and a tile's size may be unknown.
            if isinstance(operation, ast.Mod):
                return right and _Span(0, right.high)
            if left and left.loops and not right:
                return _Span(min(left.low, 0), math.inf, left.loops)
            return left and right and _combined(operation, left, right)
    return None


def _binds(loop: ast.For, name: str) -> bool:
    counter = getattr(loop.target, "elts", [loop.target])[:1]
    return [getattr(each, "id", "") for each in counter] == [name] and _counter(loop) != ""


def _counter(loop: ast.For) -> str:
    name = getattr(getattr(loop.iter, "func", None), "id", "")
    return name if name in ("range", "enumerate") else ""


def _range_of(loop: ast.For) -> list[ast.expr]:
    return (
        loop.iter.args[:2] if isinstance(loop.iter, ast.Call) and _counter(loop) == "range" else []
    )


def _counted(loop: ast.For, limits: list[_Span | None]) -> _Span:
    start, stop = [None, None, *limits][-2:]
    low, high = start.low if start else 0, stop.high - 1 if stop else math.inf
    return _Span(min(low, high), max(low, high), frozenset({loop}))


def _combined(operation: ast.operator, left: _Span, right: _Span) -> _Span | None:
    loops = left.loops | right.loops
    match operation:
        case ast.Add():
            return _Span(left.low + right.low, left.high + right.high, loops)
        case ast.Sub():
            return _Span(left.low - right.high, left.high - right.low, loops)
        case ast.Mult():
            ends = [a and b and a * b for a in left[:2] for b in right[:2]]
            return _Span(min(ends), max(ends), loops)
        case ast.Div() | ast.FloorDiv() if right.low > 0:
            return _Span(left.low / right.high, left.high / right.low, loops)
    return None
