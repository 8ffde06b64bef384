"""Names that the installed Pyxel does not have, and ones used as what they are not."""

import ast
import builtins
from collections.abc import Iterator

from pixelwright.game.check.api_calls import ApiCalls
from pixelwright.game.check.categories import Category, Mistake
from pixelwright.game.check.leftovers import still_works
from pixelwright.game.check.resolver import PYXEL, Foreign
from pixelwright.game.check.source import Source
from pixelwright.game.check.stubs import Member
from pixelwright.game.worker.inspect.renames import keyword_advice, name_advice, replacement

_KEPT_BY_PYXEL = {
    "frame_count": "Keep your own counter.",
    **dict.fromkeys(("mouse_x", "mouse_y"), "Use pyxel.set_mouse_pos."),
    **dict.fromkeys(("width", "height"), "Use pyxel.resize."),
    **dict.fromkeys(("mouse_wheel", "input_text", "input_keys"), "Keep a variable of your own."),
}


def unknown_names(view: ApiCalls) -> Iterator[Mistake]:
    for node in view.source.nodes(ast.Attribute):
        owner = view.resolver.owner(view.meaning(node.value))
        if owner and node.attr not in view.api.owners[owner]:
            yield from _unknown(view, node, owner, node.attr)
    for statement in view.source.nodes(ast.ImportFrom):
        if statement.module == "pyxel" and not statement.level:
            for alias in statement.names:
                if alias.name != "*" and alias.name not in view.api.module:
                    yield from _unknown(view, statement, "pyxel", alias.name)


def unbound_names(view: ApiCalls) -> Iterator[Mistake]:
    """`pyxel` never imported, or a name that `from pyxel import *` does not bring."""
    source = view.source
    stars = _star_origins(view, source, set())
    if stars - {"pyxel"}:
        return
    for node in source.nodes(ast.Name):
        if (not stars and node.id != "pyxel") or _is_bound(view, source, node, set()):
            continue
        if node.id == "pyxel":
            message = "`pyxel` is not imported in this file. Add `import pyxel`."
            yield Mistake(node, Category.UNKNOWN_NAME, message)
            return
        if node.id not in view.api.module and not hasattr(builtins, node.id):
            yield from _unknown(view, node, "pyxel", node.id)


def misused_names(view: ApiCalls) -> Iterator[Mistake]:
    for call in view.source.nodes(ast.Call):
        member = view.meaning(call.func)
        if isinstance(member, Member) and not member.signatures and member.name != member.type:
            is_list = member.type.startswith("list")
            remedy = f"Write {member}[...]." if is_list else "Drop the parentheses."
            yield Mistake(call, Category.WRONG_TYPE, f"{member} is not a function. {remedy}")
    for item in view.source.nodes(ast.Subscript):
        member = view.meaning(item.value)
        if isinstance(member, Member) and member.signatures:
            message = f"{member} is a function. Write {member}{member.signatures[-1]}."
            yield Mistake(item, Category.WRONG_TYPE, message)


def assigned_variables(view: ApiCalls) -> Iterator[Mistake]:
    for node in view.source.nodes(ast.Attribute):
        kept = isinstance(node.ctx, ast.Store) and node.attr in _KEPT_BY_PYXEL
        if kept and view.meaning(node.value) == PYXEL:
            message = f"pyxel.{node.attr} is no longer kept up to date once assigned."
            yield Mistake(node, Category.READ_ONLY, f"{message} {_KEPT_BY_PYXEL[node.attr]}")


def _unknown(view: ApiCalls, node: ast.expr | ast.stmt, owner: str, name: str) -> Iterator[Mistake]:
    is_submodule = owner == "pyxel" and name in view.api.submodules
    if name.startswith("__") or is_submodule or view.is_guarded(node):
        return
    if _added_by_game(view, name):
        return
    members = view.api.owners[owner]
    works = still_works(owner, name)
    meant = replacement(name, members, guess=not works)
    advice = f" {name_advice(owner, name, members, guess=not works)}".rstrip()
    if meant and owner == "pyxel" and members[meant].bounds and meant in advice:
        advice = f" Use pyxel.{meant}[...]."
    parent = view.source.parents[node]
    if owner == "pyxel" and name in ("image", "sound") and _passes_system(parent):
        message = f"pyxel.{name} no longer takes `system`. {keyword_advice(name, 'system', ())}"
        yield Mistake(node, Category.ARGUMENTS, message)
        return
    if not works or (meant and isinstance(parent, ast.Subscript) and owner == "pyxel"):
        if not meant and name in ("pi", "tan", "radians", "degrees", "hypot"):
            advice = f" Use math.{name}."
        yield Mistake(node, Category.UNKNOWN_NAME, f"{owner}.{name} does not exist.{advice}")
    elif meant:
        yield Mistake(node, Category.DEPRECATED, f"{owner}.{name} is deprecated.{advice}")


def _passes_system(call: ast.AST) -> bool:
    return isinstance(call, ast.Call) and any(each.arg == "system" for each in call.keywords)


def _added_by_game(view: ApiCalls, name: str) -> bool:
    """A game may add to the module and to its classes, though not to their instances."""
    resolver = view.resolver
    resolver.project.budget.check_time()
    holders = (resolver.of(source, node.value) for source, node in resolver.stores.get(name, []))
    return any(h == PYXEL or (isinstance(h, Member) and h.name == h.type) for h in holders)


def _starred(view: ApiCalls, source: Source) -> Iterator[Source | Foreign]:
    project = view.resolver.project
    for star in source.star_imports:
        path = project.locate(source, star)
        yield (path and project.sources.get(path)) or Foreign(star.module)


def _star_origins(view: ApiCalls, source: Source, seen: set[Source]) -> set[str]:
    """The outside modules whose names `import *` brings in, through the game's own too."""
    seen.add(source)
    origins = set()
    for module in _starred(view, source):
        if isinstance(module, Foreign):
            origins.add(module.name)
        elif module not in seen:
            origins |= _star_origins(view, module, seen)
    return origins


def _is_bound(view: ApiCalls, source: Source, node: ast.Name, seen: set[Source]) -> bool:
    if node.id.startswith("__"):
        return True
    if source.bound_in(source.tree, node.id) if seen else source.bindings(node):
        return True
    seen.add(source)
    own = (module for module in _starred(view, source) if isinstance(module, Source))
    return any(module not in seen and _is_bound(view, module, node, seen) for module in own)
