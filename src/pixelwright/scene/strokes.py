"""The ink of lines and rings."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from pixelwright.scene.anchors import Area


def trace(points: Sequence[tuple[int, int]], area: Area) -> NDArray[Any]:
    """Alpha over `area` for a path one LED wide through the points."""
    ink = Image.new("L", (area.width, area.height))
    if area.width and area.height:
        ImageDraw.Draw(ink).line([(x - area.left, y - area.top) for x, y in points], 255)
    return np.frombuffer(ink.tobytes(), np.uint8).reshape(area.height, area.width)


def coverage(aside: NDArray[Any], width: int, soft: bool) -> NDArray[Any]:
    """A stroke's ink, for LEDs that lie `aside` of its path: alpha if `soft`, else booleans."""
    if not soft:
        return (aside >= -width / 2) & (aside < width / 2)
    shares = np.clip((width + 1) / 2 - np.abs(aside), 0, 1)
    alpha: NDArray[np.uint8] = (shares * 255 + 0.5).astype(np.uint8)
    return alpha


def inked(ink: NDArray[Any], area: Area) -> Area:
    """The least part of `area` that holds all of its ink, of which there is some."""
    xs, ys = (np.flatnonzero(ink.any(axis=axis)).tolist() for axis in (0, 1))
    return Area(area.left + xs[0], area.top + ys[0], area.left + xs[-1] + 1, area.top + ys[-1] + 1)
