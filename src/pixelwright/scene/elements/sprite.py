"""A picture reduced to a grid of cells in two colours."""

from collections.abc import Callable, Sequence
from math import floor
from typing import Literal

from pydantic import Field

from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.colors import Color, Rgb, parse_color, round_half_up
from pixelwright.pixels.read.picture import Fitting, Picture
from pixelwright.pixels.read.sources import LocalPath
from pixelwright.pixels.size import Size
from pixelwright.scene.anchors import WholeY, X
from pixelwright.scene.element import AssetElement, Drawing, Origin, Surface
from pixelwright.scene.sizing import Measurement, Pair, Slot
from pixelwright.scene.stamp import Stamp

# A larger picture is sampled down to this before its cells are read.
_LARGEST_SIDE = 2048


class SpriteElement(AssetElement):
    keeps_to_window = True

    type: Literal["sprite"]
    path: LocalPath
    cols: int = Field(ge=1, le=64)
    rows: int = Field(ge=1, le=64)
    x: X = "center"
    y: WholeY = 0
    scale: int = Field(1, ge=1, le=64)
    body_color: Color | None = None
    dark_color: Color | None = None

    @property
    def origin(self) -> Origin:
        return Origin(self.path, "path")

    def fitting(self, picture: Picture, size: Size, slot: Slot | None) -> Fitting:
        width, height = min(picture.width, _LARGEST_SIDE), min(picture.height, _LARGEST_SIDE)
        return Fitting(width, height, "fill")

    def refine(self, pictures: Sequence[Pixels], check: Callable[[], None]) -> Sequence[Pixels]:
        """One pixel for each cell."""
        import numpy as np

        cells = np.zeros((self.rows, self.cols, 4), np.uint8)
        red, green, blue, alpha = np.moveaxis(pictures[0], -1, 0)
        visible = (alpha > 128) & ((red <= 220) | (green <= 220) | (blue <= 220))
        if not visible.any():
            return [cells]
        dark = visible & (red < 50) & (green < 50) & (blue < 50)
        body = visible & ~dark
        centres = np.ix_(
            _centres(visible.any(axis=1).nonzero()[0].tolist(), self.rows),
            _centres(visible.any(axis=0).nonzero()[0].tolist(), self.cols),
        )
        for part, given, default in (
            (body, self.body_color, _commonest),
            (dark, self.dark_color, _mean),
        ):
            if part.any():
                color = parse_color(given) if given else default(pictures[0][part][:, :3])
                cells[part[centres]] = (*color, 255)
        return [cells]

    def measure(self, room: Pair) -> Measurement:
        return Measurement.rigid(*self.settle(*room))

    def settle(self, w: int, h: int) -> Pair:
        return self.cols * self.scale, self.rows * self.scale

    def draw(self, surface: Surface) -> Drawing:
        from pixelwright.scene.strokes import offsets

        box = surface.place(self.x, self.y, *self.settle(0, 0))
        area = surface.window.cut(floor(box.x), floor(box.y), box.w, box.h)
        across, down = offsets(area, floor(box.x), floor(box.y))
        pixels = surface.pictures[0][down // self.scale, across // self.scale]
        return Drawing(box, Stamp(area.left, area.top, pixels))


def _centres(inked: list[int], cells: int) -> list[int]:
    length = inked[-1] - inked[0] + 1
    return [inked[0] + (2 * cell + 1) * length // (2 * cells) for cell in range(cells)]


def _commonest(colors: Pixels) -> Rgb:
    """With each channel rounded to tens, so that a JPEG's noise does not split the vote."""
    import numpy as np

    tens = (colors.astype(np.int16) + 5) // 10
    winner = np.bincount(tens @ np.array([27 * 27, 27, 1], np.int16)).argmax()
    red, green, blue = (min(255, 10 * int(ten)) for ten in np.unravel_index(winner, (27, 27, 27)))
    return red, green, blue


def _mean(colors: Pixels) -> Rgb:
    red, green, blue = map(round_half_up, colors.mean(axis=0))
    return red, green, blue
