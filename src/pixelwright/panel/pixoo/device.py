"""One panel, as the tools see it."""

import asyncio
import os
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from pixelwright.addresses import PanelAddress
from pixelwright.errors import DeviceError, DeviceUnreachable, InvalidArguments
from pixelwright.panel.pixoo import commands
from pixelwright.panel.pixoo.client import DeviceClient
from pixelwright.panel.pixoo.commands import CUSTOM_INDEX, DEFAULT_BEEP_MS, Command
from pixelwright.panel.pixoo.conversation import Conversation, Reading
from pixelwright.panel.pixoo.gif_host import GifHost
from pixelwright.panel.pixoo.timing import Timing
from pixelwright.panel.pixoo.upload import Progress
from pixelwright.panel.playable import MOST_UPLOADED_FRAMES, Playable, make_playable
from pixelwright.panel.queue import PanelQueue, device_key, resolve
from pixelwright.panel.state import Channel, DeviceState
from pixelwright.pixels.clip import Clip, Pixels
from pixelwright.settings import Settings

if TYPE_CHECKING:
    from pixelwright.panel.pixoo.emulator.server import Emulator

# A panel holds each still for its speed, so a longer one would make a stream lag.
_STREAM_HOLD_SHARE = 0.8


@dataclass(frozen=True)
class Pushed:
    state: DeviceState
    notices: Sequence[str] = ()


@dataclass(frozen=True)
class Showing:
    """Enough to put back what a panel showed."""

    state: DeviceState
    clip: Clip | None = None
    channel_index: int | None = None
    # Why the panel could not be asked.
    problem: DeviceError | None = None


