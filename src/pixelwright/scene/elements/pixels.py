"""Single LEDs."""

from typing import Literal

from pydantic import Field

from pixelwright.models import CamelRequest
from pixelwright.pixels.colors import Color
from pixelwright.scene.anchors import Area, Box, Coordinate
from pixelwright.scene.element import ColoredElement, Drawing, Surface
from pixelwright.scene.stamp import WORD, Stamp, opaque

MAX_POINTS = 16_384


class Point(CamelRequest):
    x: Coordinate
    y: Coordinate
    color: Color


class PixelsElement(ColoredElement):
    keeps_to_window = True

    type: Literal["pixels"]
    data: list[Point] = Field(max_length=MAX_POINTS)

    def draw(self, surface: Surface) -> Drawing:

        if not self.data:
            return Drawing(Box(0, 0, 0, 0), Stamp.over(Area(0, 0, 0, 0)))
        xs, ys = [point.x for point in self.data], [point.y for point in self.data]
        x, y = min(xs), min(ys)
        w, h = max(xs) - x + 1, max(ys) - y + 1
        left, top, right, bottom = area = surface.window.cut(x, y, w, h)
        stamp = Stamp.over(area)
        words = stamp.pixels.view(WORD)
        for point in self.data:
            if left <= point.x < right and top <= point.y < bottom:
                words[point.y - top, point.x - left, 0] = opaque(surface.color(point.color))
        return Drawing(Box(x, y, w, h), stamp)
