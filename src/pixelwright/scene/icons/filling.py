"""An SVG path as LEDs: lit where the pixel's centre is inside it, by the even-odd rule."""

from functools import lru_cache

import numpy as np

from pixelwright.pixels.clip import Mask
from pixelwright.scene.icons.svg_path import read_path, read_view_box


def path_mask(data: str, view_box: str, width: int, height: int) -> Mask:
    """A read-only array of `height` x `width`, over which the view box is stretched."""
    return _fill(data, tuple(read_view_box(view_box)), width, height)


# A path and its mask have limits, so this keeps 5 MB at most.
@lru_cache(maxsize=64)
def _fill(data: str, view_box: tuple[float, ...], width: int, height: int) -> Mask:
    (left, top, across, down), outlines = view_box, read_path(data)
    starts = [point for outline in outlines for point in outline]
    ends = [point for outline in outlines for point in (*outline[1:], outline[0])]
    edges = np.array([starts, ends], np.complex128)
    # Half a pixel back, so that pixel centres lie on whole numbers.
    x0, x1 = (edges.real - left) * width / across - 0.5
    y0, y1 = (edges.imag - top) * height / down - 0.5

    # One entry for each time that an edge crosses the centre line of a row.
    first, past = np.ceil(np.sort([y0, y1], axis=0)).clip(0, height).astype(np.intp)
    counts = past - first
    edge = np.arange(len(counts)).repeat(counts)
    rows = np.arange(len(edge)) - (counts.cumsum() - counts - first)[edge]
    x = x0[edge] + (rows - y0[edge]) / (y1 - y0)[edge] * (x1 - x0)[edge]
    columns = np.ceil(x).clip(0, width).astype(np.intp)

    crossings = np.bincount(rows * (width + 1) + columns, minlength=height * (width + 1))
    mask: Mask = crossings.reshape(height, -1).cumsum(axis=1)[:, :width] % 2 == 1
    mask.flags.writeable = False
    return mask
