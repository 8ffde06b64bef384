"""The worker's end of its connection to the server."""

import json
import os
import select
import socket
import sys
from collections.abc import Callable
from os import _exit

from ..wire import HEADER, Json, pack


class Channel:
    """Over two pipes. A worker whose server has gone has nothing left to do but `leave`."""

    def __init__(
        self, reading: int, writing: int, leave: Callable[[], object] = lambda: _exit(0)
    ) -> None:
        self._reading, self._writing, self._leave = reading, writing, leave
        # A signal handler must not write into the middle of a message.
        self.busy = False
        # A descriptor that came with the last message.
        self.passed: int | None = None

    def send(self, fields: Json, blob: bytes = b"") -> None:
        self.busy = True
        try:
            rest = memoryview(pack(fields, blob))
            while rest:
                rest = rest[os.write(self._writing, rest) :]
        except (BrokenPipeError, ConnectionError):
            self._leave()
        finally:
            self.busy = False

    def receive(self) -> Json:
        length, _ = HEADER.unpack(self._read_exactly(HEADER.size))
        fields: Json = json.loads(self._read_exactly(length))
        return fields

    def has_request(self, seconds: float) -> bool:
        """Whether one arrives within this time. Not on Windows."""
        return bool(select.select([self._reading], [], [], seconds)[0])

    def close(self) -> None:
        for descriptor in {self._reading, self._writing}:
            os.close(descriptor)

    def _read_exactly(self, count: int) -> bytes:
        parts = []
        while count:
            try:
                part = self._read(count)
            except ConnectionError:
                part = b""
            if not part:
                self._leave()
            parts.append(part)
            count -= len(part)
        return b"".join(parts)

    def _read(self, count: int) -> bytes:
        return os.read(self._reading, count)


class SocketChannel(Channel):
    """Over a Unix socket, which can also carry the socket for a fork."""

    def __init__(self, descriptor: int) -> None:
        super().__init__(descriptor, descriptor)
        os.set_inheritable(descriptor, False)
        self._socket = socket.socket(fileno=descriptor)
        self._socket.setblocking(True)

    def close(self) -> None:
        self._socket.close()

    def _read(self, count: int) -> bytes:
        if sys.platform == "win32":
            raise NotImplementedError("Windows cannot pass descriptors.")
        data, descriptors, _, _ = socket.recv_fds(self._socket, count, 1)
        if descriptors:
            self.passed = descriptors[0]
        return data
