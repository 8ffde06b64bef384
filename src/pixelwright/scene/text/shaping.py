"""Lines that are more than one glyph after another: joined, reordered or set in a font file."""

import unicodedata
from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from itertools import groupby
from typing import TYPE_CHECKING, Literal

import numpy as np

from pixelwright.scene.grids import Glyph, read_blocks, to_mask
from pixelwright.scene.text import arabic
from pixelwright.scene.text.clusters import Cluster
from pixelwright.scene.text.direction import MIRRORED, Levels, visual_order
from pixelwright.scene.text.fonts import Font
from pixelwright.scene.text.installed import installed_font, script_of

if TYPE_CHECKING:
    from pixelwright.scene.text.font_file import FontFile

    Source = FontFile | Literal["arabic", "built-in"]

# The em of an installed font, by the rows of the built-in font that it stands beside.
_INSTALLED_SIZES = {7: 13, 5: 11}
_mask = lru_cache(maxsize=2048)(to_mask)


def shape(text: str, font: Font, levels: Levels) -> list[Cluster]:
    """The clusters of one line, in the order of the text."""
    clusters: list[Cluster] = []
    start = 0
    for (source, _, level), run in groupby(_runs(text, font, levels)):
        end, rtl = start + len([*run]), level % 2 == 1
        if source == "arabic":
            clusters += arabic.join(text, start, end)
        elif source == "built-in":
            shown = (at for at in range(start, end) if not _is_unseen(text[at]))
            clusters += (_built_in(at, text[at], font, rtl=rtl) for at in shown)
        else:
            mirrored = text if source.shapes or not rtl else text.translate(str.maketrans(MIRRORED))
            clusters += source.shape(mirrored, start, end, rtl=rtl)
        start = end
    return clusters


def arrange(clusters: Sequence[Cluster], levels: Levels, ascent: int) -> Glyph:
    """The whole line as one picture, in a cell that has `ascent` rows above its baseline."""
    pen, parts = 0, []
    for index in visual_order([levels.each[cluster.start] for cluster in clusters]):
        parts += [(pen + x, glyph) for x, glyph in clusters[index].parts]
        pen += clusters[index].advance
    left = min([0, *(x for x, _ in parts)])
    right = max([pen, *(x + glyph.width for x, glyph in parts)])
    top = min([-1, *(glyph.top for _, glyph in parts)])
    bottom = max([0, *(glyph.bottom for _, glyph in parts)])
    ink = np.zeros((bottom - top, right - left), np.bool_)
    for x, glyph in parts:
        window = ink[glyph.top - top : glyph.bottom - top, x - left : x - left + glyph.width]
        window |= _mask(glyph.rows)
    # The gap after the last glyph is no part of the line.
    width = max(0, pen - 1 - left, *(np.flatnonzero(ink.any(axis=0))[-1:] + 1))
    letters = np.where(ink[:, :width], np.uint8(ord("#")), np.uint8(ord(".")))
    return Glyph(tuple(row.tobytes().decode() for row in letters), top + ascent)


def _runs(text: str, font: Font, levels: Levels) -> Iterator[tuple["Source", str, int]]:
    """For each character, what must be the same throughout a run: source, script and level."""
    run: tuple[Source, str, int] | None = None
    for character, level in zip(text, levels.each, strict=True):
        # Marks and joiners stay with their letter, unless that would lose a script's vowel.
        if run is None or not _is_unseen(character) or script_of(character) not in (None, run[1]):
            script = script_of(character) or ("Arabic" if character in arabic.LETTERS else "")
            run = _source(character, script, font), script, level
        yield run


def _source(character: str, script: str, font: Font) -> "Source":
    if font.file and font.file.has(character) and (font.file.shapes or script != "Arabic"):
        return font.file
    if script == "Arabic":
        return "arabic"
    if not script or font.glyph(character):
        return "built-in"
    file = installed_font(script, _INSTALLED_SIZES[font.rows])
    return file if file and file.has(character) else "built-in"


def _is_unseen(character: str) -> bool:
    """Direction marks and joiners, and vowel points, for which there are too few LEDs."""
    return unicodedata.category(character) in ("Mn", "Cf")


def _built_in(at: int, character: str, font: Font, *, rtl: bool) -> Cluster:
    if glyph := font.glyph(MIRRORED.get(character, character) if rtl else character):
        # Arabic letters stand close, and a full space would tear a phrase apart.
        return Cluster.of(at, Glyph(("..",)) if rtl and character == " " else glyph, font.rows)
    if glyph := _hebrew(font.rows).get(character):
        return Cluster.of(at, glyph, font.rows)
    if glyph := arabic.sign(character):
        return Cluster.of(at, glyph, arabic.ASCENT)
    return Cluster.of(at, font.drawings["?"], font.rows, missing=character)


@cache
def _hebrew(rows: int) -> dict[str, Glyph]:
    face, top = ("hebrew", 0) if rows == 7 else ("hebrew-small", -1)
    blocks = read_blocks(__package__, f"faces/{face}.txt")
    return {
        name: Glyph(grid, top).trimmed()
        for block in blocks
        for name, grid in zip(*block, strict=True)
    }
