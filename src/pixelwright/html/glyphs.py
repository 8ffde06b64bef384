"""Glyphs and icons for the `pixoo` global, from the scene renderer's own fonts and scaler.

A page starts with ASCII, and asks for any other glyph, or an icon at some size, when it first
draws it. A line that needs shaping is asked for whole. A picture is a list of rows in which
`#` is ink.
"""

import json
import re
from collections.abc import Iterable
from typing import get_args

from pixelwright.html.isolation import ART_URL
from pixelwright.models import JsonObject
from pixelwright.pixels.colors import NAMED_COLORS, to_hex
from pixelwright.scene.grids import Glyph
from pixelwright.scene.icons.catalog import all_icons
from pixelwright.scene.icons.scaling import icon_mask
from pixelwright.scene.text.accents import ACCENTED_RANGES
from pixelwright.scene.text.characters import DROPPED, LINE_BREAK, RESPELLINGS, SHAPED
from pixelwright.scene.text.fonts import NUMERALS, Font, FontName, load_font
from pixelwright.scene.text.layout import LINE_GAP, lay_out
from pixelwright.scene.text.paint import SHADOW
from pixelwright.scene.text.style import MAX_CHARACTERS
from pixelwright.scene.themes import PALETTES

_LARGEST_ICON = 256
_GLYPHS = re.compile(rf"{re.escape(ART_URL)}(glyphs|line)/(\w+)/((?:[0-9a-f]{{1,6}},)+)")
_ICON = re.compile(rf"{re.escape(ART_URL)}icons/([\w-]+)/([0-9]{{1,3}})x([0-9]{{1,3}})")


def page_art() -> JsonObject:
    """What every page starts with."""
    return {
        "artUrl": ART_URL,
        "colors": NAMED_COLORS,
        "palettes": {
            name: {"from": to_hex(palette.start), "to": to_hex(palette.end)}
            for name, palette in PALETTES.items()
        },
        "icons": list(all_icons()),
        "largestIcon": _LARGEST_ICON,
        "fonts": {
            name: {
                "height": font.height,
                "gap": font.gap,
                "only": NUMERALS if font.closed else None,
                "glyphs": _glyphs(font, range(32, 127)),
            }
            for name, font in _fonts().items()
        },
        "dropped": DROPPED,
        "lineBreak": LINE_BREAK,
        "accented": [[block.start, block.stop] for block in ACCENTED_RANGES],
        "shaped": SHAPED,
        "respellings": RESPELLINGS,
        "lineGap": LINE_GAP,
        "shadow": to_hex(SHADOW),
        "longestText": MAX_CHARACTERS,
    }


def answer(url: str) -> bytes | None:
    """The JSON that a page asks for at `url`; None for an address that is not one of ours."""
    if (asked := _GLYPHS.fullmatch(url)) and (font := _fonts().get(asked[2])):
        codes = [int(code, 16) for code in asked[3].split(",")[:-1]]
        if len(codes) <= 2 * MAX_CHARACTERS and max(codes) <= 0x10FFFF:
            if asked[1] == "glyphs":
                return json.dumps(_glyphs(font, codes)).encode()
            if not font.closed:
                line = lay_out("".join(map(chr, codes)), font).lines[0]
                return json.dumps([line.rtl, *map(_picture, line.glyphs)]).encode()
    if (asked := _ICON.fullmatch(url)) and (icon := all_icons().get(asked[1])):
        sides = int(asked[2]), int(asked[3])
        if all(1 <= side <= _LARGEST_ICON for side in sides):
            rows = icon_mask(icon, *sides).tolist()
            return json.dumps(["".join(".#"[ink] for ink in row) for row in rows]).encode()
    return None


def _fonts() -> dict[str, Font]:
    return {name: load_font(name) for name in get_args(FontName)}


def _glyphs(font: Font, codes: Iterable[int]) -> JsonObject:
    """Pictures by character, or None where the font has nothing."""
    found = {character: font.glyph(character) for character in map(chr, codes)}
    return {key: glyph and _picture(glyph) for key, glyph in found.items()}


def _picture(glyph: Glyph) -> list[object]:
    return [glyph.top, glyph.width, glyph.rows]
