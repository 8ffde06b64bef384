"""The emulated matrix on the network: its JSON API, and its port for DDP."""

import asyncio
import json
import socket

import numpy as np

from pixelwright.addresses import DDP_PORT
from pixelwright.models import JsonObject
from pixelwright.panel.emulator.site import CannotListen, EmulatorSite
from pixelwright.panel.emulator.viewer import EmulatorView, Page, latest_commands
from pixelwright.panel.http import Asked, Visitor
from pixelwright.panel.wled.emulator.device import EmulatedWled
from pixelwright.panel.wled.emulator.faults import WledFault

# The amber that WLED starts with, dimmed so that nobody takes it for a picture.
_OWN_EFFECT = (64, 40, 0)
_STREAM_POLL_MS = 33
# Room for a few frames of the largest size.
_RECEIVE_BYTES = 2**21


class WledEmulator(EmulatorSite, asyncio.DatagramProtocol):
    def __init__(self, device: EmulatedWled, ddp_port: int = 0) -> None:
        super().__init__()
        self.device, self.ddp_port = device, ddp_port
        self._datagrams: asyncio.DatagramTransport | None = None

    @property
    def address(self) -> str:
        return f"wled://{self.authority}" + f"?ddp={self.ddp_port}" * (self.ddp_port != DDP_PORT)

    async def start(self, host: str = "127.0.0.1", port: int = 0) -> None:
        await super().start(host, port)
        try:
            self._datagrams, _ = await asyncio.get_running_loop().create_datagram_endpoint(
                lambda: self, (self.host, self.ddp_port)
            )
        except OSError as error:
            await super().aclose()
            raise CannotListen.because(error, self.host, self.ddp_port) from None
        receiver = self._datagrams.get_extra_info("socket")
        receiver.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, _RECEIVE_BYTES)
        self.ddp_port = receiver.getsockname()[1]

    async def aclose(self) -> None:
        if self._datagrams:
            self._datagrams.close()
        await super().aclose()

    def datagram_received(self, data: bytes, addr: object) -> None:
        self.device.receive(data)

    def look(self, frame: int | None = None) -> EmulatorView:
        device = self.device
        pixels, shape = device.streamed, (device.size.height, device.size.width, 3)
        if not (device.on if pixels is None else device.shown_bri):
            return EmulatorView(np.zeros(shape, np.uint8), "screen off")
        if pixels is None:
            return EmulatorView(np.full(shape, _OWN_EFFECT, np.uint8), "its own effects")
        return EmulatorView(pixels, "a stream", _STREAM_POLL_MS)

    def describe(self) -> JsonObject:
        device = self.device
        return {
            "model": "WLED",
            "setting": f"PIXOO_IP='{self.address}'",
            "brightness": round(device.bri * 100 / 255),
            "screenOn": device.on,
            "pictures": device.pictures,
            "faults": sorted(device.faults),
            "commands": latest_commands(device.records, device.now()),
        }

    def _is_api(self, asked: Asked) -> bool:
        return super()._is_api(asked) or asked.target.startswith(("/json", "/presets.json"))

    async def _answer(self, visitor: Visitor, asked: Asked, reused: bool) -> Page | None:
        if WledFault.OFFLINE in self.device.faults:
            visitor.reset()
            return None
        path = asked.target.partition("?")[0].rstrip("/")
        if asked.method == "POST" and path in ("/json", "/json/state", "/json/si"):
            try:
                fields = json.loads(asked.body)
            except (ValueError, RecursionError):
                fields = None
            if not isinstance(fields, dict):
                return _json({"error": 9}, 400)
            self.device.change(fields)
            if not fields.get("v"):
                return _json({"success": True})
        parts = {"state": self._state(), "info": self._info()}
        lists = {"effects": ["Solid"], "palettes": ["Default"]}
        pages = {"/json": parts | lists, "/json/si": parts, "/presets.json": {"0": {}}}
        found = (pages | {f"/json/{name}": part for name, part in (parts | lists).items()}).get(
            path
        )
        return _json({"error": 4}, 501) if found is None else _json(found)

    def _state(self) -> JsonObject:
        device = self.device
        width, height = device.size
        segment = {"id": 0, "start": 0, "stop": width, "startY": 0, "stopY": height, "len": width}
        colors = [[255, 160, 0], [0, 0, 0], [0, 0, 0]]
        return {
            "on": device.on,
            "bri": device.bri,
            "transition": 7,
            "ps": -1,
            "pl": -1,
            "nl": {"on": False, "dur": 60, "mode": 1, "tbri": 0, "rem": -1},
            "udpn": {"send": False, "recv": True, "sgrp": 1, "rgrp": 1},
            "lor": device.lor,
            "mainseg": 0,
            "seg": [{**segment, "on": True, "bri": 255, "col": colors, "fx": 0, "pal": 0}],
        }

    def _info(self) -> JsonObject:
        device = self.device
        width, height = device.size
        matrix = {} if WledFault.STRIP in device.faults else {"matrix": {"w": width, "h": height}}
        return {
            "ver": "0.15.0",
            "name": "Emulated WLED",
            "brand": "WLED",
            "product": "Pixelwright",
            "arch": "esp32",
            "mac": "020000000000",
            "ip": self.host,
            "leds": {"count": width * height, "maxseg": 1, "lc": 1, "seglc": [1], **matrix},
            "live": device.mode is not None,
            "lm": device.mode or "",
            "ws": -1,
            "fs": {"u": 0, "t": 1, "pmt": 0},
        }


def _json(value: object, status: int = 200) -> Page:
    return Page(status, json.dumps(value).encode(), "application/json")
