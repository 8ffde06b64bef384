"""Pyxel's file functions, which open files themselves, sent through a `FileAccess`."""

import inspect
import os
from collections.abc import Callable
from typing import Any

import pyxel

from .access import FileAccess

# What each one belongs to, its name, the extension that it adds, and whether it writes.
_FUNCTIONS: list[tuple[Any, str, str, bool]] = [
    (pyxel, "load", "", False),
    (pyxel, "save", "", True),
    (pyxel, "load_pal", "", False),
    (pyxel, "save_pal", "", True),
    (pyxel, "screenshot", ".png", True),
    (pyxel, "screencast", ".gif", True),
    (pyxel.Image, "from_image", "", False),
    (pyxel.Image, "load", "", False),
    (pyxel.Image, "save", ".png", True),
    (pyxel.Tilemap, "from_tmx", "", False),
    (pyxel.Tilemap, "load", "", False),
    (pyxel.Sound, "pcm", "", False),
    (pyxel.Sound, "save", ".wav", True),
    (pyxel.Music, "save", ".wav", True),
]
_FILENAME_AT = {
    (owner, name): list(inspect.signature(getattr(owner, name)).parameters).index("filename")
    for owner, name, _, _ in _FUNCTIONS
}
_RESOURCES, _PALETTE = ".pyxres", ".pyxpal"


def replace_pyxel_functions(access: FileAccess) -> None:
    for owner, name, extension, writes in _FUNCTIONS:
        place = _placing(access, name, extension, writes)
        function = _redirected(getattr(owner, name), _FILENAME_AT[owner, name], place)
        setattr(owner, name, staticmethod(function) if name.startswith("from_") else function)
    make_folder = pyxel.user_data_dir

    def user_data_dir(vendor_name: str, app_name: str) -> str:
        if not access.overlay:
            return make_folder(vendor_name, app_name)
        names = (_folder_name(vendor_name), _folder_name(app_name))
        folder = os.path.join(os.path.expanduser("~"), pyxel.BASE_DIR, *names)
        if not os.path.exists(folder):
            os.makedirs(folder)
            print(f"Created '{folder}'")
        return os.path.join(folder, "")

    vars(pyxel).update(user_data_dir=user_data_dir, Font=_font_class(access))


def _font_class(access: FileAccess) -> type:
    """Pyxel's own class cannot be given a subclass, nor another constructor."""
    real = pyxel.Font
    make = _redirected(real, 0, _placing(access, "Font", "", writes=False))
    methods = {
        "__call__": lambda _, *arguments, **keywords: make(*arguments, **keywords),
        "__instancecheck__": lambda _, value: isinstance(value, real),
        "__getattr__": lambda _, name: getattr(real, name),
    }
    font: type = type("type", (type,), methods)("Font", (), {"__module__": real.__module__})
    return font


def _folder_name(name: str) -> str:
    return "".join(c for c in name.lower().replace(" ", "_") if c.isalnum() or c in "_-")


def _placing(access: FileAccess, name: str, extension: str, writes: bool) -> Callable[[Any], Any]:
    def place(filename: Any) -> Any:
        overlay = access.overlay
        if filename is None and name.startswith("screen") and overlay and not overlay.keeps:
            # Pyxel would put it on the desktop.
            return os.path.join(overlay.temporary, name)
        if not isinstance(filename, str) or "\0" in filename:
            return filename
        if filename.lower().endswith(_RESOURCES):
            stem, ending = filename[: -len(_RESOURCES)], filename[-len(_RESOURCES) :]
            if name == "load":
                return access.together(stem, (ending, _PALETTE), writes=False) + ending
            if name.endswith("_pal"):
                filename = stem + _PALETTE
        full = filename if filename.lower().endswith(extension) else filename + extension
        if extension == ".wav":
            # With `ffmpeg`, a video is made beside it.
            return access.together(full[:-4], (full[-4:], ".mp4"), writes=True) + full[-4:]
        try:
            return access.to_write(full, replaces=True) if writes else access.to_read(full)
        except OSError:
            return access.nowhere(full)

    return place


def _redirected(function: Any, position: int, place: Callable[[Any], Any]) -> Callable[..., Any]:
    def call(*arguments: Any, **keywords: Any) -> Any:
        given = arguments[position] if len(arguments) > position else keywords.get("filename")
        placed = place(given)
        if len(arguments) > position:
            arguments = (*arguments[:position], placed, *arguments[position + 1 :])
        elif placed is not None:
            keywords["filename"] = placed
        try:
            return function(*arguments, **keywords)
        except Exception as error:
            if isinstance(given, str) and type(error) is Exception:
                added = os.path.basename(placed).removeprefix(os.path.basename(given))
                shown = given + added if added in (".png", ".gif", ".wav") else given
                error.args = (str(error).replace(placed, shown),)
            raise

    return call
