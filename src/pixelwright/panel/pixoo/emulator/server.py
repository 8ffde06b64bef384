"""The emulated Pixoo on the network: its one-at-a-time API, and the faults of its connections."""

import asyncio
import json

from pixelwright.models import JsonObject
from pixelwright.panel.emulator.site import EmulatorSite
from pixelwright.panel.emulator.viewer import EmulatorView, Page, latest_commands
from pixelwright.panel.http import Asked, Visitor
from pixelwright.panel.pixoo.commands import CHANNELS
from pixelwright.panel.pixoo.emulator.api import Api, parse_message
from pixelwright.panel.pixoo.emulator.device import EmulatedPixoo
from pixelwright.panel.pixoo.emulator.faults import DeviceFault
from pixelwright.panel.pixoo.emulator.gifs import download
from pixelwright.panel.pixoo.emulator.screen import look_at

_SOCKETS_THAT_LOCK = 7
_BURST_FRAMES = 20
_BURST_GAP_SECONDS = 0.1
_FRAME = "Draw/SendHttpGif"


class Emulator(EmulatorSite):
    def __init__(self, device: EmulatedPixoo) -> None:
        super().__init__()
        self.device = device
        self.most_in_flight = 0
        self._api = Api(device, lambda url: self._spawn(self._download(url)))
        self._one_at_a_time = asyncio.Lock()
        self._in_flight = 0
        self._burst = 0
        self._last_frame_at = 0.0

    def look(self, frame: int | None = None) -> EmulatorView:
        return look_at(self.device, frame)

    def describe(self) -> JsonObject:
        device = self.device
        size = "" if device.size == 64 else f" PIXOO_SIZE={device.size}"
        return {
            "model": f"Pixoo, {device.dialect.name} dialect",
            "setting": f"PIXOO_IP={self.address}{size}",
            "dialect": device.dialect.name,
            "channel": (*CHANNELS, "black")[device.channel],
            "brightness": device.brightness,
            "screenOn": device.screen_on,
            "clockId": device.clock_id,
            "pictures": device.pictures,
            "faults": sorted(device.faults),
            "commands": latest_commands(device.records, device.now()),
        }

    async def _download(self, url: str) -> None:
        self._api.record({"Command": "(GIF download)"}, await download(self.device, url))

    async def _answer(self, visitor: Visitor, asked: Asked, reused: bool) -> Page | None:
        path = self.device.dialect.path
        if asked.method != "POST" or asked.target.partition("?")[0] != path:
            return Page(404, f"Commands are posted to {path}.\n".encode())
        await self._command(visitor, asked, reused)
        return None

    async def _command(self, visitor: Visitor, asked: Asked, reused: bool) -> None:
        faults = self.device.faults
        chunked = "transfer-encoding" in asked.headers
        message = {} if chunked and DeviceFault.NO_CHUNKED in faults else parse_message(asked.body)
        if cause := self._cause_to_reset(message, asked):
            self._api.record(message, f"connection reset: {cause}")
            return visitor.reset()
        if cause := self._cause_to_ignore(asked):
            self._api.record(message, f"not answered: {cause}")
            return await visitor.ignore()
        self._in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self._in_flight)
        try:
            async with self._one_at_a_time:
                await asyncio.sleep(self._seconds_for(message, reused))
                reply = self._api.answer(message)
        finally:
            self._in_flight -= 1
        if message.get("Command") == _FRAME:
            self._last_frame_at = self.device.now()
        if self.device.restarting and DeviceFault.SILENT_REBOOT in faults:
            return visitor.reset()
        # As on the device: JSON, chunked, and labelled as HTML.
        return await visitor.respond(
            200, [("Content-Type", "text/html")], json.dumps(reply).encode()
        )

    def _cause_to_reset(self, message: JsonObject, asked: Asked) -> str | None:
        device = self.device
        if DeviceFault.BODY_LIMIT in device.faults and len(asked.body) >= 160_000:
            device.restart()
        if device.restarting:
            return "restarting"
        if DeviceFault.OFFLINE in device.faults:
            return "offline"
        if message.get("Command") == _FRAME:
            hurried = device.now() - self._last_frame_at < _BURST_GAP_SECONDS
            self._burst = self._burst + 1 if hurried and message.get("PicOffset") else 1
            if DeviceFault.BURST_RESET in device.faults and self._burst >= _BURST_FRAMES:
                return "frames came without a pause"
        return None

    def _cause_to_ignore(self, asked: Asked) -> str | None:
        faults = self.device.faults
        if DeviceFault.HANG in faults:
            return "hung"
        if DeviceFault.SOCKET_LIMIT in faults and len(self._callers) > _SOCKETS_THAT_LOCK:
            return "too many open connections"
        if DeviceFault.BODY_LIMIT in faults and len(asked.body) >= 32_000:
            return "too large"
        return None

    def _seconds_for(self, message: JsonObject, reused: bool) -> float:
        if reused and DeviceFault.SLOW_REUSE in self.device.faults:
            return 2
        if not self.device.latency:
            return 0
        return 0.19 if message.get("Command") == _FRAME else 0.075
