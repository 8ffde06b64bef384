"""Resizing a picture to a box. A large one is never copied whole."""

import math
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from PIL import Image

from pixelwright.pixels.clip import Array, Pixels
from pixelwright.pixels.colors import round_half_up
from pixelwright.pixels.read.picture import Fitting, Kernel
from pixelwright.pixels.size import Size

ToRgba = Callable[[Image.Image], Image.Image]

# Whole blocks are averaged first, until the kernel has at least this ratio left to shrink by.
_RATIO_LEFT = 3
_STRIP_PIXELS = 2**20
_REACH = {"lanczos3": 3, "mitchell": 2}


class Placement(NamedTuple):
    """The part of a picture that shows, as left, top, right and bottom, and its size then."""

    part: tuple[float, float, float, float]
    size: Size

    @staticmethod
    def of(width: float, height: float, fitting: Fitting) -> "Placement":
        x, y, width, height = fitting.region or (0, 0, width, height)
        scaled_width, scaled_height = fitting.width, fitting.height
        if fitting.fit != "fill":
            choose = min if fitting.fit == "contain" else max
            scale = choose(fitting.width / width, fitting.height / height)
            scaled_width = max(1, round_half_up(width * scale))
            scaled_height = max(1, round_half_up(height * scale))
        left, right, shown_width = _centre(width, scaled_width, fitting.width)
        top, bottom, shown_height = _centre(height, scaled_height, fitting.height)
        return Placement(
            (x + left, y + top, x + right, y + bottom), Size(shown_width, shown_height)
        )


def _centre(length: float, scaled: int, room: int) -> tuple[float, float, int]:
    """Cut on whole LEDs, so that a picture which only needs cropping stays sharp."""
    shown = min(scaled, room)
    cut = (scaled - shown + 1) // 2
    return cut * length / scaled, (cut + shown) * length / scaled, shown


def with_margins(pixels: Pixels, fitting: Fitting) -> Pixels:
    height, width = pixels.shape[:2]
    framed = np.zeros((fitting.height, fitting.width, 4), np.uint8)
    top, left = (fitting.height - height) // 2, (fitting.width - width) // 2
    framed[top : top + height, left : left + width] = pixels
    return framed


def resize(image: Image.Image, placement: Placement, kernel: Kernel, to_rgba: ToRgba) -> Pixels:
    """RGBA pixels from an image of any mode, which `to_rgba` converts a piece at a time."""
    left, top, right, bottom = placement.part
    width, height = size = placement.size
    if kernel == "nearest" or size == (right - left, bottom - top):
        return np.asarray(to_rgba(image.resize(size, Image.Resampling.NEAREST, placement.part)))
    x, y = math.floor(left), math.floor(top)
    across = max(1, int((right - left) / width / _RATIO_LEFT))
    down = max(1, int((bottom - top) / height / _RATIO_LEFT))
    light = _reduce(image, (x, y, math.ceil(right), math.ceil(bottom)), (across, down), to_rgba)
    rows = _weights(kernel, len(light), (top - y) / down, (bottom - y) / down, height)
    columns = _weights(kernel, light.shape[1], (left - x) / across, (right - x) / across, width)
    light = columns @ (rows @ light.reshape(len(light), -1)).reshape(height, -1, 4)
    light[..., :3] *= 255 / np.maximum(light[..., 3:], 0.5)
    return np.asarray(light.clip(0, 255) + 0.5, np.uint8)


def _reduce(
    image: Image.Image, part: tuple[int, int, int, int], block: tuple[int, int], to_rgba: ToRgba
) -> Array:
    """Block averages, premultiplied so that the colour of clear pixels cannot bleed."""
    left, top, right, bottom = part
    step = block[1] * max(1, _STRIP_PIXELS // ((right - left) * block[1]))
    strips = (image.crop((left, y, right, min(y + step, bottom))) for y in range(top, bottom, step))
    reduced = [np.asarray(to_rgba(strip).convert("RGBa").reduce(block)) for strip in strips]
    return np.concatenate(reduced, dtype=np.float32)


@lru_cache(maxsize=8)
def _weights(kernel: Kernel, length: int, start: float, end: float, count: int) -> Array:
    """How much each of `length` pixels gives to each of the `count` that span start to end."""
    ratio = (end - start) / count
    centres = start + (np.arange(count)[:, np.newaxis] + 0.5) * ratio
    x = np.abs(np.arange(length) + 0.5 - centres) / max(ratio, 1)
    if kernel == "lanczos3" or ratio == 1:
        weights = np.sinc(x) * np.sinc(x / 3)
    else:
        weights = np.where(x < 1, (21 * x - 36) * x * x + 16, ((36 - 7 * x) * x - 60) * x + 32)
    weights[x >= _REACH[kernel]] = 0
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def flatten(pixels: Pixels) -> Pixels:
    """RGBA over black, which is how unlit LEDs look."""
    light = pixels[..., :3] * pixels[..., 3:].astype(np.uint16)
    return ((light + 127) // 255).astype(np.uint8)
