"""Where the installed Pyxel keeps its stubs and examples, found without importing it."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from pixelwright.errors import AssetNotFound

_HEADER = re.compile(r"^# desc: (.+)$", re.M)


@dataclass(frozen=True)
class BundledGame:
    name: str
    path: Path

    def description(self) -> str | None:
        """What its author's header says of it."""
        match = _HEADER.search(self.path.read_text(encoding="utf-8"))
        return match[1].strip() if match else None


@cache
def pyxel_folder() -> Path:
    spec = find_spec("pyxel")
    if spec is None or spec.origin is None:
        raise AssetNotFound("Pyxel is not installed.", hint="Run `pip install pyxel`.")
    return Path(spec.origin).parent


def pyxel_version() -> str:
    from importlib.metadata import version

    return version("pyxel")


def stubs_path() -> Path:
    return pyxel_folder() / "__init__.pyi"


def bundled_examples() -> list[BundledGame]:
    return [BundledGame(path.stem, path) for path in sorted(pyxel_folder().glob("examples/*.py"))]


def bundled_apps() -> list[Path]:
    return sorted(pyxel_folder().glob("examples/apps/*.pyxapp"))
