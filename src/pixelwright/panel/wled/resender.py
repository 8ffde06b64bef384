"""Keeping a picture on a device that stores nothing but the last pixels to arrive."""

import asyncio
import contextlib
import time
from collections.abc import Awaitable, Callable

from filelock import FileLock

from pixelwright.errors import DeviceError
from pixelwright.panel.record import DeviceRecord, digest_of
from pixelwright.pixels.clip import Clip, Pixels

# WLED shows frames at least 15 ms apart.
FRAME_SECONDS = 1 / 60
# A still is sent again so many times, to make up for lost packets.
_REPEATS = 20
_LOOK_SECONDS = 0.25


def frame_due(clip: Clip, began: float) -> tuple[int, float]:
    """The frame for now, and the seconds until the next. A late one is skipped, not queued."""
    delay = max(clip.delay_ms, 1) / 1000
    number, into = divmod(max(0, time.time() - began), delay)
    return int(number) % len(clip), delay - into


class Resender:
    """Sends a picture for as long as the record says that it shows."""

    def __init__(self, record: DeviceRecord, send: Callable[[Pixels], Awaitable[None]]) -> None:
        self._record, self._send = record, send
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._own_animations: set[asyncio.Task[None]] = set()

    def start(self, clip: Clip, *, own: bool) -> None:
        """An animation that is not this process's `own` is sent only while no other sends it."""
        digest = digest_of(clip)
        if earlier := self._tasks.get(digest):
            if not own and len(clip) > 1:
                return
            earlier.cancel()
        job = self._animate(clip, digest, own) if len(clip) > 1 else self._repeat(clip, digest)
        task = self._tasks[digest] = asyncio.create_task(job)
        if own and len(clip) > 1:
            self._own_animations.add(task)
        task.add_done_callback(lambda _: self._forget(digest, task))

    @property
    def shows_own_animation(self) -> bool:
        if not self._own_animations:
            return False
        entry = self._record.read()
        return bool(entry.frames) and self._tasks.get(entry.digest or "") in self._own_animations

    async def wait_until_idle(self) -> None:
        """Until its own animations, as they are now, neither show nor wait to come back."""
        if self._own_animations:
            await asyncio.wait(list(self._own_animations))

    async def aclose(self) -> None:
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    def _forget(self, digest: str, task: asyncio.Task[None]) -> None:
        self._own_animations.discard(task)
        if self._tasks.get(digest) is task:
            del self._tasks[digest]

    async def _repeat(self, clip: Clip, digest: str) -> None:
        for _ in range(_REPEATS):
            await asyncio.sleep(_LOOK_SECONDS)
            entry = self._record.read()
            if entry.digest != digest or not entry.frames:
                return
            await self._try(clip.frames[0])

    async def _animate(self, clip: Clip, digest: str, own: bool) -> None:
        sender, last = FileLock(self._record.path("-play"), blocking=False), None
        try:
            while True:
                entry, pause = self._record.read(), _LOOK_SECONDS
                if entry.digest == digest and entry.frames:
                    with contextlib.suppress(OSError):
                        if not sender.is_locked:
                            sender.acquire()
                    number, pause = frame_due(clip, entry.sent_at)
                    # A slow one is sent more often than it changes, as a still is.
                    if (own or sender.is_locked) and (number != last or pause > _LOOK_SECONDS):
                        await self._try(clip.frames[last := number])
                # Another process may put it back after its notification, and then end.
                elif not (entry.cover and entry.base_clip and entry.base_clip.digest == digest):
                    return
                await asyncio.sleep(min(max(pause, FRAME_SECONDS), _LOOK_SECONDS))
        finally:
            sender.release()

    async def _try(self, frame: Pixels) -> None:
        with contextlib.suppress(DeviceError):
            await self._send(frame)
