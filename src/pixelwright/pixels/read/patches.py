"""Animations stored as patches on a canvas, as GIF and animated PNG are.

Pillow composes them differently from browsers: it clears to the background colour, carries one
frame's disposal over to the next, and thins the canvas under a half-clear patch.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Literal

from PIL import Image

from pixelwright.pixels.read.picture import (
    MAX_ANIMATION_FRAMES,
    MAX_PIXELS,
    Frame,
    Picture,
    check_size,
)
from pixelwright.pixels.read.raster import Raster

Disposal = Literal["keep", "clear", "restore"]


@dataclass(frozen=True)
class Patch:
    left: int
    top: int
    width: int
    height: int
    delay_ms: float
    # What becomes of its part of the canvas once it has been shown.
    disposal: Disposal
    decode: Callable[[], Image.Image]
    replaces: bool = False
    has_color_key: bool = False


def listed(found: Iterable[Patch]) -> list[Patch]:
    """All of them, or one more than the limit."""
    return list(islice(found, MAX_ANIMATION_FRAMES + 1))


def animation(width: int, height: int, patches: list[Patch]) -> Picture:
    # A patch is decoded whole even where it overhangs the canvas.
    widest = max([width, *(patch.width for patch in patches)])
    tallest = max([height, *(patch.height for patch in patches)])
    check_size(widest, tallest, len(patches))

    def frames() -> Iterator[Frame]:
        canvas = Image.new("RGBA", (width, height))
        for patch in patches:
            part = (patch.left, patch.top, patch.left + patch.width, patch.top + patch.height)
            image = patch.decode()
            if patch.left >= width or patch.top >= height:
                yield Raster(canvas)
                continue
            before = canvas.crop(part)
            canvas.paste(image if patch.replaces else Image.alpha_composite(before, image), part)
            yield Raster(canvas)
            if patch.disposal != "keep":
                canvas.paste(before if patch.disposal == "restore" else (0, 0, 0, 0), part)

    return Picture(width, height, frames, [patch.delay_ms for patch in patches], widest * tallest)


def last_frame(picture: Picture) -> Picture:
    """An animation as the still that it ends on."""
    return replace(
        picture,
        frames=lambda: iter(deque(picture.frames(), maxlen=1)),
        delays_ms=(0,),
        decoded_pixels=min(picture.decoded_pixels * len(picture), MAX_PIXELS),
    )
