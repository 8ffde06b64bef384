"""Accented letters, put together from a face's own letters and marks."""

import unicodedata
from collections.abc import Mapping

from pixelwright.scene.grids import Glyph
from pixelwright.scene.text.characters import LOOKALIKES

# Latin, Greek and Cyrillic, with their extensions.
ACCENTED_RANGES = (range(0x00C0, 0x0250), range(0x0370, 0x0500), range(0x1E00, 0x2000))

_ABOVE = {
    "\u0300": "grave",
    "\u0301": "acute",
    "\u0302": "circumflex",
    "\u0303": "tilde",
    "\u0304": "macron",
    "\u0306": "breve",
    "\u0307": "dot",
    "\u0308": "diaeresis",
    "\u0309": "hook",
    "\u030a": "ring",
    "\u030b": "double-acute",
    "\u030c": "caron",
}
_BELOW = {"\u0323": "dot-below", "\u0326": "comma", "\u0327": "cedilla", "\u0328": "ogonek"}
_HORN = "\u031b"
_DOTLESS = {"i": "ı", "j": "ȷ"}

Drawings = Mapping[str, Glyph]


def is_accented(character: str) -> bool:
    """Whether it lies among the accented letters of Latin, Greek and Cyrillic."""
    return any(ord(character) in block for block in ACCENTED_RANGES)


def compose(character: str, drawings: Drawings) -> Glyph | None:
    """The accented letter, or None if the face lacks one of its parts."""
    if not is_accented(character):
        return None
    base, *marks = list(unicodedata.normalize("NFD", character))
    if _HORN in marks:
        marks.remove(_HORN)
        base = unicodedata.normalize("NFC", base + _HORN)
    above = [_ABOVE[mark] for mark in marks if mark in _ABOVE]
    below = [_BELOW[mark] for mark in marks if mark in _BELOW]
    if base not in drawings:
        base = LOOKALIKES.get(base, base)
    if not (base.isalpha() and base in drawings and 0 < len(marks) == len(above) + len(below)):
        return None
    letter = drawings[_DOTLESS.get(base, base) if above else base].trimmed()
    for count, mark in enumerate(above):
        if count == 0 and letter.top <= 0 and "short:A" in drawings:
            letter = drawings.get(f"short:{base}", _shortened(letter)).trimmed()
            mark = f"tall:{mark}" if f"tall:{mark}" in drawings else mark
        letter = _stack(drawings[mark], letter, letter.top - len(drawings[mark].rows))
    for mark in below:
        letter = _stack(letter, drawings[mark], letter.top)
    return letter


def _shortened(letter: Glyph) -> Glyph:
    """A seven-row letter in five, which leaves room in the cell for a mark."""
    return Glyph(tuple(letter.rows[y] for y in (0, 1, 3, 5, 6)), top=2)


def _stack(upper: Glyph, lower: Glyph, top: int) -> Glyph:
    """One over the other, centred, and as wide as their ink."""
    width = max(upper.width, lower.width)
    rows = [
        ("." * ((width - len(row) + 1) // 2) + row).ljust(width, ".")
        for row in upper.rows + lower.rows
    ]
    left = min(row.find("#") for row in rows if "#" in row)
    right = max(row.rfind("#") for row in rows) + 1
    return Glyph(tuple(row[left:right] for row in rows), top).trimmed()
