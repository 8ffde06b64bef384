"""Animated WebP."""

import io
import struct
from collections.abc import Iterator
from typing import IO

from PIL import Image

from pixelwright.pixels.read.picture import Frame, Picture, check_size
from pixelwright.pixels.read.raster import Raster


def read_animated_webp(image: Image.Image, file: IO[bytes]) -> Picture:
    """Pillow tells a frame's delay only after decoding it, so delays are read from the chunks."""
    delays = []
    file.seek(12)
    while len(header := file.read(8)) == 8:
        kind, length = struct.unpack("<4sI", header)
        start = file.read(min(length, 16))
        if kind == b"ANMF":
            delays.append(int.from_bytes(start[12:15], "little"))
        file.seek(length + length % 2 - len(start), io.SEEK_CUR)
    check_size(*image.size, len(delays))

    def frames() -> Iterator[Frame]:
        for number in range(len(delays)):
            image.seek(number)
            image.load()
            yield Raster(image, profile=image.info.get("icc_profile"))

    return Picture(*image.size, frames, delays, image.width * image.height)
