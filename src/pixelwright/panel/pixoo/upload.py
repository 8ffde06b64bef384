"""Getting a picture onto a panel: its frames one a request, or the address of a GIF."""

import asyncio
import base64
import contextlib
import math
import time

from pixelwright.errors import DeviceError, DeviceRejected, DeviceUnreachable, GifServeFailed
from pixelwright.models import JsonObject
from pixelwright.panel.pixoo import commands
from pixelwright.panel.pixoo.client import DeviceClient, DeviceSilent, integer_in
from pixelwright.panel.pixoo.commands import BLACK_INDEX, CUSTOM_INDEX, Command
from pixelwright.panel.pixoo.gif_host import GifHost
from pixelwright.panel.playable import MOST_UPLOADED_FRAMES, Playable
from pixelwright.panel.record import DeviceRecord
from pixelwright.pixels.clip import Clip, Pixels
from pixelwright.progress import Progress

STILL_SPEED_MS = 100
# Panels are reported to freeze unless their counter is reset about this often.
IDS_BETWEEN_RESETS = 32
_RESET = "Draw/ResetHttpGifId"
_GIF_BY_URL = 2
# Finding that a panel will not fetch a GIF can take 10 s, so it is not tried again for this long.
SECONDS_WITHOUT_GIFS = 3600
_SECONDS_TO_END_AN_UPLOAD = 2


class Uploader:
    """Callers hold a turn of the record.

    A panel acknowledges and drops a picture whose id is not above the last that it took.
    The counter is the panel's and any program may have moved it, so an upload begins with a reset.
    """

    def __init__(self, client: DeviceClient, record: DeviceRecord, gif_host: GifHost) -> None:
        self._client = client
        self._record = record
        self._gif_host = gif_host
        self._last_id = 0
        self._gifs_again_at = -math.inf

    async def push(
        self, playable: Playable, brightness: int | None, progress: Progress
    ) -> list[str]:
        """Send the picture, and return notices of what else failed."""
        clip = playable.clip
        if not playable.seamless and playable.indexed is not None:
            return await self._push_gif(playable, brightness)
        if playable.seamless and len(clip) > 1 and time.monotonic() >= self._gifs_again_at:
            try:
                return await self._push_gif(playable, brightness)
            except (DeviceRejected, GifServeFailed):
                self._gifs_again_at = time.monotonic() + SECONDS_WITHOUT_GIFS
        with self._record.sending(clip):
            notices, awake = await self._prepare(clip, brightness)
            try:
                await self._upload(_thinned(clip), progress, retry=awake)
            except asyncio.CancelledError:
                if len(clip) > 1:
                    await self._end_upload()
                raise
        return notices

    async def _push_gif(self, playable: Playable, brightness: int | None) -> list[str]:
        clip = playable.clip
        async with contextlib.AsyncExitStack() as stack:
            offer = await stack.enter_async_context(
                self._gif_host.offer(self._client.host, playable.gif)
            )
            stack.enter_context(self._record.sending(clip))
            notices, awake = await self._prepare(clip, brightness)
            send = self._client.send if awake else self._client.send_once
            try:
                await send("Device/PlayTFGif", FileType=_GIF_BY_URL, FileName=offer.url)
            except DeviceRejected as error:
                error.hint = "This panel may not play downloaded GIFs. Use 40 frames or fewer."
                raise
            if not await offer.delivered():
                notices.append(
                    "The whole animation went to the panel, which did not hang up, so it may not "
                    "have read it. If it does not play, use 40 frames or fewer."
                )
        return notices

    async def stream(self, still: Clip, speed_ms: int, *, follows_ours: bool) -> None:
        """With no retry. A reset may flicker, so it is sent only when it is due."""
        with self._record.sending(still):
            if not follows_ours:
                await self._prepare(still, None)
            picture_id = self._next_id()
            if picture_id == 1 or not follows_ours:
                await self._client.send_once(_RESET)
            await self._send_frame(still.frames[0], picture_id, 0, 1, speed_ms)

    async def _prepare(self, clip: Clip, brightness: int | None) -> tuple[list[str], bool]:
        """Notices, and whether the panel is awake. Nothing here can fail the push.

        A timeout here counts as the push's first attempt, so that a hung panel is soon reported.
        """
        notices = []
        if brightness is not None:
            failure = await self._try(commands.brightness(brightness))
            if isinstance(failure, DeviceError):
                notices.append(f"Brightness was not set to {brightness}: {failure}")
            if isinstance(failure, DeviceSilent):
                return notices, False
        reply = await self._try(Command("Channel/GetIndex", {}))
        if isinstance(reply, DeviceUnreachable):
            return notices, not isinstance(reply, DeviceSilent)
        index = None if isinstance(reply, DeviceError) else integer_in(reply, "SelectIndex")
        if index == CUSTOM_INDEX and len(clip) == 1 and self._record.read().looping:
            # Some panels play an animation on over a still until the channel changes. The black
            # channel hides the change.
            index = BLACK_INDEX
            await self._try(commands.channel(index))
        if index != CUSTOM_INDEX:
            await self._try(commands.channel(CUSTOM_INDEX))
        return notices, True

    async def _try(self, command: Command) -> JsonObject | DeviceError:
        try:
            return await self._client.send(command.name, patient=False, **command.fields)
        except DeviceError as error:
            return error

    async def _upload(self, clip: Clip, progress: Progress, *, retry: bool) -> None:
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
            await self._end_upload()
        raise failure

    async def _end_upload(self) -> None:
        """Half an upload would leave the panel on its loading screen."""
        with contextlib.suppress(DeviceError, TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_END_AN_UPLOAD):
                await self._client.send_once(_RESET)

    async def _send_frames(self, clip: Clip, pause: float, progress: Progress) -> None:
        picture_id, count = self._next_id(), len(clip)
        speed_ms = clip.delay_ms if count > 1 else STILL_SPEED_MS
        for offset, frame in enumerate(clip.frames):
            if offset:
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


def _thinned(clip: Clip) -> Clip:
    """With no more frames than a panel takes in an upload, and as long."""
    step = math.ceil(len(clip) / MOST_UPLOADED_FRAMES)
    return clip if step == 1 else Clip(clip.frames[::step], clip.delay_ms * step)
