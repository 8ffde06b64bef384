"""Rows of numbers as a grid of shaded cells."""

from functools import cached_property
from typing import Annotated, Literal

from pydantic import Field, field_validator

from pixelwright.pixels.clip import Array, Pixels
from pixelwright.pixels.colors import Color, parse_color
from pixelwright.scene.anchors import Box
from pixelwright.scene.background import Fill
from pixelwright.scene.charts import Scaled, share_of, spread
from pixelwright.scene.element import ColoredElement, Drawing, Surface
from pixelwright.scene.sizing import Measurement, Pair
from pixelwright.scene.stamp import Stamp
from pixelwright.scene.themes import PALETTES, PaletteName

MAX_CELLS = 16_384
# The least value above `min` is shaded this far, so that it cannot be taken for none.
_FAINTEST = 0.2

_Row = Annotated[list[float | None], Field(max_length=MAX_CELLS)]


class HeatmapElement(ColoredElement, Scaled):
    keeps_to_window = True

    type: Literal["heatmap"]
    data: list[_Row] = Field(max_length=MAX_CELLS)
    color: Color = "#00e060"
    track_color: Color = "#1e1e1e"
    palette: PaletteName | Annotated[list[Color], Field(min_length=2, max_length=256)] | None = None
    gap: int | None = Field(None, ge=0, le=64)

    @field_validator("data")
    @classmethod
    def _within_the_limit(cls, rows: list[_Row]) -> list[_Row]:
        if len(rows) * max(map(len, rows), default=0) > MAX_CELLS:
            raise ValueError(f"give at most {MAX_CELLS:,} cells")
        return rows

    @property
    def needs_slot(self) -> bool:
        return True

    @cached_property
    def _counts(self) -> Pair:
        return max(map(len, self.data), default=0), len(self.data)

    def measure(self, room: Pair) -> Measurement:
        """With square cells, as large as they can be."""
        if not all(self._counts):
            return Measurement.rigid(0, 0)
        gap = self._gap(*room)
        cell = max(1, min((r + gap) // n - gap for r, n in zip(room, self._counts, strict=True)))
        w, h = (min(r, n * (cell + gap) - gap) for r, n in zip(room, self._counts, strict=True))
        return Measurement((w, h), (min(w, self._counts[0]), min(h, self._counts[1])))

    def draw(self, surface: Surface) -> Drawing:
        x, y, w, h = self.bounds(surface)
        area = surface.window.cut(x, y, w, h)
        if not (all(self._counts) and area.width and area.height):
            return Drawing(Box(x, y, w, h), Stamp.over(area))
        gap = self._gap(w, h)
        across = _cells(self._counts[0], w, gap)[area.left - x : area.right - x]
        down = _cells(self._counts[1], h, gap)[area.top - y : area.bottom - y]
        pixels = self._shades(surface)[down[:, None], across]
        return Drawing(Box(x, y, w, h), Stamp(area.left, area.top, pixels))

    def _gap(self, w: int, h: int) -> int:
        """Unless it is given, one LED where that leaves two for each cell."""
        roomy = w + 1 >= 3 * self._counts[0] and h + 1 >= 3 * self._counts[1]
        return int(roomy) if self.gap is None else self.gap

    def _shades(self, surface: Surface) -> Pixels:
        """Each cell's colour, with a clear last row and column for the gaps."""
        import numpy as np

        least, most = self.scale([v for row in self.data for v in row if v is not None], True)
        shares = np.full((self._counts[1] + 1, self._counts[0] + 1), -1.0)
        for k, row in enumerate(self.data):
            shares[k, : len(row)] = [-1 if v is None else share_of(v, least, most) for v in row]
        known, shares = shares >= 0, shares.clip(0)
        if isinstance(self.palette, list):
            steps = np.array([(*parse_color(color), 255) for color in self.palette], np.uint8)
            colors = steps[np.ceil(shares * (len(steps) - 1) - 1e-9).astype(int)]
        elif self.palette:
            # Palettes run from their bright end.
            colors = PALETTES[self.palette].shades(1 - shares)
        else:
            fill = Fill(parse_color(self.track_color), surface.color(self.color))
            colors = fill.shades(np.where(shares > 0, _FAINTEST + (1 - _FAINTEST) * shares, 0))
        shades: Pixels = colors * known[..., None]
        return shades


def _cells(count: int, length: int, gap: int) -> Array:
    """The cell at each LED of one side, or -1 for none. Equal cells are centred."""
    import numpy as np

    if count >= length:
        return np.array(spread(length, count))
    gap = min(gap, (length - count) // max(count - 1, 1))
    pitch = (length + gap) // count
    cells, within = np.divmod(np.arange(length) - (length + gap - pitch * count) // 2, pitch)
    return np.where((cells >= 0) & (cells < count) & (within < pitch - gap), cells, -1)
