"""What to write in place of a name that Pyxel has dropped, or never had."""

import inspect
import re
from collections.abc import Collection
from difflib import get_close_matches
from importlib import import_module

from pixelwright.game.check.stubs import Member

# Only those that spelling alone would not find. Each is offered only if the stubs have it.
_NAMES = {
    "KEY_ENTER": "KEY_RETURN",
    "KEY_ESC": "KEY_ESCAPE",
    "KEY_CONTROL": "KEY_CTRL",
    "KEY_SUPER": "KEY_GUI",
    "KEY_SPACEBAR": "KEY_SPACE",
    "KEY_DEL": "KEY_DELETE",
    "KEY_GRAVE_ACCENT": "KEY_BACKQUOTE",
    "KEY_APOSTROPHE": "KEY_QUOTE",
    "COLOR_BLUE": "COLOR_DARK_BLUE",
    "COLOR_GREY": "COLOR_GRAY",
    "COLOR_COUNT": "NUM_COLORS",
    "IMAGE_BANK_COUNT": "NUM_IMAGES",
    "DEFAULT_PALETTE": "DEFAULT_COLORS",
    "pix": "pset",
    "pixel": "pset",
    "point": "pset",
    "set_pixel": "pset",
    "get_pixel": "pget",
    "get": "pget",
    "clear": "cls",
    "circle": "circ",
    "circfill": "circ",
    "rectangle": "rect",
    "rectfill": "rect",
    "triangle": "tri",
    "ellipse": "elli",
    "oval": "elli",
    "blit": "blt",
    "copy": "blt",
    "spr": "blt",
    "sprite": "blt",
    "map": "bltm",
    "print": "text",
    "sfx": "play",
    "exit": "quit",
    "key": "btn",
    "palette": "colors",
    "frame": "frame_count",
    "random": "rndf",
    "rnd": "rndf",
    "randint": "rndi",
    "sign": "sgn",
    "run_with_profiler": "run",
    "text_input": "input_text",
    "drop_files": "dropped_files",
    "image": "imgsrc",
    "refimg": "imgsrc",
    "noise": "mode",
    "waveform": "wavetable",
    "old_mml": "mml",
    "snds_list": "seqs",
    "sequences": "seqs",
    "data": "data_ptr",
    # Keywords.
    "caption": "title",
    "scale": "display_scale",
    "tick": "sec",
    "period": "repeat",
    "color": "col",
    "colour": "col",
    "width": "w",
    "height": "h",
    "w": "width",
    "h": "height",
    "text": "s",
    "channel": "ch",
    "sound": "snd",
    "transparent": "colkey",
    "angle": "rotate",
}
_PATTERNS = (
    (r"MOUSE_(\w+)_BUTTON", r"MOUSE_BUTTON_\1"),
    (r"(?:MOUSE|KEY_MOUSE)_(LEFT|MIDDLE|RIGHT)", r"MOUSE_BUTTON_\1"),
    (r"KEY_(LEFT|MIDDLE|RIGHT)_BUTTON", r"MOUSE_BUTTON_\1"),
    (r"GAMEPAD_?(\d)_(?:BUTTON_|DPAD_)?(UP|DOWN|LEFT|RIGHT)", r"GAMEPAD\1_BUTTON_DPAD_\2"),
    (r"GAMEPAD_?(\d)_(?:BUTTON_)?SELECT", r"GAMEPAD\1_BUTTON_BACK"),
    (r"GAMEPAD_?(\d)_(?:BUTTON_)?(\w+)", r"GAMEPAD\1_BUTTON_\2"),
    (r"KEY_(L|R)(?:EFT|IGHT)_CONTROL", r"KEY_\1CTRL"),
    (r"KEY_(L|R)(?:EFT|IGHT)_(\w+)", r"KEY_\1\2"),
    (r"KEY_(?:ARROW_)?(\w+?)(?:_ARROW)?", r"KEY_\1"),
    (r"K_(\w+)", r"KEY_\1"),
    (r"(?:draw|screen|get|set)_(\w+)", r"\1"),
    (r"excl_(\w+)", r"exclude_\1"),
    (r"(\w+)", r"\1s"),
    (r"([A-Z_]+)", r"COLOR_\1"),
)


def replacement(name: str, known: Collection[str], *, guess: bool = True) -> str | None:
    """The known name that was meant. With `guess`, near spellings count too."""
    rewritten = (m.expand(to) for old, to in _PATTERNS if (m := re.fullmatch(old, name)))
    forms = [each for form in (name, *rewritten) for each in (form, _NAMES.get(form, ""))]
    by_letters = {_letters(candidate): candidate for candidate in known}
    exact = [form for form in forms if form in known]
    loose = [by_letters[_letters(form)] for form in forms if _letters(form) in by_letters]
    if exact or loose:
        return (exact or loose)[0]
    near = get_close_matches(_letters(name[:100]), by_letters, 1, 0.7) if guess else []
    return by_letters[near[0]] if near else None


def still_works(owner: str, name: str) -> bool:
    """Pyxel drops a name from its stubs some releases before it drops it from the library."""
    return hasattr(_real(owner), name)


def still_takes(member: Member, keyword: str) -> bool:
    try:
        return keyword in inspect.signature(getattr(_real(member.owner), member.name)).parameters
    except (AttributeError, ValueError):
        return False


def _real(owner: str) -> object:
    # Importing Pyxel opens no window and starts no thread.
    pyxel = import_module("pyxel")
    return pyxel if owner == "pyxel" else getattr(pyxel, owner, None)


def _letters(name: str) -> str:
    return name.replace("_", "").lower()
