"""The frames under construction, and how a stamp is laid on them.

A stamp is laid on all the frames that show it in one place at once.
"""

from collections.abc import Sequence
from copy import copy

import numpy as np

from pixelwright.pixels.clip import Array, Pixels
from pixelwright.scene.anchors import Area
from pixelwright.scene.element import Blend
from pixelwright.scene.stamp import WORD, Stamp

# Small enough that the arithmetic stays in the processor's cache.
_PIXELS_AT_ONCE = 16_384
# Rounds half up, even where float32 lands a hair short of the half.
_HALF = np.float32(0.5001)
_OPAQUE_OR_CLEAR = b"\x00\xff"
# In pixels. A larger stamp is quicker copied to each place than scattered.
_LARGEST_TRAIL = 400


class Canvas:
    """It holds a single picture until something differs between frames."""

    def __init__(self, background: Pixels, count: int) -> None:
        self._count = count
        self._height, self._width = background.shape[:2]
        # A spare fourth byte lets a pixel be copied as one word.
        self._frames = np.zeros((1, self._height, self._width, 4), np.uint8)
        for channel in range(3):
            self._frames[..., channel] = background[..., channel]
        self._whole = Area(0, 0, self._width, self._height)
        # For a layer: the parts that were painted on.
        self._touched: set[tuple[int, int, int, int]] = set()

    def lay(
        self,
        stamp: Stamp,
        shift: tuple[int, int] = (0, 0),
        frames: Sequence[int] | None = None,
        opacity: float | Array = 1.0,
        blend: Blend = "normal",
        tints: tuple[Stamp, Array] | None = None,
        view: Area | None = None,
    ) -> None:
        """Lay what `view` shows of `stamp` on the `frames`, in rising order, or on all.

        `opacity` is 0 to 1, or one such value for each of the frames. `tints` recolours a stamp
        that was drawn in black: it holds the same drawn in white, and each frame's colour.
        """
        x, y = stamp.left + shift[0], stamp.top + shift[1]
        height, width = stamp.pixels.shape[:2]
        left, top, right, bottom = view or self._whole
        left, top, right, bottom = (
            max(x, left),
            max(y, top),
            min(x + width, right),
            min(y + height, bottom),
        )
        if left >= right or top >= bottom or (frames is not None and not frames):
            return
        if frames is not None:
            self._spread()
        self._touched.add((left, top, right, bottom))
        rows, columns = slice(top - y, bottom - y), slice(left - x, right - x)
        source = stamp.pixels[rows, columns]
        plain = blend == "normal" and not tints and isinstance(opacity, float) and opacity == 1
        if plain and _is_hard_edged(source):
            _cover(self._frames.view(WORD)[:, top:bottom, left:right], frames, source)
            return
        region = self._frames[:, top:bottom, left:right]
        colors = tints and (tints[0].pixels[rows, columns], tints[1])
        _blend(region, frames or range(len(region)), source, opacity, blend, colors)

    def trail(self, stamp: Stamp, moves: Array, view: Area) -> bool:
        """Lay a small, hard-edged stamp at once in all its `moves`: rows of frame, dx and dy.

        False, with nothing laid, for any other stamp.
        """
        alpha = stamp.pixels[..., 3]
        if alpha.size > _LARGEST_TRAIL or not _is_hard_edged(stamp.pixels):
            return False
        rows, columns = alpha.nonzero()
        xs, ys = columns + (moves[:, 1:2] + stamp.left), rows + (moves[:, 2:] + stamp.top)
        inside = (xs >= view.left) & (xs < view.right) & (ys >= view.top) & (ys < view.bottom)
        places = ((moves[:, :1] * self._height + ys) * self._width + xs)[inside]
        if len(places):
            self._spread()
            self._touched.add(view)
            words = np.broadcast_to(stamp.pixels.view(WORD)[rows, columns, 0], inside.shape)
            self._frames.view(WORD).reshape(-1)[places] = words[inside]
        return True

    def layer(self, blend: Blend) -> "Canvas":
        """A canvas for a group to be painted on, which `merge` then lays as one picture.

        It starts as what would leave this one unchanged, so it needs no alpha of its own.
        """
        layer = copy(self)
        layer._touched = set()
        if blend == "normal":
            layer._frames = self._frames.copy()
        else:
            layer._frames = np.full_like(self._frames[:1], 255 if blend == "multiply" else 0)
        return layer

    def merge(self, layer: "Canvas", opacity: float | Array, blend: Blend) -> None:
        if not layer._touched:
            return
        lefts, tops, rights, bottoms = zip(*layer._touched, strict=True)
        left, top, right, bottom = min(lefts), min(tops), max(rights), max(bottoms)
        self._touched.add((left, top, right, bottom))
        if len(layer._frames) > 1 or not isinstance(opacity, float):
            self._spread()
        region = self._frames[:, top:bottom, left:right]
        source = np.broadcast_to(layer._frames[:, top:bottom, left:right], region.shape)
        shares = np.broadcast_to(np.asarray(opacity, np.float32), len(region))
        step = max(1, _PIXELS_AT_ONCE // (region[0].size // 4))
        for start in range(0, len(region), step):
            part = slice(start, start + step)
            backdrop = region[part].astype(np.float32)
            change = _mixed(source[part].astype(np.float32), backdrop, blend)
            backdrop += change * shares[part, None, None, None] + _HALF
            region[part] = np.minimum(backdrop, 255, out=backdrop)

    def _spread(self) -> None:
        if len(self._frames) < self._count:
            self._frames = self._frames.repeat(self._count, axis=0)

    def finish(self) -> Pixels:
        """The RGB frames."""
        frames = np.empty((self._count, self._height, self._width, 3), np.uint8)
        for channel in range(3):
            frames[..., channel] = self._frames[..., channel]
        return frames


def _is_hard_edged(pixels: Pixels) -> bool:
    return not pixels.tobytes()[3::4].translate(None, _OPAQUE_OR_CLEAR)


def _select(numbers: Sequence[int]) -> slice | Sequence[int]:
    """A slice where the numbers are consecutive, since that needs no copy."""
    first, last = numbers[0], numbers[-1]
    return slice(first, last + 1) if last - first + 1 == len(numbers) else numbers


def _cover(region: Array, numbers: Sequence[int] | None, source: Pixels) -> None:
    chosen = _select(numbers) if numbers else slice(None)
    target = region[chosen]
    np.copyto(target, source.view(WORD), where=source[..., 3:].astype(bool))
    if not isinstance(chosen, slice):
        region[chosen] = target


def _blend(
    region: Pixels,
    numbers: Sequence[int],
    source: Pixels,
    opacity: float | Array,
    blend: Blend,
    tints: tuple[Pixels, Array] | None,
) -> None:
    alpha = (source[..., 3:] / np.float32(255)).repeat(4, axis=-1)
    colors = source.astype(np.float32)
    step = max(1, _PIXELS_AT_ONCE // (source.size // 4))
    for start in range(0, len(numbers), step):
        part = np.s_[start : start + step, np.newaxis, np.newaxis]
        chosen = _select(numbers[start : start + step])
        backdrop = region[chosen].astype(np.float32)
        tinted = colors + (tints[0] - colors) / 255 * tints[1][part] if tints else colors
        change = _mixed(tinted, backdrop, blend) * alpha
        backdrop += change * (opacity if isinstance(opacity, float) else opacity[part][..., None])
        backdrop += _HALF
        region[chosen] = np.minimum(backdrop, 255, out=backdrop) if blend == "add" else backdrop


def _mixed(source: Array, backdrop: Array, blend: Blend) -> Array:
    """How far an opaque source moves the backdrop."""
    match blend:
        case "normal":
            return source - backdrop
        case "add":
            return source
        case "screen":
            return source - backdrop * (source / np.float32(255))
        case "multiply":
            return backdrop * (source / np.float32(255) - np.float32(1))
