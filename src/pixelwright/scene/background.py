"""Fills: the flat colour or gradient of a background, a shape or text."""

from functools import lru_cache
from typing import Annotated, Literal, NamedTuple

from pydantic import AfterValidator, Field

from pixelwright.models import CamelRequest
from pixelwright.pixels.clip import Array, Pixels
from pixelwright.pixels.colors import BLACK, Color, ColorText, Rgb, parse_color
from pixelwright.pixels.size import Size

Direction = Literal["v", "h", "r"]
_LONGEST_RAMP_KEPT = 1024


class Fill(NamedTuple):
    """A ramp: `v` runs down, `h` to the right, and `r` out from the centre."""

    start: Rgb
    end: Rgb
    direction: Direction = "v"

    @staticmethod
    def flat(color: Rgb) -> "Fill":
        return Fill(color, color)

    @staticmethod
    def between(start: str, end: str, direction: Direction = "v") -> "Fill":
        return Fill(parse_color(start), parse_color(end), direction)

    def shades(self, shares: Array) -> Pixels:
        """The opaque RGBA colour at each of `shares`, from 0 at the start to 1 at the end."""
        changes = [end - start for start, end in zip(self.start, self.end, strict=True)]
        colors: Pixels = (shares[..., None] * (*changes, 0) + (*self.start, 255) + 0.5).astype("u1")
        return colors

    def ramp(self, length: int, steps: range | None = None) -> Pixels:
        """`length` shades with both ends included, or only those `steps` of them. Read-only."""
        short = (length if steps is None else len(steps)) <= _LONGEST_RAMP_KEPT
        return _kept_ramp(self, length, steps) if short else self._ramp(length, steps)

    def _ramp(self, length: int, steps: range | None) -> Pixels:
        import numpy as np

        numbers = np.arange(length) if steps is None else np.arange(steps.start, steps.stop)
        colors = self.shades(numbers / max(length - 1, 1))
        colors.flags.writeable = False
        return colors

    # Fills are small values, so the cache keeps nothing of note alive.
    @lru_cache(maxsize=16)  # noqa: B019
    def paint(self, size: Size) -> Pixels:
        """A whole panel of it, read-only and shaped (height, width, 3)."""
        import numpy as np

        width, height = size
        if self.direction == "r":
            # An ellipse that touches all four edges.
            y, x = np.ogrid[:height, :width]
            reach = np.hypot(x - width / 2, (y - height / 2) * (width / height))
            colors = self.shades(np.minimum(1, reach / (width / 2)))
        else:
            colors = self.ramp(height)[:, None] if self.direction == "v" else self.ramp(width)
        return np.broadcast_to(colors[..., :3], (height, width, 3))


_kept_ramp = lru_cache(maxsize=256)(Fill._ramp)


class LinearGradient(CamelRequest):
    type: Literal["v", "h"]
    start: Color = Field(alias="from")
    end: Color = Field(alias="to")

    @property
    def fill(self) -> Fill:
        return Fill.between(self.start, self.end, self.type)


class Gradient(LinearGradient):
    type: Direction  # type: ignore[assignment]


def flat_fill(text: str) -> Fill:
    """A background given as a string: a colour, or unlit for `transparent` or nothing."""
    unlit = text.strip().lower() in ("", "transparent")
    return Fill.flat(BLACK if unlit else parse_color(text))


def _checked(text: str) -> str:
    flat_fill(text)
    return text


BackgroundColor = Annotated[ColorText, AfterValidator(_checked)]
