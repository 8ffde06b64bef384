"""A straight line, with both of its ends."""

import math
from typing import Literal

from pixelwright.pixels.clip import Array
from pixelwright.pixels.colors import Color
from pixelwright.scene.anchors import Area, Box, Coordinate, Length
from pixelwright.scene.element import ColoredElement, Drawing, Surface
from pixelwright.scene.sizing import Measurement, Pair
from pixelwright.scene.stamp import Stamp

# Up to this many LEDs, a wide line is drawn whole, so that its box is exactly its ink's.
_LARGEST_MEASURED = 192 * 192


class LineElement(ColoredElement):
    keeps_to_window = True

    type: Literal["line"]
    x0: Coordinate
    y0: Coordinate
    x1: Coordinate
    y1: Coordinate
    color: Color = "white"
    stroke_width: Length = 1
    antialias: bool = False

    @property
    def corner(self) -> Pair:
        return self._bounds()[:2]

    def measure(self, room: Pair) -> Measurement:
        return Measurement.rigid(*self.settle(*room))

    def settle(self, w: int, h: int) -> Pair:
        bounds = self._bounds()
        return bounds.width, bounds.height

    def draw(self, surface: Surface) -> Drawing:
        from pixelwright.scene.strokes import inked, trace

        bounds = self._bounds()
        if slot := surface.slot:
            dx, dy = slot.x - bounds.left, slot.y - bounds.top
            ends = {"x0": self.x0 + dx, "y0": self.y0 + dy, "x1": self.x1 + dx, "y1": self.y1 + dy}
            return self.model_copy(update=ends).draw(surface._replace(slot=None))
        area = surface.window.cut(bounds.left, bounds.top, bounds.width, bounds.height)
        if self.stroke_width == 1 and not self.antialias:
            ink = trace([(self.x0, self.y0), (self.x1, self.y1)], area)
        elif bounds.width * bounds.height > _LARGEST_MEASURED:
            ink = self._stroke(area)
        else:
            area, ink = bounds, self._stroke(bounds)
            bounds = inked(ink, area)
        stamp = Stamp.of(area, ink, surface.color(self.color))
        return Drawing(Box(bounds.left, bounds.top, bounds.width, bounds.height), stamp)

    def _heading(self) -> tuple[float, float, float]:
        """A unit vector along the line, and its length."""
        run, rise = self.x1 - self.x0, self.y1 - self.y0
        length = math.hypot(run, rise)
        return (run / length, rise / length, length) if length else (1, 0, 0)

    def _cap(self) -> float:
        """How far the stroke passes each end: half an LED, or enough to square a lone point."""
        return 0.5 if (self.x0, self.y0) != (self.x1, self.y1) else self.stroke_width / 2

    def _bounds(self) -> Area:
        left, right = sorted((self.x0, self.x1))
        top, bottom = sorted((self.y0, self.y1))
        if self.stroke_width == 1:
            return Area(left, top, right + 1, bottom + 1)
        run, rise, _ = map(abs, self._heading())
        half = (self.stroke_width + self.antialias) / 2
        wider, taller = int(half * rise + self._cap() * run), int(half * run + self._cap() * rise)
        return Area(left - wider, top - taller, right + wider + 1, bottom + taller + 1)

    def _stroke(self, area: Area) -> Array:
        from pixelwright.scene.strokes import coverage, offsets

        run, rise, length = self._heading()
        x, y = offsets(area, self.x0, self.y0)
        along, aside = x * run + y * rise, y * run - x * rise
        # An even width has a spare LED. It goes above or to the left, whichever end comes first.
        if (run if abs(run) >= abs(rise) else -rise) < 0:
            aside = -aside
        between = (along >= -self._cap()) & (along < length + self._cap())
        ink: Array = coverage(aside, self.stroke_width, self.antialias) * between
        return ink
