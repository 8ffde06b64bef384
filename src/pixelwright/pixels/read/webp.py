"""WebP where Pillow falls short: the delays of an animation, and a photo in little memory."""

import ctypes
import io
import struct
from collections.abc import Iterator
from ctypes import c_int, c_size_t, c_void_p
from functools import cache
from typing import IO

import numpy as np
from PIL import Image

from pixelwright.errors import InvalidImage
from pixelwright.pixels.read.picture import Frame, Picture, check_size
from pixelwright.pixels.read.raster import Raster

# libwebp refuses a caller whose structures, below, belong to another major version.
_ABI_VERSION = 0x0209
_RGBA = 1


class _Planes(ctypes.Structure):
    _fields_ = (("starts", c_void_p * 4), ("strides", c_int * 4), ("sizes", c_size_t * 4))


class _Packed(ctypes.Structure):
    _fields_ = (("start", c_void_p), ("stride", c_int), ("size", c_size_t))


class _Buffer(ctypes.Union):
    _fields_ = (("packed", _Packed), ("planes", _Planes))


class _Config(ctypes.Structure):
    """`WebPDecoderConfig` of libwebp's decode.h, flattened."""

    _fields_ = (
        ("features", c_int * 10),
        ("colorspace", c_int),
        ("size", c_int * 2),
        ("is_external_memory", c_int),
        ("buffer", _Buffer),
        ("padding", c_int * 4),
        ("private_memory", c_void_p),
        ("filtering_and_cropping", c_int * 7),
        ("use_scaling", c_int),
        ("scaled_size", c_int * 2),
        ("other_options", c_int * 9),
    )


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

    return Picture(*image.size, frames, delays)


def decode_shrunk(data: bytes, width: int, height: int) -> Image.Image | None:
    """A still, shrunk as it is decoded, or None if only Pillow can decode it.

    Pillow holds four full copies of a WebP at once, so this calls the libwebp that it has loaded.
    """
    library, config = _libwebp(), _Config()
    # A VP8X header flags an animation, which may well have a single frame.
    if library is None or (data[12:16] == b"VP8X" and data[20] & 2):
        return None
    if not library.WebPInitDecoderConfigInternal(ctypes.byref(config), _ABI_VERSION):
        return None
    pixels = np.empty((height, width, 4), np.uint8)
    config.colorspace, config.is_external_memory = _RGBA, True
    config.buffer.packed = _Packed(pixels.ctypes.data, width * 4, pixels.nbytes)
    config.use_scaling, config.scaled_size = True, (width, height)
    if library.WebPDecode(data, c_size_t(len(data)), ctypes.byref(config)):
        raise InvalidImage("the file is cut short or damaged")
    return Image.fromarray(pixels)


@cache
def _libwebp() -> ctypes.CDLL | None:
    """None where Pillow has it built in and hides its functions, as on Windows."""
    from PIL import _webp

    try:
        library = ctypes.CDLL(_webp.__file__)
    except OSError:
        return None
    return library if hasattr(library, "WebPDecode") else None
