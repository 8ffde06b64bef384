"""GIF files as patches. Pillow decompresses each one."""

import struct
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from PIL import Image

from pixelwright.errors import InvalidImage
from pixelwright.pixels.read.patches import Disposal, Patch, animation, last_frame, listed
from pixelwright.pixels.read.picture import Picture

_EXTENSION, _IMAGE, _GRAPHIC_CONTROL = 0x21, 0x2C, 0xF9
_INTERLACED = 0x40
# Some old encoders wrote 4 for 3.
_DISPOSALS: dict[int, Disposal] = {2: "clear", 3: "restore", 4: "restore"}


_LOOP_BLOCKS = (b"!\xff\x0bNETSCAPE2.0", b"!\xff\x0bANIMEXTS1.0")
# Browsers show a frame for 100 ms if its delay is under 20.
_SHORTEST_MS, _BROWSERS_MS = 20, 100


class Gif(NamedTuple):
    """A file as it is stored."""

    width: int
    height: int
    shared_palette: bytes
    patches: list[Patch]

    @staticmethod
    def parse(data: bytes) -> "Gif":
        if len(data) < 13:
            raise InvalidImage("the file is cut short")
        width, height, flags = struct.unpack_from("<HHB", data, 6)
        palette = _palette(data, 13, flags)
        return Gif(width, height, palette, listed(_patches(data, 13 + len(palette), palette)))


def read_gif(data: bytes) -> Picture:
    width, height, _, patches = Gif.parse(data)
    # Browsers widen a screen that is too small for the first frame.
    for first in patches[:1]:
        width, height = max(width, first.left + first.width), max(height, first.top + first.height)
    picture = animation(width, height, patches)
    if _make_one_picture(patches, width * height) and not any(b in data for b in _LOOP_BLOCKS):
        return last_frame(picture)
    delays = [delay if delay >= _SHORTEST_MS else _BROWSERS_MS for delay in picture.delays_ms]
    return replace(picture, delays_ms=delays)


def _make_one_picture(patches: list[Patch], area: int) -> bool:
    """Tiles or see-through layers, as a still of more than 256 colours is stored."""
    if any(patch.delay_ms for patch in patches):
        return False
    if any(patch.disposal != "keep" for patch in patches[:-1]):
        return False
    tiles = sum(patch.width * patch.height for patch in patches) <= area
    return tiles or all(patch.has_color_key for patch in patches)


def _patches(data: bytes, at: int, shared_palette: bytes) -> Iterator[Patch]:
    control, delay, clear_index = 0, 0, 0
    while at < len(data) and data[at] in (_EXTENSION, _IMAGE):
        if data[at] == _EXTENSION:
            end = _skip_blocks(data, at + 2)
            if data[at + 1] == _GRAPHIC_CONTROL and at + 7 <= len(data):
                control, delay, clear_index = struct.unpack_from("<BHB", data, at + 3)
        else:
            if at + 10 > len(data):
                raise InvalidImage("the file is cut short")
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
                keyed = bool(control & 1)
                yield Patch(left, top, width, height, delay * 10, disposal, decode, False, keyed)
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
