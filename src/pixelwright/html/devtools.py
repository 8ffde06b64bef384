"""A DevTools protocol client: JSON messages, each ended by NUL, over two pipes."""

import asyncio
import json
import os
import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pixelwright.errors import PixelwrightError, RenderCrashed
from pixelwright.models import JsonObject

Listener = Callable[[JsonObject], None]

# Bytes: the least that POSIX promises of a pipe.
_ALWAYS_FITS = 512


class CommandRefused(Exception):
    """The browser answered a command with an error."""


class DevToolsSession:
    """Commands to, and events from, the browser itself or one of its tabs."""

    def __init__(self, write: Callable[[JsonObject], int], name: str | None) -> None:
        self.name = name
        self.listeners: dict[str, Listener] = {}
        self.failure: PixelwrightError | None = None
        self._write = write
        self._waiting: dict[object, asyncio.Future[JsonObject]] = {}

    def post(self, method: str, **params: Any) -> int:
        """Send a command whose answer does not matter."""
        address = {"sessionId": self.name} if self.name else {}
        return self._write({**address, "method": method, "params": params})

    def send(self, method: str, **params: Any) -> asyncio.Future[JsonObject]:
        """Send a command now. Commands sent before any is awaited share one round trip."""
        return self.expect(self.post(method, **params))

    def expect(self, key: object) -> asyncio.Future[JsonObject]:
        """A future that `fulfil(key)` completes, and that fails if the session does."""
        future: asyncio.Future[JsonObject] = asyncio.get_running_loop().create_future()
        # When a session fails, its first error is raised and nobody awaits the others.
        future.add_done_callback(lambda done: done.cancelled() or done.exception())
        if self.failure:
            future.set_exception(self.failure)
        else:
            self._waiting[key] = future
        return future

    def fulfil(self, key: object, message: JsonObject) -> None:
        future = self._waiting.pop(key, None)
        if future is None or future.done():
            return
        if "error" in message:
            future.set_exception(CommandRefused(message["error"].get("message")))
        else:
            future.set_result(message.get("result", {}))

    def fail(self, error: PixelwrightError) -> None:
        """End every wait, now and later, with the first such error."""
        self.failure = self.failure or error
        while self._waiting:
            _, future = self._waiting.popitem()
            if not future.done():
                future.set_exception(self.failure)


class Connection:
    """Owns both descriptors. Threads do the I/O: asyncio cannot wait on a Windows pipe."""

    def __init__(self, commands: int, replies: int) -> None:
        self._loop = asyncio.get_running_loop()
        self._commands = commands
        self._last_sent = 0
        self._open = self._all_read = True
        self._outbox: queue.SimpleQueue[bytes | None] = queue.SimpleQueue()
        self.root = DevToolsSession(self._write, None)
        self._sessions: dict[str | None, DevToolsSession] = {None: self.root}
        self.ended = asyncio.Event()
        for work, descriptor in ((self._keep_writing, commands), (self._keep_reading, replies)):
            threading.Thread(target=work, args=(descriptor,), name="devtools", daemon=True).start()

    def attach(self, name: str) -> DevToolsSession:
        session = self._sessions[name] = DevToolsSession(self._write, name)
        if self.root.failure:
            session.fail(self.root.failure)
        return session

    def detach(self, session: DevToolsSession) -> None:
        del self._sessions[session.name]

    def fail(self, error: PixelwrightError) -> None:
        for session in self._sessions.values():
            session.fail(error)

    def close(self) -> None:
        """Close our end, which tells the browser to exit."""
        self._open = False
        self._outbox.put(None)

    def _write(self, message: JsonObject) -> int:
        self._last_sent += 1
        data = json.dumps({"id": self._last_sent, **message}).encode("ascii") + b"\0"
        # Once the last command is answered the pipe is empty, so a short write cannot block, and
        # a frame need not wait for the thread to wake.
        if self._open and self._all_read and len(data) <= _ALWAYS_FITS:
            with suppress(OSError):
                os.write(self._commands, data)
        else:
            self._outbox.put(data)
        self._all_read = False
        return self._last_sent

    def _keep_writing(self, descriptor: int) -> None:
        while (data := self._outbox.get()) is not None:
            with suppress(OSError):
                while data:
                    data = data[os.write(descriptor, data) :]
        os.close(descriptor)

    def _keep_reading(self, descriptor: int) -> None:
        parts: list[bytes] = []
        # RuntimeError: the loop has closed.
        with suppress(OSError, RuntimeError):
            while chunk := os.read(descriptor, 2**18):
                parts.append(chunk)
                if b"\0" in chunk:
                    *messages, rest = b"".join(parts).split(b"\0")
                    parts = [rest]
                    self._loop.call_soon_threadsafe(self._receive, messages)
        os.close(descriptor)
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._end)

    def _receive(self, messages: list[bytes]) -> None:
        for data in messages:
            message = json.loads(data.decode("utf-8", "replace"))
            self._all_read |= message.get("id") == self._last_sent
            if (session := self._sessions.get(message.get("sessionId"))) is None:
                continue
            if "id" in message:
                session.fulfil(message["id"], message)
            elif listener := session.listeners.get(message["method"]):
                listener(message.get("params", {}))

    def _end(self) -> None:
        self.fail(RenderCrashed("The browser died during the render."))
        self.close()
        self.ended.set()
