"""Every kind of issue that the checks report, with what it means and how to mend it."""

import ast
from dataclasses import dataclass
from enum import Enum
from typing import Literal

Severity = Literal["error", "warning", "info"]


@dataclass(frozen=True)
class _Kind:
    label: str
    severity: Severity
    meaning: str
    remedy: str


class Category(_Kind, Enum):
    SYNTAX = ("syntax", "error", "Python cannot compile the file.", "Correct the line.")
    UNKNOWN_NAME = (
        "api.unknown_name",
        "error",
        "The installed Pyxel has no such function, constant or attribute.",
        "Use the replacement that the message names.",
    )
    DEPRECATED = (
        "api.deprecated",
        "warning",
        "The name or keyword still works, but Pyxel has replaced it.",
        "Use the replacement that the message names. One issue covers every use.",
    )
    OLD_MEANING = (
        "api.old_meaning",
        "warning",
        "The code relies on what a call meant before Pyxel 1.5: a tile or `play_pos` as one "
        "number, `bltm` measured in tiles, or a `.pyxel` resource file.",
        "Convert the values as the message says.",
    )
    ARGUMENTS = (
        "api.arguments",
        "error",
        "An argument is missing, surplus, or has an unknown keyword.",
        "Match the signature in the message.",
    )
    WRONG_TYPE = (
        "api.type",
        "error",
        "A value has a type that Pyxel refuses, such as a number for text or a float colour.",
        "Convert it with `str()`, `int()` or `//`.",
    )
    RANGE = (
        "api.range",
        "error",
        "A bank, channel, sound or colour number does not exist. A colour beyond the 16 is a "
        "warning. Banks and palettes that the game enlarges are not checked.",
        "Use a number in the range, or append to the bank first.",
    )
    DATA = (
        "api.data",
        "error",
        "A string of notes, tones, volumes, effects, MML, pixels or tiles cannot be parsed.",
        "Correct it where the message points.",
    )
    KEYS = (
        "api.keys",
        "error",
        "Keys are joined with `|` or `or`, a key constant is used as a condition, or an axis is "
        "read as a button.",
        "Call `btn` once for each key, and `btnv` for an axis.",
    )
    INIT = (
        "api.init",
        "error",
        "Pyxel is used before `pyxel.init`, or is initialised twice.",
        "Call `pyxel.init` once, first.",
    )
    UNREACHABLE = (
        "api.unreachable",
        "warning",
        "A statement follows `pyxel.run` or `pyxel.show`, which never return.",
        "Move it above that call.",
    )
    READ_ONLY = (
        "api.read_only",
        "warning",
        "The game assigns to a variable that Pyxel keeps, such as `frame_count`. That changes "
        "nothing in Pyxel, and the name no longer follows the real value.",
        "Keep a variable of your own.",
    )
    GLYPHS = (
        "api.missing_glyphs",
        "warning",
        "The built-in font has only ASCII, and draws nothing for other characters.",
        "Pass a `pyxel.Font` that has them.",
    )
    MISSING_ASSET = (
        "asset.missing",
        "error",
        "A file that the game loads is not there. Letter case counts, as it does on Linux.",
        "Give the path from the folder of the file that calls `pyxel.init`.",
    )
    MISSING_IMPORT = (
        "import.missing",
        "warning",
        "An import is not among the game's files, in the standard library or installed beside "
        "Pixelwright. One under `try` or `if` is left alone.",
        "Correct the name, install the module, or give `run` the game's own `python`.",
    )
    MISSING_COLKEY = (
        "anti_pattern.missing_colkey",
        "warning",
        "`blt` without `colkey` draws a sprite in a solid box. It is info for a picture over 32 "
        "pixels, and in a game that passes `colkey` three times or has 20 `blt` calls; backdrops "
        "and off-screen images are left alone.",
        "Pass the transparent colour, or `colkey=None` to say that the box is meant.",
    )
    UPDATE_IN_DRAW = (
        "anti_pattern.update_in_draw",
        "warning",
        "`draw` changes an attribute of `self` that the game's logic reads. Pyxel skips "
        "`draw` when it falls behind, so the game would play differently on a slow machine. It "
        "is info for a counter that steps on every frame and is only drawn.",
        "Change state in `update`.",
    )
    TILEMAP_ZERO_ZERO = (
        "anti_pattern.tilemap_zero_zero",
        "warning",
        "Tilemap data uses tile (0, 0), which is also what every unset cell shows.",
        "Keep that tile blank, and start the artwork at (1, 0).",
    )
    ASSETS_IN_UPDATE = (
        "anti_pattern.assets_in_update",
        "warning",
        "`update` or `draw` loads or sets an image, a tilemap or a resource file on every frame.",
        "Do it once, before `pyxel.run`, or under a condition.",
    )
    ITER_MODIFY = (
        "anti_pattern.iter_modify",
        "warning",
        "A list changes size while a loop walks it, so items are skipped or repeated.",
        "Loop over a copy, or build a new list.",
    )
    BTN_ONE_SHOT = (
        "anti_pattern.btn_one_shot",
        "info",
        "A sound under `btn` starts again on every frame that the key is down.",
        "Use `btnp`.",
    )
    PALETTE_ANIMATION = (
        "anti_pattern.palette_animation",
        "warning",
        "A loop rewrites `pyxel.colors` during play, which recolours the whole screen.",
        "Swap colours for one drawing with `pyxel.pal`, or set the palette once.",
    )
    CLS_MISSING = (
        "anti_pattern.cls_missing",
        "warning",
        "The draw callback paints before anything clears or covers the screen, so moving things "
        "leave trails.",
        "Begin with `pyxel.cls`.",
    )
    DEGREE_RADIAN_MIX = (
        "anti_pattern.degree_radian_mix",
        "warning",
        "One file uses Pyxel's trigonometry (degrees) and `math`'s (radians) with no conversion "
        "in sight.",
        "Keep to one, or convert with `math.radians` and `math.degrees`.",
    )
    RAGGED_IMAGE_SET = (
        "anti_pattern.ragged_image_set",
        "warning",
        "The rows given to `Image.set` differ in length, which Pyxel refuses.",
        "Pad the rows to one length.",
    )


@dataclass(frozen=True)
class Mistake:
    """One issue at a node of the file being checked."""

    node: ast.expr | ast.stmt
    category: Category
    message: str
    # In place of the category's own.
    severity: Severity | None = None
