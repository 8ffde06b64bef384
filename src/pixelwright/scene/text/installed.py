"""Fonts on this machine, for the scripts that need more than a few rows of LEDs."""

import os
import re
import sys
import threading
import unicodedata
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from cachetools import TTLCache, cached

if TYPE_CHECKING:
    from pixelwright.scene.text.font_file import FontFile

# Each is the first word of its characters' names, and has a font "Noto Sans <script>".
_SCRIPT = re.compile(
    "Armenian|Bengali|Devanagari|Ethiopic|Georgian|Gujarati|Gurmukhi|Kannada|Khmer|Lao|Malayalam"
    "|Myanmar|Oriya|Sinhala|Tamil|Telugu|Thai"
)
_NOT_PLAIN = re.compile("bold|italic|oblique|light|thin|black|medium|condensed|serif|mono")


def script_of(character: str) -> str | None:
    """The script of a character that is drawn from an installed font."""
    word = unicodedata.name(character, "").partition(" ")[0].title()
    return word if _SCRIPT.fullmatch(word) else None


def installed_font(script: str, size: int) -> "FontFile | None":
    """The plainest font on this machine that has the script."""
    path = _find(script, _folders())
    return _open(path, size) if path else None


def _folders() -> tuple[Path, ...]:
    home, variables = Path(os.path.expanduser("~")), os.environ
    if sys.platform == "win32":
        own = Path(variables.get("LOCALAPPDATA", home), "Microsoft/Windows/Fonts")
        folders = [own, Path(variables.get("WINDIR", "C:/Windows"), "Fonts")]
    elif sys.platform == "darwin":
        folders = [home / "Library/Fonts", Path("/Library/Fonts"), Path("/System/Library/Fonts")]
    else:
        shared = (variables.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share").split(":")
        data = [variables.get("XDG_DATA_HOME") or home / ".local/share", *shared]
        folders = [home / ".fonts", *(Path(folder, "fonts") for folder in data)]
    return tuple(folders)


# Soon forgotten, so that a running server finds a font that was installed on its advice.
@cached(TTLCache(maxsize=64, ttl=10), lock=threading.Lock())
def _find(script: str, folders: tuple[Path, ...]) -> Path | None:
    paths = [
        path
        for folder in folders
        for path in folder.rglob("*")
        # macOS's LastResort has a box for every character.
        if path.suffix.lower() in (".ttf", ".otf", ".ttc") and path.stem != "LastResort"
    ]

    def rank(path: Path) -> tuple[bool, int, bool, int, Path]:
        name = path.stem.lower()
        styles = len(_NOT_PLAIN.findall(name))
        return script.lower() not in name, styles, "noto" not in name, len(name), path

    letters = _first_letters(script)
    return next((path for path in sorted(paths, key=rank) if _covers(path, letters)), None)


@cache
def _first_letters(script: str) -> str:
    characters = map(chr, range(0x0530, 0x1800))
    return "".join(each for each in characters if each.isalpha() and script_of(each) == script)[1:9]


def _covers(path: Path, letters: str) -> bool:
    import uharfbuzz

    try:
        font = uharfbuzz.Font(uharfbuzz.Face(uharfbuzz.Blob.from_file_path(path)))
    except uharfbuzz.HarfBuzzError:
        return False
    return sum(bool(font.get_nominal_glyph(ord(each))) for each in letters) > len(letters) // 2


@cache
def _open(path: Path, size: int) -> "FontFile | None":
    from pixelwright.scene.text.font_file import DamagedFont, FontFile

    try:
        return FontFile(path.read_bytes(), size)
    except (OSError, DamagedFont):
        return None
