"""Telling a caller how far long work has got, and stopping it when they cancel."""

import asyncio
import contextlib
import threading
from collections.abc import Awaitable, Callable, Iterator
from typing import TypeVar

T = TypeVar("T")

# Work done, work in all (if known), and a few words.
Step = tuple[float, float | None, str]
Progress = Callable[[float, float | None, str], Awaitable[None]]


async def ignore_progress(done: float, total: float | None, message: str) -> None:
    return None


@contextlib.contextmanager
def reporting(
    progress: Progress, step: Callable[[], Step | None], every: float = 0.25
) -> Iterator[None]:
    """Tell `progress` what `step()` says, at this interval, while the block runs."""

    async def tell() -> None:
        while True:
            await asyncio.sleep(every)
            if now := step():
                # A client that has gone must not end the work's own cleaning up.
                with contextlib.suppress(Exception):
                    await progress(*now)

    telling = asyncio.create_task(tell())
    try:
        yield
    finally:
        telling.cancel()


class Stopped(Exception):
    """Ends a thread whose result nobody waits for."""


class Work:
    """A thread's view of its call."""

    def __init__(self) -> None:
        self._stopped = threading.Event()
        self.step: Step | None = None

    def check(self) -> None:
        """Raise if the call was cancelled."""
        if self._stopped.is_set():
            raise Stopped

    def report(self, done: float, total: float, message: str) -> None:
        """As `check`, and note how far the work is."""
        self.check()
        self.step = done, total, message

    def stop(self) -> None:
        self._stopped.set()


async def in_thread_if(long: bool, job: Callable[[], T]) -> T:
    """For work that is mostly quicker than waking a thread, but may be long enough to stall."""
    return await asyncio.to_thread(job) if long else job()


async def in_thread(progress: Progress, job: Callable[[Work], T]) -> T:
    work = Work()

    def news() -> Step | None:
        step, work.step = work.step, None
        return step

    try:
        with reporting(progress, news):
            return await asyncio.to_thread(job, work)
    finally:
        work.stop()
