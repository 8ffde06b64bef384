"""What the charts share: the scale that turns values into lengths."""

from collections.abc import Sequence
from typing import Self

from pydantic import model_validator

from pixelwright.pixels.colors import round_half_up
from pixelwright.scene.element import SizedElement


class Scaled(SizedElement):
    """A chart whose scale follows its values, but for an end that is given."""

    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _has_a_range(self) -> Self:
        # They may be equal, as `{{ values|max }}` is 0 on a dry day.
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("`min` cannot be greater than `max`")
        return self

    def scale(self, values: Sequence[float], level_from_zero: bool) -> tuple[float, float]:
        """Its two ends. With `level_from_zero`, values that are all alike are measured from 0."""
        least, most = min(values, default=0), max(values, default=0)
        if least == most and level_from_zero:
            least, most = min(least, 0), max(most, 0)
        if self.min is not None:
            least, most = self.min, max(most, self.min)
        return (least, most) if self.max is None else (min(least, self.max), self.max)


def share_of(value: float, least: float, most: float) -> float:
    """From 0 at `least`, or below it, to 1 at `most`, or above it."""
    # Halved, the range of any two floats is itself finite.
    span = most / 2 - least / 2
    return (min(max(value, least), most) / 2 - least / 2) / span if span else 0


def spread(count: int, places: int) -> list[int]:
    """`count` of the places, from the first to the last."""
    return [round_half_up(k * (places - 1) / max(count - 1, 1)) for k in range(count)]
