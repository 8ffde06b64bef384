"""What Pillow leaves out of PNG: true animation blending, gamma, colour keys and 16-bit colour."""

import io
import struct
import zlib
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
from PIL import Image

from pixelwright.errors import InvalidImage
from pixelwright.pixels.clip import Array, Pixels
from pixelwright.pixels.read.patches import Disposal, Patch, animation, listed
from pixelwright.pixels.read.picture import Fitting, Frame, Picture
from pixelwright.pixels.read.raster import to_rgba
from pixelwright.pixels.write.png import SIGNATURE, chunk

_DISPOSALS: dict[int, Disposal] = {1: "clear", 2: "restore"}
DEPTH_OFFSET = 24
_TRUE_COLOR, _GREY_AND_ALPHA = 2, 4


def mend_color_key(image: Image.Image, depth: int) -> None:
    """Pillow brings samples to 8 bits, but leaves the transparent colour at the file's depth."""
    key = image.info.get("transparency")
    if image.mode == "L" and isinstance(key, int) and key < 2**depth:
        image.info["transparency"] = key * 255 // (2**depth - 1)
    elif image.mode == "RGB" and isinstance(key, tuple) and depth == 16:
        image.info["transparency"] = tuple(sample >> 8 for sample in key)


def with_gamma(picture: Picture, header: Image.Image) -> Picture:
    """The picture in sRGB, if the file states another gamma and no profile."""
    gamma = header.info.get("gamma")
    if not gamma or abs(gamma * 2.2 - 1) < 0.05 or header.info.keys() & {"srgb", "icc_profile"}:
        return picture
    light = (np.arange(256) / 255) ** (1 / gamma)
    levels = np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)
    curve = (levels * 255 + 0.5).astype(np.uint8)

    def corrected(frame: Frame, fitting: Fitting) -> Pixels:
        pixels = frame(fitting)
        return np.dstack((curve[pixels[..., :3]], pixels[..., 3]))

    return replace(picture, frames=lambda: (partial(corrected, each) for each in picture.frames()))


def read_deep_samples(data: bytes) -> Array:
    """A 16-bit PNG that is not plain grey, shaped (height, width, channels).

    Pillow keeps only the high byte of a sample, but can be told that the low one comes first.
    """
    width, height, _, color_type, interlaced = struct.unpack_from(">IIBB2xB", data, 16)
    rows = b"".join(body for kind, body in _chunks(data) if kind == b"IDAT")

    def decode(mode: str, layout: str) -> Array:
        return np.asarray(Image.frombytes(mode, (width, height), rows, "zip", layout, interlaced))

    if color_type == _GREY_AND_ALPHA:
        return np.asarray(decode("RGBA", "RGBA").view(">u2"), np.uint16)
    mode = "RGB" if color_type == _TRUE_COLOR else "RGBA"
    halves = np.stack([decode(mode, f"{mode};16{first}") for first in "BL"], axis=-1)
    return np.asarray(halves.view(">u2")[..., 0], np.uint16)


def read_animated_png(data: bytes) -> Picture:
    width, height = struct.unpack_from(">II", data, 16)
    return animation(width, height, listed(_patches(data)))


def _patches(data: bytes) -> Iterator[Patch]:
    tables: dict[bytes, bytes] = {}
    # A picture before the first frame's control chunk is only for viewers that cannot animate.
    control: memoryview | None = None
    parts: list[memoryview] = []
    for kind, body in _chunks(data):
        if kind in (b"PLTE", b"tRNS"):
            # Each frame gets a copy, so no more is kept than a palette can hold.
            tables[kind] = chunk(kind, bytes(body[:768]))
        elif kind in (b"IDAT", b"fdAT"):
            parts.append(body if kind == b"IDAT" else body[4:])
        elif kind in (b"fcTL", b"IEND"):
            if control is not None:
                shared = b"".join(tables.values())
                yield _patch(control, data[DEPTH_OFFSET : DEPTH_OFFSET + 5], shared, parts)
            control, parts = body, []


def _patch(control: memoryview, layout: bytes, shared: bytes, parts: list[memoryview]) -> Patch:
    if len(control) != 26:
        raise InvalidImage("a frame's control chunk is damaged")
    _, width, height, left, top, ticks, rate, disposal, blend = struct.unpack(">5I2H2B", control)
    head = SIGNATURE + chunk(b"IHDR", struct.pack(">II", width, height) + layout) + shared
    delay_ms = 1000 * ticks / (rate or 100)
    decode = partial(_decode, head, parts)
    after = _DISPOSALS.get(disposal, "keep")
    return Patch(left, top, width, height, delay_ms, after, decode, replaces=not blend)


def _decode(head: bytes, parts: list[memoryview]) -> Image.Image:
    still = head + chunk(b"IDAT", b"".join(parts)) + chunk(b"IEND", b"")
    image = Image.open(io.BytesIO(still), formats=["PNG"])
    mend_color_key(image, head[DEPTH_OFFSET])
    return to_rgba(image)


def _chunks(data: bytes) -> Iterator[tuple[bytes, memoryview]]:
    at, kind = len(SIGNATURE), b""
    while kind != b"IEND":
        length, kind = struct.unpack(">I4s", data[at : at + 8].ljust(8, b"\xff"))
        checked = memoryview(data)[at + 4 : at + 8 + length]
        at += length + 12
        if zlib.crc32(checked).to_bytes(4) != data[at - 4 : at]:
            raise InvalidImage("the file is cut short or damaged")
        yield kind, checked[4:]
