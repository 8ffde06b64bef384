"""Laid-out text onto an RGBA picture."""

from bisect import bisect_left, bisect_right
from functools import lru_cache

import numpy as np

from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.colors import BLACK, Rgb, ramp
from pixelwright.scene.text.layout import Line, TextBlock
from pixelwright.scene.text.style import Look
from pixelwright.scene.themes import Palette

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
    rows, columns = np.arange(top - 1, bottom + 1) - y, np.arange(left - 1, right + 1) - x
    ink = line.mask.take(columns // line.scale, 1, mode="clip")
    ink = ink.take(rows // line.scale, 0, mode="clip")
    ink[(rows < 0) | (rows >= line.height)] = False
    ink[:, (columns < 0) | (columns >= line.width)] = False

    window = picture[top:bottom, left:right]
    if look.shadow:
        window[ink[:-2, :-2]] = (*SHADOW, 255)[:channels]
    if look.outline:
        wide = ink[:, :-2] | ink[:, 1:-1] | ink[:, 2:]
        window[wide[:-2] | wide[1:-1] | wide[2:]] = (*BLACK, 255)[:channels]
    colors = row_colors(look.ink, line.height).take(rows[1:-1], 0, mode="clip")
    np.copyto(window, colors[:, None, :channels], where=ink[1:-1, 1:-1, None])


@lru_cache(maxsize=256)
def row_colors(ink: Rgb | Palette, rows: int) -> Pixels:
    """An opaque RGBA colour for each row, from the top."""
    colors = np.full((rows, 4), 255, np.uint8)
    colors[:, :3] = ramp(ink.start, ink.end, rows) if isinstance(ink, Palette) else ink
    colors.flags.writeable = False
    return colors
