"""One character's picture."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from pixelwright.scene.grids import Grid, to_mask

if TYPE_CHECKING:
    from pixelwright.scene.grids import Mask


@dataclass(frozen=True)
class Glyph:
    rows: Grid
    # Where the first row lies, counted from the top of the font's cell; negative is above it.
    top: int = 0

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def bottom(self) -> int:
        return self.top + len(self.rows)

    @cached_property
    def mask(self) -> "Mask":
        return to_mask(self.rows)

    def trimmed(self) -> "Glyph":
        """Without the blank rows above and below the ink."""
        inked = [y for y, row in enumerate(self.rows) if "#" in row] or [0]
        return Glyph(self.rows[inked[0] : inked[-1] + 1], self.top + inked[0])
