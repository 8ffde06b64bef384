"""The server's end of its connection to one worker process."""

import asyncio
import json
import socket
import sys
from collections import deque
from dataclasses import dataclass

from pixelwright.game.worker.wire import HEADER, Json, pack

# After a death, how long to wait for its last words if a child of the game holds the connection.
_LAST_WORDS_SECONDS = 0.2


@dataclass(frozen=True, slots=True)
class Event:
    name: str
    fields: Json
    blob: bytes
    size: int


class WorkerConnection(asyncio.Protocol):
    def __init__(self, raw: socket.socket | None = None) -> None:
        self.pid = 0
        self.exited = False
        # Negative for a signal.
        self.exit_code: int | None = None
        self._raw = raw
        self._transport: asyncio.WriteTransport | None = None
        self._buffer = bytearray()
        self._events: deque[Event] = deque()
        self._closed = False
        self._changed = asyncio.Event()

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = transport  # type: ignore[assignment]

    def data_received(self, data: bytes) -> None:
        buffer, start = self._buffer, 0
        buffer += data
        while len(buffer) - start >= HEADER.size:
            text_size, blob_size = HEADER.unpack_from(buffer, start)
            middle = start + HEADER.size + text_size
            if len(buffer) < middle + blob_size:
                break
            fields = json.loads(buffer[start + HEADER.size : middle])
            start = middle + blob_size
            blob = bytes(buffer[middle:start])
            self._events.append(Event(fields.pop("event"), fields, blob, text_size + blob_size))
        del buffer[:start]
        self._changed.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self._closed = True
        self._changed.set()

    def process_exited(self, code: int | None) -> None:
        if not self.exited:
            self.exited, self.exit_code = True, code
            self._changed.set()
            if not self._closed:
                asyncio.get_running_loop().call_later(_LAST_WORDS_SECONDS, self.close)

    def send(self, fields: Json, passing: socket.socket | None = None) -> None:
        assert self._transport is not None
        if self._closed or self._transport.is_closing():
            return
        if passing is None:
            self._transport.write(pack(fields))
            return
        if sys.platform == "win32":
            raise NotImplementedError("Windows cannot pass descriptors.")
        assert self._raw is not None
        data = pack(fields)
        try:
            sent = socket.send_fds(self._raw, [data], [passing.fileno()])
        except ConnectionError:
            return
        self._transport.write(data[sent:])

    async def receive(self) -> Event | None:
        """The next event, or None once the process is dead and has no more."""
        while not self._events:
            if self._closed and (self.exited or not self.pid):
                return None
            self._changed.clear()
            await self._changed.wait()
        return self._events.popleft()

    def close(self) -> None:
        if self._transport:
            self._transport.close()
        self.connection_lost(None)
