"""A Pixoo, as a `Device`."""

import asyncio
import contextlib
from collections.abc import AsyncIterator
from dataclasses import replace

from pixelwright.addresses import PanelAddress
from pixelwright.errors import DeviceError, InvalidArguments
from pixelwright.panel.device import Pushed, Showing
from pixelwright.panel.network import resolve
from pixelwright.panel.pixoo import commands
from pixelwright.panel.pixoo.client import DeviceClient, integer_in
from pixelwright.panel.pixoo.commands import CHANNELS, CUSTOM_INDEX, DEFAULT_BEEP_MS, Command
from pixelwright.panel.pixoo.dialects import DIALECTS
from pixelwright.panel.pixoo.gif_host import GifHost
from pixelwright.panel.pixoo.locator import Locator
from pixelwright.panel.pixoo.upload import Uploader
from pixelwright.panel.playable import Playable, ready_to_send
from pixelwright.panel.record import DeviceRecord, device_key, digest_of
from pixelwright.panel.state import DeviceState
from pixelwright.panel.timing import Timing
from pixelwright.pixels.clip import Clip, Pixels
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress, ignore_progress

# A panel holds each still for its speed, so a longer one would make a stream lag.
_STREAM_HOLD_SHARE = 0.8


class Pixoo:
    """Its mode is the channel's index, which also covers the channels that have no name."""

    def __init__(
        self,
        address: PanelAddress,
        interval: float,
        timing: Timing,
        gif_host: GifHost,
        discovery_url: str = "",
    ) -> None:
        self.address = address
        self.name = address.name
        self.size = address.size
        self.viewer_url: str | None = None
        find_key = None if address.virtual else self._find_key
        self.record = DeviceRecord(find_key, interval, timing.other_process)
        self.client = DeviceClient(address.host, address.port, timing)
        self._locator = Locator(address, self.record, discovery_url, timing)
        self.uploader = Uploader(self.client, self.record, gif_host)

    async def measure(self) -> Size:
        return self.size

    async def push(
        self,
        picture: Clip | Playable,
        *,
        brightness: int | None = None,
        progress: Progress = ignore_progress,
    ) -> Pushed:
        playable = await ready_to_send(picture)
        self.check_size(playable.clip)
        await self._start()
        async with self.record.paced_turn():
            notices = await self.uploader.push(playable, brightness, progress)
            showing = await self._ask()
            await self.record.update(mode=showing.mode)
        return Pushed(showing.state, notices)

    @contextlib.asynccontextmanager
    async def stream(self) -> AsyncIterator["_Stream"]:
        await self._start()
        yield _Stream(self)

    async def apply(self, command: Command) -> None:
        await self._start()
        async with self.record.turn():
            send = self.client.send if command.repeatable else self.client.send_once
            await send(command.name, **command.fields)
            if command.takes_screen:
                await self.record.update(frames=0, looping=False)

    async def set_brightness(self, level: int) -> None:
        await self.apply(commands.brightness(level))

    async def set_screen(self, on: bool) -> None:
        await self.apply(commands.screen(on))

    async def beep(self, milliseconds: int = DEFAULT_BEEP_MS) -> None:
        await self.apply(commands.beep(milliseconds))

    async def read_state(self) -> DeviceState:
        return (await self.remember()).state

    async def remember(self) -> Showing:
        try:
            await self._start()
            async with self.record.turn():
                showing = await self._ask()
                clip = self.record.clip() if showing.mode in (CUSTOM_INDEX, None) else None
        except DeviceError as error:
            return Showing(DeviceState(reachable=False), problem=error)
        return replace(showing, clip=clip) if clip and clip.size == self.size else showing

    async def restore(self, showing: Showing) -> None:
        """If the channel could not be read, the clock is the best guess."""
        if showing.clip is not None and showing.clip.size == self.size:
            await self.push(showing.clip)
            return
        async with self.record.turn():
            await self.apply(commands.channel(showing.mode or 0))
            if showing.state.channel == "faces" and showing.state.clock_id:
                await self.apply(commands.clock_face(showing.state.clock_id))

    def taken_over(self, showing: Showing) -> bool:
        entry = self.record.read()
        # A panel that stayed on another channel after the push has not been switched to it.
        switched = showing.mode not in (None, CUSTOM_INDEX, entry.mode)
        return entry.digest is not None and (switched or not entry.frames)

    async def wait_until_idle(self) -> None:
        """A Pixoo stores what it is sent."""

    async def aclose(self) -> None:
        self.record.close()

    def check_size(self, clip: Clip) -> None:
        # Any other size can crash a panel.
        if clip.size != self.size:
            raise InvalidArguments(
                f"A {clip.width}x{clip.height} picture does not fit a panel of "
                f"{self.size.width}x{self.size.height}.",
                hint="Draw it at the panel's size.",
            )

    async def _start(self) -> None:
        await self.record.open()
        if self.address.discovered and self.client.finder is None:
            found = await self._locator.first()
            self.client.host, self.client.port = found.host, found.port
            self.client.finder = self._locator

    async def _find_key(self) -> str:
        """The same under each of the panel's names, and with or without a usual port."""
        host, port = self.address.host, self.address.port
        if self.address.discovered:
            return device_key(host, None)
        usual = any(port == dialect.port for dialect in DIALECTS.values())
        found = await resolve(host, self.client.timing.connect)
        return device_key(found or host, None if usual else port)

    async def _ask(self) -> Showing:
        try:
            # Current firmware leaves the channel out of its settings.
            index = integer_in(await self.client.send("Channel/GetIndex"), "SelectIndex")
        except DeviceError as error:
            return Showing(DeviceState(reachable=False), problem=error)
        state = DeviceState(reachable=True)
        if index is not None:
            state.channel = CHANNELS[index] if 0 <= index < len(CHANNELS) else "unknown"
        with contextlib.suppress(DeviceError):
            settings = await self.client.send("Channel/GetAllConf")
            switch = integer_in(settings, "LightSwitch")
            state.brightness = integer_in(settings, "Brightness")
            state.screen_on = None if switch is None else switch == 1
            state.clock_id = integer_in(settings, "CurClockId")
        return Showing(state, mode=index)


class _Stream:
    """With no read-back and no retry."""

    def __init__(self, pixoo: Pixoo) -> None:
        self._pixoo = pixoo
        self._due = 0.0
        self._sent_at: float | None = None

    async def ready(self) -> None:
        await asyncio.sleep(self._due - asyncio.get_running_loop().time())

    async def show(self, frame: Pixels) -> bool:
        pixoo, record, clip = self._pixoo, self._pixoo.record, Clip(frame[None].copy())
        pixoo.check_size(clip)
        await self.ready()
        async with record.turn():
            entry = record.read()
            undisturbed = entry.frames > 0 and entry.sent_at == self._sent_at
            if undisturbed and entry.digest == digest_of(clip):
                return False
            interval = pixoo.client.timing.stream_interval
            self._due = asyncio.get_running_loop().time() + interval
            hold_ms = max(1, int(interval * _STREAM_HOLD_SHARE * 1000))
            await pixoo.uploader.stream(clip, hold_ms, follows_ours=undisturbed)
            self._sent_at = record.read().sent_at
        return True
