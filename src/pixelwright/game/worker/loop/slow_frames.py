"""Noticing a frame that a player would feel, and where its time went.

Frames are timed in CPU time, so that a busy machine raises no alarm. That clock is too dear to
read on every frame, so it is read only once `READ_EVERY` seconds have passed on a cheap one.
"""

from collections import Counter
from time import thread_time
from types import FrameType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from .game import Game

READ_EVERY = 0.002
_MOST_SAMPLES = 1000


class Pace:
    def __init__(self, game: "Game") -> None:
        self._game = game
        # On the cheap clock. 0 if this frame is not to be judged, as one that loads is not.
        self.read_at = 0.0
        self._cpu_then = 0.0
        self._samples: list[tuple[str, int]] = []

    def start_sampling(self) -> None:
        self._game.limits.sample_every(0.8 / self._game.fps, self._sample)

    def _sample(self, _signal: int, stack: FrameType | None) -> None:
        place = self._game.program.place_of(stack)
        if place and len(self._samples) < _MOST_SAMPLES:
            self._samples.append(place)

    def read(self, now: float) -> None:
        self.read_at, self._cpu_then, self._samples = now, thread_time(), []

    def judge(self, now: float) -> None:
        game, known, before, samples = self._game, self.read_at, self._cpu_then, self._samples
        self.read(now)
        game.display.count_colors()
        if known and (taken := self._cpu_then - before) > 1 / game.fps + READ_EVERY:
            times = f"{taken * 1000:.0f} ms against a budget of {1000 / game.fps:.1f} ms"
            busiest = Counter(samples).most_common(1)[0][0] if samples else None
            game.warn_at("slow_frame", f"Frame {game.frame} took {times}.", busiest, once=True)
