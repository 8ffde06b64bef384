"""HTTP/1.1 on bare sockets.

A panel locks up on leftover sockets, refuses chunked requests and slows down on reused
connections, so nothing here is pooled: one connection, one write, one reply, one close. The
servers need as much control, to tell a finished download from a dropped one and to act out faults.
"""

import asyncio
import socket
import struct
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from http import HTTPStatus

import h11

_READ_BYTES = 65536


class NotConnected(OSError):
    """Nothing was sent."""

    def __init__(self, problem: str, *, timed_out: bool = False) -> None:
        super().__init__(problem)
        self.timed_out = timed_out


class NotHttp(Exception):
    """The other side sent something, but not a message that we can take."""


@dataclass(frozen=True)
class Answer:
    status: int
    body: bytes


@dataclass(frozen=True)
class Asked:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes


def authority(host: str, port: int | None) -> str:
    name = f"[{host}]" if ":" in host and not host.startswith("[") else host
    return name if port is None else f"{name}:{port}"


@asynccontextmanager
async def exchange(
    host: str,
    port: int,
    target: str,
    body: bytes | None,
    *,
    connect_seconds: float,
    reply_seconds: float,
    most_bytes: int,
) -> AsyncIterator[Answer]:
    """POST `body`, or GET without one. The connection closes when the block ends.

    Raises NotConnected, TimeoutError, another OSError for a broken connection, or NotHttp.
    """
    reader, writer = await _connect(host, port, connect_seconds)
    try:
        protocol = h11.Connection(h11.CLIENT)
        name = authority(host.encode("idna").decode(), None if port == 80 else port).encode()
        headers = [(b"Host", name), (b"Connection", b"close")]
        if body is not None:
            headers += [
                (b"Content-Type", b"application/json"),
                (b"Content-Length", b"%d" % len(body)),
            ]
        head = h11.Request(method="GET" if body is None else "POST", target=target, headers=headers)
        writer.write(protocol.send(head) + (body or b""))
        async with asyncio.timeout(reply_seconds):
            message = await _read_message(protocol, reader, writer, most_bytes)
        if message is None or not isinstance(message[0], h11.Response):
            raise ConnectionResetError("closed without a reply")
        yield Answer(message[0].status_code, message[1])
    finally:
        await close(writer)


class Visitor:
    """One accepted connection, from the server's side."""

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader = reader
        self._writer = writer
        self._protocol = h11.Connection(h11.SERVER)

    async def next_request(self, most_bytes: int) -> Asked | None:
        """None once the connection has had its last."""
        if self._protocol.our_state is not h11.IDLE:
            if set(self._protocol.states.values()) != {h11.DONE}:
                return None
            self._protocol.start_next_cycle()
        message = await _read_message(self._protocol, self._reader, self._writer, most_bytes)
        if message is None or not isinstance(head := message[0], h11.Request):
            return None
        headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
        return Asked(head.method.decode(), head.target.decode("latin-1"), headers, message[1])

    async def respond(self, status: int, headers: Sequence[tuple[str, str]], body: bytes) -> None:
        """Chunked, unless the headers give a length."""
        head = h11.Response(
            status_code=status, reason=HTTPStatus(status).phrase, headers=[*headers]
        )
        parts = [self._protocol.send(head)]
        # The reply to HEAD has no body, which h11 reports as an error.
        with suppress(h11.LocalProtocolError):
            parts.append(self._protocol.send(h11.Data(body)))
            parts.append(self._protocol.send(h11.EndOfMessage()))
        self._writer.write(b"".join(parts))
        await self._writer.drain()

    async def ignore(self) -> None:
        """Say nothing until the other side gives up."""
        while await self._reader.read(_READ_BYTES):
            pass

    def reset(self) -> None:
        """End with a TCP reset."""
        with suppress(OSError):
            connection = self._writer.get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
        self._writer.transport.abort()


async def close(writer: asyncio.StreamWriter) -> None:
    """Without waiting on a peer that has stopped reading."""
    writer.transport.abort()
    with suppress(OSError):
        await writer.wait_closed()


async def _connect(
    host: str, port: int, seconds: float
) -> tuple[asyncio.StreamReader, asyncio.StreamWriter]:
    try:
        async with asyncio.timeout(seconds):
            return await asyncio.open_connection(host, port)
    except TimeoutError:
        raise NotConnected(f"no connection in {seconds:g} s", timed_out=True) from None
    except (socket.gaierror, UnicodeError):
        raise NotConnected("the name is not known") from None
    except ConnectionRefusedError:
        raise NotConnected("connection refused") from None
    except OSError as error:
        raise NotConnected(error.strerror or "connection failed") from None


async def _read_message(
    protocol: h11.Connection,
    reader: asyncio.StreamReader,
    writer: asyncio.StreamWriter,
    most_bytes: int,
) -> tuple[h11.Request | h11.Response, bytes] | None:
    head: h11.Request | h11.Response | None = None
    body = bytearray()
    ended = False
    while True:
        try:
            event = protocol.next_event()
        except h11.RemoteProtocolError:
            if ended and (head or not protocol.trailing_data[0]):
                raise ConnectionResetError("closed part way") from None
            raise NotHttp("it is not HTTP") from None
        if event is h11.NEED_DATA:
            if protocol.they_are_waiting_for_100_continue:
                writer.write(protocol.send(h11.InformationalResponse(status_code=100, headers=[])))
            data = await reader.read(_READ_BYTES)
            ended = not data
            protocol.receive_data(data)
        elif isinstance(event, h11.Request | h11.Response):
            head = event
        elif isinstance(event, h11.Data):
            body += event.data
            if len(body) > most_bytes:
                raise NotHttp(f"it is over {most_bytes // 1024} KiB")
        elif not isinstance(event, h11.InformationalResponse):
            return (head, bytes(body)) if head else None
