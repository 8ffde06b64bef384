"""Letter grids: one-bit pictures typed with `#` and `.`, as fonts and icons keep them."""

from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from pixelwright.pixels.clip import Mask

Grid = tuple[str, ...]


class Glyph(NamedTuple):
    rows: Grid
    # Where the first row lies, counted from the top of the font's cell; negative is above it.
    top: int = 0

    @property
    def width(self) -> int:
        return len(self.rows[0])

    @property
    def bottom(self) -> int:
        return self.top + len(self.rows)

    def trimmed(self) -> "Glyph":
        """Without the blank rows above and below the ink."""
        inked = [y for y, row in enumerate(self.rows) if "#" in row] or [0]
        return Glyph(self.rows[inked[0] : inked[-1] + 1], self.top + inked[0])


def read_blocks(package: str, path: str) -> Iterator[tuple[list[str], list[Grid]]]:
    """Each block of a packaged file: the words of its first line, and the grids below them.

    Blank lines part blocks, and `//` starts a comment line. Grids stand side by side, and one
    may end before those to its left do.
    """
    text = files(package).joinpath(path).read_text(encoding="utf-8")
    for block in text.split("\n\n"):
        lines = [line.split() for line in block.splitlines() if not line.startswith("//")]
        if lines:
            heading, *rows = lines
            columns = range(len(rows[0]))
            yield heading, [tuple(row[k] for row in rows if k < len(row)) for k in columns]


def to_mask(grid: Grid) -> Mask:
    """A read-only array, true where the grid has ink."""
    import numpy as np

    letters = np.frombuffer("".join(grid).encode("ascii"), np.uint8)
    mask: Mask = letters.reshape(len(grid), len(grid[0])) == ord("#")
    mask.flags.writeable = False
    return mask
