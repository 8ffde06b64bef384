"""GIF in its plainest form: one palette, whole opaque frames, an endless loop.

Pillow's `save_all` merges equal frames and stores differences, which flash on a panel. So Pillow
compresses each frame, and the container is written here.
"""

import struct
from collections.abc import Iterable, Sequence

from PIL import GifImagePlugin, Image

from pixelwright.pixels.clip import Clip, Pixels, enlarge
from pixelwright.pixels.colors import round_half_up
from pixelwright.pixels.indexed import index_closely

_LOOP_FOR_EVER = b"!\xff\x0bNETSCAPE2.0\x03\x01\x00\x00\x00"
_GLOBAL_PALETTE_OF_256 = 0xF7


def encode_gif(clip: Clip, scale: int = 1) -> bytes:
    """The clip, exactly if it has at most 256 colours. Its delay is rounded to 10 ms."""
    indexed = index_closely(clip.frames)
    delay_ms = max(10, round_half_up(clip.delay_ms / 10) * 10)
    return encode_indexed_gif(indexed.indices, indexed.palette, [delay_ms] * len(clip), scale)


def encode_indexed_gif(
    frames: Iterable[Pixels], palette: Pixels, delays_ms: Sequence[int], scale: int = 1
) -> bytes:
    """Frames of palette indices, each (height, width), with delays in multiples of 10 ms."""
    blocks: list[bytes] = []
    size = (0, 0)
    for indices, delay_ms in zip(frames, delays_ms, strict=True):
        image = Image.fromarray(enlarge(indices, scale))
        size = image.size
        blocks.append(b"".join(GifImagePlugin.getdata(image, duration=delay_ms, disposal=2)))
    header = b"GIF89a" + struct.pack("<HHBBB", *size, _GLOBAL_PALETTE_OF_256, 0, 0)
    return b"".join((header, palette.tobytes().ljust(768, b"\0"), _LOOP_FOR_EVER, *blocks, b";"))
