"""An element's pixels, drawn once and then laid on every frame."""

from dataclasses import dataclass

from pixelwright.pixels.clip import Array, Pixels
from pixelwright.pixels.colors import Rgb
from pixelwright.scene.anchors import Area
from pixelwright.scene.background import Fill

# A whole RGBA pixel. numpy moves one several times faster than four bytes.
WORD = "<u4"


@dataclass(eq=False, slots=True)
class Stamp:
    """RGBA `pixels`, not premultiplied, whose corner is at `left`, `top` before any offset."""

    left: int
    top: int
    pixels: Pixels

    @staticmethod
    def over(area: Area) -> "Stamp":
        import numpy as np

        left, top, right, bottom = area
        return Stamp(left, top, np.zeros((bottom - top, right - left, 4), np.uint8))

    @staticmethod
    def of(area: Area, coverage: Array, colors: Rgb | Pixels) -> "Stamp":
        """`coverage` is booleans, or alpha bytes. `colors` broadcasts to (height, width, 3)."""
        stamp = Stamp.over(area)
        if isinstance(colors, tuple):
            stamp.pixels.view(WORD).fill(opaque(colors))
        else:
            stamp.pixels[..., :3] = colors
        stamp.pixels[..., 3] = -coverage.view("u1") if coverage.dtype == bool else coverage
        return stamp

    def fill(self, x: int, y: int, w: int, h: int, color: Rgb) -> None:
        """Paint whatever part of a rectangle, in panel coordinates, lies on the stamp."""
        self._part(x, y, w, h).fill(opaque(color))

    def ramp(self, x: int, y: int, w: int, h: int, fill: Fill) -> None:
        """As `fill`, shaded from the rectangle's first row or column to its last."""
        part, skipped, length = self._part(x, y, w, h), self.left - x, w
        if fill.direction == "v":
            part, skipped, length = part.swapaxes(0, 1), self.top - y, h
        first = max(skipped, 0)
        part[:] = fill.ramp(length, range(first, first + part.shape[1])).view(WORD)

    def _part(self, x: int, y: int, w: int, h: int) -> Array:
        x, y = x - self.left, y - self.top
        return self.pixels.view(WORD)[max(y, 0) : max(y + h, 0), max(x, 0) : max(x + w, 0)]


def opaque(color: Rgb) -> int:
    """The colour as a `WORD`."""
    return color[0] | color[1] << 8 | color[2] << 16 | 0xFF000000
