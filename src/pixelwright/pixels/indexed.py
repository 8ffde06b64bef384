"""Pictures as indices into one palette, which is how PNG and GIF store them best."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pixelwright.pixels.clip import Pixels

MAX_COLORS = 256
# Below this many pixels, sorting them beats walking a table of all 2^24 colours.
_SORT_LIMIT = 100_000
_SAMPLE_SIZE = 16_000


@dataclass(frozen=True, eq=False)
class Indexed:
    """`indices` of any shape, into `palette`, shaped (colours, 3)."""

    indices: Pixels
    palette: Pixels

    def to_rgb(self) -> Pixels:
        return self.palette.take(self.indices, axis=0)


def index_exactly(pixels: Pixels) -> Indexed | None:
    """The same RGB pixels as indices, or None if they hold more than 256 colours."""
    packed = _pack(pixels)
    colors = _distinct(packed)
    if len(colors) > MAX_COLORS:
        return None
    return Indexed(_look_up(packed, colors, np.arange(len(colors))), _unpack(colors))


def index_closely(pixels: Pixels) -> Indexed:
    """One palette for all the pixels: exact where 256 colours suffice, else by median cut."""
    packed = _pack(pixels)
    colors = _distinct(packed)
    if len(colors) <= MAX_COLORS:
        return Indexed(_look_up(packed, colors, np.arange(len(colors))), _unpack(colors))
    palette = median_cut(pixels.reshape(-1, 3), MAX_COLORS)
    return Indexed(_look_up(packed, colors, nearest(_unpack(colors), palette)), palette)


def median_cut(colors: Pixels, count: int) -> Pixels:
    """At most `count` colours that stand for `colors`, shaped (n, 3), from a fixed sample."""
    from PIL import Image

    if len(colors) > _SAMPLE_SIZE:
        colors = colors[np.random.default_rng(0).integers(len(colors), size=_SAMPLE_SIZE)]
    reduced = Image.fromarray(colors[np.newaxis]).quantize(count, Image.Quantize.MEDIANCUT)
    palette = np.array(reduced.getpalette(), dtype=np.uint8).reshape(-1, 3)
    return palette.take(np.unique(np.asarray(reduced)), axis=0)


def nearest(colors: Pixels, palette: Pixels) -> Pixels:
    """For each of `colors`, the index of the closest palette entry, by squared sRGB distance.

    Pillow's own mapping can miss a colour that the palette holds exactly.
    """
    entries = palette.astype(np.float32)
    lengths = (entries**2).sum(axis=1)
    found = np.empty(len(colors), np.uint8)
    for start in range(0, len(colors), 4096):
        chunk = colors[start : start + 4096].astype(np.float32)
        found[start : start + 4096] = (lengths - 2 * chunk @ entries.T).argmin(axis=1)
    return found


def _pack(pixels: Pixels) -> NDArray[np.uint32]:
    packed = pixels[..., 0].astype(np.uint32)
    for channel in (1, 2):
        packed <<= 8
        packed |= pixels[..., channel]
    return packed


def _unpack(packed: NDArray[np.uint32]) -> Pixels:
    return np.stack([packed >> 16, packed >> 8, packed], axis=-1).astype(np.uint8)


def _distinct(packed: NDArray[np.uint32]) -> NDArray[np.uint32]:
    if packed.size < _SORT_LIMIT:
        ordered = np.sort(packed, axis=None)
        return ordered[np.concatenate(([True], ordered[1:] != ordered[:-1]))]
    seen = np.zeros(2**24, bool)
    seen[packed] = True
    return np.flatnonzero(seen).astype(np.uint32)


def _look_up(
    packed: NDArray[np.uint32], colors: NDArray[np.uint32], indices: NDArray[np.integer]
) -> Pixels:
    if packed.size < _SORT_LIMIT:
        return indices.astype(np.uint8)[np.searchsorted(colors, packed)]
    table = np.zeros(2**24, np.uint8)
    table[colors] = indices
    return table[packed]
