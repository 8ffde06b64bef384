"""Laid-out text onto an RGBA picture."""

from bisect import bisect_left, bisect_right

import numpy as np

from pixelwright.pixels.clip import Mask, Pixels
from pixelwright.pixels.colors import BLACK, Rgb
from pixelwright.scene.background import Fill
from pixelwright.scene.text.layout import Line, TextBlock
from pixelwright.scene.text.style import Look

SHADOW: Rgb = (0x14, 0x0F, 0x0A)
# How far shadow and outline reach beyond the text's box.
MARGIN = 1


def paint_text(
    picture: Pixels, block: TextBlock, x: int, y: int, look: Look, align: str = "left"
) -> None:
    """Paint the block with its top left corner at (x, y). Only what shows costs time."""
    first = max(0, bisect_left(block.tops, -y) - 1)
    last = bisect_right(block.tops, len(picture) - y)
    for line, top in zip(block.lines[first:last], block.tops[first:last], strict=False):
        paint_line(picture, line, x + block.indent(line, align), y + top, look)


def paint_line(picture: Pixels, line: Line, x: int, y: int, look: Look) -> None:
    """Shadow, outline, then ink. `picture` is RGB or RGBA."""
    height, width, channels = picture.shape
    top, bottom = max(y - MARGIN, 0), min(y + line.height + MARGIN, height)
    left, right = max(x - MARGIN, 0), min(x + line.width + MARGIN, width)
    if top >= bottom or left >= right or not line.width:
        return
    # The ink of the window and of a ring around it, which may cast shadow or outline into it.
    ink = _ink(line, left - 1 - x, top - 1 - y, right + 1 - x, bottom + 1 - y)
    window = picture[top:bottom, left:right]
    if look.shadow:
        window[ink[:-2, :-2]] = (*SHADOW, 255)[:channels]
    if look.outline:
        wide = ink[:, :-2] | ink[:, 1:-1] | ink[:, 2:]
        window[wide[:-2] | wide[1:-1] | wide[2:]] = (*BLACK, 255)[:channels]
    first, last = max(top, y), min(bottom, y + line.height)
    if isinstance(look.ink, Fill):
        colors = look.ink.ramp(line.height)[first - y : last - y, None, :channels]
    else:
        colors = np.array((*look.ink, 255)[:channels], np.uint8)
    where = ink[1 + first - top : 1 + last - top, 1:-1, None]
    np.copyto(picture[first:last, left:right], colors, where=where)


def _ink(line: Line, left: int, top: int, right: int, bottom: int) -> Mask:
    """A part of the scaled line, which overlaps it and may reach beyond it."""
    ink = np.zeros((bottom - top, right - left), np.bool_)
    x0, y0, x1, y1 = max(left, 0), max(top, 0), min(right, line.width), min(bottom, line.height)
    if line.scale == 1:
        part = line.mask[y0:y1, x0:x1]
    else:
        part = line.mask.take(np.arange(x0, x1) // line.scale, 1)
        part = part.take(np.arange(y0, y1) // line.scale, 0)
    ink[y0 - top : y1 - top, x0 - left : x1 - left] = part
    return ink
