"""A bar filled in proportion to a value."""

from typing import Literal

from pixelwright.pixels.colors import Color, parse_color, round_half_up
from pixelwright.scene.anchors import Box, Coordinate, Length
from pixelwright.scene.element import Drawing, Element, Surface
from pixelwright.scene.stamp import Stamp
from pixelwright.scene.text.layout import lay_out
from pixelwright.scene.text.style import Look, Text
from pixelwright.scene.themes import PALETTES, PaletteName

_FILL = (0x00, 0xC8, 0x64)
_LABEL = Look((0xC8, 0xC8, 0xC8))


class ProgressElement(Element):
    keeps_to_window = True

    type: Literal["progress"]
    x: Coordinate
    y: Coordinate
    w: Length
    h: Length
    value: float
    max: float
    palette: PaletteName | None = None
    track_color: Color = "#1e1e1e"
    label: Text = ""

    def draw(self, surface: Surface) -> Drawing:
        from pixelwright.scene.text.paint import paint_text

        x, y, w, h = self.x, self.y, self.w, self.h
        label = lay_out(self.label, font="compact") if self.label else None
        # The label may be larger than its bar.
        wide, tall = (max(w, label.width), max(h, label.height)) if label else (w, h)
        area = surface.window.cut(x + (w - wide) // 2, y + (h - tall) // 2, wide, tall)
        stamp = Stamp.over(area)
        stamp.fill(x, y, w, h, parse_color(self.track_color))
        if self.palette:
            stamp.ramp(x, y, self._filled(), h, PALETTES[self.palette]._replace(direction="h"))
        else:
            stamp.fill(x, y, self._filled(), h, _FILL)
        if label:
            left, top = x + (w - label.width) // 2, y + (h - label.height) // 2
            paint_text(stamp.pixels, label, left - area.left, top - area.top, _LABEL, "center")
        return Drawing(Box(x, y, w, h), stamp, missing=label.missing if label else "")

    def _filled(self) -> int:
        if self.value <= 0 or self.max <= 0:
            return 0
        return round_half_up(min(self.value, self.max) / self.max * self.w)
