"""A search's own alarm: it tells when time is up, and a slow frame from one that never ends."""

import os
import sys
import traceback
from collections.abc import Callable
from types import FrameType

from ...inspect.faults import Ending
from ...isolation.clock import cpu_seconds, real_seconds
from ...loop.game import Game
from ..source.files import SourceFiles
from ..wire import HANG_SECONDS, LOOP_SECONDS

_EVERY_SECONDS = 0.1
# A frame that waits uses no processor time, and on a busy machine a slow one uses little.
_REAL_SECONDS = 2 * HANG_SECONDS


class Watchdog:
    def __init__(self, game: Game, files: SourceFiles, frames: Callable[[], int]) -> None:
        self._game, self._files, self._frames = game, files, frames
        self.due = 0.0
        # Set at each alarm, for the search to look at the time when it next can.
        self.rung = False
        self.hangs: set[str] = set()
        self._last, self._since = -1, (0.0, 0.0)

    def start(self, seconds: float) -> None:
        self.due = real_seconds() + seconds
        self._game.deadline.start(0)
        self._game.on_alarm = self._ring
        self._game.limits.ring_after(min(seconds, _EVERY_SECONDS))

    def stop(self) -> None:
        self._game.limits.ring_after(0)
        self._game.on_alarm = None

    def _ring(self, stack: FrameType | None) -> None:
        game, self.rung = self._game, True
        game.limits.ring_after(_EVERY_SECONDS)
        if self._frames() != self._last:
            self._last, self._since = self._frames(), (cpu_seconds(), real_seconds())
            return
        used, passed = cpu_seconds() - self._since[0], real_seconds() - self._since[1]
        if game.paused:
            frames = traceback.walk_stack(stack) if stack and used > LOOP_SECONDS else ()
            if any(frame.f_code.co_filename == "<expression>" for frame, _ in frames):
                raise TimeoutError(f"it was still running after {LOOP_SECONDS:g} s")
            return
        place, in_loop = self.place_of_hang(stack)
        limit = LOOP_SECONDS if in_loop else HANG_SECONDS
        idle = passed > LOOP_SECONDS and used < passed / 50
        if used > limit or idle or passed > _REAL_SECONDS or (in_loop and place in self.hangs):
            self.hangs.add(place)
            game.end(Ending("hang", game.faults.hang(stack, limit)))

    def place_of_hang(self, stack: FrameType | None = None) -> tuple[str, bool]:
        """The same wherever in an endless loop the alarm rings; and whether it is in a `while`."""
        calls = [(f.f_code, line) for f, line in traceback.walk_stack(stack or sys._getframe())]
        own = [call for call in calls if self._game.program.owns(call[0].co_filename)]
        for code, line in reversed(own):
            if loop := self._files.loop_around(code.co_filename, line or 0):
                return f"{os.path.basename(code.co_filename)}:{loop}", True
        return (own[0][0].co_qualname if own else ""), False
