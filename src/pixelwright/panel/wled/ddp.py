"""DDP, the protocol in which WLED takes pixels: ten header bytes, then RGB row by row."""

import asyncio
import itertools
import socket
import struct
from collections.abc import Iterator

from pixelwright.pixels.clip import Pixels

# Flags, a count from 1 to 15, the kind of data, a destination, the offset and the length.
HEADER = struct.Struct(">BBBBIH")
PUSH = 0x01
_VERSION_1 = 0x40
_RGB = 0x0B
_DISPLAY = 1
# As WLED's own sender has it. More would be split on the way.
_BYTES_A_PACKET = 1440


def packets(frame: Pixels, counts: Iterator[int]) -> Iterator[bytes]:
    """The last one tells the device to show the frame."""
    data = frame.tobytes()
    for offset in range(0, len(data), _BYTES_A_PACKET):
        part = data[offset : offset + _BYTES_A_PACKET]
        flags = _VERSION_1 | PUSH * (offset + len(part) == len(data))
        yield HEADER.pack(flags, next(counts), _RGB, _DISPLAY, offset, len(part)) + part


class DdpSender:
    """It keeps no queue: while the network is full, `send` waits."""

    def __init__(self, address: str, port: int) -> None:
        self.target = address, port
        family = socket.AF_INET6 if ":" in address else socket.AF_INET
        self._socket = socket.socket(family, socket.SOCK_DGRAM)
        self._socket.setblocking(False)
        self._counts = itertools.cycle(range(1, 16))
        self._whole_frames = asyncio.Lock()

    async def send(self, frame: Pixels) -> None:
        """Raises `OSError`. Nothing says whether it arrived."""
        loop = asyncio.get_running_loop()
        async with self._whole_frames:
            for packet in packets(frame, self._counts):
                await loop.sock_sendto(self._socket, packet, self.target)
                # A receiver in this process has to keep up.
                await asyncio.sleep(0)

    async def aclose(self) -> None:
        async with self._whole_frames:
            self._socket.close()
