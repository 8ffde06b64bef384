"""Several frames as one picture, each with its number above it."""

import math
from collections.abc import Sequence

import numpy as np

from pixelwright.game.process.outcome import Screen
from pixelwright.pixels.clip import Pixels, enlarge

_BACKGROUND, _INK = 0x20, 0xE8
_GUTTER = 4
_WIDEST = 1100
# Three pixels wide and five high, a row to each octal digit.
_DIGITS = (0o75557, 0o26227, 0o71747, 0o71317, 0o55711, 0o74717, 0o74757, 0o71122, 0o75757, 0o75717)
_DIGIT_SCALE = 2
_LABEL_HEIGHT = 5 * _DIGIT_SCALE + 3


def contact_sheet(screens: Sequence[Screen], scale: int | None = None) -> Pixels:
    """RGB. Without a `scale`, small screens are enlarged as far as a model's eye has use for."""
    width, height = max(s.width for s in screens), max(s.height for s in screens)
    columns = min(len(screens), math.ceil(math.sqrt(len(screens))))
    scale = scale or max(1, min(_WIDEST // (columns * width), 320 // max(width, height)))
    label_width = 4 * _DIGIT_SCALE * max(len(str(screen.frame or 0)) for screen in screens)
    step_x = max(width * scale, label_width) + _GUTTER
    step_y = height * scale + _LABEL_HEIGHT + _GUTTER
    rows = math.ceil(len(screens) / columns)
    sheet = np.full((rows * step_y + _GUTTER, columns * step_x + _GUTTER, 3), _BACKGROUND, np.uint8)
    for number, screen in enumerate(screens):
        top, left = number // columns * step_y + _GUTTER, number % columns * step_x + _GUTTER
        _write_number(sheet[top:, left:], screen.frame or 0)
        tile, top = enlarge(screen.rgb(), scale), top + _LABEL_HEIGHT
        sheet[top : top + tile.shape[0], left : left + tile.shape[1]] = tile
    return sheet


def _write_number(canvas: Pixels, number: int) -> None:
    for place, digit in enumerate(str(number)):
        bits = np.array([int(bit) for bit in f"{_DIGITS[int(digit)]:015b}"], np.uint8)
        glyph = enlarge(bits.reshape(5, 3), _DIGIT_SCALE).astype(bool)
        left = place * 4 * _DIGIT_SCALE
        canvas[: glyph.shape[0], left : left + glyph.shape[1]][glyph] = _INK
