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
    across, down = (max(1, (_SHEET_SIDE + GUTTER) // (side + GUTTER)) for side in clip.size)
    tiles = clip.frames[spread(len(clip), across * down)]
    # As near to a square sheet as the shape of a tile allows.
    columns = min(math.ceil(math.sqrt(len(tiles) * across / down)), len(tiles))
    grid = zip((columns, math.ceil(len(tiles) / columns)), clip.size, strict=True)
    scale = min((_SHEET_SIDE - GUTTER * (count - 1)) // (count * side) for count, side in grid)
    return encode_png(lay_out(tiles, columns, max(1, scale)))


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
