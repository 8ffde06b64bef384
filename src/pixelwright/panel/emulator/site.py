"""An emulated display on a loopback port, with its page."""

import asyncio
import contextlib
import ipaddress
import os
from abc import ABC, abstractmethod
from collections.abc import Coroutine
from urllib.parse import urlsplit

from pixelwright.errors import DeviceUnreachable, PixelwrightError
from pixelwright.panel.emulator.viewer import Page, Viewed, page_at
from pixelwright.panel.exchange import NotHttp
from pixelwright.panel.http import Asked, Visitor
from pixelwright.panel.network import authority, is_loopback

_MOST_REQUEST_BYTES = 2 * 2**20
_IDLE_SECONDS = 60
_PAGE_HEADERS = (
    ("Cache-Control", "no-store"),
    ("X-Content-Type-Options", "nosniff"),
    ("Content-Security-Policy", "default-src 'self'; img-src 'self' data:"),
)


class CannotListen(PixelwrightError):
    reason = "cannot_listen"
    hint = "Choose another port, or 0 for any free one."

    @classmethod
    def because(cls, error: OSError, host: str, port: int) -> "CannotListen":
        problem = os.strerror(error.errno) if error.errno else error
        return cls(f"Cannot listen on {authority(host, port)}: {problem}.")


class EmulatorSite(Viewed, ABC):
    def __init__(self) -> None:
        self.host = "127.0.0.1"
        self.port = 0
        self._server: asyncio.Server | None = None
        self._tasks: set[asyncio.Task[None]] = set()
        # The connections that are not a browser's.
        self._callers: set[Visitor] = set()

    @abstractmethod
    async def _answer(self, visitor: Visitor, asked: Asked, reused: bool) -> Page | None:
        """Any request that is not for the page. None if it has been dealt with."""

    def _is_api(self, asked: Asked) -> bool:
        return asked.method not in ("GET", "HEAD")

    @property
    def authority(self) -> str:
        return authority(self.host, self.port)

    @property
    def address(self) -> str:
        """As PIXOO_IP takes it."""
        return self.authority

    @property
    def url(self) -> str:
        return f"http://{self.authority}/"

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
            raise CannotListen.because(error, host, port) from None
        self.host, self.port = host, self._server.sockets[0].getsockname()[1]

    async def start_virtual(self, port: int | None) -> None:
        """As a `virtual` panel, to which a port that is taken is a panel that cannot be reached."""
        try:
            await self.start(port=port or 0)
        except CannotListen as error:
            raise DeviceUnreachable(error.message, hint="Use `virtual` without a port.") from None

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

    async def _attend(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        visitor = Visitor(reader, writer)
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
        page: Page | None
        if _from_another_site(asked):
            page = Page(403, b"Other web sites may not use the emulator.\n")
        elif self._is_api(asked):
            page = await self._answer(visitor, asked, reused)
        else:
            self._callers.discard(visitor)
            page = page_at(self, asked.target)
        if page:
            described = ("Content-Type", page.content_type), ("Content-Length", str(len(page.body)))
            await visitor.respond(page.status, (*described, *_PAGE_HEADERS), page.body)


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
