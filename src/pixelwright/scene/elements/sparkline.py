"""A small chart, stretched between its least and its greatest value."""

from typing import Literal

from pydantic import Field

from pixelwright.pixels.clip import Array
from pixelwright.pixels.colors import Color, round_half_up
from pixelwright.scene.anchors import Area, Box, Coordinate
from pixelwright.scene.element import ColoredElement, Drawing, Surface
from pixelwright.scene.stamp import Stamp

MAX_VALUES = 10_000
MAX_SIDE = 4096


class SparklineElement(ColoredElement):
    keeps_to_window = True

    type: Literal["sparkline"]
    x: Coordinate
    y: Coordinate
    w: int = Field(ge=2, le=MAX_SIDE)
    h: int = Field(ge=2, le=MAX_SIDE)
    data: list[float] = Field(min_length=2, max_length=MAX_VALUES)
    color: Color = "#64c8ff"
    kind: Literal["line", "bar"] = "line"

    def draw(self, surface: Surface) -> Drawing:

        area = surface.window.cut(self.x, self.y, self.w, self.h)
        # Halved, the range of any two floats is itself finite.
        least, most = min(self.data) / 2, max(self.data) / 2
        shares = [(value / 2 - least) / (most - least or 1) for value in self.data]
        ink = self._line(shares, area) if self.kind == "line" else self._bars(shares, area)
        stamp = Stamp.of(area, ink, surface.color(self.color))
        return Drawing(Box(self.x, self.y, self.w, self.h), stamp)

    def _line(self, shares: list[float], area: Area) -> Array:
        from pixelwright.scene.strokes import trace

        bottom = self.y + self.h - 1
        xs = (self.x + x for x in _spread(len(shares), self.w))
        ys = (bottom - round_half_up(share * (self.h - 1)) for share in shares)
        return trace(list(zip(xs, ys, strict=True)), area)

    def _bars(self, shares: list[float], area: Area) -> Array:
        import numpy as np

        if len(shares) > self.w:
            shares = [shares[k] for k in _spread(self.w, len(shares))]
        pitch = self.w // len(shares)
        heights = np.zeros(self.w, int)
        bars = heights[: pitch * len(shares)].reshape(-1, pitch)
        bars[:, : max(1, pitch - 1)].T[:] = [max(1, round_half_up(s * self.h)) for s in shares]
        levels = self.y + self.h - np.arange(area.top, area.bottom)[:, np.newaxis]
        return heights[area.left - self.x :][: area.width] >= levels


def _spread(count: int, places: int) -> list[int]:
    """`count` of the places, from the first to the last."""
    return [round_half_up(k * (places - 1) / (count - 1)) for k in range(count)]
