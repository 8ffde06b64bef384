"""What every element has, and what drawing one gives."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Literal, NamedTuple, Self

from pydantic import Field, ValidationInfo, field_validator, model_validator

from pixelwright.models import CamelRequest
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.colors import Rgb, parse_color
from pixelwright.pixels.read.picture import Choices, Fitting, Picture
from pixelwright.pixels.read.sources import WebAddress
from pixelwright.pixels.size import Size
from pixelwright.scene.anchors import Area, Box, Coordinate, Length, WholeX, WholeY, place, resolve
from pixelwright.scene.layout import Action
from pixelwright.scene.motion import ColorTracks, Effect, Motion, Tracks
from pixelwright.scene.sizing import Measurement, Pair, Slot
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
    # What a container gave the element, which then stands in for its own place and size.
    slot: Slot | None = None
    frames: int = 1
    speed: int = 150

    def color(self, own: str) -> Rgb:
        return self.tint or parse_color(own)

    def place(self, x: float | str, y: float | str, w: int, h: int) -> Box:
        """The box of something this large: at its slot's corner, or else at `x` and `y`."""
        return Box(*self.slot[:2], w, h) if self.slot else place(x, y, w, h, self.size)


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
    # For text, the part of the box that has letters.
    lettered: Box | None = None
    action: Action = "none"
    # What the caller should be told, to follow the element's name.
    remark: str | None = None

    def on(self, frame: int) -> Stamp:
        return self.film[frame] if self.film else self.stamp


class Element(CamelRequest):
    # Whether `draw` keeps to the surface's window, as a shape that can be vast must.
    keeps_to_window: ClassVar[bool] = False
    # Whether a row that is too full may take room from it.
    can_be_cut: ClassVar[bool] = False
    # The fields that it needs where no container places it.
    needed_alone: ClassVar[tuple[str, ...]] = ()

    type: str
    visible: bool = True
    opacity: int = Field(100, ge=0, le=100)
    blend: Blend = "normal"
    dx: Coordinate = 0
    dy: Coordinate = 0
    effect: Effect | None = None
    animate: Tracks | None = None
    grow: float | None = Field(None, ge=0, le=1000)
    when: bool | str = True
    each: list[Any] | str | None = None

    @field_validator("when", "each")
    @classmethod
    def _was_worked_out(cls, given: object, info: ValidationInfo) -> object:
        """Templates settle both before validation, unless a template wrote the element itself."""
        if given is not None and not isinstance(given, bool):
            raise ValueError(f"write `{info.field_name}` in the call, not in a template's result")
        return given

    @model_validator(mode="after")
    def _moves_one_way(self) -> Self:
        if self.effect and self.animate:
            raise ValueError("give `effect` or `animate`, not both")
        return self

    @property
    def needs_frames(self) -> bool:
        """Whether a still would leave out something that was asked for."""
        return bool(self.effect or (self.animate and self.animate.changes))

    @property
    def scrolls(self) -> bool:
        return bool(self.effect and self.effect.name.startswith("scroll"))

    def motion(self, frames: int, index: int) -> Motion:
        if self.effect:
            return self.effect.motion(frames, seed=index)
        return self.animate.motion(frames) if self.animate else Motion()

    @property
    def needs_slot(self) -> bool:
        """Whether, at the top level, the panel places it as a box would."""
        return bool(self.grow)

    @property
    def fixed(self) -> tuple[int | None, int | None]:
        """Its own `w` and `h`."""
        fields = self.__dict__
        return fields.get("w"), fields.get("h")

    @property
    def corner(self) -> tuple[float | str | None, float | str | None]:
        """Its `x` and `y`, where they are given."""
        fields, given = self.__dict__, self.model_fields_set
        return fields["x"] if "x" in given else None, fields["y"] if "y" in given else None

    def measure(self, room: Pair) -> Measurement:
        """What it asks of a container that has `room` for it, which is `fixed` where that is."""
        raise NotImplementedError

    def settle(self, w: int, h: int) -> Pair:
        """How much it takes of the size that it is given."""
        return w, h

    def spans(self, axis: int) -> bool:
        """Whether it takes all the breadth of a row or a column, though it has a measure."""
        return False

    def spreads(self, axis: int) -> bool:
        """Whether it takes all the room in a box, to set out its own contents in."""
        return False

    def frames_wanted(self, slot: Slot, speed: int) -> int:
        """How many a scene that names no `frames` should have for its sake."""
        return 1

    def draw(self, surface: Surface) -> Drawing:
        raise NotImplementedError


class SizedElement(Element):
    """An element that can be drawn at any size."""

    x: WholeX = 0
    y: WholeY = 0
    w: Length | None = None
    h: Length | None = None

    def bounds(self, surface: Surface) -> tuple[int, int, int, int]:
        """Its x, y, width and height."""
        if surface.slot:
            return surface.slot[:4]
        w, h, (width, height) = self.w or 0, self.h or 0, surface.size
        return int(resolve(self.x, w, width)), int(resolve(self.y, h, height)), w, h


def square_extent(fixed: tuple[int | None, int | None], room: Pair) -> Measurement:
    """For a picture or a dial: square if one side is given, and otherwise all that there is."""
    if side := fixed[0] or fixed[1]:
        return Measurement.rigid(min(side, room[0]), min(side, room[1]))
    side = min(16, *room)
    return Measurement((side, side), (min(side, 1), min(side, 1)), (True, True))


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

    def fitting(self, picture: Picture, size: Size, slot: Slot | None) -> Fitting:
        raise NotImplementedError

    def showing(self, picture: Picture, frames: int, speed: int) -> list[int]:
        """The picture's frame to show: one for all, or one for each frame of the scene."""
        return [0]

    def refine(self, pictures: Sequence[Pixels], check: Callable[[], None]) -> Sequence[Pixels]:
        """Work on the fitted frames, which others may share and so must stay as they are."""
        return pictures
