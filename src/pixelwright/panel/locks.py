"""A fair lock that holds across processes, since each editor window starts its own server."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

from filelock import FileLock, Timeout

from pixelwright.errors import DeviceUnreachable

_POLL_SECONDS = 0.01

log = logging.getLogger(__name__)


class SharedLock:
    """The system frees it when its holder dies. The task that holds it may take it again."""

    def __init__(self, path: Path, patience: float) -> None:
        self._local = asyncio.Lock()
        self._holder: asyncio.Task[object] | None = None
        self._patience = patience
        self._files = [FileLock(f"{path}{end}.lock", thread_local=False) for end in ("-next", "")]

    @asynccontextmanager
    async def held(self) -> AsyncIterator[None]:
        if self._holder is asyncio.current_task():
            yield
            return
        async with self._local:
            taken = await self._take()
            self._holder = asyncio.current_task()
            try:
                yield
            finally:
                self._holder = None
                if taken:
                    taken.release()

    async def _take(self) -> FileLock | None:
        if not self._files:
            return None
        next_up, main = self._files
        try:
            async with asyncio.timeout(self._patience):
                # Whoever waits holds `next_up`, so a busy process cannot slip back in ahead of it.
                await _acquire(next_up)
                try:
                    await _acquire(main)
                finally:
                    next_up.release()
        except TimeoutError:
            raise DeviceUnreachable(
                f"Another Pixelwright process has held this panel for {self._patience:g} s.",
                hint="Try again. If a process is suspended, resume it or end it.",
            ) from None
        except (OSError, NotImplementedError) as error:
            log.warning("Other processes cannot be kept off this panel: %s", error)
            self._files = []
            return None
        return main


async def _acquire(lock: FileLock) -> None:
    # Polled, because a thread blocked on a file lock cannot be cancelled.
    while True:
        try:
            lock.acquire(blocking=False)
        except Timeout:
            await asyncio.sleep(_POLL_SECONDS)
        else:
            return
