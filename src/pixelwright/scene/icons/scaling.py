"""An icon at any size, with even strokes and its symmetry kept.

A drawing is enlarged by a whole factor, and the remainder is made up with seams: single rows and
columns that carry strokes across but thicken none. All of it is integer arithmetic, so that a
page's script gets the same pixels.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from pixelwright.scene.grids import to_mask
from pixelwright.scene.icons.catalog import Icon

Mask = NDArray[np.bool_]


@lru_cache(maxsize=512)
def icon_mask(icon: Icon, width: int, height: int) -> Mask:
    """The icon's ink, centred in a read-only array of `height` x `width`."""
    size = drawing_size(min(width, height))
    ink = _resize_columns(to_mask(icon.drawings[size]), size, width)
    ink = _resize_columns(ink.T, size, height).T
    top, left = (height - ink.shape[0]) // 2, (width - ink.shape[1]) // 2
    mask = np.zeros((height, width), np.bool_)
    mask[top : top + ink.shape[0], left : left + ink.shape[1]] = ink
    mask.flags.writeable = False
    return mask


def drawing_size(side: int) -> int:
    """Which of the three drawings needs the fewest seams, and has the most detail, at `side`."""
    if side < 12:
        return 8
    if side < 16 or 24 <= side < 32 or 36 <= side < 48:
        return 12
    return 16


def _resize_columns(ink: Mask, size: int, room: int) -> Mask:
    """Take ink that was drawn for a box `size` wide to a box `room` wide."""
    count = ink.shape[1]
    if room < size:
        return _squeeze(ink, room) if room < count else ink
    factor = room // size
    seams = _seams(count, count * room // size - count * factor)
    columns = []
    for x in range(count):
        columns += [ink[:, x]] * factor
        if x in seams:
            columns.append(_seam(ink[:, x], ink[:, x + 1], side=2 * x + 2 - count))
    return np.stack(columns, axis=1)


def _seams(count: int, wanted: int) -> set[int]:
    """The columns that a seam follows: evenly spread, and mirrored about the middle."""
    gaps, pairs = count - 1, wanted // 2
    first_half = [(2 * k + 1) * (gaps // 2) // (2 * pairs) for k in range(pairs)]
    middle = [gaps // 2] if wanted % 2 and gaps % 2 else []
    return {*first_half, *middle, *(gaps - 1 - x for x in first_half)}


def _seam(left: Mask, right: Mask, side: int) -> Mask:
    """Ink where both neighbours have it, and where a diagonal stroke would otherwise break.

    The stroke is carried by the neighbour nearer the edge; `side` is negative left of the middle.
    """
    seam = left & right
    if side <= 0:
        seam |= _diagonal_ends(left, right)
    if side >= 0:
        seam |= _diagonal_ends(right, left)
    return seam


def _diagonal_ends(own: Mask, other: Mask) -> Mask:
    """Pixels of `own` that touch `other` only at a corner."""
    only_other = np.pad(other & ~own, 1)
    return own & ~other & (only_other[:-2] | only_other[2:])


def _squeeze(ink: Mask, room: int) -> Mask:
    """Keep the pixels that are at least half as covered as the most covered one."""
    rows, count = ink.shape
    cover = ink.repeat(room, axis=1).reshape(rows, room, count).sum(axis=2)
    kept: Mask = 2 * cover >= cover.max()
    return kept
