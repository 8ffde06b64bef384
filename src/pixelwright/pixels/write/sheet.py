"""Previews: a still enlarged, or an animation laid out as one sheet."""

import math

import numpy as np

from pixelwright.pixels.clip import Clip, Pixels, enlarge, spread
from pixelwright.pixels.write.png import encode_png

PREVIEW_SCALE = 8
GUTTER = 2
GUTTER_GREY = 0x30
_SHEET_SIDE = 512


def preview_png(clip: Clip) -> bytes:
    if len(clip) == 1:
        return encode_png(clip.frames[0], PREVIEW_SCALE)
    side = max(clip.width, clip.height)
    most_tiles = max(1, (_SHEET_SIDE + GUTTER) // (side + GUTTER)) ** 2
    tiles = clip.frames[spread(len(clip), most_tiles)]
    columns = math.ceil(math.sqrt(len(tiles)))
    scale = max(1, (_SHEET_SIDE - GUTTER * (columns - 1)) // (columns * side))
    return encode_png(lay_out(tiles, columns, scale))


def lay_out(tiles: Pixels, columns: int, scale: int = 1) -> Pixels:
    """Equal RGB tiles, row by row, with grey gutters and no outer border."""
    height, width = tiles.shape[1] * scale, tiles.shape[2] * scale
    rows = math.ceil(len(tiles) / columns)
    shape = (rows * (height + GUTTER) - GUTTER, columns * (width + GUTTER) - GUTTER, 3)
    sheet = np.full(shape, GUTTER_GREY, np.uint8)
    for number, tile in enumerate(tiles):
        top, left = number // columns * (height + GUTTER), number % columns * (width + GUTTER)
        sheet[top : top + height, left : left + width] = enlarge(tile, scale)
    return sheet
