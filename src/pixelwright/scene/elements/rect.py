"""A rectangle: filled, with a border, or both."""

from typing import Annotated, Literal, Self

from pydantic import model_validator

from pixelwright.pixels.colors import Color, parse_color
from pixelwright.scene.anchors import Box, Length
from pixelwright.scene.background import LinearGradient
from pixelwright.scene.element import ColoredElement, Drawing, SizedElement, Surface
from pixelwright.scene.sizing import Measurement, Pair
from pixelwright.scene.stamp import Stamp
from pixelwright.scene.terse import Terse


class RectElement(ColoredElement, SizedElement):
    keeps_to_window = True
    needed_alone = ("x", "y", "w", "h")

    type: Literal["rect"]
    color: Color | None = None
    gradient: Annotated[LinearGradient, Terse()] | None = None
    border_color: Color | None = None
    stroke_width: Length | None = None

    @model_validator(mode="after")
    def _has_a_border_to_widen(self) -> Self:
        if self.stroke_width and not self.border_color:
            raise ValueError("`strokeWidth` needs `borderColor`")
        return self

    def measure(self, room: Pair) -> Measurement:
        return Measurement((min(1, room[0]), min(1, room[1])), (0, 0), (True, True))

    def draw(self, surface: Surface) -> Drawing:
        x, y, w, h = self.bounds(surface)
        stamp = Stamp.over(surface.window.cut(x, y, w, h))
        if self.gradient:
            stamp.ramp(x, y, w, h, self.gradient.fill)
        elif color := surface.tint or (self.color and parse_color(self.color)):
            stamp.fill(x, y, w, h, color)
        if self.border_color:
            border, width = parse_color(self.border_color), self.stroke_width or 1
            stamp.fill(x, y, w, width, border)
            stamp.fill(x, y + h - width, w, width, border)
            stamp.fill(x, y, width, h, border)
            stamp.fill(x + w - width, y, width, h, border)
        return Drawing(Box(x, y, w, h), stamp)
