"""Text in one of the three fonts."""

from functools import cached_property
from math import floor
from typing import Literal, Self

from pydantic import model_validator

from pixelwright.pixels.colors import Color
from pixelwright.scene.anchors import Length, X, Y, place
from pixelwright.scene.element import ColoredElement, Drawing, Surface
from pixelwright.scene.stamp import Stamp
from pixelwright.scene.text.fonts import FontName
from pixelwright.scene.text.layout import TextBlock, lay_out
from pixelwright.scene.text.style import Text, TextStyle


class TextElement(ColoredElement):
    """Several lines align as `x` does: to the left, unless it is `center` or `right`."""

    keeps_to_window = True

    type: Literal["text"]
    text: Text
    x: X = 0
    y: Y = 0
    color: Color = "white"
    font: FontName = "standard"
    style: TextStyle | None = None
    wrap: Length | None = None

    @model_validator(mode="after")
    def _font_has_the_characters(self) -> Self:
        """Checked here so that the error names the element, and comes before any download."""
        if self.font == "numerals":
            lay_out(self.text, self.font)
        return self

    @cached_property
    def block(self) -> TextBlock:
        return lay_out(self.text, self.font, self.style.scale if self.style else 1, self.wrap)

    def draw(self, surface: Surface) -> Drawing:
        from pixelwright.scene.text.paint import MARGIN, paint_text

        block, style = self.block, self.style or TextStyle()
        box = place(self.x, self.y, block.width, block.height, surface.size)
        x, y = floor(box.x), floor(box.y)
        area = surface.window.cut(x - MARGIN, y - MARGIN, box.w + 2 * MARGIN, box.h + 2 * MARGIN)
        stamp = Stamp.over(area)
        look = style.look(surface.color(self.color))
        align = self.x if isinstance(self.x, str) else "left"
        paint_text(stamp.pixels, block, x - area.left, y - area.top, look, align)
        return Drawing(box, stamp, font=self.font, scale=style.scale, missing=block.missing)
