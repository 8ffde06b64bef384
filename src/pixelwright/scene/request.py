"""A whole scene, as a request spells it."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from pixelwright.models import CamelRequest
from pixelwright.scene.background import BackgroundColor, Fill, Gradient, flat_fill
from pixelwright.scene.elements.bitmap import BitmapElement
from pixelwright.scene.elements.circle import CircleElement
from pixelwright.scene.elements.icon import IconElement
from pixelwright.scene.elements.image import ImageElement
from pixelwright.scene.elements.line import LineElement
from pixelwright.scene.elements.pixels import PixelsElement
from pixelwright.scene.elements.progress import ProgressElement
from pixelwright.scene.elements.rect import RectElement
from pixelwright.scene.elements.sparkline import SparklineElement
from pixelwright.scene.elements.sprite import SpriteElement
from pixelwright.scene.elements.text import TextElement
from pixelwright.scene.themes import THEMES, ThemeName

MAX_ELEMENTS = 50
MAX_FRAMES = 800

AnyElement = Annotated[
    TextElement
    | IconElement
    | RectElement
    | CircleElement
    | LineElement
    | ProgressElement
    | SparklineElement
    | BitmapElement
    | PixelsElement
    | ImageElement
    | SpriteElement,
    Field(discriminator="type"),
]


class Backdrop(CamelRequest):
    theme: ThemeName | None = None
    gradient: Gradient | None = None

    @model_validator(mode="after")
    def _is_one_thing(self) -> Self:
        if (self.theme is None) == (self.gradient is None):
            raise ValueError("give exactly one of `theme` and `gradient`")
        return self

    @property
    def fill(self) -> Fill:
        if self.gradient:
            return self.gradient.fill
        theme = THEMES[self.theme or "mono"]
        return Fill(theme.top, theme.bottom)


class Scene(CamelRequest):
    background: BackgroundColor | Backdrop
    elements: list[AnyElement] = Field(max_length=MAX_ELEMENTS, description="0-50, back to front.")
    frames: int = Field(1, ge=1, le=MAX_FRAMES, description="1-800, default 1.")
    speed: int = Field(150, ge=10, le=2000, description="ms per frame, 10-2000, default 150.")

    @property
    def fill(self) -> Fill:
        background = self.background
        return flat_fill(background) if isinstance(background, str) else background.fill
