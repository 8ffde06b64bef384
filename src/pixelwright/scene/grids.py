"""Letter grids: one-bit pictures typed with `#` and `.`, as fonts and icons keep them."""

from collections.abc import Iterator
from importlib.resources import files
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Mask = NDArray[np.bool_]

Grid = tuple[str, ...]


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


def to_mask(grid: Grid) -> "Mask":
    """A read-only array, true where the grid has ink."""
    import numpy as np

    letters = np.frombuffer("".join(grid).encode("ascii"), np.uint8)
    mask: Mask = letters.reshape(len(grid), -1) == ord("#")
    mask.flags.writeable = False
    return mask
