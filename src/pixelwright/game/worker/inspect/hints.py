"""What to try, for exceptions whose cause is an old Pyxel or a file's letter case."""

import inspect
import re
from pathlib import PurePath

import pyxel

from .letter_case import in_any_case
from .renames import TILE_AS_PAIR, is_before_1_5, keyword_advice, name_advice

_OLD = "This is written for Pyxel before 1.5."
_THE_REST = "`validate` finds the other mistakes of this kind."
_KEYWORD = re.compile(r"(?:(\w+)\.)?(\w+)\(\) got an unexpected keyword argument '(\w+)'")
_IMPORTED = re.compile(r"cannot import name '(\w+)' from 'pyxel'")
_UNOPENED = re.compile(r"(?i)failed to open file '(.+)'")


def for_pyxel_mistake(error: BaseException, text: str, line: str) -> str | None:
    """`text` is the exception's, and `line` the source that raised it."""
    if isinstance(error, AttributeError) and error.name:
        owner = "pyxel" if error.obj is pyxel else type(error.obj).__name__
        if error.obj is pyxel or getattr(pyxel, owner, None) is type(error.obj):
            return _for_name(owner, error.obj, error.name)
    elif isinstance(error, ImportError) and (imported := _IMPORTED.match(text)):
        return _for_name("pyxel", pyxel, imported[1])
    elif isinstance(error, NameError) and is_before_1_5(f"pyxel.{error.name}"):
        # After `from pyxel import *`. A game's own constant may be called ENEMY_COUNT.
        if str(error.name).startswith(("KEY_", "MOUSE_", "GAMEPAD_")):
            return _for_name("pyxel", pyxel, str(error.name))
    elif isinstance(error, TypeError):
        if call := _KEYWORD.match(text):
            return _for_keyword(*call.groups())
        if ".pget(" in line and "'tuple'" in text:
            return f"Since Pyxel 1.5 a tile is a pair. {TILE_AS_PAIR} {_THE_REST}"
    return None


def _for_name(owner: str, holder: object, name: str) -> str:
    known = [each for each in dir(holder) if not each.startswith("_")]
    if holder is pyxel:
        # The module makes these on demand, and does not list them.
        known += ["colors", "frame_count", "width", "height", "input_text", "dropped_files"]
    return _worded(f"{owner}.{name}", name_advice(owner, name, known))


def _for_keyword(owner: str | None, function: str, keyword: str) -> str | None:
    called = getattr(getattr(pyxel, owner, None) if owner else pyxel, function, None)
    if not callable(called):
        return None
    try:
        known = list(inspect.signature(called).parameters)
    except ValueError:
        known = []
    return _worded(f"{function}({keyword})", keyword_advice(function, keyword, known))


def _worded(spelling: str, advice: str) -> str:
    return " ".join(filter(None, (_OLD if is_before_1_5(spelling) else "", advice, _THE_REST)))


def for_letter_case(error: BaseException, text: str) -> str | None:
    unopened = _UNOPENED.search(text)
    name = error.filename if isinstance(error, FileNotFoundError) else unopened and unopened[1]
    if not isinstance(name, str | PurePath):
        return None
    found = in_any_case(".", str(name))
    if found is None or PurePath(found) == PurePath(name):
        return None
    return f"The file is spelt {found!r}. Letter case counts on Linux and on the web."
