"""PNG for enlarged pixel art.

A picture goes out with most replies, and Pillow would spend most of a call choosing row filters.
Here they are known: an enlarged row repeats each pixel, and the rows below repeat it.
"""

import struct
import zlib

import numpy as np

from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.indexed import Indexed, index_exactly

SIGNATURE = b"\x89PNG\r\n\x1a\n"

_TRUE_COLOR, _PALETTE = 2, 3
_FILTER_SUB, _FILTER_UP = 1, 2


def encode_png(picture: Pixels | Indexed, scale: int = 1) -> bytes:
    """One picture, RGB (height, width, 3) or indexed, with each pixel `scale` times as wide."""
    if not isinstance(picture, Indexed) and scale > 1:
        picture = index_exactly(picture) or picture
    if isinstance(picture, Indexed):
        samples = picture.indices[..., np.newaxis]
        color_type, palette = _PALETTE, chunk(b"PLTE", picture.palette.tobytes())
    else:
        samples, color_type, palette = picture, _TRUE_COLOR, b""
    height, width = samples.shape[0] * scale, samples.shape[1] * scale
    header = struct.pack(">IIBBBBB", width, height, 8, color_type, 0, 0, 0)
    return b"".join(
        (
            SIGNATURE,
            chunk(b"IHDR", header),
            palette,
            chunk(b"IDAT", _compress_rows(samples, scale) if scale > 1 else _compress(samples)),
            chunk(b"IEND", b""),
        )
    )


def _compress(samples: Pixels) -> bytes:
    """Unfiltered, because pixel art and a sheet's tiles repeat exactly, which zlib finds."""
    rows = np.zeros((len(samples), 1 + samples[0].size), np.uint8)
    rows[:, 1:] = samples.reshape(len(samples), -1)
    return zlib.compress(rows.data, level=1)


def _compress_rows(samples: Pixels, scale: int) -> bytes:
    height, width, channels = samples.shape
    steps = samples.copy()
    steps[:, 1:] -= samples[:, :-1]
    rows = np.zeros((height, scale, 1 + width * scale * channels), np.uint8)
    rows[:, :, 0] = _FILTER_UP
    rows[:, 0, 0] = _FILTER_SUB
    for channel in range(channels):
        rows[:, 0, 1 + channel :: scale * channels] = steps[:, :, channel]
    compressor = zlib.compressobj(level=1, memLevel=6, strategy=zlib.Z_RLE)
    return compressor.compress(rows.data) + compressor.flush()


def chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack(">I", len(body)) + kind + body + struct.pack(">I", zlib.crc32(kind + body))
