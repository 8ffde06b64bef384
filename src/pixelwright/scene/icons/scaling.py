"""An icon at any size, with even strokes and its symmetry kept.

A drawing is doubled while it fits, and the remainder is made up with seams: single rows and
columns that carry strokes across but thicken none.
"""

from functools import lru_cache
from itertools import product

import numpy as np

from pixelwright.pixels.clip import Mask
from pixelwright.scene.grids import to_mask
from pixelwright.scene.icons.catalog import Icon


@lru_cache(maxsize=512)
def icon_mask(icon: Icon, width: int, height: int) -> Mask:
    """The icon's ink, centred in a read-only array of `height` x `width`."""
    size = drawing_size(min(width, height))
    ink = to_mask(icon.drawings[size])
    while 2 * size <= min(width, height):
        ink, size = _doubled(ink), 2 * size
    ink = _resize_columns(ink, size, width)
    ink = _resize_columns(ink.T, size, height).T
    top, left = (height - ink.shape[0]) // 2, (width - ink.shape[1]) // 2
    mask = np.zeros((height, width), np.bool_)
    mask[top : top + ink.shape[0], left : left + ink.shape[1]] = ink
    mask.flags.writeable = False
    return mask


def drawing_size(side: int) -> int:
    """Which of the three drawings needs the fewest seams, and has the most detail, at `side`."""
    if side < 11:
        return 8
    if side < 15 or 24 <= side < 32:
        return 12
    return 16


def _doubled(ink: Mask) -> Mask:
    """Twice the size, with the steps of each slope filled in and square corners left square."""
    rows, columns = ink.shape
    padded = np.pad(ink, 1)

    def beside(dy: int, dx: int) -> Mask:
        return padded[1 + dy : 1 + dy + rows, 1 + dx : 1 + dx + columns]

    doubled = ink.repeat(2, axis=0).repeat(2, axis=1)
    for dy, dx in product((-1, 1), repeat=2):
        in_a_corner = beside(dy, 0) & beside(0, dx) & ~beside(-dy, 0) & ~beside(0, -dx)
        on_a_slope = ~beside(dy, -dx) | ~beside(-dy, dx)
        doubled[max(dy, 0) :: 2, max(dx, 0) :: 2] |= in_a_corner & on_a_slope
    return doubled


def _resize_columns(ink: Mask, size: int, room: int) -> Mask:
    """Take ink that was drawn for a box `size` wide to a box `room` wide."""
    count = ink.shape[1]
    if room < size:
        return _squeeze(ink, room)
    factor = room // size
    wanted = count * room // size - count * factor
    # With an odd count, seams come in pairs. One too many is better than one too few.
    if count % 2 and wanted % 2 and count * factor + wanted < room:
        wanted += 1
    seams = _seams(ink, size, wanted)
    columns = []
    for x in range(count):
        columns += [ink[:, x]] * factor
        if x in seams:
            columns.append(_seam(ink[:, x], ink[:, x + 1], side=2 * x + 2 - count))
    return np.stack(columns, axis=1)


def _seams(ink: Mask, size: int, wanted: int) -> set[int]:
    """The columns that a seam follows, in mirrored pairs.

    In a large drawing they are evenly spread, which keeps curves round. In a small one, where
    one pixel is a whole feature, they go where the picture changes least.
    """
    changes = _changes(ink)
    last, half, pairs = len(changes) - 1, len(changes) // 2, wanted // 2
    if size >= 16:
        left = [(2 * k + 1) * half // (2 * pairs) for k in range(pairs)]
    else:
        left = sorted(range(half), key=lambda x: (changes[x] + changes[last - x], x))[:pairs]
    middle = [half] if wanted % 2 and len(changes) % 2 else []
    return {*left, *middle, *(last - x for x in left)}


def _changes(ink: Mask) -> list[int]:
    """For each column but the last, in how many rows the next one differs from it."""
    return [int(count) for count in (ink[:, :-1] != ink[:, 1:]).sum(axis=0)]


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
    """Merge the two neighbouring columns that differ least, until the ink fits."""
    while (count := ink.shape[1]) > room:
        changes = _changes(ink)
        _, _, x = min((changes[x], abs(2 * x + 2 - count), x) for x in range(count - 1))
        ink = np.column_stack([ink[:, :x], ink[:, x] | ink[:, x + 1], ink[:, x + 2 :]])
    return ink
