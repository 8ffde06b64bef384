"""Text measured and broken into lines. Every length is in LEDs, with the scale applied."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from pixelwright.errors import InvalidArguments
from pixelwright.pixels.clip import Mask
from pixelwright.scene.grids import Glyph, to_mask
from pixelwright.scene.text.accents import is_accented
from pixelwright.scene.text.characters import name_characters, split_lines
from pixelwright.scene.text.fonts import NUMERALS, Font, FontName, load_font

# Between lines, whatever the scale.
LINE_GAP = 1

# Chinese and Japanese have no spaces: a line may break beside any of their characters,
# though not before closing punctuation or after an opening bracket.
_UNSPACED = (range(0x3001, 0x3130), range(0x3400, 0xA000), range(0xFF01, 0xFF61))
_NEVER_FIRST = "、。，．！？：；）」』】〉》ー々ゃゅょっャュョッ,.!?:;)%"
_NEVER_LAST = "（「『【〈《("


class Line:
    """One row of glyphs: as tall as the font's cell, unless some glyph reaches out of it."""

    def __init__(self, text: str, font: Font, scale: int) -> None:
        found = [font.glyph(character) for character in text]
        lacking = (character for character, glyph in zip(text, found, strict=True) if not glyph)
        self.text = text
        self.scale = scale
        # Each character that is drawn as `?`, once.
        self.missing = "".join(dict.fromkeys(lacking))
        if self.missing and font.closed:
            raise InvalidArguments(
                f"The numerals font cannot draw {name_characters(self.missing)}.",
                hint=f"It has only {NUMERALS}. Use the standard font with style.scale for others.",
            )
        self._glyphs = [glyph or font.drawings["?"] for glyph in found]
        self._gap = font.gap
        self._top = min([0, *(glyph.top for glyph in self._glyphs)])
        self._bottom = max([font.height, *(glyph.bottom for glyph in self._glyphs)])
        advance = sum(glyph.width + font.gap for glyph in self._glyphs)
        self.width = max(0, advance - font.gap) * scale
        self.height = (self._bottom - self._top) * scale
        # From the top of the line to the bottom of its capitals.
        self.baseline = (font.ascent - self._top) * scale
        # Whether it reads from right to left.
        self.rtl = False

    @property
    def accent_height(self) -> int:
        """How far accents reach above the font's cell."""
        if not self._top:
            return 0
        pairs = zip(self.text, self._glyphs, strict=True)
        return self.scale * max(
            [0, *(-glyph.top for letter, glyph in pairs if is_accented(letter))]
        )

    @cached_property
    def mask(self) -> Mask:
        """The ink, before scaling."""
        cells = []
        for glyph in self._glyphs:
            blank = ("." * glyph.width,)
            above, below = glyph.top - self._top, self._bottom - glyph.bottom
            cells.append(blank * above + glyph.rows + blank * below)
        rows = tuple(map(("." * self._gap).join, zip(*cells, strict=True)))
        return to_mask(rows or ("",) * (self._bottom - self._top))


@dataclass(frozen=True)
class TextBlock:
    lines: Sequence[Line]

    @cached_property
    def width(self) -> int:
        return max((line.width for line in self.lines), default=0)

    @property
    def height(self) -> int:
        return max(0, self.tops[-1] - LINE_GAP)

    @cached_property
    def tops(self) -> list[int]:
        """Each line's y in the block, and last the y that one more line would have."""
        return [0, *accumulate(line.height + LINE_GAP for line in self.lines)]

    @cached_property
    def missing(self) -> str:
        """Each character that is drawn as `?`, once."""
        return "".join(dict.fromkeys("".join(line.missing for line in self.lines)))

    @property
    def baseline(self) -> int:
        """From the top of the block to the first line's baseline."""
        return self.lines[0].baseline if self.lines else 0

    @property
    def rtl(self) -> bool:
        """Whether the first line with any text reads from right to left."""
        return next((line.rtl for line in self.lines if line.width), False)

    def raised(self, y: float) -> float:
        """The top for text placed at `y`: accents rise above `y` as far as the panel has room."""
        return y - min(self.lines[0].accent_height, int(y)) if self.lines and y > 0 else y

    def indent(self, line: Line, align: str) -> int:
        """A line's x in the block. `align` is left, center or right."""
        spare = self.width - line.width
        return {"center": spare // 2, "right": spare}.get(align, 0)


def lay_out(
    text: str, font: FontName = "standard", scale: int = 1, wrap: int | None = None
) -> TextBlock:
    """Break `text` at its newlines and, if `wrap` is a width, at words too."""
    face = load_font(font)
    lines = split_lines(text)
    if wrap is not None:
        lines = [part for line in lines for part in [*_wrapped(line, face, wrap // scale)] or [""]]
    return TextBlock([Line(line, face, scale) for line in lines])


def _wrapped(text: str, font: Font, room: int) -> Iterator[str]:
    """Fill each line greedily. A word longer than a line is cut where it runs out of room."""
    glyphs: list[Glyph] = [font.glyph(character) or font.drawings["?"] for character in text]
    start = 0
    while start < len(text):
        end, used = start, -font.gap
        while end < len(text) and (used := used + font.gap + glyphs[end].width) <= room:
            end += 1
        end = max(end, start + 1)
        if end >= len(text):
            yield text[start:]
            return
        end = next((at for at in range(end, start, -1) if _may_break(text, at)), end)
        if line := text[start:end].rstrip(" "):
            yield line
        start = end
        while start < len(text) and text[start] == " ":
            start += 1


def _may_break(text: str, at: int) -> bool:
    before, after = text[at - 1], text[at]
    if " " in (before, after):
        return True
    if after in _NEVER_FIRST or before in _NEVER_LAST:
        return False
    if before in "-–—/":
        # Not between a minus sign and its number.
        return at > 1 and text[at - 2].isalpha()
    return any(ord(side) in block for side in (before, after) for block in _UNSPACED)
