"""A built-in icon, or a filled SVG path."""

from math import floor
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import Field, field_validator, model_validator

from pixelwright.errors import RequestError
from pixelwright.pixels.colors import Color
from pixelwright.scene.anchors import Area, X, Y, place
from pixelwright.scene.element import ColoredElement, Drawing, Surface
from pixelwright.scene.icons.catalog import VIEW_BOX, find_icon
from pixelwright.scene.icons.svg_path import MAX_PATH_LENGTH, read_commands, read_view_box
from pixelwright.scene.themes import PALETTES, Palette, PaletteName

if TYPE_CHECKING:
    from pixelwright.pixels.clip import Pixels
    from pixelwright.scene.grids import Mask

Side = Annotated[int, Field(ge=1, le=256)]


class IconElement(ColoredElement):
    type: Literal["icon"]
    name: str | None = None
    d: Annotated[str, Field(max_length=MAX_PATH_LENGTH)] | None = None
    view_box: str = VIEW_BOX
    x: X = 0
    y: Y = 0
    w: Side = 12
    h: Side = 12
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

    def draw(self, surface: Surface) -> Drawing:
        from pixelwright.scene.icons.filling import path_mask
        from pixelwright.scene.icons.scaling import icon_mask
        from pixelwright.scene.stamp import Stamp

        if self.name:
            mask = icon_mask(find_icon(self.name), self.w, self.h)
        else:
            mask = path_mask(self.d or "", self.view_box, self.w, self.h)
        box = place(self.x, self.y, self.w, self.h, surface.size)
        x, y = floor(box.x), floor(box.y)
        if self.palette is None:
            return Drawing(box, Stamp.of(x, y, mask, surface.color(self.color)))
        # The window has a spare LED on its near sides, which a still icon never shows.
        left, top, right, bottom = surface.window
        shown = Area(0, 0, self.w, self.h).cut(
            left + 1 - x, top + 1 - y, right - left - 1, bottom - top - 1
        )
        return Drawing(box, Stamp.of(x, y, mask, _ramp(PALETTES[self.palette], mask, shown)))


def _ramp(palette: Palette, mask: "Mask", shown: Area) -> "Pixels":
    """A colour for each row, running from the first to the last row of ink that shows."""
    import numpy as np

    from pixelwright.scene.text.paint import row_colors

    inked = np.flatnonzero(mask[shown.top : shown.bottom, shown.left : shown.right].any(axis=1))
    first, last = (int(inked[0]), int(inked[-1])) if len(inked) else (0, 0)
    steps = np.arange(len(mask)) - shown.top - first
    return row_colors(palette, last - first + 1).take(steps, 0, mode="clip")[:, np.newaxis, :3]
