"""The unit of shaped text."""

from collections.abc import Sequence
from typing import NamedTuple

from pixelwright.scene.grids import Glyph


class Cluster(NamedTuple):
    """Characters that are drawn together and never parted, such as a letter and its marks."""

    # The index of the first of them in the text.
    start: int
    # Its width, with the gap to its right.
    advance: int
    # Pictures by their x in the cluster. Here `top` counts from just below the baseline.
    parts: Sequence[tuple[int, Glyph]] = ()
    # A character that no font has, and that is drawn as `?`.
    missing: str = ""

    @staticmethod
    def of(start: int, glyph: Glyph, ascent: int, missing: str = "") -> "Cluster":
        """One picture from a face that has `ascent` rows above its baseline."""
        return Cluster(
            start, glyph.width + 1, [(0, Glyph(glyph.rows, glyph.top - ascent))], missing
        )
