"""Choosing a few colours to stand for many."""

import heapq

import numpy as np

from pixelwright.pixels.clip import Array, Mask, Pixels

# More distinct colours than this are first gathered into cubes of 8 levels a side.
_MOST_POINTS = 8192
# A colour that makes up this share of its group is kept exactly, not averaged with the others.
_DOMINANT = 0.5


def split_colors(colors: Pixels, counts: Array, wanted: int) -> Pixels:
    """At most `wanted` colours for the distinct `colors`, which occur `counts` times.

    The group with the greatest squared error is cut in two until there are enough. Weighing by the
    root of each count keeps small, distinct details, such as text on a gradient.
    """
    points, weights = colors.astype(np.float64), np.sqrt(counts)
    if len(points) > _MOST_POINTS:
        points, weights = _gather(colors, weights)
    groups = [_group(0, points, weights)]
    for serial in range(1, wanted):
        if groups[0][0] > -1e-6:
            break
        _, _, points, weights, far = heapq.heappop(groups)
        heapq.heappush(groups, _group(2 * serial, points[far], weights[far]))
        heapq.heappush(groups, _group(2 * serial + 1, points[~far], weights[~far]))
    chosen = np.array([_stand_in(points, weights) for _, _, points, weights, _ in groups])
    return np.unique((chosen + 0.5).astype(np.uint8), axis=0)


def _group(serial: int, points: Array, weights: Array) -> tuple[float, int, Array, Array, Mask]:
    """A heap entry, with the worst first, and the points beyond the mean of its widest channel."""
    offsets = points - weights @ points / weights.sum()
    errors = weights @ (offsets * offsets)
    return -float(errors.sum()), serial, points, weights, offsets[:, errors.argmax()] > 0


def _stand_in(points: Array, weights: Array) -> Array:
    counts = weights * weights
    commonest, total = counts.argmax(), counts.sum()
    dominates = counts[commonest] > _DOMINANT * total
    return np.asarray(points[commonest] if dominates else counts @ points / total)


def _gather(colors: Pixels, weights: Array) -> tuple[Array, Array]:
    cubes = (colors >> 3) @ np.array([1024, 32, 1])
    counts = weights * weights
    totals = np.bincount(cubes, counts)
    used = totals > 0
    sums = np.stack([np.bincount(cubes, counts * channel)[used] for channel in colors.T], axis=1)
    return sums / totals[used, np.newaxis], np.sqrt(totals[used])