class Panel:
    """Every method waits its turn in the panel's queue. Failures are `DeviceError`s."""

    def __init__(
        self, address: PanelAddress, settings: Settings, timing: Timing, gif_host: GifHost
    ) -> None:
        self.address = address
        self.name = address.name
        self.size = address.size
        # An emulated panel needs no pauses, and hangs up once it shows a GIF.
        eager = replace(timing, between_frames=0, gif_goodbye=timing.gif_fetch)
        self.timing = eager if address.virtual else timing
        self.emulator: Emulator | None = None
        self._interval = settings.push_interval_ms / 1000
        self._gif_host = gif_host
        self._link: Conversation | None = None
        self._opening = asyncio.Lock()

    @property
    def key(self) -> str:
        """A file name for the device. An emulated one belongs to this process alone."""
        if self.address.virtual:
            return device_key(f"virtual-{os.getpid()}-{id(self):x}", None)
        return device_key(self.address.host, self.address.port)

    @property
    def viewer_url(self) -> str | None:
        return self.emulator.url if self.emulator else None

    @property
    def last_clip(self) -> Clip | None:
        """What this process pushed, unless it is known to have been replaced."""
        return self._link.ledger.own_clip() if self._link else None

    async def push(
        self,
        picture: Clip | Playable,
        *,
        brightness: int | None = None,
        progress: Progress | None = None,
    ) -> Pushed:
        """Return once the panel has the whole picture."""
        playable = await _ready_to_send(picture)
        self._check_size(playable.clip.frames[0])
        link = await self._open()
        async with link.queue.paced_turn():
            notices = await link.push(playable, brightness, progress)
            return Pushed((await link.read()).state, notices)

    async def read(self) -> Reading:
        try:
            async with self._turn() as link:
                return await link.read()
        except DeviceError as error:
            return Reading(DeviceState(reachable=False), problem=error)

    async def read_state(self) -> DeviceState:
        return (await self.read()).state

    async def apply(self, command: Command) -> None:
        async with self._turn() as link:
            await link.apply(command)

    async def has_picture(self) -> bool:
        """Whether the last thing that any of our processes gave it was a picture."""
        return (await self._open()).ledger.read().frames > 0

    async def remember(self) -> Showing:
        async with self._turn() as link:
            reading = await link.read()
            clip = link.ledger.clip() if reading.index in (CUSTOM_INDEX, None) else None
        fits = clip is not None and (clip.width, clip.height) == self.size
        return Showing(reading.state, clip if fits else None, reading.index, reading.problem)

    async def restore(self, showing: Showing) -> None:
        """If the channel could not be read, the clock is the best guess."""
        if showing.clip is not None:
            await self.push(showing.clip)
            return
        async with self._turn() as link:
            await link.apply(commands.channel(showing.channel_index or 0))
            if showing.state.channel == "faces" and showing.state.clock_id:
                await link.apply(commands.clock_face(showing.state.clock_id))

    async def beep(self, milliseconds: int = DEFAULT_BEEP_MS) -> None:
        await self.apply(commands.beep(milliseconds))

    async def set_brightness(self, level: int) -> None:
        await self.apply(commands.brightness(level))

    async def set_screen(self, on: bool) -> None:
        await self.apply(commands.screen(on))

    async def set_channel(self, channel: Channel) -> None:
        await self.apply(commands.channel(channel))

    async def set_clock_face(self, face_id: int) -> None:
        await self.apply(commands.clock_face(face_id))

    @asynccontextmanager
    async def stream(self) -> AsyncIterator["Stream"]:
        yield Stream(self, await self._open())

    async def aclose(self) -> None:
        if self.emulator:
            await self.emulator.aclose()

    def _check_size(self, frame: Pixels) -> None:
        # Any other size can crash a panel.
        if frame.shape != (self.size.height, self.size.width, 3):
            raise InvalidArguments(
                f"A {frame.shape[1]}x{frame.shape[0]} picture does not fit a panel of "
                f"{self.size.width}x{self.size.height}.",
                hint="Draw it at the panel's size.",
            )

    @asynccontextmanager
    async def _turn(self) -> AsyncIterator[Conversation]:
        link = await self._open()
        async with link.queue.turn():
            yield link

    async def _open(self) -> Conversation:
        async with self._opening:
            if self._link is None:
                self._link = await (self._emulate() if self.address.virtual else self._reach())
            return self._link

    async def _reach(self) -> Conversation:
        host, port = self.address.host, self.address.port
        key = device_key(await resolve(host, self.timing.connect) or host, port)
        queue = PanelQueue(key, self._interval, self.timing)
        return Conversation(DeviceClient(host, port, self.timing), queue, self._gif_host)

    async def _emulate(self) -> Conversation:
        from pixelwright.panel.pixoo.emulator.device import EmulatedPixoo
        from pixelwright.panel.pixoo.emulator.server import CannotListen, Emulator

        emulator = Emulator(EmulatedPixoo(self.size.width))
        try:
            await emulator.start(port=self.address.port or 0)
        except CannotListen as error:
            raise DeviceUnreachable(error.message, hint="Use `virtual` without a port.") from None
        self.emulator = emulator
        client = DeviceClient(emulator.host, emulator.port, self.timing)
        queue = PanelQueue(None, self._interval, self.timing)
        # PIXOO_SERVE_HOST and PIXOO_SERVE_PORT describe the way in from a real panel.
        return Conversation(client, queue, GifHost(None, None, self.timing))


class Stream:
    """Stills at the rate that a panel can take, with no read-back and no retry."""

    def __init__(self, panel: Panel, link: Conversation) -> None:
        self._panel = panel
        self._link = link
        self._due = 0.0
        self._shown: Clip | None = None

    async def ready(self) -> None:
        """Wait until the panel can take another frame. Choose the frame afterwards."""
        await asyncio.sleep(self._due - asyncio.get_running_loop().time())

    async def show(self, frame: Pixels) -> bool:
        """Whether it was sent: a frame that the panel already shows is not."""
        self._panel._check_size(frame)
        await self.ready()
        interval = self._panel.timing.stream_interval
        showing = self._panel.last_clip
        if showing is not None and showing.looks_like(Clip(frame[None])):
            return False
        async with self._link.queue.turn():
            self._due = asyncio.get_running_loop().time() + interval
            hold_ms = max(1, int(interval * _STREAM_HOLD_SHARE * 1000))
            self._shown = await self._link.stream(frame, hold_ms, self._shown)
        return True


async def _ready_to_send(picture: Clip | Playable) -> Playable:
    """Reduced and encoded ahead of the turn, and off the event loop."""
    if isinstance(picture, Clip):
        if len(picture) <= MOST_UPLOADED_FRAMES:
            return Playable(picture)
        picture = await asyncio.to_thread(make_playable, picture)
    if picture.indexed is not None:
        await asyncio.to_thread(getattr, picture, "gif")
    return picture
