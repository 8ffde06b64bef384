"""Code that runs, but seldom does what its author meant."""

import ast
from collections.abc import Iterator
from functools import cached_property

from pixelwright.game.check.api_calls import ApiCalls
from pixelwright.game.check.categories import Category, Mistake
from pixelwright.game.check.clearing import covers_screen
from pixelwright.game.check.flow import Flow, Views, callbacks
from pixelwright.game.check.resolver import NUMBERS, type_of

_LARGEST_SPRITE = 32
# An author who has passed `colkey` this often leaves it out on purpose.
_HABITUAL = 3
# So does one who has left it out this often, and seen the result.
_DELIBERATE = 20
_RESIZERS = frozenset({"append", "remove", "pop", "insert", "clear", "extend"})
_TRIGONOMETRY = ("sin", "cos", "tan", "asin", "acos", "atan", "atan2")
_RADIANS = frozenset({"math.pi", "math.tau", "math.radians", "math.atan2"})


class AntiPatterns:
    def __init__(self, views: Views) -> None:
        self._views = views
        self._draws = {function.node for function in callbacks(views, "draw")}
        self._updates = {function.node for function in callbacks(views, "update")}
        blits = [call for view in views.values() for call in view.calls_to("pyxel.blt")]
        keyed = sum("colkey" in call.arguments for call in blits)
        self._knows_colkey = keyed >= _HABITUAL or len(blits) >= _DELIBERATE

    def find(self, view: ApiCalls) -> Iterator[Mistake]:
        yield from self._missing_colkey(view)
        yield from self._update_in_draw(view)
        yield from self._assets_in_update(view)
        yield from self._palette_animation(view)
        yield from _iter_modify(view)
        yield from _btn_one_shot(view)
        yield from _degree_radian_mix(view)

    def _in_draw(self, view: ApiCalls, node: ast.AST) -> bool:
        function = view.source.scopes[node]
        return function in self._draws or getattr(function, "name", "") == "draw"

    def _in_callback(self, view: ApiCalls, node: ast.AST) -> bool:
        function = view.source.scopes[node]
        is_update = function in self._updates or getattr(function, "name", "") == "update"
        return is_update or self._in_draw(view, node)

    def _missing_colkey(self, view: ApiCalls) -> Iterator[Mistake]:
        for call in view.calls_to("pyxel.blt"):
            if call.spread or "colkey" in call.arguments or "h" not in call.arguments:
                continue
            sizes = [call.arguments.get(side) for side in "wh"]
            # A picture drawn whole, by its own width, is a backdrop or an off-screen buffer.
            whole = any(
                getattr(size, "attr", "") in ("width", "height") and view.qualified(size)
                for size in sizes
            )
            source = type_of(view.meaning(call.arguments.get("img")))
            if whole or source not in (None, *NUMBERS) or covers_screen(self._views, view, call):
                continue
            large = any(abs(view.integer(size) or 0) > _LARGEST_SPRITE for size in sizes)
            message = "pyxel.blt draws this in a solid box. Pass colkey (None if that is meant)."
            doubtful = large or self._knows_colkey
            yield Mistake(call.node, Category.MISSING_COLKEY, message, "info" if doubtful else None)

    def _update_in_draw(self, view: ApiCalls) -> Iterator[Mistake]:
        for node in view.source.nodes(ast.Attribute):
            of_self = isinstance(node.ctx, ast.Store) and getattr(node.value, "id", "") == "self"
            if not of_self or not self._in_draw(view, node) or _lowers_a_flag(view, node):
                continue
            matters = self._logic_reads(view, node)
            if matters or _steps_each_frame(view, node):
                message = f"draw changes self.{node.attr}, and can be skipped. Do it in update."
                yield Mistake(node, Category.UPDATE_IN_DRAW, message, None if matters else "info")

    def _logic_reads(self, view: ApiCalls, target: ast.Attribute) -> bool:
        """Whether anything but drawing depends on it. Another class's `self` is another object."""
        own_class = _class_around(view, target)
        for reader, node in self._read_by_logic.get(target.attr, ()):
            other = _class_around(reader, node) if getattr(node.value, "id", "") == "self" else None
            if other is None or other is own_class or _related(other, own_class):
                return True
        return False

    @cached_property
    def _read_by_logic(self) -> dict[str, list[tuple[ApiCalls, ast.Attribute]]]:
        drawing = self._reached_from("draw") - self._reached_from("update")
        reads: dict[str, list[tuple[ApiCalls, ast.Attribute]]] = {}
        for view in self._views.values():
            for node in view.source.nodes(ast.Attribute):
                function = view.source.scopes[node]
                name = getattr(function, "name", "").lower()
                draws = function in drawing or "draw" in name or "render" in name
                if isinstance(node.ctx, ast.Load) and not draws and name != "__init__":
                    reads.setdefault(node.attr, []).append((view, node))
        return reads

    def _reached_from(self, role: str) -> set[ast.AST]:
        flow, given = Flow(self._views), self._draws if role == "draw" else self._updates
        for view in self._views.values():
            for function in view.source.nodes(ast.FunctionDef):
                if function in given or function.name == role:
                    list(flow.steps(view, function))
        return flow.entered

    def _assets_in_update(self, view: ApiCalls) -> Iterator[Mistake]:
        loaders = ("Image.set", "Image.load", "Tilemap.set", "Tilemap.load")
        for call in view.calls_to(*loaders, "Image.from_image", "pyxel.load", "pyxel.Font"):
            on_screen = view.qualified(getattr(call.node.func, "value", None)) == "pyxel.screen"
            each_frame = self._in_callback(view, call.node) and not view.is_conditional(call.node)
            if each_frame and not on_screen:
                message = f"{call.name} runs on every frame. Do it once, before pyxel.run."
                yield Mistake(call.node, Category.ASSETS_IN_UPDATE, message)

    def _palette_animation(self, view: ApiCalls) -> Iterator[Mistake]:
        for item in view.source.nodes(ast.Subscript):
            if isinstance(item.ctx, ast.Store) and view.qualified(item.value) == "pyxel.colors":
                around = [outer for outer, _ in view.within_function(item)]
                name = getattr(view.source.scopes[item], "name", "")
                in_play = self._in_callback(view, item) or name.startswith(("update", "draw"))
                loops = (ast.For, ast.While) if in_play else ast.While
                if any(isinstance(outer, loops) for outer in around):
                    message = "This loop recolours the whole screen. pyxel.pal changes one drawing."
                    yield Mistake(item, Category.PALETTE_ANIMATION, message)


