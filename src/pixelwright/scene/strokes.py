"""The ink of lines and rings."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from pixelwright.pixels.clip import Array
from pixelwright.scene.anchors import Area


def trace(points: Sequence[tuple[int, int]], area: Area) -> Array:
    """Alpha over `area` for a path one LED wide through the points."""
    ink = Image.new("L", (area.width, area.height))
    if area.width and area.height:
        ImageDraw.Draw(ink).line([(x - area.left, y - area.top) for x, y in points], 255)
    return np.frombuffer(ink.tobytes(), np.uint8).reshape(area.height, area.width)


def offsets(area: Area, x: int, y: int) -> tuple[Array, Array]:
    """How far each LED of `area` lies from a point: a row to its right, and a column below it."""
    down = np.arange(area.top - y, area.bottom - y)
    return np.arange(area.left - x, area.right - x), down[:, np.newaxis]


def coverage(aside: Array, width: int, soft: bool) -> Array:
    """A stroke's ink, for LEDs that lie `aside` of its path: alpha if `soft`, else booleans."""
    if not soft:
        return (aside >= -width / 2) & (aside < width / 2)
    shares = np.clip((width + 1) / 2 - np.abs(aside), 0, 1)
    return np.asarray(shares * 255 + 0.5, np.uint8)


def inked(ink: Array, area: Area) -> Area:
    """The least part of `area` that holds all of its ink, of which there is some."""
    xs, ys = (np.flatnonzero(ink.any(axis=axis)).tolist() for axis in (0, 1))
    return Area(area.left + xs[0], area.top + ys[0], area.left + xs[-1] + 1, area.top + ys[-1] + 1)
