"""Imports that would fail."""

import ast
import os
from collections.abc import Iterator
from difflib import get_close_matches
from importlib.machinery import all_suffixes
from importlib.util import find_spec
from pathlib import Path
from sys import stdlib_module_names

from pixelwright.game.check.api_calls import ApiCalls
from pixelwright.game.check.categories import Category, Mistake
from pixelwright.game.check.source import Imported, Source

# With these, a module may have names that no assignment shows.
_DYNAMIC = frozenset({"globals", "vars", "locals", "exec", "setattr"})


def missing_imports(view: ApiCalls) -> Iterator[Mistake]:
    for statement in view.source.imports:
        problems = list(_problems(view, statement))
        if problems and not _is_optional(view, statement):
            yield from (Mistake(statement, Category.MISSING_IMPORT, each) for each in problems)


def _is_optional(view: ApiCalls, statement: ast.stmt) -> bool:
    in_try = any(
        isinstance(outer, ast.Try) and any(map(_catches_absence, outer.handlers))
        for outer, _ in view.within_function(statement)
    )
    return in_try or view.is_guarded(statement) or view.is_conditional(statement)


def _catches_absence(handler: ast.ExceptHandler) -> bool:
    caught = ast.unparse(handler.type) if handler.type else ""
    return "ImportError" in caught or "ModuleNotFoundError" in caught


def _problems(view: ApiCalls, statement: ast.Import | ast.ImportFrom) -> Iterator[str]:
    project = view.resolver.project
    if isinstance(statement, ast.Import):
        modules, names = [Imported(alias.name) for alias in statement.names], []
    else:
        modules = [Imported(statement.module or "", None, statement.level)]
        names = [alias.name for alias in statement.names if alias.name != "*"]
    for module in modules:
        path = project.locate(view.source, module)
        if path is None:
            yield from _absent(view, module)
        elif source := project.sources.get(path):
            for name in names:
                inner = Imported(f"{module.module}.{name}".lstrip("."), None, module.level)
                known = project.locate(view.source, inner) or name in view.resolver.stores
                if not known and _lacks(source, name):
                    yield f"{path.name} has no `{name}` to import."


def _absent(view: ApiCalls, module: Imported) -> Iterator[str]:
    project = view.resolver.project
    package, _, last = module.module.rpartition(".")
    top = module.module.partition(".")[0]
    if not module.level and (top in stdlib_module_names or _is_installed(top)):
        return
    folder = view.source.path.parent if module.level else project.script.parent
    if holder := project.locate(view.source, Imported(package, None, module.level)):
        folder = holder.parent if holder.suffix == ".py" else holder
    if last in _modules_in(folder):
        # An extension, or compiled code without its source.
        return
    spelt = "." * module.level + module.module
    beside = {name.lower(): name for name in _modules_in(folder) if project.may_read(folder)}
    advice = "Install it, or give `run` the `python` that has it."
    if near := get_close_matches(last.lower()[:100], beside, 1, 0.8):
        advice = f"Did you mean `{beside[near[0]]}`?"
    elif module.level or project.locate(view.source, Imported(top)):
        advice = "The game has no such file."
    yield f"The module `{spelt}` cannot be found. {advice}"


def _is_installed(top: str) -> bool:
    """Finding a top-level module runs none of it."""
    try:
        return find_spec(top) is not None
    except (ImportError, ValueError):
        # Loaded, though without a spec.
        return True


def _modules_in(folder: Path) -> list[str]:
    entries = os.listdir(folder) if os.access(folder, os.R_OK) and folder.is_dir() else []
    suffixes = tuple(all_suffixes())
    return [
        name.partition(".")[0] for name in entries if name.endswith(suffixes) or "." not in name
    ]


def _lacks(source: Source, name: str) -> bool:
    if name.startswith("__") or source.star_imports:
        return False
    if source.bound_in(source.tree, name) or source.bound_in(source.tree, "__getattr__"):
        return False
    return not any(node.id in _DYNAMIC for node in source.nodes(ast.Name))
