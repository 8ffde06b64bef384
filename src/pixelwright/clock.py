"""Time, as a value that can be replaced."""

import asyncio
import contextlib
import time
from datetime import datetime


class Clock:
    def now(self) -> datetime:
        """Local time, with its offset."""
        return datetime.now().astimezone()

    def monotonic(self) -> float:
        return time.monotonic()

    async def wait(self, event: asyncio.Event, seconds: float | None) -> None:
        """Until the event is set or the time is up."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await event.wait()
