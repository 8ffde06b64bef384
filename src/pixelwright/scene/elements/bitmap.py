"""Pixel art typed as rows of hex digits."""

from typing import Annotated, Literal

from pydantic import Field

from pixelwright.pixels.colors import Color, parse_color
from pixelwright.scene.anchors import WholeX, WholeY
from pixelwright.scene.element import Drawing, Element, Surface
from pixelwright.scene.sizing import Measurement, Pair
from pixelwright.scene.stamp import Stamp

MAX_ROWS = 1024
MAX_COLUMNS = 2048


class BitmapElement(Element):
    needed_alone = ("x", "y")

    type: Literal["bitmap"]
    x: WholeX = 0
    y: WholeY = 0
    rows: list[Annotated[str, Field(max_length=MAX_COLUMNS)]] = Field(max_length=MAX_ROWS)
    palette: list[Color] = Field(max_length=256)

    def measure(self, room: Pair) -> Measurement:
        return Measurement.rigid(*self.settle(*room))

    def settle(self, w: int, h: int) -> Pair:
        return max(map(len, self.rows), default=0), len(self.rows)

    def draw(self, surface: Surface) -> Drawing:
        import numpy as np

        inks = bytearray(b"\xff" * 4 * 128)
        for letter in b" .":
            inks[4 * letter + 3] = 0
        for digit, color in enumerate(self.palette[:16]):
            for letter in b"%x%X" % (digit, digit):
                inks[4 * letter : 4 * letter + 3] = parse_color(color)
        width, height = self.settle(0, 0)
        letters = "".join(row.ljust(width) for row in self.rows).encode("ascii", "replace")
        grid = np.frombuffer(letters, np.uint8).reshape(height, width)
        pixels = np.frombuffer(inks, np.uint8).reshape(-1, 4).take(grid, axis=0)
        box = surface.place(self.x, self.y, width, height)
        return Drawing(box, Stamp(int(box.x), int(box.y), pixels))
