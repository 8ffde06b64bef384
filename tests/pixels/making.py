"""Small picture files, some of them written byte by byte because Pillow cannot."""

import struct
import zlib
from pathlib import Path

import numpy as np
import pytest
from PIL import GifImagePlugin, Image

from pixelwright.errors import PixelwrightError
from pixelwright.pixels.write.png import SIGNATURE, chunk
from tests.scene.drawing import call

RED, GREEN, BLUE = (255, 0, 0, 255), (0, 255, 0, 255), (0, 0, 255, 255)
WHITE, CLEAR = (255, 255, 255, 255), (0, 0, 0, 0)
COLORS = {".": CLEAR, "R": RED, "G": GREEN, "B": BLUE, "W": WHITE}


def picture(letters, **more):
    colors = COLORS | more
    return Image.fromarray(
        np.array([[colors[c] for c in row] for row in letters.split()], np.uint8)
    )


def save(image, name="picture.png", **options):
    path = Path(name).absolute()
    path.write_bytes(image) if isinstance(image, bytes) else image.save(path, **options)
    return str(path)


def save_animation(name, frames, delays, **options):
    options |= {"save_all": True, "append_images": frames[1:], "duration": delays, "lossless": True}
    return save(frames[0], name, **options)


def push(source, size=16, env=None, **fields):
    return call("pixoo_push_image", {"source": source, **fields}, size, env)


def refused(source, **fields):
    with pytest.raises(PixelwrightError) as caught:
        push(source, **fields)
    return caught.value


def png_header(width, height, depth=8, color_type=0):
    return SIGNATURE + chunk(
        b"IHDR", struct.pack(">IIBBBBB", width, height, depth, color_type, 0, 0, 0)
    )


def png_row(pixels, depth, color_type, **chunks):
    """A PNG of one row, from each pixel's samples."""
    bits = "".join(f"{sample:0{depth}b}" for pixel in pixels for sample in pixel)
    bits += "0" * (-len(bits) % 8)
    row = b"\0" + int(bits, 2).to_bytes(len(bits) // 8)
    chunks |= {"IDAT": zlib.compress(row), "IEND": b""}
    body = b"".join(chunk(kind.encode(), data) for kind, data in chunks.items())
    return png_header(len(pixels), 1, depth, color_type) + body


def gif(width, height, *patches):
    """Each patch is (left, letters, disposal). The background colour is white."""
    palette = b"".join(bytes(color[:3]) for color in COLORS.values()).ljust(768, b"\0")
    data = b"GIF89a" + struct.pack("<HHBBB", width, height, 0xF7, 4, 0) + palette
    for left, letters, disposal in patches:
        indices = np.array(
            [[list(COLORS).index(c) for c in row] for row in letters.split()], np.uint8
        )
        clear = {"transparency": 0} if "." in letters else {}
        blocks = GifImagePlugin.getdata(
            Image.fromarray(indices), (left, 0), duration=100, disposal=disposal, **clear
        )
        data += b"".join(blocks)
    return data + b";"
