"""Where in a picture something is."""

import numpy as np
from numpy.typing import NDArray

from pixelwright.game.contract.results import Region


def bounds(marked: NDArray[np.bool_], left: int = 0, top: int = 0) -> Region | None:
    """The box around what is marked in a grid whose corner is at `left`, `top`."""
    rows, columns = np.flatnonzero(marked.any(axis=1)), np.flatnonzero(marked.any(axis=0))
    if not len(rows):
        return None
    x, y, right, bottom = int(columns[0]), int(rows[0]), int(columns[-1]), int(rows[-1])
    return Region(x=left + x, y=top + y, w=right - x + 1, h=bottom - y + 1)
