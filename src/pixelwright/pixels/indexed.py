"""Pictures as indices into one palette, which is how PNG and GIF store them best."""

from dataclasses import dataclass

import numpy as np

from pixelwright.pixels.clip import Array, Pixels
from pixelwright.pixels.palette import split_colors

MAX_COLORS = 256
_DISTANCES_AT_ONCE = 2**18


@dataclass(frozen=True, eq=False)
class Indexed:
    """`indices` of any shape, into `palette`, shaped (colours, 3)."""

    indices: Pixels
    palette: Pixels

    def to_rgb(self) -> Pixels:
        return self.palette.take(self.indices, axis=0)


def index_exactly(pixels: Pixels) -> Indexed | None:
    """The same RGB pixels as indices, or None if they hold more than 256 colours."""
    census = Census(pixels)
    if len(census.colors) > MAX_COLORS:
        return None
    return Indexed(census.spread(np.arange(len(census.colors), dtype=np.uint8)), census.colors)


def index_closely(pixels: Pixels) -> Indexed:
    """One palette for all the pixels, which is exact where 256 colours suffice."""
    census = Census(pixels)
    palette = census.palette(MAX_COLORS)
    return Indexed(census.spread(nearest(census.colors, palette)), palette)


def nearest(colors: Array, palette: Array) -> Pixels:
    """For each of `colors`, the index of the closest palette entry, by squared distance.

    Pillow's own mapping can miss a colour that the palette holds exactly.
    """
    entries = palette.astype(np.float32)
    lengths, doubled = (entries * entries).sum(axis=1), -2 * entries.T
    found = np.empty(len(colors), np.uint8)
    step = _DISTANCES_AT_ONCE // len(entries) // 4
    for start in range(0, len(colors), step):
        distances = colors[start : start + step].astype(np.float32, copy=False) @ doubled
        distances += lengths
        found[start : start + step] = distances.argmin(axis=1)
    return found


class Census:
    """The distinct `colors` of some RGB pixels, and how often each occurs."""

    # Below this many pixels, a binary search beats filling a table of all 2^24 colours.
    _SEARCH_LIMIT = 30_000

    def __init__(self, pixels: Pixels) -> None:
        self._packed = _pack(pixels)
        ordered = np.sort(self._packed, axis=None)
        starts = np.flatnonzero(np.concatenate(([True], ordered[1:] != ordered[:-1])))
        self._keys = ordered[starts]
        self._counts = np.diff(starts, append=len(ordered))
        self.colors: Pixels = self._keys.astype(">u4").view(np.uint8).reshape(-1, 4)[:, 1:].copy()

    def palette(self, count: int) -> Pixels:
        """At most `count` colours that stand for the pixels: their own, if they are that few."""
        few = len(self.colors) <= count
        return self.colors if few else split_colors(self.colors, self._counts, count)

    def spread(self, values: Pixels) -> Pixels:
        """From a value, or a row of them, for each colour to the same for each pixel."""
        if values.ndim > 1 or self._packed.size < self._SEARCH_LIMIT:
            return values.take(np.searchsorted(self._keys, self._packed), axis=0)
        table = np.zeros(2**24, np.uint8)
        table[self._keys] = values
        return table[self._packed]


def _pack(pixels: Pixels) -> Array:
    """Each pixel as 0xRRGGBB, read as overlapping words, which is thrice as fast as by channel."""
    padded = b"".join((b"\0", np.ascontiguousarray(pixels).reshape(-1).data))
    words: Array = np.ndarray(len(padded) // 3, ">u4", padded, strides=(3,))
    packed = words.astype(np.uint32)
    packed &= 0xFFFFFF
    return packed.reshape(pixels.shape[:-1])
