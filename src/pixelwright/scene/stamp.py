"""An element's pixels, drawn once and then laid on every frame."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.colors import Rgb
from pixelwright.scene.anchors import Area
from pixelwright.scene.background import Fill


@dataclass(frozen=True, eq=False)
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
        return Stamp.blank(area.left, area.top, area.width, area.height)

    @staticmethod
    def of(left: int, top: int, coverage: NDArray[Any], colors: Rgb | Pixels) -> "Stamp":
        """`coverage` is booleans, or alpha bytes. `colors` broadcasts to (height, width, 3)."""
        pixels = np.empty((*coverage.shape, 4), np.uint8)
        pixels[..., :3] = colors
        pixels[..., 3] = coverage * np.uint8(255) if coverage.dtype == bool else coverage
        return Stamp(left, top, pixels)

    def fill(self, x: int, y: int, w: int, h: int, color: Rgb) -> None:
        """Paint whatever part of a rectangle, in panel coordinates, lies on the stamp."""
        x, y = x - self.left, y - self.top
        self.pixels[max(y, 0) : max(y + h, 0), max(x, 0) : max(x + w, 0)] = (*color, 255)

    def ramp(self, x: int, y: int, w: int, h: int, fill: Fill) -> None:
        """As `fill`, shaded from the rectangle's first row or column to its last."""
        x, y = x - self.left, y - self.top
        part = self.pixels[max(y, 0) : max(y + h, 0), max(x, 0) : max(x + w, 0)]
        if fill.direction == "v":
            part, x, w = part.swapaxes(0, 1), y, h
        steps = np.arange(part.shape[1]) + max(-x, 0)
        part[..., :3] = shades(fill.start, fill.end, steps / max(w - 1, 1))
        part[..., 3] = 255


def shades(start: Rgb, end: Rgb, shares: NDArray[Any]) -> Pixels:
    """The colour at each of `shares`, from 0 at `start` to 1 at `end`."""
    first = np.array(start)
    mixed = first + (np.array(end) - first) * shares[..., np.newaxis]
    colors: Pixels = (mixed + 0.5).astype(np.uint8)
    return colors
