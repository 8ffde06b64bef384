"""The server's side of HTTP/1.1, on bare sockets.

It needs that much control to tell a finished download from a dropped one, and to act out faults.
"""

import asyncio
import socket
import struct
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus

import h11

from pixelwright.panel.exchange import NotHttp

_READ_BYTES = 65536


@dataclass(frozen=True)
class Asked:
    method: str
    target: str
    headers: dict[str, str]
    body: bytes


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
        head, body = await self._next_event(), bytearray()
        if not isinstance(head, h11.Request):
            return None
        while isinstance(part := await self._next_event(), h11.Data):
            body += part.data
            if len(body) > most_bytes:
                raise NotHttp(f"it is over {most_bytes // 1024} KiB")
        headers = {name.decode(): value.decode("latin-1") for name, value in head.headers}
        return Asked(head.method.decode(), head.target.decode("latin-1"), headers, bytes(body))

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

    async def _next_event(self) -> object:
        try:
            while (event := self._protocol.next_event()) is h11.NEED_DATA:
                if self._protocol.they_are_waiting_for_100_continue:
                    go_on = h11.InformationalResponse(status_code=100, headers=[])
                    self._writer.write(self._protocol.send(go_on))
                self._protocol.receive_data(await self._reader.read(_READ_BYTES))
        except h11.RemoteProtocolError:
            raise NotHttp("it is not HTTP") from None
        return event


async def close(writer: asyncio.StreamWriter) -> None:
    """Without waiting on a peer that has stopped reading."""
    writer.transport.abort()
    with suppress(OSError):
        await writer.wait_closed()
