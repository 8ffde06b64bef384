"""An arc that is lit as far as a value."""

import math
from typing import Literal, Self

from pydantic import model_validator

from pixelwright.pixels.colors import Color, parse_color
from pixelwright.scene.anchors import Box, Length
from pixelwright.scene.charts import share_of
from pixelwright.scene.element import ColoredElement, Drawing, SizedElement, Surface, square_extent
from pixelwright.scene.sizing import Measurement, Pair
from pixelwright.scene.stamp import Stamp
from pixelwright.scene.text.layout import TextBlock, lay_out
from pixelwright.scene.text.style import Look, Text
from pixelwright.scene.text_box import sizes_from
from pixelwright.scene.themes import PALETTES, PaletteName

# Clockwise from the lower left, with a quarter left open below.
_SWEEP = 1.5 * math.pi


class GaugeElement(ColoredElement, SizedElement):
    keeps_to_window = True

    type: Literal["gauge"]
    value: float
    min: float = 0
    max: float = 100
    color: Color = "#00c864"
    palette: PaletteName | None = None
    track_color: Color = "#303030"
    stroke_width: Length | None = None
    label: Text = ""

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        if self.min >= self.max:
            raise ValueError("`min` must be less than `max`, which is 100 unless given")
        return self

    @property
    def needs_slot(self) -> bool:
        return True

    def measure(self, room: Pair) -> Measurement:
        return square_extent(self.fixed, room)

    def draw(self, surface: Surface) -> Drawing:
        import numpy as np

        from pixelwright.scene.strokes import offsets
        from pixelwright.scene.text.paint import paint_text

        x, y, w, h = self.bounds(surface)
        side = min(w, h)
        left, top = x + (w - side) // 2, y + (h - side) // 2
        area = surface.window.cut(x, y, w, h)
        stroke = self.stroke_width or max(1, round(side / 8))
        label = self._label(side - 2 * stroke) if self.label else None
        if label and not self.stroke_width:
            # On a small panel, the arc makes way for its label.
            stroke = max(1, min(stroke, int(side - 1 - math.hypot(label.width, label.height)) // 2))
        across, down = (part - (side - 1) / 2 for part in offsets(area, left, top))
        reach = np.hypot(across, down)
        along = np.arctan2(across, -down) / _SWEEP + 0.5
        arc = (reach <= side / 2) & (reach > side / 2 - stroke) & (abs(along - 0.5) <= 0.5 + 1e-9)
        stamp = Stamp.of(area, arc, parse_color(self.track_color))
        if share := share_of(self.value, self.min, self.max):
            lit = arc & (along <= share + 1e-9)
            if self.palette:
                stamp.pixels[lit] = PALETTES[self.palette].shades(along[lit].clip(0, 1))
            else:
                stamp.pixels[lit] = (*surface.color(self.color), 255)
        if not label:
            return Drawing(Box(x, y, w, h), stamp)
        at = left + (side - label.width) // 2, top + (side - label.height) // 2
        paint_text(stamp.pixels, label, at[0] - area.left, at[1] - area.top, Look(), "center")
        return Drawing(Box(x, y, w, h), stamp, missing=label.missing)

    def _label(self, hollow: int) -> TextBlock:
        """In the largest font that keeps clear of the arc."""
        for font, scale in sizes_from("standard", min(8, max(1, hollow // 14))):
            # Enlarged, the five-row fonts are too coarse beside a smooth arc.
            if font != "standard" and scale > 1:
                continue
            block = lay_out(self.label, font, scale)
            if math.hypot(block.width, block.height) <= hollow - 1:
                break
        return block
