"""The order in which a game's calls happen, followed through its own functions and imports."""

import ast
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from sys import stdlib_module_names

from pixelwright.game.check.api_calls import ApiCall, ApiCalls
from pixelwright.game.check.categories import Category, Mistake
from pixelwright.game.check.resolver import GameCallable, Instance
from pixelwright.game.check.source import Function, imports_of

# The module's functions that work without `init`. Its classes and banks all do.
_STANDALONE = frozenset(
    {"init", "ceil", "floor", "clamp", "sgn", "sqrt", "sin", "cos", "atan2"}
    | {"rseed", "rndi", "rndf", "nseed", "noise", "user_data_dir"}
)
_DEEPEST = 40

Views = Mapping[Path, ApiCalls]


@dataclass(frozen=True)
class ReachedCall:
    view: ApiCalls
    node: ast.Call
    # The calls and imports that led here, outermost first.
    route: tuple[tuple[ApiCalls, ast.AST], ...]

    @property
    def call(self) -> ApiCall | None:
        """None where the function called is not known."""
        return self.view.calls.get(self.node)

    @property
    def name(self) -> str:
        return self.call.name if self.call else ""

    @property
    def is_certain(self) -> bool:
        places = (*self.route, (self.view, self.node))
        return not any(view.is_conditional(node) for view, node in places)


class Flow:
    def __init__(self, views: Views) -> None:
        self._views = views
        self.entered: set[ast.AST] = set()

    def steps(
        self, view: ApiCalls, scope: ast.AST, route: tuple[tuple[ApiCalls, ast.AST], ...] = ()
    ) -> Iterator[ReachedCall]:
        """The calls that running `scope` makes. Each function is entered once."""
        if scope in self.entered or len(route) > _DEEPEST:
            return
        self.entered.add(scope)
        for node in _in_order(scope):
            if node in view.source.dormant:
                continue
            inner = (*route, (view, node))
            if isinstance(node, ast.Call):
                if function := _called(view, node):
                    yield from self.steps(self._views[function.source.path], function.node, inner)
                else:
                    yield ReachedCall(view, node, route)
                continue
            for imported in imports_of(node):
                path = view.resolver.project.locate(view.source, imported)
                if module := path and self._views.get(path):
                    yield from self.steps(module, module.source.tree, inner)


def init_order(views: Views, script: ApiCalls) -> Iterator[tuple[ApiCalls, Mistake]]:
    early: ReachedCall | None = None
    first: ReachedCall | None = None
    for step in Flow(views).steps(script, script.source.tree):
        if step.name == "pyxel.init":
            if first and first.is_certain and step.is_certain:
                message = f"pyxel.init already ran at {_place(first, step)}. Call it only once."
                yield step.view, Mistake(step.node, Category.INIT, message)
            first = first or step
        elif not (first or early) and _needs_init(step) and step.is_certain:
            early = step
        if step.name == "pyxel.run" and step.is_certain:
            break
    if early and first:
        message = f"{early.name} runs before pyxel.init ({_place(first, early)}). Move it after."
        yield early.view, Mistake(early.node, Category.INIT, message)
    elif early and not any(map(_may_init, views.values())):
        message = f"{early.name} needs pyxel.init(width, height), which is never called."
        yield early.view, Mistake(early.node, Category.INIT, message)


def unreachable(view: ApiCalls) -> Iterator[Mistake]:
    """Set-up below `pyxel.run`. A farewell there, such as `pyxel.quit()`, does no harm."""
    parents = view.source.parents
    for call in view.calls_to("pyxel.run", "pyxel.show"):
        statement = parents[call.node]
        block = getattr(parents[statement], "body", None)
        if isinstance(statement, ast.Expr) and isinstance(block, list) and statement in block:
            later = (s for s in block[block.index(statement) + 1 :] if _sets_up(view, s))
            if first := next(later, None):
                message = f"This never runs: {call.name} does not return. Move it above that call."
                yield Mistake(first, Category.UNREACHABLE, message)


def _sets_up(view: ApiCalls, statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Expr) and isinstance(call := statement.value, ast.Call):
        name = view.qualified(call.func)
        return bool(_called(view, call)) or (call in view.calls and name != "pyxel.quit")
    return isinstance(statement, ast.Assign | ast.AnnAssign | ast.FunctionDef | ast.ClassDef)


def callbacks(views: Views, role: str) -> Iterator[GameCallable]:
    """The functions given to `pyxel.run` as `role`: "update" or "draw"."""
    for view in views.values():
        for run in view.calls_to("pyxel.run"):
            if isinstance(function := view.meaning(run.arguments.get(role)), GameCallable):
                yield function


def _called(view: ApiCalls, call: ast.Call) -> GameCallable | None:
    called = view.meaning(call.func)
    if isinstance(called, GameCallable) and isinstance(called.node, ast.ClassDef):
        called = view.resolver.attribute(Instance(called), "__init__")
    return called if isinstance(called, GameCallable) else None


def _in_order(scope: ast.AST) -> Iterator[ast.Call | ast.Import | ast.ImportFrom]:
    """Its calls, each after its arguments, and its imports; not those of inner functions."""
    body = getattr(scope, "body", [])
    pending = [(node, False) for node in reversed(body if isinstance(body, list) else [body])]
    while pending:
        node, ready = pending.pop()
        if ready or isinstance(node, ast.Import | ast.ImportFrom):
            yield node
        elif not isinstance(node, Function | ast.Name | ast.Constant):
            if isinstance(node, ast.Call):
                pending.append((node, True))
            pending += [(child, False) for child in reversed(list(ast.iter_child_nodes(node)))]


def _needs_init(step: ReachedCall) -> bool:
    member = step.call.member if step.call else None
    if member is None or member.owner != "pyxel" or member.name in step.view.api.owners:
        return False
    return member.name not in _STANDALONE and not step.view.is_guarded(step.node)


def _may_init(view: ApiCalls) -> bool:
    """Whether it calls `init`, or imports a library that might."""
    project, source = view.resolver.project, view.source
    for statement in source.imports:
        top = next(imports_of(statement))
        known = top.module in stdlib_module_names or top.module in ("pyxel", "numpy", "PIL")
        if not known and not top.level and project.locate(source, top) not in project.sources:
            return True
    return any(view.calls_to("pyxel.init"))


def _place(step: ReachedCall, seen_from: ReachedCall) -> str:
    line = f"line {step.node.lineno}"
    return line if step.view is seen_from.view else f"{step.view.source.path.name}, {line}"
