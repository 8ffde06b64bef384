"""Places on the panel, in LEDs from its top left corner."""

from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from pixelwright.pixels.size import Size

# Far enough to scroll any text past the panel. Only what shows is ever drawn.
MAX_COORDINATE = 100_000

Coordinate = Annotated[int, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Length = Annotated[int, Field(ge=1, le=MAX_COORDINATE)]
# Of an icon or an image.
MAX_SIDE = 256
Side = Annotated[int, Field(ge=1, le=MAX_SIDE)]
Distance = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
X = Distance | Literal["left", "center", "right"]
Y = Distance | Literal["top", "center", "bottom"]
WholeX = Coordinate | Literal["left", "center", "right"]
WholeY = Coordinate | Literal["top", "center", "bottom"]


class Box(NamedTuple):
    """What an element takes up. Its corner keeps any fraction, which is floored when drawing."""

    x: float
    y: float
    w: int
    h: int

    def fits(self, size: Size) -> bool:
        x, y, w, h = self
        return x >= 0 and y >= 0 and x + w <= size.width and y + h <= size.height


class Area(NamedTuple):
    """Whole LEDs, up to but without `right` and `bottom`."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def width(self) -> int:
        return self.right - self.left

    @property
    def height(self) -> int:
        return self.bottom - self.top

    def cut(self, x: int, y: int, w: int, h: int) -> "Area":
        """The part of a rectangle that lies in this area. It may have no width or height."""
        left, top, right, bottom = self
        if left <= x and top <= y and x + w <= right and y + h <= bottom:
            return Area(x, y, x + w, y + h)
        left, top, right, bottom = max(left, x), max(top, y), min(right, x + w), min(bottom, y + h)
        return Area(left, top, max(left, right), max(top, bottom))


def resolve(anchor: float | str, extent: int, room: int) -> float:
    """Where something `extent` long starts, along either axis of a panel `room` long."""
    if not isinstance(anchor, str):
        return anchor
    if anchor == "center":
        return (room - extent) // 2
    return room - extent if anchor in ("right", "bottom") else 0


def place(x: float | str, y: float | str, w: int, h: int, size: Size) -> Box:
    return Box(resolve(x, w, size.width), resolve(y, h, size.height), w, h)