def _class_around(view: ApiCalls, node: ast.AST) -> ast.ClassDef | None:
    return next(
        (each for each in view.source.ancestors(node) if isinstance(each, ast.ClassDef)), None
    )


def _related(one: ast.ClassDef, other: ast.ClassDef | None) -> bool:
    def extends(child: ast.ClassDef, parent: ast.ClassDef) -> bool:
        return any(ast.unparse(base).rpartition(".")[2] == parent.name for base in child.bases)

    return other is not None and (extends(one, other) or extends(other, one))


def _steps_each_frame(view: ApiCalls, target: ast.Attribute) -> bool:
    """Such as `self.x += 1`, unless draw first sets it afresh, as it would a pen's position."""
    function = view.source.scopes[target]
    for _, store in view.resolver.stores[target.attr]:
        if view.source.scopes.get(store) is function and not _builds_on_itself(view, store):
            return False
    return not view.is_conditional(target)


def _builds_on_itself(view: ApiCalls, target: ast.Attribute) -> bool:
    value = view.source.assigned(target)
    if not isinstance(value, ast.expr):
        return isinstance(value, ast.AugAssign)
    spelt = ast.unparse(target)
    return any(isinstance(n, ast.Attribute) and ast.unparse(n) == spelt for n in ast.walk(value))


def _lowers_a_flag(view: ApiCalls, target: ast.Attribute) -> bool:
    """`if self.flash: self.flash = False` is how draw marks something as shown."""
    lowered = getattr(view.source.assigned(target), "value", None) is False
    read = (node for node in view.source.nodes(ast.Attribute) if isinstance(node.ctx, ast.Load))
    here = view.source.scopes[target]
    return lowered and any(n.attr == target.attr and view.source.scopes[n] is here for n in read)


