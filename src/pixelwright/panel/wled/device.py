"""A WLED matrix, as a `Device`."""

import asyncio
import contextlib
from collections.abc import AsyncIterator

from pixelwright.addresses import MOST_SIDE, PanelAddress
from pixelwright.errors import DeviceError, DeviceRejected, DeviceUnreachable, PanelBusy
from pixelwright.panel.device import Pushed, Showing
from pixelwright.panel.network import resolve
from pixelwright.panel.playable import Playable
from pixelwright.panel.record import DeviceRecord, device_key
from pixelwright.panel.state import DeviceState
from pixelwright.panel.timing import Timing
from pixelwright.panel.wled.client import AWAY_HINT, WledClient, WledInfo, WledState
from pixelwright.panel.wled.ddp import DdpSender
from pixelwright.panel.wled.resender import FRAME_SECONDS, Resender
from pixelwright.panel.wled.stream import WledStream
from pixelwright.pixels.clip import Clip, Pixels
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress, ignore_progress

_OWN_EFFECTS, _STREAM = 0, 1
# A command may end with its push, and packets may be lost.
_COPIES = 6
_ROUNDS = 3


class Wled:
    """Its mode says whether it shows a stream or its own effects."""

    def __init__(self, address: PanelAddress, timing: Timing) -> None:
        self.address, self.name = address, address.name
        self.size = address.size
        self.viewer_url: str | None = None
        find_key = None if address.virtual else self._find_key
        # It stores nothing, so pushes need no pause between them.
        self.record = DeviceRecord(find_key, 0, timing.other_process)
        self._client = WledClient(address.host, address.port, timing)
        self._ddp_port, self._timing = address.ddp_port, timing
        self._sender: DdpSender | None = None
        self._resender = Resender(self.record, self._send)
        self._measured = address.sized

    async def measure(self) -> Size:
        if not self._measured:
            await self._start()
            entry = self.record.read()
            if entry.size and entry.height:
                self.size = Size(entry.size, entry.height)
            with contextlib.suppress(DeviceError):
                self._note_size(await self._client.info())
        return self.size

    async def push(
        self,
        picture: Clip | Playable,
        *,
        brightness: int | None = None,
        progress: Progress = ignore_progress,
    ) -> Pushed:
        clip = picture if isinstance(picture, Clip) else picture.clip
        return await self._push(clip, brightness, own=True)

    @contextlib.asynccontextmanager
    async def stream(self) -> AsyncIterator[WledStream]:
        async def begin(frame: Pixels) -> None:
            await self._push(Clip(frame[None].copy()), None, own=False)
            # Nobody knows what shows from now on, so the still is not sent again.
            await self.record.update(frames=0, digest=None)

        async def check() -> bool:
            return (await self._client.info()).takes_ddp and not (await self._client.state()).lor

        async with WledStream(begin, self._send, check) as stream:
            yield stream

    async def read_state(self) -> DeviceState:
        return (await self.remember()).state

    async def set_brightness(self, level: int) -> None:
        async with self._turn():
            await self._dim(level, await self._client.state())
            await self._show_again()

    async def set_screen(self, on: bool) -> None:
        async with self._turn():
            await self._client.change(on=on)
            await self._show_again()

    async def beep(self, milliseconds: int = 0) -> None:
        raise DeviceRejected("A WLED device has no buzzer.", hint="Leave `beep` out.")

    async def remember(self) -> Showing:
        try:
            async with self._turn():
                info, state = await self._client.info(), await self._client.state()
                streams = info.live and not state.lor
                clip = self.record.clip() if streams else None
        except DeviceError as error:
            return Showing(DeviceState(reachable=False), problem=error)
        with contextlib.suppress(DeviceRejected):
            self._note_size(info)
        if clip and len(clip) > 1:
            # The process that sent it may have ended.
            self._resender.start(clip, own=False)
        return Showing(_described(state), clip, _STREAM if streams else _OWN_EFFECTS)

    async def restore(self, showing: Showing) -> None:
        if showing.clip is not None and showing.clip.size == await self.measure():
            await self._push(showing.clip, None, own=False)
        else:
            await self._give_back()

    def taken_over(self, showing: Showing) -> bool:
        entry = self.record.read()
        return entry.digest is not None and (showing.mode == _OWN_EFFECTS or not entry.frames)

    async def wait_until_idle(self) -> None:
        await self._resender.wait_until_idle()

    async def aclose(self) -> None:
        if self._resender.shows_own_animation:
            # Left to itself it would stop on some frame, and look broken.
            with contextlib.suppress(DeviceError, PanelBusy, TimeoutError):
                async with asyncio.timeout(self._timing.connect):
                    await self._give_back()
        await self._resender.aclose()
        if self._sender:
            await self._sender.aclose()
        self.record.close()

    async def _push(self, clip: Clip, brightness: int | None, *, own: bool) -> Pushed:
        async with self.record.first_in_line(), self._turn():
            info, state = await self._client.info(), await self._client.state()
            notices = self._check(clip, info, state)
            await self._aim()
            if brightness is not None:
                await self._dim(brightness, state)
            with self.record.sending(clip):
                await self._deliver(clip.frames[0], info, state)
            await self.record.update(mode=_STREAM)
            self._resender.start(clip, own=own)
        return Pushed(_described(state), notices, needs_sender=len(clip) > 1)

    async def _give_back(self) -> None:
        """To its own effects."""
        async with self._turn():
            # First, so that no process sends another frame.
            await self.record.update(frames=0, looping=False)
            await asyncio.sleep(FRAME_SECONDS)
            await self._client.change(live=False)

    async def _deliver(self, frame: Pixels, before: WledInfo, state: WledState) -> None:
        """Send it until the device says that pixels have come, and have the device hold it."""
        # Holding makes it forget earlier pixels, and keeps new ones from switching it on.
        holds_first = before.live or not state.on
        if holds_first:
            await self._client.change(live=True)
        for _ in range(_ROUNDS):
            for _ in range(_COPIES):
                await self._send(frame)
                await asyncio.sleep(FRAME_SECONDS)
            if (await self._client.info()).takes_ddp:
                break
        else:
            if holds_first and not before.live:
                await self._client.change(live=False)
            raise DeviceUnreachable(
                f"The WLED device at {self._client.place} answers, but no pixels reach it on UDP "
                f"port {self._ddp_port}.",
                hint="Check that no firewall is in the way, and that DDP is on in its Sync "
                "settings. `?ddp=PORT` after its address names another port.",
            )
        if not holds_first:
            await self._client.change(live=True)

    def _check(self, clip: Clip, info: WledInfo, state: WledState) -> list[str]:
        """Notices about a picture that it can take."""
        self._note_size(info)
        place = self._client.place
        if state.lor:
            raise DeviceRejected(
                f"The WLED device at {place} has been told to ignore streams.",
                hint='End the override on its own page, or POST {"lor":0} to its /json/state.',
            )
        if clip.size != self.size:
            raise DeviceRejected(
                f"The picture is {clip.size}, and the WLED device at {place} is {self.size}.",
                retryable=True,
                hint="Its size was not known, or has changed. Send the same call again.",
            )
        if info.size not in (None, self.size):
            return [f"The device says that it is {info.size}, but its address gives {self.size}."]
        if info.leds.count < clip.width * clip.height and info.size is None:
            return [f"The device has {info.leds.count} LEDs, too few for {self.size}."]
        return []

    def _note_size(self, info: WledInfo) -> None:
        if self.address.sized:
            return
        if info.size is None or max(info.size) > MOST_SIDE:
            what = f"is {info.size}" if info.size else f"is a strip of {info.leds.count} LEDs"
            raise DeviceRejected(
                f"The WLED device at {self._client.place} {what}, not a matrix of up to 256×256.",
                hint=f"Set it up as a matrix in its 2D settings, or give its size, as in "
                f"wled://{self._client.place}@32x8.",
            )
        self.size, self._measured = info.size, True

    async def _dim(self, level: int, state: WledState) -> None:
        # By itself a level switches the device on, and 0 switches it off.
        state.bri = max(1, round(level * 255 / 100))
        await self._client.change(bri=state.bri, on=state.on)

    async def _show_again(self) -> None:
        """A held frame takes on a new brightness only when pixels come."""
        if (clip := self.record.clip()) and (await self._client.info()).live:
            await self._send(clip.frames[0])
            self._resender.start(clip, own=False)

    async def _aim(self) -> DdpSender:
        """Its name may lead somewhere else than it did."""
        found = await resolve(self._client.host, self._timing.connect)
        if found is None:
            raise DeviceUnreachable(f"The name {self._client.host} is not known.", hint=AWAY_HINT)
        if self._sender is None or self._sender.target != (found, self._ddp_port):
            old, self._sender = self._sender, DdpSender(found, self._ddp_port)
            if old:
                await old.aclose()
        return self._sender

    async def _send(self, frame: Pixels) -> None:
        try:
            await (self._sender or await self._aim()).send(frame)
        except OSError as error:
            message = f"Cannot send pixels to {self._client.host}: {error.strerror}."
            raise DeviceUnreachable(message, hint=AWAY_HINT) from None

    @contextlib.asynccontextmanager
    async def _turn(self) -> AsyncIterator[None]:
        await self._start()
        async with self.record.turn():
            yield

    async def _start(self) -> None:
        await self.record.open()

    async def _find_key(self) -> str:
        found = await resolve(self.address.host, self._timing.connect)
        return device_key(found or self.address.host, self.address.port or 80)


def _described(state: WledState) -> DeviceState:
    return DeviceState(reachable=True, brightness=round(state.bri * 100 / 255), screen_on=state.on)
