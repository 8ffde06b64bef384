"""A game's screen, fitted to a panel."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelwright.pixels.clip import Pixels, enlarge
from pixelwright.pixels.size import Size
from pixelwright.render.game.request import Fit

Floats = NDArray[np.float32]

# How far the eye is from equal care for red, green and blue.
_CHANNEL_WEIGHTS = np.array([0.3, 0.5, 0.2], np.float32)


class Camera:
    """`follow` holds the expressions for the x and y to keep in the middle, where given."""

    def __init__(self, fit: Fit, size: Size, follow: tuple[str | None, str | None]) -> None:
        self._fit = fit
        self._size = size
        self._follow = follow
        self._seen: dict[str, float] = {}

    @property
    def expressions(self) -> list[str]:
        return [expression for expression in self._follow if expression]

    @property
    def never_seen(self) -> list[str]:
        """The expressions that have not yet been a number."""
        return [expression for expression in self.expressions if expression not in self._seen]

    def aim(self, values: Mapping[str, Any]) -> None:
        """While the player is gone, as between lives, the camera stays where it was."""
        for expression, value in values.items():
            if type(value) in (int, float):
                self._seen[expression] = max(-1e6, min(value, 1e6))

    def shoot(self, screen: Pixels) -> Pixels:
        height, width = screen.shape[:2]
        size = self._size
        if self._fit == "follow":
            x, y = (self._seen.get(expression or "") for expression in self._follow)
            return _window(screen, size, x, y)
        scales = Fraction(size.width, width), Fraction(size.height, height)
        if self._fit == "cover":
            if (scale := max(scales)) >= 1:
                return _window(enlarge(screen, math.ceil(scale)), size)
            middle = Size(*(round(length / scale) for length in size))
            return shrink(_window(screen, middle), size.height, size.width)
        if (scale := min(scales)) >= 1:
            return _window(enlarge(screen, math.floor(scale)), size)
        rows, columns = (max(1, round(length * scale)) for length in (height, width))
        return _window(shrink(screen, rows, columns), size)


def shrink(picture: Pixels, rows: int, columns: int) -> Pixels:
    """Each LED averages its pixels, favouring those that stand out from their surroundings.

    Picking one pixel would lose a bullet or a line, and a plain average would dim it to nothing.
    The idea is that of Weber and others, "Rapid, Detail-Preserving Image Downscaling" (2016).
    """
    pixels = picture.astype(np.float32)
    tops = np.arange(rows) * pixels.shape[0] // rows
    lefts = np.arange(columns) * pixels.shape[1] // columns
    heights = np.diff(tops, append=pixels.shape[0])
    widths = np.diff(lefts, append=pixels.shape[1])

    def totals(values: Floats) -> Floats:
        summed: Floats = np.add.reduceat(np.add.reduceat(values, tops, 0), lefts, 1)
        return summed

    areas = np.outer(heights, widths).astype(np.float32)[..., None]
    surroundings = _blur(totals(pixels) / areas).repeat(heights, 0).repeat(widths, 1)
    weights = (np.square(pixels - surroundings) @ _CHANNEL_WEIGHTS + 1)[..., None]
    shrunk: Pixels = (totals(pixels * weights) / totals(weights) + 0.5).astype(np.uint8)
    return shrunk


def _blur(cells: Floats) -> Floats:
    padded = np.pad(cells, ((1, 1), (1, 1), (0, 0)), mode="edge")
    rows = padded[:-2] + padded[1:-1] + padded[2:]
    blurred: Floats = (rows[:, :-2] + rows[:, 1:-1] + rows[:, 2:]) / 9
    return blurred


def _window(picture: Pixels, size: Size, x: float | None = None, y: float | None = None) -> Pixels:
    """The part around a point, or the middle, kept within the picture; black where it lacks."""

    def spans(length: int, side: int, middle: float | None) -> tuple[slice, slice]:
        if length <= side:
            margin = (side - length) // 2
            return slice(margin, margin + length), slice(None)
        start = (length - side) // 2 if middle is None else math.floor(middle) - side // 2
        start = max(0, min(start, length - side))
        return slice(None), slice(start, start + side)

    to_rows, from_rows = spans(picture.shape[0], size.height, y)
    to_columns, from_columns = spans(picture.shape[1], size.width, x)
    window = np.zeros((size.height, size.width, 3), np.uint8)
    window[to_rows, to_columns] = picture[from_rows, from_columns]
    return window
