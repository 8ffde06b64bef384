"""What every element has, and what drawing one gives."""

from collections.abc import Callable, Sequence
from typing import ClassVar, Literal, NamedTuple, Self

from pydantic import Field, model_validator

from pixelwright.models import CamelRequest
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.colors import Rgb, parse_color
from pixelwright.pixels.read.picture import Choices, Fitting, Picture
from pixelwright.pixels.read.sources import WebAddress
from pixelwright.pixels.size import Size
from pixelwright.scene.anchors import Area, Box, Coordinate
from pixelwright.scene.motion import ColorTracks, Effect, Motion, Tracks
from pixelwright.scene.stamp import Stamp

Blend = Literal["normal", "add", "screen", "multiply"]


class Surface(NamedTuple):
    """What an element is drawn for."""

    size: Size
    # All that will ever show, as seen from the element before its offsets. The rest may be skipped.
    window: Area
    # From a `color` track, standing in for the element's own `color`.
    tint: Rgb | None = None
    # What an `AssetElement` took from its file: one picture, or one for each frame.
    pictures: Sequence[Pixels] = ()

    def color(self, own: str) -> Rgb:
        return self.tint or parse_color(own)


class Drawing(NamedTuple):
    """An element before its offsets, opacity and blending, which are applied around all kinds."""

    box: Box
    stamp: Stamp
    font: str | None = None
    scale: int | None = None
    # The characters drawn as `?`.
    missing: str = ""
    # For a moving picture, the stamp of each frame of the scene.
    film: Sequence[Stamp] = ()


class Element(CamelRequest):
    # Whether `draw` keeps to the surface's window, as a shape that can be vast must.
    keeps_to_window: ClassVar[bool] = False

    type: str
    visible: bool = True
    opacity: int = Field(100, ge=0, le=100)
    blend: Blend = "normal"
    dx: Coordinate = 0
    dy: Coordinate = 0
    effect: Effect | None = None
    animate: Tracks | None = None

    @model_validator(mode="after")
    def _moves_one_way(self) -> Self:
        if self.effect and self.animate:
            raise ValueError("give `effect` or `animate`, not both")
        return self

    @property
    def needs_frames(self) -> bool:
        """Whether a still would leave out something that was asked for."""
        return bool(self.effect or (self.animate and self.animate.changes))

    def motion(self, frames: int, index: int) -> Motion:
        if self.effect:
            return self.effect.motion(frames, seed=index)
        return self.animate.motion(frames) if self.animate else Motion()

    def draw(self, surface: Surface) -> Drawing:
        raise NotImplementedError


class ColoredElement(Element):
    """An element whose `color` can be animated."""

    animate: ColorTracks | None = None


class Origin(NamedTuple):
    """Where an element's picture comes from, and the field that says so."""

    source: str | WebAddress
    field: str
    choices: Choices = Choices()


class AssetElement(Element):
    """An element that draws from a file: it says what it needs, and gets `Surface.pictures`."""

    @property
    def origin(self) -> Origin:
        raise NotImplementedError

    def fitting(self, picture: Picture, size: Size) -> Fitting:
        raise NotImplementedError

    def showing(self, picture: Picture, frames: int, speed: int) -> list[int]:
        """The picture's frame to show: one for all, or one for each frame of the scene."""
        return [0]

    def refine(self, pictures: Sequence[Pixels], check: Callable[[], None]) -> Sequence[Pixels]:
        """Work on the fitted frames, which others may share and so must stay as they are."""
        return pictures
