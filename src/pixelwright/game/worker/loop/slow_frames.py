"""Noticing a frame that a player would feel, and where its time went.

Frames are timed in CPU time, so that a busy machine raises no alarm. That clock is too dear to
read on every frame, so it is read only once `READ_EVERY` seconds have passed on a cheap one.
"""

import traceback
from collections import Counter
from time import thread_time
from types import CodeType, FrameType

from ..process.limits import Limits
from ..process.program import Program

READ_EVERY = 0.002
_MOST_SAMPLES = 1000


class FrameTimer:
    def __init__(self, program: Program, limits: Limits) -> None:
        self._program, self._limits = program, limits
        # On the cheap clock. 0 if this frame is not to be judged, as one that loads is not.
        self.read_at = 0.0
        self._cpu_then = 0.0
        self._samples: list[tuple[str, int]] = []
        # While a profile wants them: the game's function that each sample found running.
        self.functions: list[CodeType] | None = None

    def start_sampling(self, fps: int) -> None:
        self.sample_every(0.8 / fps)

    def sample_every(self, seconds: float) -> None:
        self._limits.sample_every(seconds, self._sample)

    def _sample(self, _signal: int, stack: FrameType | None) -> None:
        place = self._program.place_of(stack)
        if place and len(self._samples) < _MOST_SAMPLES:
            self._samples.append(place)
            if self.functions is not None:
                codes = (frame.f_code for frame, _ in traceback.walk_stack(stack))
                self.functions.append(next(c for c in codes if c.co_filename == place[0]))

    def read(self, now: float) -> None:
        self.read_at, self._cpu_then, self._samples = now, thread_time(), []

    def overrun(
        self, now: float, fps: int, ours: float
    ) -> tuple[str, tuple[str, int] | None] | None:
        """If the frame that ends now was slow without `ours` seconds: by how much, and where."""
        known, before, samples = self.read_at, self._cpu_then, self._samples
        self.read(now)
        # Windows counts CPU time in ticks of 16 ms, and may charge a whole one to a short frame.
        taken = min(self._cpu_then - before, now - known) - ours
        if not known or taken <= 1 / fps + READ_EVERY:
            return None
        busiest = Counter(samples).most_common(1)[0][0] if samples else None
        return f"{taken * 1000:.0f} ms against a budget of {1000 / fps:.1f} ms", busiest
