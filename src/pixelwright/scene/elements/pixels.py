"""Single LEDs."""

from typing import Literal

from pydantic import Field

from pixelwright.models import CamelRequest
from pixelwright.pixels.colors import Color
from pixelwright.scene.anchors import Box, Coordinate
from pixelwright.scene.element import ColoredElement, Drawing, Stage

MAX_POINTS = 16_384


class Point(CamelRequest):
    x: Coordinate
    y: Coordinate
    color: Color


class PixelsElement(ColoredElement):
    keeps_to_window = True

    type: Literal["pixels"]
    data: list[Point] = Field(max_length=MAX_POINTS)

    def draw(self, stage: Stage) -> Drawing:
        from pixelwright.scene.stamp import Stamp

        if not self.data:
            return Drawing(Box(0, 0, 0, 0), Stamp.blank(0, 0, 0, 0))
        xs, ys = [point.x for point in self.data], [point.y for point in self.data]
        x, y = min(xs), min(ys)
        w, h = max(xs) - x + 1, max(ys) - y + 1
        left, top, right, bottom = area = stage.window.cut(x, y, w, h)
        stamp = Stamp.over(area)
        for point in self.data:
            if left <= point.x < right and top <= point.y < bottom:
                stamp.pixels[point.y - top, point.x - left] = (*stage.color(point.color), 255)
        return Drawing(Box(x, y, w, h), stamp)
