"""Frames mapped to a palette. Dithering mixes light, so it works on linear values."""

from collections.abc import Callable

import numpy as np

from pixelwright.pixels.clip import Mask, Pixels
from pixelwright.pixels.colors import Rgb
from pixelwright.pixels.indexed import Census, nearest

_PIXELS_AT_ONCE = 2**19
_BAYER = np.array([[0, 8, 2, 10], [12, 4, 14, 6], [3, 11, 1, 9], [15, 7, 13, 5]], np.uint8)
_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
_SRGB = np.arange(256) / 255
_LINEAR = np.where(_SRGB <= 0.04045, _SRGB / 12.92, ((_SRGB + 0.055) / 1.055) ** 2.4).astype("f4")
# Rows down, columns across, and the share of a pixel's error that goes there.
_FLOYD_STEINBERG = ((0, 1, 7 / 16), (1, -1, 3 / 16), (1, 0, 5 / 16), (1, 1, 1 / 16))
# A colour that the palette cannot mix would pile up error without end, and smear.
_MOST_ERROR = 0.6


def reduce_colors(
    frames: Pixels,
    visible: Mask | None,
    colors: int | list[Rgb],
    dither: str,
    check: Callable[[], None],
) -> Pixels:
    """`colors` is the palette, or how many to choose for one."""
    visible = np.ones(frames.shape[:3], bool) if visible is None else visible
    if not visible.any():
        return np.zeros_like(frames)
    palette = (
        Census(frames[visible]).palette(colors)
        if isinstance(colors, int)
        else np.array(colors, np.uint8)
    )
    reduced = np.empty_like(frames)
    step = max(1, _PIXELS_AT_ONCE // visible[0].size)
    for start in range(0, len(frames), step):
        check()
        part = slice(start, start + step)
        reduced[part] = _reduce(frames[part], visible[part], palette, dither)
    reduced[~visible] = 0
    return reduced


def _reduce(frames: Pixels, visible: Mask, palette: Pixels, dither: str) -> Pixels:
    census = Census(frames)
    closest = palette.take(census.spread(nearest(census.colors, palette)), axis=0)
    if dither == "none":
        return closest
    # What the palette holds exactly stays as it is, so that text and flat areas stay clean.
    loose = visible & (closest != frames).any(axis=-1)
    if not loose.any():
        return closest
    indices = _order(census, palette) if dither == "bayer4" else _diffuse(frames, loose, palette)
    return np.where(loose[..., np.newaxis], palette.take(indices, axis=0), closest)


def _order(census: Census, palette: Pixels) -> Pixels:
    """Each colour becomes 16 entries that average to it, laid out dark to light on the matrix."""
    entries = _LINEAR[palette]
    by_brightness = np.argsort(entries @ _LUMINANCE, kind="stable").astype(np.uint8)
    entries = entries[by_brightness]
    wanted = _LINEAR[census.colors]
    error = np.zeros_like(wanted)
    chosen = np.empty((len(wanted), _BAYER.size), np.uint8)
    for turn in range(_BAYER.size):
        error += wanted
        chosen[:, turn] = nearest(error, entries)
        error -= entries[chosen[:, turn]]
        error.clip(-_MOST_ERROR, _MOST_ERROR, out=error)
    choices = census.spread(by_brightness[np.sort(chosen, axis=1)])
    height, width = choices.shape[1:3]
    ranks = _BAYER[np.arange(height)[:, np.newaxis] % 4, np.arange(width) % 4]
    return np.take_along_axis(choices, ranks[np.newaxis, ..., np.newaxis], axis=-1)[..., 0]


def _diffuse(frames: Pixels, loose: Mask, palette: Pixels) -> Pixels:
    """Floyd-Steinberg. Pixels with equal x + 2y do not depend on each other, so they go together.

    With row y shifted right by 2y, each such wavefront is one column.
    """
    count, height, width = loose.shape
    entries = _LINEAR[palette]
    rows = np.arange(height)[:, np.newaxis]
    skewed = (np.arange(width) + 2 * rows, rows)
    fronts = width + 2 * (height - 1)
    light = np.zeros((fronts + 3, height + 1, count, 3), np.float32)
    light[skewed] = _LINEAR[frames.transpose(1, 2, 0, 3)]
    spreads = np.zeros((fronts, height, count, 1), bool)
    spreads[skewed] = loose.transpose(1, 2, 0)[..., np.newaxis]
    chosen = np.zeros((fronts, height, count), np.uint8)
    for front in range(fronts):
        top, bottom = max(0, (front - width + 2) // 2), min(height, front // 2 + 1)
        wanted = light[front, top:bottom]
        found = nearest(wanted.reshape(-1, 3), entries).reshape(-1, count)
        chosen[front, top:bottom] = found
        error = (wanted - entries.take(found, axis=0)).clip(-_MOST_ERROR, _MOST_ERROR)
        error *= spreads[front, top:bottom]
        for down, across, share in _FLOYD_STEINBERG:
            light[front + across + 2 * down, top + down : bottom + down] += error * share
    indices: Pixels = chosen[skewed].transpose(2, 0, 1)
    return indices
