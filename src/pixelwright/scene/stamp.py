"""An element's pixels, drawn once and then laid on every frame."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.colors import Rgb
from pixelwright.scene.anchors import Area
from pixelwright.scene.background import Fill

# A whole RGBA pixel. numpy moves one several times faster than four bytes.
WORD = np.dtype("<u4")


@dataclass(eq=False, slots=True)
class Stamp:
    """RGBA `pixels`, not premultiplied, whose corner is at `left`, `top` before any offset."""

    left: int
    top: int
    pixels: Pixels

    @staticmethod
    def blank(left: int, top: int, width: int, height: int) -> "Stamp":
        return Stamp(left, top, np.zeros((height, width, 4), np.uint8))

    @staticmethod
    def over(area: Area) -> "Stamp":
        left, top, right, bottom = area
        return Stamp.blank(left, top, right - left, bottom - top)

    @staticmethod
    def of(left: int, top: int, coverage: NDArray[Any], colors: Rgb | Pixels) -> "Stamp":
        """`coverage` is booleans, or alpha bytes. `colors` broadcasts to (height, width, 3)."""
        pixels = np.empty((*coverage.shape, 4), np.uint8)
        if isinstance(colors, tuple):
            pixels.view(WORD).fill(opaque(colors))
        else:
            pixels[..., :3] = colors
        pixels[..., 3] = -coverage.view(np.uint8) if coverage.dtype == bool else coverage
        return Stamp(left, top, pixels)

    def fill(self, x: int, y: int, w: int, h: int, color: Rgb) -> None:
        """Paint whatever part of a rectangle, in panel coordinates, lies on the stamp."""
        self._part(x, y, w, h).fill(opaque(color))

    def ramp(self, x: int, y: int, w: int, h: int, fill: Fill) -> None:
        """As `fill`, shaded from the rectangle's first row or column to its last."""
        part, skipped, length = self._part(x, y, w, h), self.left - x, w
        if fill.direction == "v":
            part, skipped, length = part.swapaxes(0, 1), self.top - y, h
        part[:] = _ramp(fill, max(skipped, 0), part.shape[1], length)

    def _part(self, x: int, y: int, w: int, h: int) -> NDArray[np.uint32]:
        x, y = x - self.left, y - self.top
        return self.pixels.view(WORD)[max(y, 0) : max(y + h, 0), max(x, 0) : max(x + w, 0)]


def opaque(color: Rgb) -> int:
    """The colour as a `WORD`."""
    return color[0] | color[1] << 8 | color[2] << 16 | 0xFF000000


def shades(fill: Fill, shares: NDArray[Any]) -> Pixels:
    """The opaque RGBA colour at each of `shares`, from 0 at the fill's start to 1 at its end."""
    start, end = np.array([(*fill.start, 255), (*fill.end, 255)], float)
    colors: Pixels = (start + (end - start) * shares[..., np.newaxis] + 0.5).astype(np.uint8)
    return colors


@lru_cache(maxsize=128)
def _ramp(fill: Fill, first: int, count: int, length: int) -> NDArray[np.uint32]:
    return shades(fill, np.arange(first, first + count) / max(length - 1, 1)).view(WORD)
