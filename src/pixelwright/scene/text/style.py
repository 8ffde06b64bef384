"""How a request asks for text and its look."""

import os
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator, Field

from pixelwright.models import CamelRequest
from pixelwright.pixels.colors import WHITE, Color, Rgb, parse_color
from pixelwright.scene.background import Fill
from pixelwright.scene.themes import PALETTES, PaletteName, Theme

MAX_CHARACTERS = 10_000

Text = Annotated[str, Field(max_length=MAX_CHARACTERS)]


def _check_font_path(path: str) -> str:
    if not os.path.isabs(path):
        raise ValueError(
            f'should be the absolute path of a BDF, TTF or OTF file, not "{path[:80]}"'
        )
    return path


FontPath = Annotated[str, AfterValidator(_check_font_path)]
FontSize = Annotated[int, Field(ge=4, le=64)]


@dataclass(frozen=True)
class Look:
    """A style with its defaults filled in. A palette is ramped down each line."""

    ink: Rgb | Fill = WHITE
    shadow: bool = False
    outline: bool = False


class CustomPalette(CamelRequest):
    start: Color = Field(alias="from")
    end: Color = Field(alias="to")


class TextStyle(CamelRequest):
    palette: PaletteName | CustomPalette | None = Field(
        None, description="Vertical ramp; beats color."
    )
    color: Color | None = None
    scale: int = Field(1, ge=1, le=8, description="1-8.")
    shadow: bool | None = None
    outline: bool = False

    def look(self, color: Rgb = WHITE, theme: Theme | None = None) -> Look:
        """What the style leaves open is taken from `theme`, or failing that is `color`."""
        shadow = bool(theme and theme.shadow) if self.shadow is None else self.shadow
        return Look(self._ink(color, theme), shadow, self.outline)

    def _ink(self, color: Rgb, theme: Theme | None) -> Rgb | Fill:
        if isinstance(self.palette, CustomPalette):
            return Fill.between(self.palette.start, self.palette.end)
        if self.palette is not None:
            return PALETTES[self.palette]
        if self.color is not None:
            return parse_color(self.color)
        return PALETTES[theme.text_palette] if theme else color
