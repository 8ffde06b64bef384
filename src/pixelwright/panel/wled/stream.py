"""Frames as fast as they come, with the device asked now and then whether it takes them."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from typing import Self

from pixelwright.errors import DeviceError
from pixelwright.panel.wled.resender import FRAME_SECONDS
from pixelwright.pixels.clip import Pixels

_CHECK_SECONDS = 2

Send = Callable[[Pixels], Awaitable[None]]


class WledStream:
    """`begin` is a whole push, which says what is wrong if anything is. `send` only sends."""

    def __init__(self, begin: Send, send: Send, check: Callable[[], Awaitable[bool]]) -> None:
        self._begin, self._send, self._check = begin, send, check
        self._flowing = False
        self._due = 0.0

    async def __aenter__(self) -> Self:
        self._watching = asyncio.create_task(self._watch())
        return self

    async def __aexit__(self, *exception: object) -> None:
        self._watching.cancel()
        await asyncio.wait([self._watching])

    async def ready(self) -> None:
        await asyncio.sleep(self._due - asyncio.get_running_loop().time())

    async def show(self, frame: Pixels) -> bool:
        # A little early, or a game at 60 frames a second would lose some to rounding.
        self._due = asyncio.get_running_loop().time() + FRAME_SECONDS * 0.9
        if self._flowing:
            await self._send(frame)
        else:
            await self._begin(frame)
            self._flowing = True
        return True

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(_CHECK_SECONDS)
            if self._flowing:
                well = False
                with contextlib.suppress(DeviceError):
                    well = await self._check()
                self._flowing = well
