"""A level's picture, put together from the screenfuls that a worker took of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from pixelwright.game.process.connection import Event
from pixelwright.game.process.outcome import Screen
from pixelwright.game.worker.map import CLEAR_PIXEL
from pixelwright.pixels.clip import Pixels

Place = tuple[float, float]
Indices = NDArray[np.uint8]
# Screenfuls that lie further than this from the first are left out.
_FARTHEST_PIXELS = 20_000
_MOST_PIXELS = 16_000_000


@dataclass(frozen=True)
class Level:
    """The player's middle is at `scale * position + offset` in the picture."""

    picture: Pixels
    scale: Place
    offset: Place


@dataclass(frozen=True)
class _Shot:
    left: int
    top: int
    indices: Indices
    # False for emptiness, and for more of the same.
    new: bool


def stitch(events: Sequence[Event]) -> Level | None:
    """None if the worker could not tell where the player is drawn."""
    starts = [number for number, event in enumerate(events) if event.name == "screen"]
    events = events[starts[-1] :] if starts else []
    named = {event.name: event for event in events}
    if "sprite" not in named or "scenery" not in named:
        return None
    (width, height), palette = (named["screen"].fields[key] for key in ("size", "palette"))

    def indices(event: Event) -> Indices:
        return np.frombuffer(event.blob, np.uint8).reshape(height, width)

    shots = [
        _Shot(
            round(e.fields["origin"][0]), round(e.fields["origin"][1]), indices(e), e.fields["new"]
        )
        for e in events
        if e.name == "scenery" and len(e.blob) == width * height
    ]
    left, top = shots[0].left, shots[0].top
    if all((shot.left, shot.top) == (left, top) for shot in shots):
        # Nothing scrolls, so nothing can smear: the screen is shown as it was.
        whole = indices(named["screen"])
    else:
        whole, left, top = _join(shots, indices(named["backdrop"]))
    screen = Screen(None, whole.shape[1], whole.shape[0], whole.tobytes(), tuple(palette))
    scale, (x, y) = (named["sprite"].fields[key] for key in ("scale", "offset"))
    return Level(screen.rgb(), (scale[0], scale[1]), (x - left, y - top))


def _join(shots: list[_Shot], backdrop: Indices) -> tuple[Indices, int, int]:
    """The picture and its corner. Each part comes from one shot, so a moving sprite shows once."""
    height, width = backdrop.shape
    left, top = shots[0].left, shots[0].top
    right, bottom = left + width, top + height
    for shot in (shot for shot in shots if shot.new):
        xs, ys = (
            (left, right, shot.left, shot.left + width),
            (top, bottom, shot.top, shot.top + height),
        )
        size = (max(xs) - min(xs), max(ys) - min(ys))
        if max(size) <= _FARTHEST_PIXELS and size[0] * size[1] <= _MOST_PIXELS:
            left, right, top, bottom = min(xs), max(xs), min(ys), max(ys)
    # With a screen's margin, so that no shot that touches the level has to be cut.
    whole = np.full((bottom - top + 2 * height, right - left + 2 * width), CLEAR_PIXEL, np.uint8)
    taken = np.zeros(whole.shape, bool)
    # The part of the screen that shows the level: a panel may take the rest.
    drawn = _bounds(reduce(np.minimum, (shot.indices for shot in shots)) != CLEAR_PIXEL)
    for shot in shots:
        x, y = shot.left - left + width, shot.top - top + height
        if drawn and 0 <= x <= whole.shape[1] - width and 0 <= y <= whole.shape[0] - height:
            window = np.s_[y : y + height, x : x + width]
            np.copyto(whole[window][drawn], shot.indices[drawn], where=~taken[window][drawn])
            taken[window][drawn] = True
    whole = whole[height:-height, width:-width]
    # The first screen stays whole, and the emptiness around the rest goes.
    keep = _varied(whole)
    x, y = shots[0].left - left, shots[0].top - top
    keep[y : y + height, x : x + width] = True
    rows, columns = _bounds(keep) or (slice(0), slice(0))
    whole, left, top = whole[rows, columns], left + columns.start, top + rows.start
    # A backdrop moves at its own pace, so only its colours are kept: row by row, if rows are fixed.
    bands = backdrop if len(whole) == height else backdrop.reshape(1, -1)
    colors = np.array([[np.bincount(band).argmax()] for band in bands], np.uint8)
    colors[colors == CLEAR_PIXEL] = 0
    return np.where(whole == CLEAR_PIXEL, colors, whole), left, top


def _varied(whole: Indices) -> NDArray[np.bool_]:
    """Where something is drawn, other than the colour of the top right corner."""
    varied: NDArray[np.bool_] = (whole != CLEAR_PIXEL) & (whole != whole[0, -1])
    return varied


def _bounds(mask: NDArray[np.bool_]) -> tuple[slice, slice] | None:
    rows, columns = np.flatnonzero(mask.any(axis=1)), np.flatnonzero(mask.any(axis=0))
    if not len(rows):
        return None
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)
