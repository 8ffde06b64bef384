"""What is said to a panel within one turn of its queue."""

import contextlib
from collections.abc import AsyncIterator
from dataclasses import dataclass

from pixelwright.errors import DeviceError, DeviceRejected, DeviceUnreachable
from pixelwright.models import JsonObject
from pixelwright.panel.pixoo import commands
from pixelwright.panel.pixoo.client import DeviceClient, DeviceSilent
from pixelwright.panel.pixoo.commands import BLACK_INDEX, CUSTOM_INDEX, Command
from pixelwright.panel.pixoo.gif_host import GifHost
from pixelwright.panel.pixoo.upload import Progress, Uploader
from pixelwright.panel.playable import Playable
from pixelwright.panel.queue import PanelQueue
from pixelwright.panel.state import CHANNELS, DeviceState
from pixelwright.pixels.clip import Clip, Pixels

_GIF_BY_URL = 2


@dataclass(frozen=True)
class Reading:
    state: DeviceState
    # The channel as the panel numbers it, which covers those that have no name.
    index: int | None = None
    # Why it is not reachable.
    problem: DeviceError | None = None


class Conversation:
    """Callers hold a turn of `queue` around each method."""

    def __init__(self, client: DeviceClient, queue: PanelQueue, gif_host: GifHost) -> None:
        self.queue = queue
        self.ledger = queue.ledger
        self._client = client
        self._gif_host = gif_host
        self._uploader = Uploader(client)

    async def apply(self, command: Command) -> None:
        send = self._client.send if command.repeatable else self._client.send_once
        await send(command.name, **command.fields)
        if command.takes_screen:
            self.ledger.given_back()

    async def read(self) -> Reading:
        try:
            # Current firmware leaves the channel out of its settings.
            index = _integer(await self._client.send("Channel/GetIndex"), "SelectIndex")
        except DeviceError as error:
            return Reading(DeviceState(reachable=False), problem=error)
        settings: JsonObject = {}
        with contextlib.suppress(DeviceError):
            settings = await self._client.send("Channel/GetAllConf")
        switch = _integer(settings, "LightSwitch")
        state = DeviceState(
            reachable=True,
            brightness=_integer(settings, "Brightness"),
            screen_on=None if switch is None else switch == 1,
            clock_id=_integer(settings, "CurClockId"),
        )
        if index is not None:
            state.channel = CHANNELS[index] if 0 <= index < len(CHANNELS) else "unknown"
        return Reading(state, index)

    async def push(
        self, playable: Playable, brightness: int | None, progress: Progress | None
    ) -> list[str]:
        """Send the picture, and return notices of what else failed."""
        clip = playable.clip
        if playable.indexed is None:
            async with self._sending(clip):
                notices, awake = await self._prepare(clip, brightness)
                await self._uploader.upload(clip, progress, retry=awake)
            return notices
        offering = self._gif_host.offer(self._client.host, playable.gif)
        async with offering as offer, self._sending(clip):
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

    async def stream(self, frame: Pixels, speed_ms: int, previous: Clip | None) -> Clip:
        """Show one still. After `previous`, undisturbed, that takes a single request."""
        clip = Clip(frame[None].copy())
        follows_ours = previous is not None and self.ledger.own_clip() is previous
        async with self._sending(clip):
            if not follows_ours:
                await self._prepare(clip, None)
            await self._uploader.stream(frame, speed_ms, follows_ours=follows_ours)
        return clip

    @contextlib.asynccontextmanager
    async def _sending(self, clip: Clip) -> AsyncIterator[None]:
        """However it ends, cancelled too, the interval to the next push starts then."""
        try:
            yield
        except BaseException:
            self.ledger.broken_off(clip)
            raise
        self.ledger.shown(clip)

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
        index = None if isinstance(reply, DeviceError) else _integer(reply, "SelectIndex")
        if index == CUSTOM_INDEX and len(clip) == 1 and self.ledger.read().looping:
            # Some panels play an animation on over a still until the channel changes. The black
            # channel hides the change.
            index = BLACK_INDEX
            await self._try(commands.channel(index))
        if index != CUSTOM_INDEX:
            await self._try(commands.channel(CUSTOM_INDEX))
        return notices, True

    async def _try(self, command: Command) -> JsonObject | DeviceError:
        try:
            return await self._client.send_briskly(command.name, **command.fields)
        except DeviceError as error:
            return error


def _integer(reply: JsonObject, key: str) -> int | None:
    value = reply.get(key)
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 10:
        return int(value)
    return value if type(value) is int else None
