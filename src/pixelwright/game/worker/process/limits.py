"""Time and memory limits, and the thread that keeps them for a game that is not forked."""

import _thread
import faulthandler
import os
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from os import _exit, rmdir, scandir, unlink
from time import monotonic, sleep
from types import FrameType
from typing import Protocol

from ..wire import GRACE_SECONDS

if sys.platform == "win32":
    from .windows import is_running, join_job, peak_bytes
else:
    import resource

    def peak_bytes() -> int:
        unit = 1 if sys.platform == "darwin" else 1024
        return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


Handler = Callable[[int, FrameType | None], None]
_TRIES = 3


class Limits(Protocol):
    can_fork: bool
    over_memory: bool

    def install(self, ring: Handler, stack_file: int, memory_bytes: int) -> None:
        """`ring` is called in the main thread. If it cannot be, the stack goes to the file."""

    def ring_after(self, seconds: float) -> None:
        """Set the one alarm; 0 clears it."""

    def sample_every(self, seconds: float, sample: Handler) -> None:
        """Call `sample` each time the game has used this much CPU time, where that can be done."""

    def lift_memory_limit(self) -> None:
        """Make room for the report on a game that has used it all."""


class Deadline:
    """Once `expired`, a command should return. A frame that never ends becomes a `hang`."""

    def __init__(self, limits: Limits) -> None:
        self._limits = limits
        self.seconds, self.expired, self.frame_when_rung = 0.0, False, -1

    def start(self, seconds: float) -> None:
        """Count `seconds` of real time from now; 0 stops the count."""
        self.seconds, self.expired = seconds, False
        self._limits.ring_after(seconds)


class WatchedLimits:
    """Also ends the game and its children when the server dies."""

    can_fork = False

    def __init__(self, server: int, folder: str) -> None:
        self.over_memory = False
        self._due = self._most_bytes = float("inf")
        self._server, self._folder = server, folder
        _thread.start_new_thread(self._watch, ())

    def install(self, ring: Handler, stack_file: int, memory_bytes: int) -> None:
        signal.signal(signal.SIGINT, ring)
        self._stack_file = stack_file
        self._most_bytes = peak_bytes() + memory_bytes
        if sys.platform == "win32":
            # For what grows inside one call. It leaves room for the report on a game that the
            # watching thread stops.
            join_job(2 * int(self._most_bytes))

    def ring_after(self, seconds: float) -> None:
        self._due = monotonic() + seconds if seconds else float("inf")
        if seconds:
            # Native code that never lets go of the interpreter stops the watching thread too.
            later = seconds + GRACE_SECONDS
            faulthandler.dump_traceback_later(later, file=self._stack_file)
        else:
            faulthandler.cancel_dump_traceback_later()

    def sample_every(self, seconds: float, sample: Handler) -> None:
        pass

    def lift_memory_limit(self) -> None:
        self._most_bytes = float("inf")

    def _watch(self) -> None:
        while self._server_lives():
            sleep(0.05)
            if peak_bytes() > self._most_bytes:
                self._most_bytes, self._due, self.over_memory = float("inf"), 0, True
            if monotonic() >= self._due:
                self._due = float("inf")
                _thread.interrupt_main()
        self.abandon()

    def abandon(self) -> None:
        remove_tree(self._folder)
        if sys.platform != "win32":
            os.killpg(0, signal.SIGKILL)
        _exit(1)

    def _server_lives(self) -> bool:
        if sys.platform == "win32":
            return is_running(self._server)
        try:
            # The server is the parent, unless `python` is a wrapper that did not exec.
            if os.getpgrp() == os.getpid():
                return os.getppid() == self._server
            os.kill(self._server, 0)
        except ProcessLookupError:
            return False
        return True


def remove_tree(folder: str) -> None:
    """With functions that were taken before an overlay could replace them."""
    # A worker that is still starting, in another thread, may add a file in between.
    for _ in range(_TRIES):
        with suppress(OSError):
            _remove(folder)
            return


def _remove(folder: str) -> None:
    for entry in list(scandir(folder)):
        with suppress(OSError):
            (_remove if entry.is_dir(follow_symlinks=False) else unlink)(entry.path)
    rmdir(folder)
