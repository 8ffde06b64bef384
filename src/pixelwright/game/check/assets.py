"""Files that the game loads by a name which the source spells out."""

import ast
import itertools
import os
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from functools import cached_property
from pathlib import Path

from pixelwright.game.check.api_calls import ApiCall, ApiCalls
from pixelwright.game.check.categories import Category, Mistake
from pixelwright.game.check.paths import spelt_path
from pixelwright.game.worker.inspect.letter_case import in_any_case

_LOADERS = (
    *("pyxel.load", "pyxel.load_pal", "pyxel.Font", "Sound.pcm"),
    *("Image.load", "Image.from_image", "Tilemap.load", "Tilemap.from_tmx"),
)
_FILE_VERBS = frozenset(
    {"save", "save_pal", "screenshot", "open", "Path", "exists", "isfile", "urlretrieve", "copy"}
)
_OPENERS = ("io.open", "codecs.open", "PIL.Image.open", "wave.open", "gzip.open")
_PATH_MODES = {"read_text": "r", "read_bytes": "r", "write_text": "w", "write_bytes": "w"}
_FOLDERS_SEARCHED = 50


class AssetFiles:
    def __init__(self, views: Sequence[ApiCalls]) -> None:
        self._views = views
        self._project = views[0].resolver.project
        # `pyxel.init` moves to its caller's folder; until then the game is in the script's.
        starters = (view.source.path for view in views if any(view.calls_to("pyxel.init")))
        self._folders = list(dict.fromkeys(p.parent for p in (*starters, self._project.script)))

    def missing(self, view: ApiCalls) -> Iterator[Mistake]:
        for call, name in _loads(view):
            paths = [folder / name for folder in self._folders]
            if not all(map(self._project.may_read, paths)):
                continue
            if any(_exists_as_spelt(folder, name) for folder in self._folders):
                continue
            if not (view.is_guarded(call.node) or self._may_appear(name)):
                name = name.removeprefix(f"{self._folders[0]}{os.sep}")
                message = f"{call.name} cannot find {name!r}.{self._advice(name)}"
                yield Mistake(call.node, Category.MISSING_ASSET, message)

    def unopenable(self, view: ApiCalls) -> Iterator[Mistake]:
        """Files that are read with Python's own `open`, or through a `Path`."""
        for call, name, mode in _opens(view):
            paths = [folder / name for folder in self._folders]
            if mode != "r" or not all(map(self._project.may_read, paths)):
                continue
            spellings = [in_any_case(folder, name) for folder in self._folders]
            if Path(name).as_posix() in spellings or name in self._written:
                continue
            shown = name.removeprefix(f"{self._folders[0]}{os.sep}")
            if found := next(filter(None, spellings), None):
                found = found.removeprefix(f"{self._folders[0].as_posix()}/")
                message = f"Opening {shown!r} fails where letter case counts. Use {found!r}."
                yield Mistake(call, Category.MISSING_ASSET, message)
            elif not (any(map(os.path.exists, paths)) or self._moves or _may_fail(view, call)):
                # Code that cannot be followed may write it first.
                message = f"There is no {shown!r} to open.{self._advice(shown)}"
                yield Mistake(call, Category.MISSING_ASSET, message, "warning")

    @cached_property
    def _written(self) -> set[str]:
        return {name for view in self._views for _, name, mode in _opens(view) if mode != "r"}

    @cached_property
    def _moves(self) -> bool:
        """Whether the game changes folder, or unpacks files."""
        calls = (call for view in self._views for call in view.source.nodes(ast.Call))
        return any(_verb(call) in ("chdir", "extractall") for call in calls)

    @cached_property
    def _handled(self) -> set[str | None]:
        """The files that the game writes or looks for itself."""
        return {
            spelt_path(view, part)
            for view in self._views
            for call in view.source.nodes(ast.Call)
            if _verb(call) in _FILE_VERBS
            for part in call.args
        }

    def bring_a_palette(self) -> bool:
        """Whether loading a resource file may also load the `.pyxpal` beside it."""
        if not any(call for view in self._views for call in view.calls_to("pyxel.load")):
            return False
        return any(name.endswith(".pyxpal") for name in self._nearby())

    def _may_appear(self, name: str) -> bool:
        return self._moves or not self._handled.isdisjoint((name, os.path.splitext(name)[0]))

    def _advice(self, name: str) -> str:
        nearby = {path.lower(): path for path in self._nearby()}
        wanted = name.lower().replace("\\", "/")
        moved = [path for path in nearby if os.path.basename(path) == os.path.basename(wanted)]
        near = moved or get_close_matches(wanted[:200], nearby, 1, 0.75)
        if near:
            return f" Did you mean {nearby[near[0]]!r}?"
        return " Paths start at the folder of the file that calls pyxel.init."

    def _nearby(self) -> Iterator[str]:
        base = self._folders[0]
        for folder, inner, files in itertools.islice(os.walk(base), _FOLDERS_SEARCHED):
            inner[:] = sorted(name for name in inner if not name.startswith((".", "__", "venv")))
            for file in files:
                if not file.endswith(".py"):
                    yield Path(folder, file).relative_to(base).as_posix()


def _loads(view: ApiCalls) -> Iterator[tuple[ApiCall, str]]:
    for call in view.calls_to(*_LOADERS):
        name = spelt_path(view, call.arguments.get("filename"))
        if name and "\0" not in name:
            yield call, name


def _verb(call: ast.Call) -> str:
    return getattr(call.func, "attr", None) or getattr(call.func, "id", "")


def _opens(view: ApiCalls) -> Iterator[tuple[ast.Call, str, str]]:
    """Each with its file's name, and "r" if it needs the file to be there."""
    for call in view.source.nodes(ast.Call):
        verb, function = _verb(call), call.func
        if (verb != "open" and verb not in _PATH_MODES) or call in view.source.dormant:
            continue
        builtin = isinstance(function, ast.Name) and not view.source.bindings(function)
        if builtin or view.qualified(function) in _OPENERS:
            given = call.args
        elif isinstance(function, ast.Attribute):
            given = [function.value, *call.args]
        else:
            continue
        arguments = dict(zip(("file", "mode"), given, strict=False))
        arguments |= {keyword.arg: keyword.value for keyword in call.keywords if keyword.arg}
        mode = (view.text(arguments["mode"]) or "w") if "mode" in arguments else "r"
        name = spelt_path(view, arguments.get("file"))
        if name and "\0" not in name:
            yield call, name, _PATH_MODES.get(verb, "r" if "r" in mode else "w")


def _may_fail(view: ApiCalls, call: ast.Call) -> bool:
    in_try = any(isinstance(outer, ast.Try) for outer, _ in view.within_function(call))
    return in_try or view.is_guarded(call) or view.is_conditional(call)


def _exists_as_spelt(folder: Path, name: str) -> bool:
    """With the same letter case, so that the answer is the same on every system."""
    path = folder / name
    if not os.path.isfile(path):
        return False
    if os.path.isabs(name) or not name.isascii():
        return True
    for part in Path(name).parts:
        if part != ".." and os.access(folder, os.R_OK) and part not in os.listdir(folder):
            return False
        folder /= part
    return True
