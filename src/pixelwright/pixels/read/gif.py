"""GIF files as patches. Pillow decompresses each one."""

import struct
from collections.abc import Iterator
from functools import partial

from PIL import Image

from pixelwright.errors import InvalidImage
from pixelwright.pixels.read.patches import Disposal, Patch, animation
from pixelwright.pixels.read.picture import Picture

_EXTENSION, _IMAGE, _GRAPHIC_CONTROL = 0x21, 0x2C, 0xF9
_INTERLACED = 0x40
# Some old encoders wrote 4 for 3.
_DISPOSALS: dict[int, Disposal] = {2: "clear", 3: "restore", 4: "restore"}


def read_gif(data: bytes) -> Picture:
    width, height, flags = struct.unpack_from("<HHB", data, 6)
    shared_palette = _palette(data, 13, flags)
    start = 13 + len(shared_palette)
    # Browsers widen a screen that is too small for the first frame.
    if first := next(_patches(data, start, shared_palette), None):
        width, height = max(width, first.left + first.width), max(height, first.top + first.height)
    return animation(width, height, _patches(data, start, shared_palette))


def _patches(data: bytes, at: int, shared_palette: bytes) -> Iterator[Patch]:
    control, delay, clear_index = 0, 0, 0
    while at < len(data) and data[at] in (_EXTENSION, _IMAGE):
        if data[at] == _EXTENSION:
            end = _skip_blocks(data, at + 2)
            if data[at + 1] == _GRAPHIC_CONTROL:
                control, delay, clear_index = struct.unpack_from("<BHB", data, at + 3)
        else:
            left, top, width, height, flags = struct.unpack_from("<HHHHB", data, at + 1)
            palette = _palette(data, at + 10, flags)
            start = at + 10 + len(palette)
            end = _skip_blocks(data, start + 1)
            decode = partial(
                _decode,
                memoryview(data)[start:end],
                (width, height),
                bool(flags & _INTERLACED),
                palette or shared_palette,
                clear_index if control & 1 else None,
            )
            disposal = _DISPOSALS.get(control >> 2 & 7, "keep")
            if width and height:
                yield Patch(left, top, width, height, delay * 10, disposal, decode)
            control, delay = 0, 0
        at = end


def _palette(data: bytes, at: int, flags: int) -> bytes:
    return data[at : at + (6 << (flags & 7))] if flags & 0x80 else b""


def _skip_blocks(data: bytes, at: int) -> int:
    while at < len(data):
        if not data[at]:
            return at + 1
        at += data[at] + 1
    raise InvalidImage("the file is cut short")


def _decode(
    body: memoryview, size: tuple[int, int], interlaced: bool, palette: bytes, clear: int | None
) -> Image.Image:
    image = Image.frombytes("P", size, bytes(body[1:]), "gif", body[0], interlaced, -1)
    image.putpalette(palette.ljust(768, b"\0"))
    if clear is not None:
        image.info["transparency"] = clear
    return image.convert("RGBA")
