"""The built-in fonts, and where each finds a character's picture."""

from copy import copy
from functools import cache
from typing import TYPE_CHECKING, Literal

from pixelwright.scene.grids import Glyph, Grid, read_blocks
from pixelwright.scene.icons.catalog import emoji_icons
from pixelwright.scene.text import fallback
from pixelwright.scene.text.accents import compose
from pixelwright.scene.text.characters import LOOKALIKES

if TYPE_CHECKING:
    from pixelwright.scene.text.font_file import FontFile

FontName = Literal["standard", "small", "compact", "numerals"]

NUMERALS = "0-9, space and : . - + / % ° ?"


class Font:
    """A face's own drawings and, unless it is `closed`, all that can be added to them."""

    def __init__(self, *faces: str, height: int, space: int, gap: int, closed: bool) -> None:
        """A later one of `faces` overrides an earlier one."""
        self.height = height
        # The rows of the cell that lie above the baseline.
        self.ascent = height
        # The height of the face's own drawings, which a font file does not change.
        self.rows = height
        self.file: FontFile | None = None
        # Blank columns between glyphs.
        self.gap = gap
        self.closed = closed
        self.drawings = {" ": Glyph(("." * space,))}
        for face in faces:
            for names, grids in read_blocks(__package__, f"faces/{face}.txt"):
                self.drawings.update(zip(names, map(Glyph, grids), strict=True))
        self._found: dict[str, Glyph] = {}

    def behind(self, file: "FontFile") -> "Font":
        """The font that draws from `file`, and from this one what the file lacks."""
        font = copy(load_font("standard") if self.closed else self)
        font.file, font.ascent, font.height = file, file.ascent, file.ascent + file.descent
        return font

    def glyph(self, character: str) -> Glyph | None:
        glyph = self._found.get(character)
        if glyph is None and (glyph := self._search(character)) is not None:
            glyph = self._found[character] = glyph.trimmed()
        return glyph

    def _search(self, character: str) -> Glyph | None:
        drawn = self.drawings.get(character) or self.drawings.get(LOOKALIKES.get(character, ""))
        if drawn or self.closed:
            return drawn
        if accented := compose(character, self.drawings):
            return accented
        if icon := emoji_icons().get(character):
            return self._on_baseline(icon.drawings[8])
        rows = fallback.find(character) or _symbols().get(character)
        return self._on_baseline(rows) if rows else None

    def _on_baseline(self, rows: Grid) -> Glyph:
        """A picture lower than the cell floats in its middle."""
        spare = self.height - len(rows)
        return Glyph(rows, top=spare if spare < 0 else (spare + 1) // 2)


@cache
def _symbols() -> dict[str, Grid]:
    """Signs and emoji that all fonts share. A heading's word lists all that one picture serves."""
    blocks = read_blocks(__package__, "faces/symbols.txt")
    named = (pair for block in blocks for pair in zip(*block, strict=True))
    return {character: grid for characters, grid in named for character in characters}


@cache
def load_font(name: FontName) -> Font:
    if name == "numerals":
        return Font(name, height=18, space=13, gap=0, closed=True)
    if name == "small":
        return Font("compact", name, height=5, space=2, gap=1, closed=False)
    if name == "compact":
        return Font(name, height=5, space=3, gap=1, closed=False)
    return Font(name, height=7, space=5, gap=1, closed=False)
