"""Rows, columns, grids and boxes, and so the union of every kind that they may hold."""

from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from pixelwright.pixels.colors import Color, parse_color
from pixelwright.scene.anchors import Box
from pixelwright.scene.element import Drawing, Element, SizedElement, Surface
from pixelwright.scene.elements.bitmap import BitmapElement
from pixelwright.scene.elements.circle import CircleElement
from pixelwright.scene.elements.gauge import GaugeElement
from pixelwright.scene.elements.heatmap import HeatmapElement
from pixelwright.scene.elements.icon import IconElement
from pixelwright.scene.elements.image import ImageElement
from pixelwright.scene.elements.line import LineElement
from pixelwright.scene.elements.pixels import PixelsElement
from pixelwright.scene.elements.progress import ProgressElement
from pixelwright.scene.elements.rect import RectElement
from pixelwright.scene.elements.sparkline import SparklineElement
from pixelwright.scene.elements.sprite import SpriteElement
from pixelwright.scene.elements.text import TextElement
from pixelwright.scene.sizing import ACROSS, DOWN, Align, Justify, Pair
from pixelwright.scene.stamp import Stamp
from pixelwright.scene.tree import MAX_ELEMENTS

_Space = Annotated[int, Field(ge=0, le=4096)]


class Container(SizedElement):
    """One model for the four kinds, since a schema is spelt out for each way of nesting models."""

    keeps_to_window = True
    can_be_cut = True

    type: Literal["row", "column", "grid", "box"]
    children: list["AnyElement"] = Field([], max_length=MAX_ELEMENTS)
    gap: _Space = 0
    # As in CSS: all sides; top and bottom, then the others; or clockwise from the top.
    padding: _Space | Annotated[list[_Space], Field(min_length=1, max_length=4)] = 0
    align: Align = "start"
    justify: Justify | None = None
    columns: int | None = Field(None, ge=1, le=MAX_ELEMENTS)
    color: Color | None = None

    @model_validator(mode="after")
    def _only_a_grid_has_columns(self) -> Self:
        if (self.type == "grid") != (self.columns is not None):
            raise ValueError("`columns` is for a grid, and a grid needs it")
        return self

    @cached_property
    def shown(self) -> list[Element]:
        return [child for child in self.children if child.when]

    @property
    def needs_slot(self) -> bool:
        return True

    @property
    def axes(self) -> Pair:
        """The one that `justify` works along, and the one for `align`."""
        return (DOWN, ACROSS) if self.type == "column" else (ACROSS, DOWN)

    @property
    def alignment(self) -> tuple[Justify, Justify]:
        """Across and down, in a box or a grid's cell."""
        return self.justify or self.align, self.align

    @property
    def margins(self) -> tuple[int, int, int, int]:
        """The padding, clockwise from the top."""
        if isinstance(sides := self.padding, int):
            return sides, sides, sides, sides
        top, right, bottom, left = (*sides, sides[1]) if len(sides) == 3 else (sides * 4)[:4]
        return top, right, bottom, left

    def spans(self, axis: int) -> bool:
        if self.type in ("row", "column") and axis == self.axes[0]:
            return True
        if axis == ACROSS and (self.type == "grid" or self._spreads_inside):
            return True
        return self.align != "start"

    @cached_property
    def _spreads_inside(self) -> bool:
        """Whether something in it needs spare width to be placed as it asks."""
        return any(
            child.spreads(ACROSS) or (isinstance(child, Container) and child._spreads_inside)
            for child in self.shown
        )

    def spreads(self, axis: int) -> bool:
        return axis == self.axes[0] and self.justify not in (None, "start")

    def draw(self, surface: Surface) -> Drawing:
        x, y, w, h = self.bounds(surface)
        stamp = Stamp.over(surface.window.cut(x, y, w if self.color else 0, h))
        if self.color:
            stamp.fill(x, y, w, h, parse_color(self.color))
        return Drawing(Box(x, y, w, h), stamp)


AnyElement = Annotated[
    TextElement
    | IconElement
    | RectElement
    | CircleElement
    | LineElement
    | ProgressElement
    | SparklineElement
    | GaugeElement
    | HeatmapElement
    | BitmapElement
    | PixelsElement
    | ImageElement
    | SpriteElement
    | Container,
    Field(discriminator="type"),
]
