"""A still that Pillow has opened, decoded so that a large photo takes little memory."""

import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import IO

from PIL import AvifImagePlugin, ExifTags, Image

from pixelwright.pixels.read.picture import Frame, Picture
from pixelwright.pixels.read.raster import Raster, upright
from pixelwright.pixels.read.webp import decode_shrunk

# In pixels. Larger ones are decoded at half size: whole, they take up to 12 and 20 bytes a pixel.
_LARGEST_PROGRESSIVE = 32_000_000
_LARGEST_WEBP = 16_000_000

# The decoded image, and how many times smaller it is than the picture.
Decoded = tuple[Image.Image, int]


def read_still(image: Image.Image, file: IO[bytes]) -> Picture:
    # Pillow turns a TIFF itself. Elsewhere a damaged tag leaves the picture as it is stored.
    orientation = 1
    if image.format != "TIFF":
        with suppress(SyntaxError, ValueError, TypeError, struct.error):
            orientation = int(image.getexif().get(ExifTags.Base.Orientation, 1))
    size, profile = upright(image.size, orientation), image.info.get("icc_profile")
    decode = _decoder(image, file)

    def frames() -> Iterator[Frame]:
        decoded, shrunk = decode()
        yield Raster(decoded, orientation, profile, shrunk)

    return Picture(*size, frames)


def _decoder(image: Image.Image, file: IO[bytes]) -> Callable[[], Decoded]:
    width, height = image.size
    half = (max(width // 2, 1), max(height // 2, 1))
    if image.format == "WEBP" and width * height > _LARGEST_WEBP:
        return partial(_halved_webp, file, *half)
    if image.format == "AVIF":
        file.seek(0)
        return partial(_loaded, _AvifReadOnce(file))
    if image.info.get("progressive") and width * height > _LARGEST_PROGRESSIVE:
        image.draft(None, half)
        return partial(_loaded, image, 2)
    return partial(_loaded, image)


def _loaded(image: Image.Image, shrunk: int = 1) -> Decoded:
    image.load()
    return image, shrunk


def _halved_webp(file: IO[bytes], width: int, height: int) -> Decoded:
    file.seek(0)
    if halved := decode_shrunk(file.read(), width, height):
        return halved, 2
    return _loaded(Image.open(file, formats=["WEBP"]))


class _AvifReadOnce(AvifImagePlugin.AvifImageFile):
    def load_prepare(self) -> None:
        """The frame has left the decoder by now, whose own copy can go before another is made."""
        vars(self).pop("_decoder", None)
        super().load_prepare()
