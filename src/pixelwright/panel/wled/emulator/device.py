"""The emulated matrix's state, and what packets and commands do to it."""

import math
import random
import time
from collections import deque
from collections.abc import Callable, Iterable

import numpy as np

from pixelwright.models import JsonObject
from pixelwright.panel.emulator.viewer import LoggedCommand
from pixelwright.panel.wled.ddp import HEADER, PUSH
from pixelwright.panel.wled.emulator.faults import WledFault
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.size import Size

LAPSE_SECONDS = 2.5
_HISTORY = 200
_TIMECODE, _QUERY_OR_REPLY = 0x10, 0x06
# Packets for its control, settings and status.
_NOT_PIXELS = (246, 250, 251)


class EmulatedWled:
    def __init__(
        self, size: Size, faults: Iterable[str] = (), now: Callable[[], float] = time.monotonic
    ) -> None:
        self.size, self.now = size, now
        self.faults = {WledFault(name) for name in faults}
        self.records: deque[LoggedCommand] = deque(maxlen=_HISTORY)
        self.pictures = self.packets = 0
        self._chance = random.Random(0)
        self.restart()

    def restart(self) -> None:
        self.on, self.bri, self._lor = True, 128, 0
        # "DDP" once pixels have come, "" while it only holds, and None with no stream.
        self._mode: str | None = None
        self._until = 0.0
        self._seen_push = False
        self._lit = True
        self._late: bytes | None = None
        self._buffer = np.zeros((self.size.height * self.size.width, 3), np.uint8)
        self._shown = self._buffer.copy()
        # The brightness at which the stream's last frame was shown, from 0 to 255.
        self.shown_bri = 0

    @property
    def mode(self) -> str | None:
        if self.now() > self._until:
            self._mode = None
        return self._mode

    @property
    def lor(self) -> int:
        return 2 if WledFault.IGNORE in self.faults else self._lor

    @property
    def streamed(self) -> Pixels | None:
        """The stream's last frame. None while it shows its own effects."""
        if self.mode is None or self.lor:
            return None
        return self._shown.reshape(self.size.height, self.size.width, 3)

    def change(self, fields: JsonObject) -> None:
        """A POST to /json/state."""
        if type(level := fields.get("bri")) is int:
            self.on, self.bri = level > 0, min(level, 255) if level > 0 else self.bri
        if type(on := fields.get("on")) is bool:
            self.on = on
        if type(lor := fields.get("lor")) is int:
            self._lor = min(max(lor, 0), 2)
        if fields.get("live") is True:
            self._lock(LAPSE_SECONDS if WledFault.LAPSE in self.faults else math.inf, "")
        elif fields.get("live") is False:
            self._mode, self._until = None, 0
        self._lit = self.on
        shown = {key[:40]: value for key, value in fields.items() if isinstance(value, int)}
        self.records.append(LoggedCommand("/json/state", dict([*shown.items()][:20]), self.now()))

    def receive(self, packet: bytes) -> None:
        """A datagram, as it comes off the network."""
        faults = self.faults
        if faults & {WledFault.OFFLINE, WledFault.UDP_BLOCKED}:
            return
        if WledFault.LOSSY in faults and self._chance.random() < 0.25:
            return
        late, self._late = self._late, None
        if WledFault.REORDER in faults and late is None and self._chance.random() < 0.3:
            self._late = packet
            return
        for each in filter(None, (packet, late)):
            self._take(each)

    def _take(self, packet: bytes) -> None:
        if len(packet) < HEADER.size:
            return
        flags, _, kind, destination, offset, length = HEADER.unpack_from(packet)
        data = packet[HEADER.size + 4 * bool(flags & _TIMECODE) :][:length]
        if destination in _NOT_PIXELS or flags & _QUERY_OR_REPLY or len(data) < length:
            return
        self.packets += 1
        if self.mode != "DDP":
            self._seen_push = False
            self.records.append(
                LoggedCommand("DDP stream", {}, self.now(), "ignored" * bool(self.lor))
            )
        self._lock(LAPSE_SECONDS, "DDP")
        if self.lor:
            return
        channels = 4 if kind >> 3 & 7 == 3 else 3
        leds = np.frombuffer(data, np.uint8, length - length % channels).reshape(-1, channels)
        room = self._buffer[offset // channels :][: len(leds)]
        room[:] = leds[: len(room), :3]
        # A sender that never asks for a frame to be shown has every packet shown.
        self._seen_push |= bool(flags & PUSH)
        if flags & PUSH or not self._seen_push:
            self._shown, self.shown_bri = self._buffer.copy(), self.bri * self._lit
            self.pictures += bool(flags & PUSH)

    def _lock(self, seconds: float, mode: str) -> None:
        if self.mode is None:
            self._buffer[:], self._shown[:] = 0, 0
            # A stream lights a device that was off.
            self._lit = True
        self._mode, self._until = mode, max(self._until, self.now() + seconds)
