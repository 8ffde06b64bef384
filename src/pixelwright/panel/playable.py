"""A clip as a panel will play it.

A long animation travels as a GIF, which holds 256 colours and counts time in hundredths of a
second. Previews and files are made from this form, so that they show what the panel shows.
"""

import asyncio
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pixelwright.pixels.clip import Clip, Pixels
from pixelwright.pixels.colors import round_half_up
from pixelwright.pixels.indexed import MAX_COLORS, Indexed, index_closely
from pixelwright.pixels.write.gif import encode_indexed_gif

# Some panels crash on a longer upload.
MOST_UPLOADED_FRAMES = 40


@dataclass(frozen=True, eq=False)
class Playable:
    clip: Clip
    # Set when the clip travels as a GIF.
    indexed: Indexed | None = None
    # Nobody waits for it, so it should come with no loading screen, and come somehow.
    seamless: bool = False

    @cached_property
    def gif(self) -> bytes:
        indexed = self.indexed or _index_from_black(self.clip.frames)
        delays = [_gif_delay(self.clip.delay_ms)] * len(self.clip)
        return encode_indexed_gif(indexed.indices, indexed.palette, delays)


def make_playable(clip: Clip) -> Playable:
    """Free for a short clip; for a long one this is work for a thread."""
    if len(clip) <= MOST_UPLOADED_FRAMES:
        return Playable(clip)
    indexed = _index_from_black(clip.frames)
    return Playable(Clip(indexed.to_rgb(), _gif_delay(clip.delay_ms)), indexed)


async def ready_to_send(picture: Clip | Playable) -> Playable:
    """Reduced and encoded off the event loop, so that a turn need not wait for that."""
    if isinstance(picture, Clip):
        if len(picture) <= MOST_UPLOADED_FRAMES:
            return Playable(picture)
        picture = await asyncio.to_thread(make_playable, picture)
    if picture.indexed is not None or (picture.seamless and len(picture.clip) > 1):
        await asyncio.to_thread(getattr, picture, "gif")
    return picture


def _gif_delay(delay_ms: int) -> int:
    return max(10, round_half_up(delay_ms / 10) * 10)


def _index_from_black(frames: Pixels) -> Indexed:
    """Black goes first in the palette, because a panel clears to that entry between frames."""
    indexed = index_closely(frames)
    palette = indexed.palette
    stand_ins = np.arange(len(palette))
    lit = palette.max(axis=1) > 0
    if lit.sum() == MAX_COLORS:
        dropped, nearest = _closest_pair(palette)
        stand_ins[dropped] = nearest
        lit[dropped] = False
    renumbered = np.where(lit, lit.cumsum(), 0).astype(np.uint8)[stand_ins]
    indices = renumbered[indexed.indices]
    # A reduced palette may have given unlit LEDs a dark colour.
    indices *= (frames[..., 0] | frames[..., 1] | frames[..., 2]) != 0
    return Indexed(indices, np.concatenate([np.zeros((1, 3), np.uint8), palette[lit]]))


def _closest_pair(palette: Pixels) -> tuple[int, int]:
    colors = palette.astype(np.int32)
    distances = ((colors[:, np.newaxis] - colors) ** 2).sum(axis=2)
    np.fill_diagonal(distances, distances.max() + 1)
    return divmod(int(distances.argmin()), len(palette))
