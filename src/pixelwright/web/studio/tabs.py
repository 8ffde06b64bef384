"""One open page: its socket, the operations that it asks for, and the news that it is sent.

The page sends `{id, op, args}` and gets `{id, result}` or `{id, error}`; without `id` it is told
only of a failure. News is `{event, data}`. With a blob it is binary: the JSON's length in four
bytes, the JSON, and the blob.
"""

import asyncio
import contextlib
import itertools
import json
import logging
import secrets
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any

from pydantic import ValidationError
from pydantic_core import to_json
from starlette.routing import BaseRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from pixelwright.errors import InternalError, InvalidArguments, PixelwrightError
from pixelwright.models import JsonObject

logger = logging.getLogger("pixelwright.studio")

# A page this far behind is dropped. It connects again, and starts from the present.
_MOST_WAITING = 2000

Operation = Callable[..., Awaitable[object]]


class StudioTab:
    """A page that is connected."""

    def __init__(self) -> None:
        self.id = secrets.token_hex(4)
        self._waiting: dict[object, str | bytes] = {}
        self._numbers = itertools.count()
        self._news = asyncio.Event()

    def send(
        self, event: str, data: object = None, blob: bytes | None = None, *, latest: bool = False
    ) -> None:
        """Never waits. With `latest` it replaces an earlier `event` that has not gone out yet."""
        text = _encode({"event": event, "data": data})
        packed = text.decode() if blob is None else len(text).to_bytes(4, "little") + text + blob
        self._queue(packed, event if latest else None)

    def answer(self, fields: JsonObject) -> None:
        """The reply to an operation."""
        self._queue(_encode(fields).decode(), None)

    def _queue(self, message: str | bytes, key: str | None) -> None:
        self._waiting.pop(key, None)
        self._waiting[key or next(self._numbers)] = message
        self._news.set()

    async def deliver(self, socket: WebSocket) -> None:
        """Send what is queued, until the page has gone or has fallen too far behind."""
        with contextlib.suppress(WebSocketDisconnect, RuntimeError):
            while len(self._waiting) < _MOST_WAITING:
                if not self._waiting:
                    self._news.clear()
                    await self._news.wait()
                message = self._waiting.pop(next(iter(self._waiting)))
                if isinstance(message, str):
                    await socket.send_text(message)
                else:
                    await socket.send_bytes(message)
            await socket.close()


class StudioSection:
    """A half of the page, whose script is `page/NAME/main.js`. With no name it is not shown.

    An operation is `async def name(tab, **args)`, and the page calls it as `NAME.name`. Wrap it in
    pydantic's `validate_call`. It may return anything that pydantic can write as JSON.
    """

    name: str
    title: str
    operations: Mapping[str, Operation]
    # Under `NAME/api/`, behind the same secret.
    routes: Sequence[BaseRoute] = ()

    def opened(self, tab: StudioTab) -> None:
        """A page has connected, for the first time or again."""

    def closed(self, tab: StudioTab) -> None:
        """It has gone."""


class StudioTabs:
    """Serves each page's socket."""

    def __init__(self, sections: Sequence[StudioSection]) -> None:
        self._sections = sections
        self._operations = {
            f"{section.name}.{name}": operation
            for section in sections
            for name, operation in section.operations.items()
        }
        # An operation outlives its page, so that closing a tab never leaves one half done.
        self._running: set[asyncio.Task[None]] = set()

    async def serve(self, socket: WebSocket) -> None:
        """Until the page goes."""
        await socket.accept()
        tab = StudioTab()
        listed = [{"name": each.name, "title": each.title} for each in self._sections if each.name]
        tab.send("hello", {"tab": tab.id, "sections": listed})
        delivering = asyncio.create_task(tab.deliver(socket))
        try:
            for section in self._sections:
                section.opened(tab)
            while (message := await socket.receive())["type"] == "websocket.receive":
                task = asyncio.create_task(self._perform(tab, message.get("text") or ""))
                self._running.add(task)
                task.add_done_callback(self._running.discard)
        finally:
            delivering.cancel()
            # What it sent last starts before it counts as gone.
            await asyncio.sleep(0)
            for section in self._sections:
                section.closed(tab)

    async def _perform(self, tab: StudioTab, text: str) -> None:
        number = None
        try:
            request = _parse(text)
            number = request.get("id")
            operation = self._operations.get(request["op"])
            if operation is None:
                raise InvalidArguments(f"There is no operation `{request['op'][:80]}` here.")
            result = await operation(tab, **request.get("args", {}))
            if number is not None:
                tab.answer({"id": number, "result": result})
        except Exception as error:
            tab.answer({"id": number, "error": _describe(error)})


def _parse(text: str) -> JsonObject:
    with contextlib.suppress(ValueError, RecursionError):
        match request := json.loads(text):
            case {"op": str()} if isinstance(request.get("args", {}), dict):
                return dict(request)
    raise InvalidArguments("A message should be JSON: {id, op, args}.")


def _describe(error: Exception) -> JsonObject:
    if isinstance(error, ValidationError):
        issues = (f"{'.'.join(map(str, each['loc']))}: {each['msg']}" for each in error.errors())
        error = InvalidArguments(f"{'; '.join(issues)}.", hint="")
    if not isinstance(error, PixelwrightError):
        logger.error("A studio operation failed", exc_info=error)
        error = InternalError(f"Pixelwright failed: {type(error).__name__}: {error}")
    return {"message": error.message, "hint": error.hint, "reason": error.reason, **error.data}


def _encode(fields: Mapping[str, Any]) -> bytes:
    return to_json(fields, inf_nan_mode="null")
