"""Which drawing call is the player, and so where a position lies in the level's picture."""

import statistics
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from .strokes import Pair, Site, Stroke, by_site

# In pixels, or in units of the position if those are larger: a sprite may glide between cells.
_TOLERANCE = 1.5


class Sighting(NamedTuple):
    position: Pair
    # Where the screen's corner is in the level.
    origin: Pair
    strokes: list[Stroke]


class Sprite(NamedTuple):
    site: Site
    # Among the calls from that site.
    rank: int
    # Its middle is at `scale * position + offset`, in the level's pixels.
    scale: Pair
    offset: Pair

    def middle(self, strokes: list[Stroke]) -> Pair | None:
        """On the screen."""
        own = [each for each in strokes if each.site == self.site]
        return _middle(own[self.rank]) if self.rank < len(own) else None


def find_sprite(sightings: Sequence[Sighting], screen: Pair) -> Sprite | None:
    """The call that follows the position best. Of equals, the nearest to the screen's middle."""
    tracks: dict[tuple[Site, int], list[tuple[Sighting, Stroke]]] = defaultdict(list)
    for sighting in sightings:
        for site, strokes in by_site(sighting.strokes).items():
            # A site that draws many things draws scenery.
            for rank, stroke in enumerate(strokes if len(strokes) <= 40 else ()):
                tracks[site, rank].append((sighting, stroke))
    ranked = []
    for (site, rank), track in tracks.items():
        first = track[0][1]
        if len(track) >= max(3, len(sightings) // 4) and (fit := _fit(track)):
            error, scale, offset = fit
            x, y = _middle(first)
            off_centre = abs(x - screen[0] / 2) + abs(y - screen[1] / 2)
            order = (round(error), first.name in ("text", "bltm"), off_centre)
            ranked.append((order, Sprite(site, rank, scale, offset)))
    return min(ranked)[1] if ranked else None


def _fit(track: list[tuple[Sighting, Stroke]]) -> tuple[float, Pair, Pair] | None:
    positions = [[seen.position[axis] for seen, _ in track] for axis in (0, 1)]
    pixels = [[_middle(s)[axis] + seen.origin[axis] for seen, s in track] for axis in (0, 1)]
    slopes = [
        statistics.linear_regression(given, drawn).slope if len(set(given)) > 1 else None
        for given, drawn in zip(positions, pixels, strict=True)
    ]
    known = [slope for slope in slopes if slope is not None]
    if not known or min(map(abs, known)) < 0.01:
        return None
    scale = [_tidy(abs(known[0]) if slope is None else slope) for slope in slopes]
    offset, error = [], 0.0
    for given, drawn, factor in zip(positions, pixels, scale, strict=True):
        gaps = [pixel - factor * value for value, pixel in zip(given, drawn, strict=True)]
        offset.append(statistics.median(gaps))
        miss = statistics.fmean(abs(gap - offset[-1]) for gap in gaps)
        if miss > max(_TOLERANCE, abs(factor) / 2):
            return None
        error += miss
    return error, (scale[0], scale[1]), (offset[0], offset[1])


def _tidy(slope: float) -> float:
    return round(slope) if abs(slope - round(slope)) < 0.06 * abs(slope) else slope


def _middle(stroke: Stroke) -> Pair:
    left, top, right, bottom = stroke.box or (0, 0, 0, 0)
    return (left + right) / 2, (top + bottom) / 2
