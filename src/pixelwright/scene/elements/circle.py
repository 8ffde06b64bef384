"""A disc or a ring."""

import math
from typing import Literal, Self

from pydantic import model_validator

from pixelwright.pixels.colors import Color
from pixelwright.scene.anchors import Box, Coordinate, Length
from pixelwright.scene.element import ColoredElement, Drawing, Surface, square_extent
from pixelwright.scene.sizing import Measurement, Pair
from pixelwright.scene.stamp import Stamp


class CircleElement(ColoredElement):
    keeps_to_window = True
    needed_alone = ("cx", "cy", "radius")

    type: Literal["circle"]
    cx: Coordinate | None = None
    cy: Coordinate | None = None
    radius: Length | None = None
    color: Color = "white"
    fill: bool = True
    stroke_width: Length | None = None
    antialias: bool | None = None

    @model_validator(mode="after")
    def _strokes_only_rings(self) -> Self:
        if self.fill and (self.stroke_width, self.antialias) != (None, None):
            raise ValueError("`strokeWidth` and `antialias` are for a ring: add `fill: false`")
        return self

    @property
    def corner(self) -> tuple[int | None, int | None]:
        reach = self._reach(self.radius) if self.radius else None
        x, y = (None if at is None or reach is None else at - reach for at in (self.cx, self.cy))
        return x, y

    def measure(self, room: Pair) -> Measurement:
        return (
            Measurement.rigid(*self.settle(*room))
            if self.radius
            else square_extent(self.fixed, room)
        )

    def settle(self, w: int, h: int) -> Pair:
        side = (
            2 * self._reach(self.radius) + 1
            if self.radius
            else max(0, (min(w, h) - 1) // 2 * 2 + 1)
        )
        return side, side

    def _reach(self, radius: int) -> int:
        """From the centre to the outermost LED."""
        return math.ceil(radius + ((self.stroke_width or 1) + bool(self.antialias)) / 2) - 1

    def draw(self, surface: Surface) -> Drawing:
        import numpy as np

        from pixelwright.scene.strokes import coverage, offsets

        width, soft = self.stroke_width or 1, bool(self.antialias)
        if surface.slot:
            x, y, side = surface.slot[:3]
            reach = side // 2
            radius = self.radius or max(0, reach - self._reach(0))
        else:
            radius = self.radius or 0
            reach = self._reach(radius)
            x, y, side = (self.cx or 0) - reach, (self.cy or 0) - reach, 2 * reach + 1
        area = surface.window.cut(x, y, side, side)
        across, down = map(abs, offsets(area, x + reach, y + reach))
        spare = radius * radius - across * across - down * down
        if soft or width > 1:
            ink = coverage(np.hypot(across, down) - radius, width, soft)
        else:
            # The midpoint algorithm's test, so that a disc ends exactly on its own ring.
            further = np.maximum(across, down)
            ink = spare > -further if radius else further == 0
            if not self.fill:
                ink &= spare <= further
        stamp = Stamp.of(area, ink, surface.color(self.color))
        return Drawing(Box(x, y, side, side), stamp)
