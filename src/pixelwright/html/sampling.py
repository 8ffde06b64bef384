"""A captured PNG to LEDs."""

import base64
import io
from functools import cache

import numpy as np
from PIL import Image

from pixelwright.errors import RenderCrashed
from pixelwright.pixels.clip import Array, Pixels
from pixelwright.pixels.size import Size

# Whole numbers give the same sums on every machine. 64 of these fit in 32 bits.
_FULL_LIGHT = 2**24


def to_leds(png: str, size: Size, scale: int) -> Pixels:
    image = Image.open(io.BytesIO(base64.b64decode(png)), formats=["PNG"])
    wanted = Size(size.width * scale, size.height * scale)
    if image.size != wanted:
        raise RenderCrashed(
            f"The browser drew {Size(*image.size)} pixels in place of {wanted}.",
            hint="Render again. If it recurs, name another browser in PIXOO_BROWSER_PATH.",
        )
    picture = np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
    return picture if scale == 1 else average_in_linear_light(picture, scale)


def average_in_linear_light(picture: Pixels, scale: int) -> Pixels:
    """Each `scale`×`scale` block as one pixel that gives off the same light."""
    light_of, boundaries = _tables()
    height, width = picture.shape[0] // scale, picture.shape[1] // scale
    # One row of each block at a time, which keeps the work within the processor's cache.
    columns = np.zeros((height, width * scale, 3), np.uint32)
    for row in range(scale):
        columns += light_of.take(picture[row::scale], mode="clip")
    sums = sum(columns[:, column::scale] for column in range(scale))
    return np.searchsorted(boundaries, sums // scale**2).astype(np.uint8)


@cache
def _tables() -> tuple[Array, Array]:
    """The light of each sRGB byte, and the light at which rounding passes to the next byte."""
    level = np.arange(511) / 510
    light = np.where(level <= 0.04045, level / 12.92, ((level + 0.055) / 1.055) ** 2.4)
    whole = np.rint(light * _FULL_LIGHT).astype(np.uint32)
    return whole[::2].copy(), whole[1::2].copy()
