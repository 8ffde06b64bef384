"""The parts of requests that are about time."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from pixelwright.models import CamelRequest
from pixelwright.screens.saved.format import ScreenName

MAX_SECONDS = 24 * 3600

Seconds = Annotated[float, Field(ge=0.1, le=MAX_SECONDS)]


class Notify(CamelRequest):
    seconds: Seconds | None = None
    hold: bool = False
    beep: bool = False

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if self.hold == (self.seconds is not None):
            raise ValueError("give either `seconds` or `hold: true`")
        return self


class Turn(CamelRequest):
    """A saved screen's place in a playlist."""

    name: ScreenName
    seconds: Seconds = 15
