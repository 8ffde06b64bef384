"""Frames to a panel, one a request."""

import asyncio
import base64
import contextlib
from collections.abc import Awaitable, Callable

from pixelwright.errors import DeviceError
from pixelwright.panel.pixoo.client import DeviceClient, DeviceSilent
from pixelwright.pixels.clip import Clip, Pixels

Progress = Callable[[float, float | None, str], Awaitable[None]]

STILL_SPEED_MS = 100
# Panels are reported to freeze unless their counter is reset about this often.
IDS_BETWEEN_RESETS = 32
_RESET = "Draw/ResetHttpGifId"


class Uploader:
    """A panel acknowledges and drops a picture whose id is not above the last that it took.

    The counter is the panel's and any program may have moved it, so an upload begins with a reset.
    """

    def __init__(self, client: DeviceClient) -> None:
        self._client = client
        self._last_id = 0

    async def upload(self, clip: Clip, progress: Progress | None, *, retry: bool = True) -> None:
        """A frame cannot be sent again by itself, so the one retry starts from the reset."""
        timing = self._client.timing
        for pause in (timing.between_frames, 2 * timing.between_frames):
            await (self._client.send if retry else self._client.send_once)(_RESET)
            try:
                return await self._send_frames(clip, pause, progress)
            except DeviceError as error:
                failure = error
            if not (retry and failure.retryable):
                break
            retry = False
            await asyncio.sleep(timing.retry)
        if not isinstance(failure, DeviceSilent):
            # Half an upload would leave the panel on its loading screen.
            with contextlib.suppress(DeviceError):
                await self._client.send_once(_RESET)
        raise failure

    async def stream(self, frame: Pixels, speed_ms: int, *, follows_ours: bool) -> None:
        """One still, with no retry. A reset may flicker, so it is sent only when it is due."""
        picture_id = self._next_id()
        if picture_id == 1 or not follows_ours:
            await self._client.send_once(_RESET)
        await self._send_frame(frame, picture_id, 0, 1, speed_ms)

    async def _send_frames(self, clip: Clip, pause: float, progress: Progress | None) -> None:
        picture_id, count = self._next_id(), len(clip)
        speed_ms = clip.delay_ms if count > 1 else STILL_SPEED_MS
        for offset, frame in enumerate(clip.frames):
            if offset:
                if progress:
                    await progress(offset, count, "Uploading to the panel")
                await asyncio.sleep(pause)
            await self._send_frame(frame, picture_id, offset, count, speed_ms)

    async def _send_frame(
        self, frame: Pixels, picture_id: int, offset: int, count: int, speed_ms: int
    ) -> None:
        await self._client.send_once(
            "Draw/SendHttpGif",
            PicNum=count,
            PicWidth=frame.shape[1],
            PicOffset=offset,
            PicID=picture_id,
            PicSpeed=speed_ms,
            PicData=base64.b64encode(frame.tobytes()).decode("ascii"),
        )

    def _next_id(self) -> int:
        self._last_id = self._last_id % IDS_BETWEEN_RESETS + 1
        return self._last_id
