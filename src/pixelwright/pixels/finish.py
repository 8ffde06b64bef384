"""`finish`: a picture reduced to a few colours, as pixel art is."""

from collections.abc import Callable
from typing import Literal, Self

from pydantic import Field, model_validator

from pixelwright.models import CamelRequest
from pixelwright.pixels.clip import Mask, Pixels
from pixelwright.pixels.colors import Color, parse_color

FINISH_DESCRIPTION = "Reduce to `colors` (2-256) or to a `palette`."


class Finish(CamelRequest):
    colors: int | None = Field(None, ge=2, le=256)
    palette: list[Color] | None = Field(None, min_length=1, max_length=256)
    dither: Literal["none", "bayer4", "floyd-steinberg"] = "none"

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.colors is None) == (self.palette is None):
            raise ValueError("give exactly one of `colors` and `palette`")
        return self

    def apply(
        self, frames: Pixels, visible: Mask | None = None, check: Callable[[], None] = lambda: None
    ) -> Pixels:
        """RGB frames, (count, height, width, 3), in one palette.

        Pixels that are not `visible` are not counted, and come out black. `check` is called now
        and then, and may raise to stop the work.
        """
        from pixelwright.pixels.dither import reduce_colors

        colors = self.colors or [parse_color(color) for color in self.palette or ()]
        return reduce_colors(frames, visible, colors, self.dither, check)
