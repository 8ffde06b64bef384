"""Text measured and broken into lines. Every length is in LEDs, with the scale applied."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import accumulate
from typing import TYPE_CHECKING

from pixelwright.errors import InvalidArguments
from pixelwright.pixels.clip import Mask
from pixelwright.scene.grids import to_mask
from pixelwright.scene.text.accents import is_accented
from pixelwright.scene.text.characters import (
    name_characters,
    needs_shaping,
    plain_letters,
    split_lines,
)
from pixelwright.scene.text.fonts import NUMERALS, Font, FontName, load_font

if TYPE_CHECKING:
    from pixelwright.scene.text.direction import Levels

# Between lines, whatever the scale.
LINE_GAP = 1

# Chinese and Japanese have no spaces: a line may break beside any of their characters,
# though not before closing punctuation or after an opening bracket.
_UNSPACED = (range(0x3001, 0x3130), range(0x3400, 0xA000), range(0xFF01, 0xFF61))
_NEVER_FIRST = "、。，．！？：；）」』】〉》ー々ゃゅょっャュョッ,.!?:;)%"
_NEVER_LAST = "（「『【〈《("
# Thai has no spaces either. These vowels and signs stay with the consonant beside them.
_THAI_LEADING = "เแโใไ"
_THAI_TRAILING = "ะาำๆฯ"


class Line:
    """One row of glyphs: as tall as the font's cell, unless some glyph reaches out of it."""

    def __init__(self, text: str, font: Font, scale: int, levels: "Levels | None" = None) -> None:
        """A line that needs shaping comes with its `levels`, and is then one wide glyph."""
        self.text = text
        self.scale = scale
        self._font = font
        lacking: Iterable[str]
        if levels is None:
            found = [font.glyph(character) for character in text]
            lacking = (character for character, glyph in zip(text, found, strict=True) if not glyph)
            self.glyphs = [glyph or font.drawings["?"] for glyph in found]
        else:
            from pixelwright.scene.text.shaping import arrange, shape

            clusters = shape(text, font, levels)
            lacking = (cluster.missing for cluster in clusters)
            self.glyphs = [arrange(clusters, levels, font.ascent)]
        # Each character that is drawn as `?`, once.
        self.missing = "".join(dict.fromkeys(lacking))
        if self.missing and font.closed:
            raise InvalidArguments(
                f"The numerals font cannot draw {name_characters(self.missing)}.",
                hint=f"It has only {NUMERALS}. Use the standard font with style.scale for others.",
            )
        self._gap = font.gap
        self._top = min([0, *(glyph.top for glyph in self.glyphs)])
        self._bottom = max([font.height, *(glyph.bottom for glyph in self.glyphs)])
        advance = sum(glyph.width + font.gap for glyph in self.glyphs)
        self.width = max(0, advance - font.gap) * scale
        self.height = (self._bottom - self._top) * scale
        # From the top of the line to the bottom of its capitals.
        self.baseline = (font.ascent - self._top) * scale
        # Whether it reads from right to left.
        self.rtl = levels is not None and levels.base == 1

    @property
    def accent_height(self) -> int:
        """How far accents reach above the font's cell."""
        if not self._top:
            return 0
        accented = filter(None, map(self._font.glyph, filter(is_accented, self.text)))
        if self._font.file and any(map(is_accented, self.text)):
            return self.scale * -self._top
        return self.scale * max([0, *(-glyph.top for glyph in accented)])

    @cached_property
    def mask(self) -> Mask:
        """The ink, before scaling."""
        cells = []
        for glyph in self.glyphs:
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
    text: str, font: FontName | Font = "standard", scale: int = 1, wrap: int | None = None
) -> TextBlock:
    """Break `text` at its newlines and, if `wrap` is a width, at words too."""
    face = load_font(font) if isinstance(font, str) else font
    room = None if wrap is None else wrap // scale
    lines: list[Line] = []
    for paragraph in split_lines(text):
        if paragraph and (face.file or (needs_shaping(paragraph) and not face.closed)):
            lines += _shaped_lines(paragraph, face, scale, room)
        elif room is None:
            lines.append(Line(paragraph, face, scale))
        else:
            glyphs = (face.glyph(character) or face.drawings["?"] for character in paragraph)
            advances = [glyph.width + face.gap for glyph in glyphs]
            spans = [*_wrapped(paragraph, advances, room + face.gap)] or [(0, 0)]
            lines += (Line(paragraph[start:end], face, scale) for start, end in spans)
    return TextBlock(lines)


def _shaped_lines(paragraph: str, font: Font, scale: int, room: int | None) -> list[Line]:
    """Directions are found for the whole paragraph, and each line is then joined and ordered."""
    from pixelwright.scene.text.direction import find_levels
    from pixelwright.scene.text.shaping import shape

    text = plain_letters(paragraph)
    levels = find_levels(text)

    @cache
    def line(start: int, end: int) -> Line:
        return Line(text[start:end], font, scale, levels.part(start, end))

    if room is None:
        return [line(0, len(text))]
    advances = [0] * len(text)
    for cluster in shape(text, font, levels):
        advances[cluster.start] += cluster.advance
    spans = _wrapped(text, advances, room + font.gap, lambda *at: line(*at).width <= room * scale)
    return [line(*span) for span in spans] or [line(0, 0)]


def _wrapped(
    text: str, advances: Sequence[int], room: int, fits: Callable[[int, int], bool] | None = None
) -> Iterator[tuple[int, int]]:
    """Where each line starts and ends. A word longer than a line is cut where room runs out.

    A character with no advance belongs to the one before it. `fits` has the last word on a
    line, since a letter may be wider at the end of one.
    """
    start = 0
    while start < len(text):
        limit, used = start, 0
        while limit < len(text) and (used := used + advances[limit]) <= room:
            limit += 1
        while True:
            end = _line_end(text, advances, start, limit)
            last = end if end == len(text) else start + len(text[start:end].rstrip(" "))
            if fits is None or end > limit or fits(start, last):
                break
            limit = end - 1
        if last > start:
            yield start, last
        start = end
        while start < len(text) and text[start] == " ":
            start += 1


def _line_end(text: str, advances: Sequence[int], start: int, limit: int) -> int:
    """The best place to break at or before `limit`, or failing that the first one after."""
    if limit == len(text):
        return limit
    places = [at for at in range(limit, start, -1) if advances[at]]
    for allowed in (_may_break, _may_cut):
        if end := next((at for at in places if allowed(text, at)), None):
            return end
    later = (at for at in range(start + 1, len(text)) if advances[at])
    return places[0] if places else next(later, len(text))


def _may_cut(text: str, at: int) -> bool:
    return text[at - 1] not in _THAI_LEADING and text[at] not in _THAI_TRAILING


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
