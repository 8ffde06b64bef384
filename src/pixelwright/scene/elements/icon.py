"""A built-in icon, or a filled SVG path."""

from math import floor
from typing import Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from pixelwright.errors import RequestError
from pixelwright.pixels.clip import Mask, Pixels
from pixelwright.pixels.colors import Color
from pixelwright.scene.anchors import MAX_SIDE, Area, Side, X, Y
from pixelwright.scene.background import Fill
from pixelwright.scene.element import ColoredElement, Drawing, Surface
from pixelwright.scene.icons.catalog import VIEW_BOX, find_icon
from pixelwright.scene.icons.svg_path import MAX_PATH_LENGTH, read_commands, read_view_box
from pixelwright.scene.sizing import Measurement, Pair
from pixelwright.scene.stamp import Stamp
from pixelwright.scene.themes import PALETTES, PaletteName

_SIDE = 12
# That of the smallest drawing.
_LEAST_SIDE = 8


class IconElement(ColoredElement):
    type: Literal["icon"]
    name: str | None = None
    d: Annotated[str, Field(max_length=MAX_PATH_LENGTH)] | None = None
    view_box: str = VIEW_BOX
    x: X = 0
    y: Y = 0
    w: Side | None = None
    h: Side | None = None
    color: Color = "white"
    palette: PaletteName | None = None

    @field_validator("name")
    @classmethod
    def _is_built_in(cls, name: str | None) -> str | None:
        if name:
            find_icon(name)
        return name

    @model_validator(mode="after")
    def _has_a_shape(self) -> Self:
        if self.name:
            return self
        if not self.d:
            raise RequestError(
                "An icon needs `name` or `d`.",
                hint="Give a name from pixoo://reference/icons, or an SVG path as `d`.",
            )
        read_view_box(self.view_box)
        read_commands(self.d)
        return self

    def measure(self, room: Pair) -> Measurement:
        if self.w or self.h:
            return Measurement.rigid(*self.settle(self.w or self.h or 0, self.h or self.w or 0))
        side = min(_SIDE, *room)
        least = min(side, _LEAST_SIDE)
        return Measurement((side, side), (least, least), (bool(self.grow), bool(self.grow)))

    def settle(self, w: int, h: int) -> Pair:
        """Square, unless both sides are given."""
        side = min(w, h, MAX_SIDE)
        return (self.w, self.h) if self.w and self.h else (side, side)

    def draw(self, surface: Surface) -> Drawing:
        from pixelwright.scene.icons.filling import path_mask
        from pixelwright.scene.icons.scaling import icon_mask

        w, h = surface.slot[2:4] if surface.slot else (self.w or _SIDE, self.h or _SIDE)
        box = surface.place(self.x, self.y, w, h)
        x, y = floor(box.x), floor(box.y)
        area = Area(x, y, x + w, y + h)
        if not w:
            return Drawing(box, Stamp.over(area))
        if self.name:
            mask = icon_mask(find_icon(self.name), w, h)
        else:
            mask = path_mask(self.d or "", self.view_box, w, h)
        if self.palette is None:
            return Drawing(box, Stamp.of(area, mask, surface.color(self.color)))
        # The window has a spare LED on its near sides, which a still icon never shows.
        left, top, right, bottom = surface.window
        shown = Area(0, 0, w, h).cut(left + 1 - x, top + 1 - y, right - left - 1, bottom - top - 1)
        return Drawing(box, Stamp.of(area, mask, _ramp(PALETTES[self.palette], mask, shown)))


def _ramp(palette: Fill, mask: Mask, shown: Area) -> Pixels:
    """A colour for each row, running from the first to the last row of ink that shows."""
    inked, _ = mask[shown.top : shown.bottom, shown.left : shown.right].nonzero()
    first, last = (int(inked[0]), int(inked[-1])) if len(inked) else (0, 0)
    steps = range(-shown.top - first, len(mask) - shown.top - first)
    return palette.ramp(last - first + 1).take(steps, 0, mode="clip")[:, None, :3]
