"""A small chart: a line or bars."""

from typing import Literal

from pydantic import Field

from pixelwright.pixels.clip import Array
from pixelwright.pixels.colors import Color, round_half_up
from pixelwright.scene.anchors import Area, Box
from pixelwright.scene.charts import Scaled, share_of, spread
from pixelwright.scene.element import ColoredElement, Drawing, Surface
from pixelwright.scene.sizing import Measurement, Pair
from pixelwright.scene.stamp import Stamp

MAX_VALUES = 10_000
MAX_SIDE = 4096
_ZERO_LINE = (0x50, 0x50, 0x50, 0xFF)


class SparklineElement(ColoredElement, Scaled):
    keeps_to_window = True
    needed_alone = ("x", "y", "w", "h")

    type: Literal["sparkline"]
    w: int | None = Field(None, ge=2, le=MAX_SIDE)
    h: int | None = Field(None, ge=2, le=MAX_SIDE)
    data: list[float] = Field(min_length=2, max_length=MAX_VALUES)
    color: Color = "#64c8ff"
    kind: Literal["line", "bar"] = "line"

    def measure(self, room: Pair) -> Measurement:
        w, h = min(16, room[0]), min(8, room[1])
        return Measurement((w, h), (min(w, 2), min(h, 2)), (True, True))

    def settle(self, w: int, h: int) -> Pair:
        return min(w, MAX_SIDE), min(h, MAX_SIDE)

    def draw(self, surface: Surface) -> Drawing:
        x, y, w, h = self.bounds(surface)
        area = surface.window.cut(x, y, w, h)
        if not (area.width and area.height):
            return Drawing(Box(x, y, w, h), Stamp.over(area))
        least, most = self.scale(self.data, self.kind == "bar")
        shares = [share_of(value, least, most) for value in self.data]
        crosses = least < 0 < most and min(self.data) < 0 < max(self.data)
        # The chart's own rows and columns, with row 0 at its top.
        part = Area(area.left - x, area.top - y, area.right - x, area.bottom - y)
        zero = h - 1 - round_half_up(share_of(0, least, most) * (h - 1))
        if self.kind == "line":
            ink = _line(shares, w, h, part)
        else:
            # Level bars below zero hang from it, as they do beside bars above it.
            hangs = crosses or least == min(self.data) == max(self.data) < 0 == most
            ink = _bars(shares, w, h, part, zero if hangs else None, surface.slot is not None)
        stamp = Stamp.of(area, ink, surface.color(self.color))
        if crosses and part.top <= zero < part.bottom:
            row = stamp.pixels[zero - part.top]
            row[row[:, 3] == 0] = _ZERO_LINE
        return Drawing(Box(x, y, w, h), stamp)


def _line(shares: list[float], w: int, h: int, part: Area) -> Array:
    from pixelwright.scene.strokes import trace

    ys = (h - 1 - round_half_up(share * (h - 1)) for share in shares)
    return trace(list(zip(spread(len(shares), w), ys, strict=True)), part)


def _bars(shares: list[float], w: int, h: int, part: Area, zero: int | None, spans: bool) -> Array:
    """From the bottom, or from the `zero` row. If it `spans`, spare LEDs go between the bars."""
    import numpy as np

    if len(shares) > w:
        shares = [shares[k] for k in spread(w, len(shares))]
    pitch = w // len(shares)
    width = max(1, pitch - 1)
    lefts = spread(len(shares), w - width + 1) if spans else range(0, w, pitch)
    tops, bottoms = [h] * w, [0] * w
    for left, share in zip(lefts, shares, strict=False):
        if zero is None:
            top, bottom = h - max(1, round_half_up(share * h)), h - 1
        else:
            top, bottom = sorted((zero, h - 1 - round_half_up(share * (h - 1))))
        tops[left : left + width], bottoms[left : left + width] = [top] * width, [bottom] * width
    rows, columns = np.arange(part.top, part.bottom)[:, np.newaxis], slice(part.left, part.right)
    ink: Array = (rows >= tops[columns]) & (rows <= bottoms[columns])
    return ink
