"""A whole scene, as a request spells it."""

from typing import Self

from pydantic import Field, ValidationError, field_validator, model_validator
from pydantic_core import InitErrorDetails

from pixelwright.models import CamelRequest
from pixelwright.scene.background import BackgroundColor, Fill, Gradient, flat_fill
from pixelwright.scene.elements.container import AnyElement
from pixelwright.scene.marquee import MAX_FRAMES
from pixelwright.scene.themes import THEMES, ThemeName
from pixelwright.scene.tree import MAX_TOP_LEVEL, check_tree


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
    elements: list[AnyElement] = Field(max_length=MAX_TOP_LEVEL, description="0-50.")
    frames: int = Field(
        1, ge=1, le=MAX_FRAMES, description="1-800. Default 1, or what a marquee needs."
    )
    speed: int = Field(150, ge=10, le=2000, description="ms a frame, 10-2000, default 150.")

    @field_validator("elements")
    @classmethod
    def _have_their_places(cls, elements: list[AnyElement]) -> list[AnyElement]:
        """No container gives those at the top level a place and a size."""
        lacking = [
            InitErrorDetails(type="missing", loc=(index, name), input=None)
            for index, element in enumerate(elements)
            for name in (() if element.grow else element.needed_alone)
            if name not in element.model_fields_set or element.__dict__[name] is None
        ]
        if lacking:
            raise ValidationError.from_exception_data(cls.__name__, lacking)
        return elements

    @model_validator(mode="after")
    def _is_within_the_limits(self) -> Self:
        check_tree(self.elements)
        return self

    @property
    def fill(self) -> Fill:
        background = self.background
        return flat_fill(background) if isinstance(background, str) else background.fill
