"""What a spare worker on Linux does while it waits, so that its game starts sooner."""

import ctypes

from ..loop.game import Game
from ..process.channel import Channel

# Workers that are taken one after another, as for trials, are spared the work.
_IDLE_SECONDS = 0.05
# `pyxel.load` takes about 7 MB, and a third of its time goes to touching them for the first time.
_MEGABYTES = 8
# From glibc's malloc.h.
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3


def warm_up(game: Game, channel: Channel) -> None:
    """Returns as soon as a request is waiting."""
    if channel.has_request(_IDLE_SECONDS):
        return
    game.sight.recorder.attach()
    game.sight.recorder.detach()
    mallopt = getattr(ctypes.CDLL(None), "mallopt", None)
    if mallopt is None:
        return
    # So that the memory comes from the heap, and stays there once it is freed.
    mallopt(_M_MMAP_THRESHOLD, _MEGABYTES << 20)
    mallopt(_M_TRIM_THRESHOLD, 2 * _MEGABYTES << 20)
    touched: list[bytes] = []
    while len(touched) < _MEGABYTES and not channel.has_request(0):
        touched.append(b"\1" * (1 << 20))
