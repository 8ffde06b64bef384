"""Long drawing, in a thread that reports its progress and stops when its call is cancelled."""

import asyncio
import threading
import time
from collections.abc import Callable
from typing import TypeVar

from pixelwright.tools.declaration import Call

T = TypeVar("T")

_SECONDS_BETWEEN_REPORTS = 0.25


class Stopped(Exception):
    """Ends a thread whose result nobody waits for."""


class Work:
    """The thread's view of its call."""

    def __init__(self, call: Call) -> None:
        self._call = call
        self._loop = asyncio.get_running_loop()
        self._stopped = threading.Event()
        self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS

    def check(self) -> None:
        """Raise if the call was cancelled."""
        if self._stopped.is_set():
            raise Stopped

    def report(self, done: float, total: float, message: str) -> None:
        """As `check`, and tell the caller how far the work is, a few times a second."""
        self.check()
        if time.monotonic() >= self._next_report:
            self._next_report = time.monotonic() + _SECONDS_BETWEEN_REPORTS
            asyncio.run_coroutine_threadsafe(self._send(done, total, message), self._loop)

    def stop(self) -> None:
        self._stopped.set()

    async def _send(self, done: float, total: float, message: str) -> None:
        await self._call.progress(done, total, message)


async def in_thread(call: Call, job: Callable[[Work], T]) -> T:
    work = Work(call)
    try:
        return await asyncio.to_thread(job, work)
    finally:
        work.stop()
