"""Time and memory limits: by the kernel on Linux, and by a watching thread elsewhere."""

import _thread
import faulthandler
import os
import signal
import sys
from collections.abc import Callable
from os import _exit
from time import monotonic, sleep
from types import FrameType
from typing import Protocol

from ..wire import GRACE_SECONDS
from .folders import remove_tree

if sys.platform != "win32":
    import resource

Handler = Callable[[int, FrameType | None], None]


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


class KernelLimits:
    can_fork = True
    over_memory = False

    def install(self, ring: Handler, stack_file: int, memory_bytes: int) -> None:
        signal.signal(signal.SIGALRM, ring)
        faulthandler.register(signal.SIGALRM, stack_file, all_threads=False, chain=True)
        signal.siginterrupt(signal.SIGALRM, True)
        self._before = soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        if soft == resource.RLIM_INFINITY or memory_bytes < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (memory_bytes, hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))

    def ring_after(self, seconds: float) -> None:
        signal.setitimer(signal.ITIMER_REAL, seconds)

    def sample_every(self, seconds: float, sample: Handler) -> None:
        signal.signal(signal.SIGVTALRM, sample)
        signal.siginterrupt(signal.SIGVTALRM, False)
        signal.setitimer(signal.ITIMER_VIRTUAL, max(seconds, 0.005), max(seconds, 0.005))

    def lift_memory_limit(self) -> None:
        resource.setrlimit(resource.RLIMIT_DATA, self._before)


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
        if sys.platform == "win32":
            from .windows import join_job

            join_job(memory_bytes)
        else:
            self._most_bytes = _peak_bytes() + memory_bytes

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
            if _peak_bytes() > self._most_bytes:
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
            from .windows import is_running

            return is_running(self._server)
        try:
            # The server is the parent, unless `python` is a wrapper that did not exec.
            if os.getpgrp() == os.getpid():
                return os.getppid() == self._server
            os.kill(self._server, 0)
        except ProcessLookupError:
            return False
        return True


def _peak_bytes() -> int:
    if sys.platform == "win32":
        return 0
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (
        1 if sys.platform == "darwin" else 1024
    )
