"""The `profile` snapshot: how long frames take, and which functions the time goes to.

Python's profiler slows what it measures. So it runs on few frames, whose times are scaled back,
and a frame that is long enough to be sampled is divided by its samples instead.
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
# Windows counts CPU time in ticks of 16 ms.
_clock = perf_counter if sys.platform == "win32" else thread_time


class FrameProfile:
    """`begin` and `end` go around each frame, of which those in `frames` are timed."""

    def __init__(self, program: Program, timer: FrameTimer, frames: Iterator[int]) -> None:
        self._program, self._timer, self._wanted, self._next = program, timer, frames, -1.0
        self._profiler = cProfile.Profile(builtins=False)
        self._frames, self._seconds = array("q"), array("d")
        self._profiled: set[int] = set()
        self._samples: dict[int, list[CodeType]] = {}
        self._began: float | None = None

    def begin(self, frame: int) -> None:
        while self._next < frame:
            self._next = next(self._wanted, float("inf"))
        if self._next != frame:
            return
        if not self._frames:
            self._timer.sample_every(_SAMPLE_SECONDS)
        self._timer.functions = []
        if len(self._frames) % _PROFILED_EVERY == 1 and sys.getprofile() is None:
            self._profiled.add(len(self._frames))
            self._timer.read_at = 0.0
            # From Python 3.12, this is how one learns that another profiler is running.
            with contextlib.suppress(ValueError):
                self._profiler.enable()
        self._began = _clock()

    def end(self, frame: int) -> None:
        if self._began is None:
            return
        seconds, number, self._began = _clock() - self._began, len(self._frames), None
        if number in self._profiled:
            self._profiler.disable()
        if seconds >= _SAMPLE_SECONDS and self._timer.functions:
            self._samples[number] = self._timer.functions
        self._frames.append(frame)
        self._seconds.append(seconds)

    def summary(self, fps: int) -> Json:
        """Ends the profiling. Empty if no frame was timed."""
        self._profiler.disable()
        self._timer.functions = None
        self._timer.start_sampling(fps)
        if not self._frames:
            return {}
        seconds = self._without_the_profiler()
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

    def _without_the_profiler(self) -> list[float]:
        slowed = sorted(s for n, s in enumerate(self._seconds) if n in self._profiled)
        plain = sorted(s for n, s in enumerate(self._seconds) if n not in self._profiled)
        added = max(0, slowed[(len(slowed) - 1) // 2] - plain[len(plain) // 2]) if slowed else 0
        return [
            max(each - added, min(each, plain[0])) if n in self._profiled else each
            for n, each in enumerate(self._seconds)
        ]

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
