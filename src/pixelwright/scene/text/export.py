"""Every glyph and icon as plain data, for a page's script to draw with."""

import base64
from typing import get_args

from pixelwright.models import JsonObject
from pixelwright.scene.icons.catalog import all_icons, emoji_icons
from pixelwright.scene.text import fallback
from pixelwright.scene.text.accents import ACCENTED_RANGES
from pixelwright.scene.text.characters import DROPPED, LINE_BREAK, LOOKALIKES, RESPELLINGS
from pixelwright.scene.text.fonts import Font, FontName, load_font


def export_art() -> JsonObject:
    """Fonts, icons and the rules for tidying text. A picture is its rows, joined by `/`.

    A glyph is `[top, picture]`. A character that an open font does not list is looked for in
    `fallback`, the base64 of that face's records, whose glyphs have `top` = font height - 7.
    """
    return {
        "dropped": DROPPED,
        "lineBreak": LINE_BREAK,
        "respellings": RESPELLINGS,
        "fonts": {name: _export_font(load_font(name)) for name in get_args(FontName)},
        "fallback": base64.b64encode(fallback.records()).decode("ascii"),
        "icons": {
            name: {str(size): "/".join(rows) for size, rows in icon.drawings.items()}
            for name, icon in all_icons().items()
        },
    }


def _export_font(font: Font) -> JsonObject:
    candidates = [
        *(name for name in font.drawings if len(name) == 1),
        *LOOKALIKES,
        *(chr(code) for block in ACCENTED_RANGES for code in block),
        *emoji_icons(),
    ]
    glyphs = {
        character: [glyph.top, "/".join(glyph.rows)]
        for character in candidates
        if (glyph := font.glyph(character))
    }
    return {"height": font.height, "gap": font.gap, "closed": font.closed, "glyphs": glyphs}
