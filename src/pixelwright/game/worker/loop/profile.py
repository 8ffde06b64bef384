"""The `profile` snapshot: how long frames take, and which functions the time goes to.

Python's profiler slows what it measures, as does recording a frame's drawing. So each runs on few
frames, from whose times its usual cost is taken. A frame that is long enough to be sampled is
divided among functions by its samples instead.
"""

import contextlib
import cProfile
import sys
from array import array
from collections import Counter
from collections.abc import Iterator
from time import perf_counter, thread_time
from types import CodeType

from ..process.program import Program
from ..wire import Json
from .slow_frames import FrameTimer

# A prime, so that it does not keep step with the game's own periods.
_PROFILED_EVERY = 7
_SAMPLE_SECONDS = 0.005
_MOST_FUNCTIONS = 8
_RECORDED, _PROFILED = 1, 2
# Times a usual frame.
_MOST_ADDED = 20
# Windows counts CPU time in ticks of 16 ms.
_clock = perf_counter if sys.platform == "win32" else thread_time


class FrameProfile:
    """`begin` and `end` go around each frame, of which those in `frames` are timed."""

    def __init__(self, program: Program, timer: FrameTimer, frames: Iterator[int]) -> None:
        self._program, self._timer, self._wanted, self._next = program, timer, frames, -1.0
        self._profiler = cProfile.Profile(builtins=False)
        self._frames, self._seconds = array("q"), array("d")
        # For each frame, the sum of the flags of what slowed it.
        self._burdens = bytearray()
        self._burden = 0
        self._samples: dict[int, list[CodeType]] = {}
        self._began: float | None = None

    def begin(self, frame: int, *, recorded: bool) -> None:
        while self._next < frame:
            self._next = next(self._wanted, float("inf"))
        if self._next != frame:
            return
        if not self._frames:
            self._timer.sample_every(_SAMPLE_SECONDS)
        self._timer.functions = []
        self._burden = _RECORDED * recorded
        if len(self._frames) % _PROFILED_EVERY == 1 and sys.getprofile() is None:
            self._burden += _PROFILED
            self._timer.read_at = 0.0
            # From Python 3.12, this is how one learns that another profiler is running.
            with contextlib.suppress(ValueError):
                self._profiler.enable()
        self._began = _clock()

    def end(self, frame: int) -> None:
        if self._began is None:
            return
        seconds, number, self._began = _clock() - self._began, len(self._frames), None
        if self._burden & _PROFILED:
            self._profiler.disable()
        if seconds >= _SAMPLE_SECONDS and self._timer.functions:
            self._samples[number] = self._timer.functions
        self._frames.append(frame)
        self._burdens.append(self._burden)
        self._seconds.append(seconds)

    def summary(self, fps: int) -> Json:
        """Ends the profiling. Empty if no frame was timed."""
        self._profiler.disable()
        self._timer.functions = None
        self._timer.start_sampling(fps)
        if not self._frames:
            return {}
        seconds = self._unburdened()
        ranked = sorted(seconds)
        median, p99 = ranked[len(ranked) // 2], ranked[len(ranked) * 99 // 100]
        return {
            "frames": len(ranked),
            "median_ms": round(median * 1000, 3),
            "p99_ms": round(p99 * 1000, 3),
            "worst_ms": round(ranked[-1] * 1000, 3),
            "worst_frame": self._frames[seconds.index(ranked[-1])],
            "budget_ms": round(1000 / fps, 3),
            "budget_share": round(median * fps, 4),
            "functions": self._functions(seconds),
        }

    def _unburdened(self) -> list[float]:
        pairs = list(zip(self._burdens, self._seconds, strict=True))
        alike = {one: sorted(s for b, s in pairs if b == one) for one in set(self._burdens)}
        usual = {burden: times[(len(times) - 1) // 2] for burden, times in alike.items()}
        least = min(alike)
        # A frame that has few like it may be slow in its own right.
        added = {b: min(max(0, usual[b] - usual[least]), _MOST_ADDED * usual[least]) for b in alike}
        return [max(s - added[burden], min(s, alike[least][0])) for burden, s in pairs]

    def _functions(self, seconds: list[float]) -> list[Json]:
        """Each has its own time, and that of what it calls in Pyxel and in libraries."""
        own = {}
        for entry in self._profiler.getstats():
            if isinstance(entry.code, CodeType) and self._is_games(entry.code):
                others = (call for call in entry.calls or () if not self._is_games(call.code))
                own[entry.code] = entry.inlinetime + sum(call.totaltime for call in others)
        unsampled = sum(each for n, each in enumerate(seconds) if n not in self._samples)
        spent: Counter[CodeType] = Counter()
        scale = unsampled / (sum(own.values()) or 1)
        spent.update({code: each * scale for code, each in own.items()})
        for number, samples in self._samples.items():
            for code in samples:
                spent.update({code: seconds[number] / len(samples)})
        total = sum(seconds) or 1
        return [
            {
                "function": code.co_qualname,
                "path": self._program.shown(code.co_filename),
                "line": code.co_firstlineno,
                "share": round(each / total, 3),
            }
            for code, each in spent.most_common(_MOST_FUNCTIONS)
            if each >= total / 200
        ]

    def _is_games(self, code: object) -> bool:
        return isinstance(code, CodeType) and self._program.owns(code.co_filename)
