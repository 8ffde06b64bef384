"""Single LEDs."""

from typing import Annotated, Literal

from pydantic import Field

from pixelwright.models import CamelRequest
from pixelwright.pixels.colors import Color
from pixelwright.scene.anchors import Box, Coordinate
from pixelwright.scene.element import ColoredElement, Drawing, Surface
from pixelwright.scene.sizing import Measurement, Pair
from pixelwright.scene.stamp import WORD, Stamp, opaque
from pixelwright.scene.terse import Terse

MAX_POINTS = 16_384


class Point(CamelRequest):
    x: Coordinate
    y: Coordinate
    color: Color


class PixelsElement(ColoredElement):
    keeps_to_window = True

    type: Literal["pixels"]
    data: list[Annotated[Point, Terse()]] = Field(max_length=MAX_POINTS)

    @property
    def corner(self) -> Pair:
        return self._bounds()[:2]

    def measure(self, room: Pair) -> Measurement:
        return Measurement.rigid(*self.settle(*room))

    def settle(self, w: int, h: int) -> Pair:
        return self._bounds()[2:]

    def draw(self, surface: Surface) -> Drawing:
        first_x, first_y, w, h = self._bounds()
        x, y = surface.slot[:2] if surface.slot else (first_x, first_y)
        area = surface.window.cut(x, y, w, h)
        left, top = area.left + first_x - x, area.top + first_y - y
        right, bottom = left + area.width, top + area.height
        stamp = Stamp.over(area)
        words = stamp.pixels.view(WORD)
        for point in self.data:
            if left <= point.x < right and top <= point.y < bottom:
                words[point.y - top, point.x - left, 0] = opaque(surface.color(point.color))
        return Drawing(Box(x, y, w, h), stamp)

    def _bounds(self) -> tuple[int, int, int, int]:
        if not self.data:
            return 0, 0, 0, 0
        xs, ys = [point.x for point in self.data], [point.y for point in self.data]
        x, y = min(xs), min(ys)
        return x, y, max(xs) - x + 1, max(ys) - y + 1
