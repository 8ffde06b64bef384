"""A disc or a ring."""

import math
from typing import Literal, Self

from pydantic import model_validator

from pixelwright.pixels.colors import Color
from pixelwright.scene.anchors import Box, Coordinate, Length
from pixelwright.scene.element import ColoredElement, Drawing, Surface
from pixelwright.scene.stamp import Stamp


class CircleElement(ColoredElement):
    keeps_to_window = True

    type: Literal["circle"]
    cx: Coordinate
    cy: Coordinate
    radius: Length
    color: Color = "white"
    fill: bool = True
    stroke_width: Length | None = None
    antialias: bool | None = None

    @model_validator(mode="after")
    def _strokes_only_rings(self) -> Self:
        if self.fill and (self.stroke_width, self.antialias) != (None, None):
            raise ValueError("`strokeWidth` and `antialias` are for a ring: add `fill: false`")
        return self

    def draw(self, surface: Surface) -> Drawing:
        import numpy as np

        from pixelwright.scene.strokes import coverage, offsets

        radius, width, soft = self.radius, self.stroke_width or 1, bool(self.antialias)
        reach = math.ceil(radius + (width + soft) / 2) - 1
        x, y, side = self.cx - reach, self.cy - reach, 2 * reach + 1
        area = surface.window.cut(x, y, side, side)
        across, down = map(abs, offsets(area, self.cx, self.cy))
        spare = radius * radius - across * across - down * down
        if soft or width > 1:
            ink = coverage(np.hypot(across, down) - radius, width, soft)
        else:
            # The midpoint algorithm's test, so that a disc ends exactly on its own ring.
            further = np.maximum(across, down)
            ink = spare > -further
            if not self.fill:
                ink &= spare <= further
        stamp = Stamp.of(area, ink, surface.color(self.color))
        return Drawing(Box(x, y, side, side), stamp)
