"""WLED's JSON API: what the device says of itself, and its switches."""

import asyncio
import json
from typing import Annotated, TypeVar

from pydantic import BaseModel, Field, ValidationError

from pixelwright.errors import DeviceHttpError, DeviceInvalidResponse, DeviceUnreachable
from pixelwright.panel.exchange import NotConnected, NotHttp, exchange
from pixelwright.panel.network import authority
from pixelwright.panel.timing import Timing
from pixelwright.pixels.size import Size

_MOST_REPLY_BYTES = 256 * 1024
# It has one buffer for JSON, and answers with this while another client holds it.
_BUSY = 503
AWAY_HINT = "Check that it is on and on this network, and that its own page opens at that address."
_WRONG_HINT = "Something other than WLED answers there. The port after wled:// is the HTTP one."

Side = Annotated[int, Field(ge=1)]


class WledMatrix(BaseModel):
    w: Side
    h: Side


class WledLeds(BaseModel):
    count: int
    matrix: WledMatrix | None = None


class WledInfo(BaseModel):
    leds: WledLeds
    # True while it takes a stream, and also while it only holds or ignores one.
    live: bool = False
    # The protocol that the last pixels came in. Asking it to hold them empties this.
    lm: str | None = None

    @property
    def size(self) -> Size | None:
        return Size(matrix.w, matrix.h) if (matrix := self.leds.matrix) else None

    @property
    def takes_ddp(self) -> bool:
        return self.live and self.lm in ("DDP", None)


class WledState(BaseModel):
    on: bool
    bri: int
    # Not 0 when its owner has told it to ignore streams.
    lor: int = 0


class WledDone(BaseModel):
    """Any JSON object."""


ReplyT = TypeVar("ReplyT", bound=BaseModel)


class WledClient:
    """Failures are `DeviceError`s. A busy device or a dropped connection gets one more try."""

    def __init__(self, host: str, port: int | None, timing: Timing) -> None:
        self.host, self.port, self._timing = host, port, timing

    @property
    def place(self) -> str:
        return authority(self.host, self.port)

    async def info(self) -> WledInfo:
        return await self._ask("info", None, WledInfo)

    async def state(self) -> WledState:
        return await self._ask("state", None, WledState)

    async def change(self, **fields: object) -> None:
        """At once: a fade would not be seen while the device holds a frame."""
        await self._ask("state", json.dumps({**fields, "tt": 0}).encode(), WledDone)

    async def _ask(self, part: str, body: bytes | None, kind: type[ReplyT]) -> ReplyT:
        try:
            status, data = await self._exchange(part, body)
            if not 200 <= status < 300:
                raise DeviceHttpError(
                    f"{self.place} answered /json/{part} with HTTP {status}.",
                    retryable=status == _BUSY,
                    hint=None if status == _BUSY else _WRONG_HINT,
                )
            return kind.model_validate_json(data)
        except OSError as error:
            why = str(error) if isinstance(error, NotConnected) else "it did not answer"
            message = f"Cannot reach the WLED device at {self.place}: {why}."
            raise DeviceUnreachable(message, hint=AWAY_HINT) from None
        except (NotHttp, ValidationError):
            message = f"The reply from {self.place} to /json/{part} is not WLED's."
            raise DeviceInvalidResponse(message, hint=_WRONG_HINT) from None

    async def _exchange(self, part: str, body: bytes | None) -> tuple[int, bytes]:
        async def once() -> tuple[int, bytes]:
            async with exchange(
                f"http://{self.place}/json/{part}",
                body,
                connect_seconds=self._timing.connect,
                reply_seconds=self._timing.reply,
                most_bytes=_MOST_REPLY_BYTES,
            ) as reply:
                return reply

        try:
            if (reply := await once())[0] != _BUSY:
                return reply
        except ConnectionResetError:
            pass
        await asyncio.sleep(self._timing.retry)
        return await once()
