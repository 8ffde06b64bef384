"""A bar filled in proportion to a value."""

from typing import Literal

from pixelwright.pixels.colors import Color, parse_color, round_half_up
from pixelwright.scene.anchors import Box
from pixelwright.scene.element import Drawing, SizedElement, Surface
from pixelwright.scene.sizing import Measurement, Pair
from pixelwright.scene.stamp import WORD, Stamp, opaque
from pixelwright.scene.text.layout import TextBlock, lay_out
from pixelwright.scene.text.style import Text
from pixelwright.scene.themes import PALETTES, PaletteName

_ON_DARK, _ON_BRIGHT = opaque((0xC8, 0xC8, 0xC8)), opaque((0, 0, 0))
# Red, green and blue, squared, to luminance from 0 to 1.
_LUMINANCE = (0.2126 / 255**2, 0.7152 / 255**2, 0.0722 / 255**2)
# Above this, black stands out more than the light grey does.
_BRIGHT = 0.14


class ProgressElement(SizedElement):
    keeps_to_window = True
    needed_alone = ("x", "y", "w", "h")

    type: Literal["progress"]
    value: float
    max: float
    color: Color = "#00c864"
    palette: PaletteName | None = None
    track_color: Color = "#1e1e1e"
    label: Text = ""

    def measure(self, room: Pair) -> Measurement:
        w, h = min(16, room[0]), min(7 if self.label else 3, room[1])
        return Measurement((w, h), (min(w, 2), min(h, 5 if self.label else 1)), (True, False))

    def draw(self, surface: Surface) -> Drawing:
        x, y, w, h = self.bounds(surface)
        label = lay_out(self.label, font="compact") if self.label else None
        # The label may be larger than its bar, unless a container has put neighbours beside it.
        wide, tall = (max(w, label.width), max(h, label.height)) if label else (w, h)
        remark = None
        if surface.slot and (wide, tall) != (w, h):
            remark = f"the label is left out, since it needs a bar of {wide}×{tall}."
            label, wide, tall = None, w, h
        stamp = Stamp.over(surface.window.cut(x + (w - wide) // 2, y + (h - tall) // 2, wide, tall))
        stamp.fill(x, y, w, h, parse_color(self.track_color))
        if self.palette:
            stamp.ramp(x, y, self._filled(w), h, PALETTES[self.palette]._replace(direction="h"))
        else:
            stamp.fill(x, y, self._filled(w), h, parse_color(self.color))
        if label:
            _letter(stamp, label, x + (w - label.width) // 2, y + (h - label.height) // 2)
        return Drawing(
            Box(x, y, w, h), stamp, missing=label.missing if label else "", remark=remark
        )

    def _filled(self, w: int) -> int:
        if self.value <= 0 or self.max <= 0:
            return 0
        return round_half_up(min(self.value, self.max) / self.max * w)


def _letter(stamp: Stamp, label: TextBlock, x: int, y: int) -> None:
    """Each LED of the label is black or light, whichever stands out from the bar below it."""
    import numpy as np

    height, width = stamp.pixels.shape[:2]
    for line, down in zip(label.lines, label.tops, strict=False):
        left, top = x + label.indent(line, "center") - stamp.left, y + down - stamp.top
        if left < width and top < height and left + line.width > 0 and top + line.height > 0:
            below = stamp.pixels[max(top, 0) : top + line.height, max(left, 0) : left + line.width]
            ink = line.mask[max(-top, 0) :, max(-left, 0) :][: len(below), : below.shape[1]]
            bright = np.square(below[..., :3], dtype=np.float32) @ _LUMINANCE > _BRIGHT
            below.view(WORD)[..., 0][ink] = np.where(bright[ink], _ON_BRIGHT, _ON_DARK)
