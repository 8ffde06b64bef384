"""Files that the game loads by a name which the source spells out."""

import ast
import itertools
import os
from collections.abc import Iterator, Sequence
from difflib import get_close_matches
from pathlib import Path

from pixelwright.game.check.api_calls import ApiCall, ApiCalls
from pixelwright.game.check.categories import Category, Mistake
from pixelwright.game.check.paths import spelt_path

_LOADERS = (
    *("pyxel.load", "pyxel.load_pal", "pyxel.Font", "Sound.pcm"),
    *("Image.load", "Image.from_image", "Tilemap.load", "Tilemap.from_tmx"),
)
_FILE_VERBS = frozenset(
    {"save", "save_pal", "screenshot", "open", "Path", "exists", "isfile", "urlretrieve", "copy"}
)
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

    def bring_a_palette(self) -> bool:
        """Whether loading a resource file may also load the `.pyxpal` beside it."""
        if not any(call for view in self._views for call in view.calls_to("pyxel.load")):
            return False
        return any(name.endswith(".pyxpal") for name in self._nearby())

    def _may_appear(self, name: str) -> bool:
        """Whether the game changes folder, or unpacks, writes or looks for the file itself."""
        spellings = (name, os.path.splitext(name)[0])
        for view in self._views:
            for call in view.source.nodes(ast.Call):
                verb = getattr(call.func, "attr", None) or getattr(call.func, "id", "")
                if verb in ("chdir", "extractall"):
                    return True
                if verb in _FILE_VERBS and any(
                    spelt_path(view, part) in spellings for part in call.args
                ):
                    return True
        return False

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
