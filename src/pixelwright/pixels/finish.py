"""`finish`: a picture reduced to a few colours, as pixel art is."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from pixelwright.models import CamelRequest
from pixelwright.pixels.colors import Color, parse_color

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from pixelwright.pixels.clip import Pixels

Dither = Literal["none", "bayer4", "floyd-steinberg"]

FINISH_DESCRIPTION = "Reduce to `colors` (2-256) or to a `palette`."


class Finish(CamelRequest):
    colors: int | None = Field(None, ge=2, le=256)
    palette: list[Color] | None = Field(None, min_length=1, max_length=256)
    dither: Dither = "none"

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if (self.colors is None) == (self.palette is None):
            raise ValueError("give exactly one of `colors` and `palette`")
        return self

    def apply(
        self,
        frames: "Pixels",
        visible: "NDArray[np.bool_] | None" = None,
        check: Callable[[], None] = lambda: None,
    ) -> "Pixels":
        """RGB frames, (count, height, width, 3), in one palette.

        Pixels that are not `visible` are not counted, and come out black. `check` is called now
        and then, and may raise to stop the work.
        """
        import numpy as np

        from pixelwright.pixels.dither import reduce_colors
        from pixelwright.pixels.indexed import choose_palette

        if visible is None:
            visible = np.ones(frames.shape[:3], bool)
        if self.palette:
            palette = np.array([parse_color(color) for color in self.palette], np.uint8)
        elif visible.any():
            palette = choose_palette(frames[visible], self.colors or 256)
        else:
            return np.zeros_like(frames)
        return reduce_colors(frames, visible, palette, self.dither, check)
