"""A still that Pillow has opened."""

import struct
from collections.abc import Iterator
from contextlib import suppress

from PIL import ExifTags, Image

from pixelwright.pixels.read.picture import Frame, Picture
from pixelwright.pixels.read.raster import Raster, upright

# In pixels. A larger one is decoded at half size: whole, it takes up to 12 bytes a pixel.
_LARGEST_PROGRESSIVE = 32_000_000


def read_still(image: Image.Image) -> Picture:
    # Pillow turns a TIFF itself. Elsewhere a damaged tag leaves the picture as it is stored.
    orientation, shrunk = 1, 1
    if image.format != "TIFF":
        with suppress(SyntaxError, ValueError, TypeError, struct.error):
            orientation = int(image.getexif().get(ExifTags.Base.Orientation, 1))
    size, profile = upright(image.size, orientation), image.info.get("icc_profile")
    if image.info.get("progressive") and image.width * image.height > _LARGEST_PROGRESSIVE:
        shrunk = 2
        image.draft(None, (max(image.width // 2, 1), max(image.height // 2, 1)))

    def frames() -> Iterator[Frame]:
        image.load()
        yield Raster(image, orientation, profile, shrunk)

    return Picture(*size, frames, decoded_pixels=size.width * size.height)
