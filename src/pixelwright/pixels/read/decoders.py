"""Where a picture is decoded: in the caller's thread if that is sure to be quick, else apart.

A thread cannot be stopped inside a C or Rust library, some of which also keep every other thread
waiting. A process can be ended, and its memory goes with it.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import IO, Any

from pixelwright.errors import PixelwrightError
from pixelwright.pixels.read.file import NotQuick, PictureFile, StoredPicture
from pixelwright.pixels.read.picture import Choices, Frame, Picture

# For a file's header, and then for each frame.
MAX_SECONDS = 60
MAX_MEMORY = 2**30
# Allowed on top of that. WebP, the hungriest format, takes 17.
_BYTES_A_PIXEL = 24
_PROCESSES_AT_ONCE = 4
_SECONDS_KEPT = 300
_LARGEST_KEPT = 200 * 2**20
_POLL_SECONDS = 0.02
_ENDED = object()
_PROGRAM = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from pixelwright.pixels.read.decoder_loop import serve; serve(float(sys.argv[1]))"
)

Check = Callable[[], None]
# Gives one of a file's pictures, which holds until the next is asked for.
Pictures = Callable[[Choices], Picture]


class Decoders:
    """Keeps one idle process for a while, so that the next picture need not wait for a start."""

    def __init__(self) -> None:
        self._turns = threading.Semaphore(_PROCESSES_AT_ONCE)
        self._lock = threading.Lock()
        self._idle: tuple[_Process, threading.Timer] | None = None
        self._closed = False

    @contextlib.contextmanager
    def open(self, stored: StoredPicture, check: Check) -> Iterator[Pictures]:
        """For a worker thread. `check` is called often, and may raise to stop the work."""
        with contextlib.ExitStack() as stack:
            stream = stack.enter_context(stored.open())
            here = PictureFile(stream, stored.name, stored.field, stored.palette, check)
            apart: Pictures | None = None

            def pictures(choices: Choices) -> Picture:
                nonlocal apart
                if apart is None:
                    with contextlib.suppress(NotQuick):
                        return here.picture(choices)
                    process = stack.enter_context(self._borrow(stored, check))
                    apart = partial(process.picture, stored, check)
                return apart(choices)

            yield pictures

    async def aclose(self) -> None:
        self._closed = True
        self._retire()

    @contextlib.contextmanager
    def _borrow(self, stored: StoredPicture, check: Check) -> Iterator["_Process"]:
        with contextlib.ExitStack() as stack:
            while not self._turns.acquire(timeout=_POLL_SECONDS):
                check()
            stack.callback(self._turns.release)
            process = self._swap_idle(None)
            if process is None or not process.is_reusable():
                if process:
                    process.end()
                process = _Process(stored, check)
            stack.callback(self._give_back, process)
            process.ask(stored, check, "open", stored)
            try:
                yield process
            finally:
                if process.is_reusable():
                    process.ask(stored, lambda: None, "close")

    def _give_back(self, process: "_Process") -> None:
        spare = self._swap_idle(process) if process.is_reusable() else process
        if spare:
            spare.end()
        if self._closed:
            self._retire()

    def _retire(self) -> None:
        if process := self._swap_idle(None):
            process.end()

    def _swap_idle(self, process: "_Process | None") -> "_Process | None":
        with self._lock:
            before, self._idle = self._idle, None
            if before:
                before[1].cancel()
            if process:
                timer = threading.Timer(_SECONDS_KEPT, self._retire)
                timer.daemon = True
                timer.start()
                self._idle = process, timer
            return before[0] if before else None


class _Process:
    def __init__(self, stored: StoredPicture, check: Check) -> None:
        import psutil

        self._answers: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._most_memory = MAX_MEMORY
        self._watched: psutil.Process | None = None
        paths = map(os.path.abspath, sys.path)
        try:
            self._child = subprocess.Popen(
                [sys.executable, "-P", "-c", _PROGRAM, str(MAX_SECONDS), *paths],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                # Idle threads would spin for longer than most pictures take.
                env={**os.environ, "OPENBLAS_NUM_THREADS": "1"},
                # On Windows, a process keeps its folder from being deleted.
                cwd=os.path.dirname(sys.executable),
                creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
            )
        except OSError as error:
            problem = f"no process can be started for it ({error.strerror})"
            raise stored.invalid(problem, "Free some memory, and try again.") from None
        threading.Thread(target=self._listen, args=(self._child.stdout,), daemon=True).start()
        self._watched = psutil.Process(self._wait(stored, check))

    def picture(self, stored: StoredPicture, check: Check, choices: Choices) -> Picture:
        ask = partial(self.ask, stored, check)
        self._most_memory = MAX_MEMORY
        picture: Picture = ask("picture", choices)
        self._most_memory += _BYTES_A_PIXEL * picture.decoded_pixels

        def frames() -> Iterator[Frame]:
            ask("rewind")
            for _ in picture.delays_ms:
                ask("advance")
                yield partial(ask, "fit")

        return replace(picture, frames=frames)

    def ask(self, stored: StoredPicture, check: Check, name: str, *arguments: object) -> Any:
        assert self._child.stdin
        # If the process has ended, the wait reports it.
        with contextlib.suppress(OSError):
            pickle.dump((name, arguments), self._child.stdin)
            self._child.stdin.flush()
        answer = self._wait(stored, check)
        if isinstance(answer, PixelwrightError):
            raise answer
        return answer

    def is_reusable(self) -> bool:
        return self._child.poll() is None and 0 < self._memory() <= _LARGEST_KEPT

    def end(self) -> None:
        assert self._child.stdin
        self._child.kill()
        self._child.wait()
        with contextlib.suppress(OSError):
            self._child.stdin.close()

    def _listen(self, answers: IO[bytes]) -> None:
        with answers, contextlib.suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._answers.put(pickle.load(answers))
        self._answers.put(_ENDED)

    def _wait(self, stored: StoredPicture, check: Check) -> Any:
        started = time.monotonic()
        try:
            while self._memory() <= self._most_memory:
                check()
                with contextlib.suppress(queue.Empty):
                    if (answer := self._answers.get(timeout=_POLL_SECONDS)) is not _ENDED:
                        return answer
                    late = time.monotonic() - started >= MAX_SECONDS * 0.9
                    problem = f"it takes over {MAX_SECONDS:g} s" if late else "its decoder stopped"
                    break
            else:
                problem = f"it takes over {self._most_memory >> 20:,} MiB of memory"
            raise stored.invalid(problem, "Simplify it, or export it as a small PNG.")
        except BaseException:
            self.end()
            raise

    def _memory(self) -> int:
        import psutil

        with contextlib.suppress(psutil.Error):
            return self._watched.memory_info().rss if self._watched else 0
        return 0
