"""What to write in place of a name that Pyxel has dropped, or never had.

`validate` imports this too, so that it gives the same advice as a crash does.
"""

import re
from collections.abc import Collection
from difflib import get_close_matches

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
    "KEY_KP_ADD": "KEY_KP_PLUS",
    "KEY_KP_SUBTRACT": "KEY_KP_MINUS",
    "KEY_NUM_LOCK": "KEY_NUMLOCKCLEAR",
    "KEY_LSUPER": "KEY_LGUI",
    "KEY_RSUPER": "KEY_RGUI",
    "DEFAULT_QUIT_KEY": "KEY_ESCAPE",
    "USER_IMAGE_BANK_COUNT": "NUM_IMAGES",
    "TILEMAP_BANK_COUNT": "NUM_TILEMAPS",
    "USER_SOUND_BANK_COUNT": "NUM_SOUNDS",
    "MUSIC_BANK_COUNT": "NUM_MUSICS",
    "MUSIC_CHANNEL_COUNT": "NUM_CHANNELS",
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
    # Keywords.
    "caption": "title",
    "scale": "display_scale",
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
TILE_AS_PAIR = "The old tile number n is the pair (n % 32, n // 32)."
# Where a new name alone would leave the game broken.
_BEYOND_RENAMING = {
    "Tilemap.get": "Use Tilemap.pget(int(x), int(y)), which gives a pair (u, v): the old tile "
    "number is u + 32 * v. pyxel.bltm has changed too, from tiles to pixels.",
    "Tilemap.data": f"Use Tilemap.pget(x, y) and Tilemap.pset for data[y][x]. {TILE_AS_PAIR}",
    "Image.get": "Use Image.pget(int(x), int(y)).",
    "Image.data": "Use Image.pget(x, y) and Image.pset for data[y][x].",
    "pyxel.DEFAULT_FPS": "Write 30.",
    "pyxel.DEFAULT_CAPTION": 'Write "Pyxel".',
    "pyxel.DEFAULT_SCALE": "Write None.",
    "pyxel.IMAGE_BANK_FOR_SYSTEM": "Use pyxel.font for the font, and pyxel.screen for the screen.",
    "pyxel.SOUND_BANK_FOR_SYSTEM": "Make a sound of your own with pyxel.Sound().",
    "image(system)": "Use pyxel.screen for bank 4, and pyxel.font for bank 3.",
    "sound(system)": "Make a sound of your own with pyxel.Sound().",
    "init(palette)": "Remove it, and after pyxel.init write pyxel.colors[:] = palette.",
    "init(fullscreen)": "Remove it, and call pyxel.fullscreen after pyxel.init.",
    "init(border_width)": "Remove it.",
    "init(border_color)": "Remove it.",
}
_BEFORE_1_5 = re.compile(
    r"init\((caption|scale)\)|load\((image|tilemap|sound|music)\)|(Image|Tilemap)\.copy"
    r"|set\((note|tone|volume|effect)\)|Sound\.(set_)?(note|tone|volume|effect)"
    r"|Music\.(set_)?ch[0-3]|pyxel\.(pix|run_with_profiler|GAMEPAD_[12]_\w+|MOUSE_\w+_BUTTON"
    r"|\w+_COUNT|DEFAULT_(PALETTE|QUIT_KEY)|COLOR_(DARK|LIGHT)BLUE|KEY_(ENTER|EQUAL|CONTROL|SUPER"
    r"|(LEFT|RIGHT|PAGE)_\w+|\w+_LOCK|PRINT_SCREEN|KP_(ADD|SUBTRACT|EQUAL)))"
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


def name_advice(owner: str, name: str, known: Collection[str], *, guess: bool = True) -> str:
    """A sentence or two, or none. `owner` is "pyxel" or one of its classes."""
    if special := _BEYOND_RENAMING.get(f"{owner}.{name}"):
        return special
    if owner == "Music" and re.fullmatch(r"(set_)?ch[0-3]", name):
        return "Give every channel's list to Music.set, and read them from Music.seqs."
    meant = replacement(name, known, guess=guess)
    if meant and owner == "Sound" and meant in ("notes", "tones", "volumes", "effects"):
        return f"Use Sound.{meant}, and Sound.{meant}[:] = ... to replace them."
    return f"Use {owner}.{meant}." if meant else ""


def keyword_advice(function: str, keyword: str, known: Collection[str]) -> str:
    """`function` is such as "init" or "set"."""
    if function == "load" and keyword in ("image", "tilemap", "sound", "music"):
        return f"Use `exclude_{keyword}s`, with True and False the other way round."
    if keyword == "tick" and "sec" in known:
        return "Use `sec`, which is tick / 120."
    if special := _BEYOND_RENAMING.get(f"{function}({keyword})"):
        return special
    meant = replacement(keyword, known)
    return f"Use `{meant}`." if meant else ""


def is_before_1_5(spelling: str) -> bool:
    """Whether "pyxel.KEY_ENTER" or "init(caption)" was right until Pyxel 1.5."""
    return spelling in _BEYOND_RENAMING or bool(_BEFORE_1_5.fullmatch(spelling))


def _letters(name: str) -> str:
    return name.replace("_", "").lower()
