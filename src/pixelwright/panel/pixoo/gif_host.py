"""Serves a long animation, once, to the panel that was told to fetch it."""

import asyncio
import contextlib
import os
import secrets
import socket
import sys
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from pixelwright.errors import GifServeFailed
from pixelwright.panel.exchange import NotHttp
from pixelwright.panel.http import Visitor, close
from pixelwright.panel.network import authority, resolve
from pixelwright.panel.timing import Timing

# A longer address reboots the panel.
MOST_URL_BYTES = 255
# The system's buffer is kept as small, so that what was written has nearly been received.
_PIECE_BYTES = 16 * 1024
_SECONDS_FOR_RESET = 0.1
_NOT_FOUND = b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\nConnection: close\r\n\r\n"
_FOUND = (
    b"HTTP/1.1 200 OK\r\nContent-Type: image/gif\r\nContent-Length: %d\r\nConnection: close\r\n\r\n"
)

_Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


class Offer:
    """One GIF at one address. It is served when asked for, even ahead of the acknowledgement."""

    def __init__(self, url: str, gif: bytes, timing: Timing) -> None:
        self.url = url
        self.asked: asyncio.Future[_Connection] = asyncio.get_running_loop().create_future()
        self._seconds = timing.gif_fetch
        self._goodbye_seconds = timing.gif_goodbye
        self._serving = asyncio.create_task(self._serve(gif))

    async def delivered(self) -> bool:
        """Return once the panel has the whole file. It acknowledges even a dead address.

        True if it then hung up, which is the only sign that it has also read the file.
        """
        await asyncio.wait([self.asked], timeout=self._seconds)
        if not self.asked.done():
            raise GifServeFailed(
                f"The panel did not fetch the animation from {self.url} in {self._seconds:g} s."
            )
        return await self._serving

    async def withdraw(self) -> None:
        self._serving.cancel()
        await asyncio.gather(self._serving, return_exceptions=True)
        if self.asked.done():
            await close(self.asked.result()[1])

    async def _serve(self, gif: bytes) -> bool:
        reader, writer = await asyncio.shield(self.asked)
        try:
            await self._write(writer, _FOUND % len(gif) + gif)
            return await self._see_off(reader, writer)
        except TimeoutError:
            raise GifServeFailed(
                f"The panel's download of the animation stalled for {self._seconds:g} s.",
                hint="Check the panel's Wi-Fi signal and try again, or use 40 frames or fewer.",
            ) from None
        except OSError:
            raise GifServeFailed(
                "The panel dropped the connection before it had the whole animation.",
                hint="Try again with fewer frames or colours, or use 40 frames or fewer.",
            ) from None

    async def _write(self, writer: asyncio.StreamWriter, data: bytes) -> None:
        connection = writer.get_extra_info("socket")
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_SNDBUF, _PIECE_BYTES)
        writer.transport.set_write_buffer_limits(0)
        for start in range(0, len(data), _PIECE_BYTES):
            writer.write(data[start : start + _PIECE_BYTES])
            async with asyncio.timeout(self._seconds):
                await writer.drain()

    async def _see_off(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> bool:
        """A peer that leaves with bytes unread resets the connection, which raises here."""
        connection = writer.get_extra_info("socket")
        if reader.at_eof():
            await asyncio.sleep(_SECONDS_FOR_RESET)
        writer.write_eof()
        hung_up = await _hangs_up(reader, self._goodbye_seconds)
        if not hung_up and _is_still_sending(connection):
            hung_up = await _hangs_up(reader, self._seconds)
            if not hung_up and _is_still_sending(connection):
                raise TimeoutError
        if code := connection.getsockopt(socket.SOL_SOCKET, socket.SO_ERROR):
            raise OSError(code, os.strerror(code))
        return hung_up


async def _hangs_up(reader: asyncio.StreamReader, seconds: float) -> bool:
    with contextlib.suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            while await reader.read(_PIECE_BYTES):
                pass
            return True
    return False


def _is_still_sending(connection: socket.socket) -> bool:
    """Whether the system holds bytes that the peer has not acknowledged. Only Linux is asked."""
    if sys.platform != "linux":
        return False
    import fcntl
    import termios

    if connection.fileno() < 0:
        raise ConnectionResetError
    waiting = fcntl.ioctl(connection.fileno(), termios.TIOCOUTQ, bytes(4))
    # The end of the stream counts as one.
    return int.from_bytes(waiting, sys.byteorder) > 1


@dataclass
class _Listener:
    seconds: float
    server: asyncio.Server = field(init=False)
    offers: dict[str, Offer] = field(default_factory=dict)
    waiting: set[asyncio.StreamWriter] = field(default_factory=set)

    async def greet(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.waiting.add(writer)
        try:
            async with asyncio.timeout(self.seconds):
                asked = await Visitor(reader, writer).next_request(0)
        except (OSError, NotHttp):
            asked = None
        finally:
            self.waiting.discard(writer)
        offer = self.offers.get(asked.target) if asked and asked.method == "GET" else None
        if offer and not offer.asked.done():
            offer.asked.set_result((reader, writer))
            return
        if not writer.is_closing():
            writer.write(_NOT_FOUND)
        writer.close()


class GifHost:
    """Listens only while a GIF is on offer. Panels share a listener, as its port may be fixed."""

    def __init__(self, host: str | None, port: int | None, timing: Timing) -> None:
        self._host = host
        self._port = port
        self._timing = timing
        self._listeners: dict[str, _Listener] = {}
        self._opening = asyncio.Lock()

    @contextlib.asynccontextmanager
    async def offer(self, device_host: str, gif: bytes) -> AsyncIterator[Offer]:
        local = await self._address_facing(device_host)
        listener = await self._listen(local)
        path = f"/{secrets.token_hex(16)}.gif"
        port = listener.server.sockets[0].getsockname()[1]
        url = f"http://{authority(self._host or local, port)}{path}"
        offer = listener.offers[path] = Offer(url, gif, self._timing)
        try:
            if len(url.encode()) > MOST_URL_BYTES:
                raise GifServeFailed(
                    f"The animation's address is over {MOST_URL_BYTES} bytes, which would "
                    "restart the panel.",
                    hint="Shorten PIXOO_SERVE_HOST.",
                )
            yield offer
        finally:
            del listener.offers[path]
            if not listener.offers:
                del self._listeners[local]
                listener.server.close()
                for writer in listener.waiting:
                    writer.transport.abort()
            await offer.withdraw()

    async def _listen(self, local: str) -> _Listener:
        async with self._opening:
            if local not in self._listeners:
                listener = _Listener(self._timing.gif_fetch)
                try:
                    listener.server = await asyncio.start_server(
                        listener.greet, local, self._port or 0
                    )
                except OSError as error:
                    problem = os.strerror(error.errno) if error.errno else error
                    raise GifServeFailed(
                        f"Cannot listen on {authority(local, self._port)}: {problem}.",
                        hint="Set PIXOO_SERVE_PORT to a free port, or unset it.",
                    ) from None
                self._listeners[local] = listener
            return self._listeners[local]

    async def _address_facing(self, device_host: str) -> str:
        """Connecting a datagram socket sends nothing, but makes the system choose a route."""
        if address := await resolve(device_host, self._timing.connect):
            family = socket.AF_INET6 if ":" in address else socket.AF_INET
            with contextlib.suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
                probe.connect((address, 80))
                return str(probe.getsockname()[0])
        raise GifServeFailed(
            f"This machine has no route to {device_host}, so it cannot serve the animation.",
            hint="Check PIXOO_IP, and that this machine is on the panel's network.",
        )
