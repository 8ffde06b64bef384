"""Commands to one panel, in whichever dialect it speaks."""

import asyncio
import json
from typing import Protocol

from pixelwright.addresses import PanelAddress
from pixelwright.errors import (
    DeviceError,
    DeviceHttpError,
    DeviceInvalidResponse,
    DeviceRejected,
    DeviceUnreachable,
)
from pixelwright.models import JsonObject
from pixelwright.panel.exchange import NotConnected, NotHttp, exchange
from pixelwright.panel.network import authority
from pixelwright.panel.pixoo.dialects import DIALECTS, SECOND, Dialect
from pixelwright.panel.timing import Timing

_RETRYABLE_STATUSES = (408, 429, 500, 502, 503, 504)
_NO_SUCH_PATH = (404, 405, 501)
_MOST_REPLY_BYTES = 256 * 1024
_HANG_HINT = (
    "The panel takes connections but does not answer. Try once more; if it stays silent it has "
    "hung, and only unplugging it and plugging it in again helps."
)


class DeviceSilent(DeviceUnreachable):
    """A timeout: unlike other failures, it is slow to find out again."""


class _NotThere(Exception):
    """This dialect found no panel, so the other may."""

    def __init__(self, error: DeviceError, *, answered: bool) -> None:
        self.error = error
        self.answered = answered


class PanelFinder(Protocol):
    """Knows where a panel has gone."""

    async def instead_of(self, host: str, port: int | None) -> PanelAddress | None: ...

    def answered(self) -> None: ...


class DeviceClient:
    """The caller sees to it that only one command is under way at a time."""

    def __init__(self, host: str, port: int | None, timing: Timing) -> None:
        self.host = host
        self.port = port
        self.timing = timing
        self.dialect: Dialect | None = None
        self.finder: PanelFinder | None = None

    @property
    def _place(self) -> str:
        return authority(self.host, self.port)

    async def send(self, command: str, /, *, patient: bool = True, **fields: object) -> JsonObject:
        """The panel's reply. A failure that may pass is tried again; a timeout, if `patient`."""
        try:
            return await self.send_once(command, **fields)
        except DeviceError as error:
            if not error.retryable or (isinstance(error, DeviceSilent) and not patient):
                raise
        await asyncio.sleep(self.timing.retry)
        return await self.send_once(command, **fields)

    async def send_once(self, command: str, /, **fields: object) -> JsonObject:
        """Once more only if the panel proves to have moved, and so never had the command."""
        if self.finder is None:
            return await self._send_here(command, fields)
        try:
            reply = await self._send_here(command, fields)
        except (DeviceUnreachable, DeviceHttpError, DeviceInvalidResponse):
            if (moved := await self.finder.instead_of(self.host, self.port)) is None:
                raise
            self.host, self.port, self.dialect = moved.host, moved.port, None
            reply = await self._send_here(command, fields)
        self.finder.answered()
        return reply

    async def _send_here(self, command: str, fields: JsonObject) -> JsonObject:
        misses: list[_NotThere] = []
        for dialect in [self.dialect] if self.dialect else DIALECTS.values():
            try:
                reply = await self._post(dialect, {"Command": command, **fields})
            except _NotThere as miss:
                misses.append(miss)
                if self.port is not None and not miss.answered:
                    break
            else:
                self.dialect = dialect
                return self._accepted(command, reply)
        # Another model may have taken over the address.
        self.dialect = None
        raise max(misses, key=lambda miss: miss.answered).error from None

    async def _post(self, dialect: Dialect, message: JsonObject) -> JsonObject:
        if dialect is SECOND:
            message = {**message, SECOND.code_key: 0}
        body = json.dumps(message, ensure_ascii=False, separators=(",", ":"))
        command = message["Command"]
        try:
            async with exchange(
                f"http://{authority(self.host, self.port or dialect.port)}{dialect.path}",
                body.encode("utf-8", "replace"),
                connect_seconds=self.timing.connect,
                reply_seconds=self.timing.reply,
                most_bytes=_MOST_REPLY_BYTES,
            ) as (status, data):
                return self._read(command, status, data)
        except NotConnected as problem:
            kind = DeviceSilent if problem.timed_out else DeviceUnreachable
            error = kind(f"Cannot reach the panel at {self._place}: {problem}.")
            raise _NotThere(error, answered=False) from None
        except TimeoutError:
            raise DeviceSilent(
                f"The panel at {self._place} did not answer {command} in {self.timing.reply:g} s.",
                hint=_HANG_HINT,
            ) from None
        except OSError:
            raise DeviceUnreachable(
                f"The panel at {self._place} dropped the connection during {command}."
            ) from None
        except NotHttp as problem:
            raise self._not_a_panel(str(problem)) from None

    def _read(self, command: str, status: int, data: bytes) -> JsonObject:
        if not 200 <= status < 300:
            retryable = status in _RETRYABLE_STATUSES
            error = DeviceHttpError(
                f"{self._place} answered {command} with HTTP {status}.",
                retryable=retryable,
                hint=None if retryable else DeviceInvalidResponse.hint,
            )
            elsewhere = status in _NO_SUCH_PATH or (self.port is None and not retryable)
            raise _NotThere(error, answered=True) if elsewhere else error
        try:
            # Panels label their JSON as HTML, so the content type tells nothing.
            reply = json.loads(data.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            raise self._not_a_panel("it is not JSON") from None
        if not isinstance(reply, dict) or not _codes(reply):
            raise self._not_a_panel("it has no `error_code`")
        return reply

    def _not_a_panel(self, problem: str) -> Exception:
        error = DeviceInvalidResponse(f"The reply from {self._place} is not a Pixoo's: {problem}.")
        return _NotThere(error, answered=True) if self.port is None else error

    def _accepted(self, command: str, reply: JsonObject) -> JsonObject:
        for code in _codes(reply):
            if code not in (0, "0"):
                shown = code[:100] if isinstance(code, str) else code
                raise DeviceRejected(
                    f"The panel at {self._place} refused {command} with code {json.dumps(shown)}.",
                    deviceCode=shown,
                )
        return reply


def integer_in(reply: JsonObject, key: str) -> int | None:
    value = reply.get(key)
    if isinstance(value, str) and value.isascii() and value.isdigit() and len(value) < 10:
        return int(value)
    return value if type(value) is int else None


def _codes(reply: JsonObject) -> list[int | str]:
    """Refusals come with words for a code."""
    found = (reply.get(dialect.code_key) for dialect in DIALECTS.values())
    return [code for code in found if isinstance(code, int | str) and not isinstance(code, bool)]