def _iter_modify(view: ApiCalls) -> Iterator[Mistake]:
    changes: list[tuple[ast.expr, ast.expr]] = [
        (call, call.func.value)
        for call in view.source.nodes(ast.Call)
        if isinstance(call.func, ast.Attribute) and call.func.attr in _RESIZERS
    ]
    deletions = (item for item in view.source.nodes(ast.Subscript) if isinstance(item.ctx, ast.Del))
    for change, changed in [*changes, *((item, item.value) for item in deletions)]:
        for outer, inner in view.within_function(change):
            if isinstance(outer, ast.For) and inner in outer.body:
                name = ast.unparse(changed)
                if _walked(outer) == name and not _leaves(view, change, outer):
                    message = f"{name} changes while this loop walks it. Loop over list({name})."
                    yield Mistake(change, Category.ITER_MODIFY, message)
                    break


def _walked(loop: ast.For) -> str:
    match loop.iter:
        case ast.Call(func=ast.Name(id="enumerate"), args=[walked, *_]) | walked:
            return ast.unparse(walked)


def _leaves(view: ApiCalls, change: ast.AST, loop: ast.For) -> bool:
    """Whether the loop is sure to end once the change is made."""
    nearest_loop: ast.AST | None = None
    for outer, inner in view.within_function(change):
        for block in (getattr(outer, "body", None), getattr(outer, "orelse", None)):
            if isinstance(block, list) and inner in block:
                if isinstance(block[-1], ast.Return | ast.Raise):
                    return True
                around = (o for o, _ in view.within_function(inner))
                nearest_loop = next(o for o in around if isinstance(o, ast.For | ast.While))
                if isinstance(block[-1], ast.Break) and nearest_loop is loop:
                    return True
        if outer is loop:
            break
    return False


def _btn_one_shot(view: ApiCalls) -> Iterator[Mistake]:
    held: dict[ast.expr, None] = {}
    for play in view.calls_to("pyxel.play"):
        for outer, inner in view.within_function(play.node):
            if isinstance(outer, ast.If):
                # A further condition, nearer the sound, is most likely a cool-down.
                test = outer.test
                either = isinstance(test, ast.BoolOp) and isinstance(test.op, ast.Or)
                tests = test.values if isinstance(test, ast.BoolOp) and either else [test]
                names = {view.calls[t].name if t in view.calls else "" for t in tests}
                if inner in outer.body and names == {"pyxel.btn"}:
                    held[tests[0]] = None
                break
    for test in held:
        message = "The sound restarts on every frame that the key is held. Use pyxel.btnp."
        yield Mistake(test, Category.BTN_ONE_SHOT, message)


def _degree_radian_mix(view: ApiCalls) -> Iterator[Mistake]:
    in_degrees = [call.node for call in view.calls_to("pyxel.sin", "pyxel.cos", "pyxel.atan2")]
    if not in_degrees:
        return
    maths = {f"math.{name}" for name in _TRIGONOMETRY}
    in_radians = [
        call
        for call in view.source.nodes(ast.Call)
        if view.qualified(call.func) in maths and not _converts(view, call)
    ]
    for call in in_radians:
        message = f"{view.qualified(call.func)} uses radians; this file also uses Pyxel's degrees."
        yield Mistake(call, Category.DEGREE_RADIAN_MIX, message)
    for call in in_degrees:
        name, mentioned = view.qualified(call.func), _mentioned(view, call)
        if mentioned & _RADIANS and "math.degrees" not in mentioned and not _has_180(call):
            message = f"{name} takes degrees, and is given radians. Convert with math.degrees."
            yield Mistake(call, Category.DEGREE_RADIAN_MIX, message)
        elif in_radians:
            message = f"{name} uses degrees; this file also uses math's radians."
            yield Mistake(call, Category.DEGREE_RADIAN_MIX, message)


def _converts(view: ApiCalls, call: ast.Call) -> bool:
    """Whether the author shows that they know this call works in radians."""
    outer = view.source.parents[call]
    if isinstance(outer, ast.Call) and view.qualified(outer.func) == "math.degrees":
        return True
    return bool(_mentioned(view, call) & _RADIANS)


def _mentioned(view: ApiCalls, call: ast.Call) -> set[str]:
    """The library names in its arguments, and in what is assigned to the variables there."""
    nodes = [node for given in call.args for node in ast.walk(given)]
    for name in [node for node in nodes if isinstance(node, ast.Name)]:
        values = (each for each in view.source.bindings(name) if isinstance(each, ast.expr))
        nodes += [node for value in values for node in ast.walk(value)]
    return {view.qualified(node) for node in nodes if isinstance(node, ast.Name | ast.Attribute)}


def _has_180(call: ast.Call) -> bool:
    return any(getattr(node, "value", None) in (180, 360) for node in ast.walk(call))
