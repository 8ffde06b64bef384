"""The emulated panel on the network: its one-at-a-time API, and the faults of its connections."""

import asyncio
import contextlib
import ipaddress
import json
import os
from collections.abc import Coroutine
from urllib.parse import urlsplit

from pixelwright.errors import PixelwrightError
from pixelwright.models import JsonObject
from pixelwright.panel.network import authority
from pixelwright.panel.pixoo.emulator.api import Api, parse_message
from pixelwright.panel.pixoo.emulator.device import EmulatedPixoo
from pixelwright.panel.pixoo.emulator.faults import DeviceFault
from pixelwright.panel.pixoo.emulator.gifs import download, is_loopback
from pixelwright.panel.pixoo.emulator.viewer import Page, page_at
from pixelwright.panel.pixoo.exchange import NotHttp
from pixelwright.panel.pixoo.http import Asked, Visitor

_MOST_REQUEST_BYTES = 2 * 2**20
_IDLE_SECONDS = 60
_SOCKETS_THAT_LOCK = 7
_BURST_FRAMES = 20
_BURST_GAP_SECONDS = 0.1
_FRAME = "Draw/SendHttpGif"
_PAGE_HEADERS = (
    ("Cache-Control", "no-store"),
    ("X-Content-Type-Options", "nosniff"),
    ("Content-Security-Policy", "default-src 'self'; img-src 'self' data:"),
)


class CannotListen(PixelwrightError):
    reason = "cannot_listen"
    hint = "Choose another port, or 0 for any free one."


class Emulator:
    def __init__(self, device: EmulatedPixoo) -> None:
        self.device = device
        self.host = "127.0.0.1"
        self.port = 0
        self.most_in_flight = 0
        self._api = Api(device, lambda url: self._spawn(self._download(url)))
        self._server: asyncio.Server | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        self._one_at_a_time = asyncio.Lock()
        self._in_flight = 0
        self._callers: set[Visitor] = set()
        self._burst = 0
        self._last_frame_at = 0.0

    @property
    def address(self) -> str:
        return authority(self.host, self.port)

    @property
    def url(self) -> str:
        return f"http://{self.address}/"

    async def start(self, host: str = "127.0.0.1", port: int = 0) -> None:
        if not is_loopback(host):
            raise CannotListen(
                f"{host} is not a loopback address, and the emulator asks nobody to sign in.",
                hint="Use 127.0.0.1, or another address that begins with 127.",
            )
        host = "127.0.0.1" if host == "localhost" else host
        try:
            self._server = await asyncio.start_server(
                lambda reader, writer: self._spawn(self._attend(reader, writer)), host, port
            )
        except OSError as error:
            problem = os.strerror(error.errno) if error.errno else error
            raise CannotListen(f"Cannot listen on {authority(host, port)}: {problem}.") from None
        self.host, self.port = host, self._server.sockets[0].getsockname()[1]

    async def aclose(self) -> None:
        if self._server:
            self._server.close()
        # A connection accepted just now has yet to start its task.
        await asyncio.sleep(0)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _spawn(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _download(self, url: str) -> None:
        self._api.record({"Command": "(GIF download)"}, await download(self.device, url))

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        visitor = Visitor(reader, writer)
        # Until it asks for a page, a connection counts against the device's few sockets.
        self._callers.add(visitor)
        try:
            with contextlib.suppress(OSError, NotHttp):
                reused = False
                while asked := await asyncio.wait_for(
                    visitor.next_request(_MOST_REQUEST_BYTES), _IDLE_SECONDS
                ):
                    await self._route(visitor, asked, reused)
                    reused = True
        finally:
            self._callers.discard(visitor)
            writer.close()

    async def _route(self, visitor: Visitor, asked: Asked, reused: bool) -> None:
        if _from_another_site(asked):
            page = Page(403, b"Other web sites may not use the emulator.\n")
        elif asked.method in ("GET", "HEAD"):
            self._callers.discard(visitor)
            page = page_at(self.device, asked.target)
        elif asked.method == "POST" and asked.target.partition("?")[0] == self.device.dialect.path:
            return await self._command(visitor, asked, reused)
        else:
            page = Page(404, f"Commands are posted to {self.device.dialect.path}.\n".encode())
        described = (("Content-Type", page.content_type), ("Content-Length", str(len(page.body))))
        return await visitor.respond(page.status, (*described, *_PAGE_HEADERS), page.body)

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


def _from_another_site(asked: Asked) -> bool:
    """A page in the user's browser can post here, or point a name of its own at loopback."""
    host = asked.headers.get("host", "")
    origin = asked.headers.get("origin")
    if origin is not None and origin != f"http://{host}":
        return True
    try:
        name = urlsplit(f"//{host}").hostname or "localhost"
        if name != "localhost" and (asked.method != "POST" or origin):
            ipaddress.ip_address(name)
    except ValueError:
        return True
    return False
