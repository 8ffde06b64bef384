"""What lies behind everything: a flat colour or a gradient."""

from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field

from pixelwright.models import CamelRequest
from pixelwright.pixels.colors import BLACK, Color, Rgb, parse_color
from pixelwright.pixels.size import Size

if TYPE_CHECKING:
    from pixelwright.pixels.clip import Pixels


class Fill(NamedTuple):
    """A ramp: `v` runs down, `h` to the right, and `r` out from the centre."""

    start: Rgb
    end: Rgb
    direction: Literal["v", "h", "r"] = "v"

    @staticmethod
    def flat(color: Rgb) -> "Fill":
        return Fill(color, color)

    def paint(self, size: Size) -> "Pixels":
        """A whole panel of it, read-only and shaped (height, width, 3)."""
        return _paint(self, size)


@lru_cache(maxsize=16)
def _paint(fill: Fill, size: Size) -> "Pixels":
    import numpy as np

    from pixelwright.scene.stamp import shades

    width, height = size
    x, y = np.arange(width), np.arange(height)[:, np.newaxis]
    if fill.direction == "r":
        # An ellipse that touches all four edges.
        reach = np.hypot(x - width / 2, (y - height / 2) * (width / height))
        shares = np.minimum(1, reach / (width / 2))
    else:
        shares = y / max(height - 1, 1) if fill.direction == "v" else x / max(width - 1, 1)
    return np.broadcast_to(shades(fill, shares)[..., :3], (height, width, 3))


class LinearGradient(CamelRequest):
    type: Literal["v", "h"]
    start: Color = Field(alias="from")
    end: Color = Field(alias="to")

    @property
    def fill(self) -> Fill:
        return Fill(parse_color(self.start), parse_color(self.end), self.type)


class Gradient(LinearGradient):
    type: Literal["v", "h", "r"]  # type: ignore[assignment]


def flat_fill(text: str) -> Fill:
    """A background given as a string: a colour, or unlit for `transparent` or nothing."""
    unlit = text.strip().lower() in ("", "transparent")
    return Fill.flat(BLACK if unlit else parse_color(text))


def _checked(text: str) -> str:
    flat_fill(text)
    return text


BackgroundColor = Annotated[str, AfterValidator(_checked)]
