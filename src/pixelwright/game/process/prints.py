"""A game's prints: head and tail kept, repeats folded, and any cut stated."""

import asyncio
import itertools
import re

from pixelwright.game.worker.wire import LOG_MARK

MOST_CHARACTERS = 6000
_KEPT_BYTES = 2**17
_LONG_LINE = 300
_RUST_ADVICE = re.compile(r"^note: run with `RUST_BACKTRACE=1`.*\n", re.M)


class Log(asyncio.Protocol):
    def __init__(self) -> None:
        self._head, self._tail = bytearray(), bytearray()
        self._lines_dropped = 0
        self._dropped = False
        self._marked = False
        self._changed = asyncio.Event()
        self.closed = False

    def data_received(self, data: bytes) -> None:
        self._marked |= LOG_MARK in data
        data = data.replace(LOG_MARK, b"")
        room = _KEPT_BYTES - len(self._head)
        self._head += data[:room]
        self._tail += data[room:]
        if (excess := len(self._tail) - _KEPT_BYTES) > 0:
            self._lines_dropped += self._tail.count(b"\n", 0, excess)
            self._dropped = True
            del self._tail[:excess]
        self._changed.set()

    def connection_lost(self, exc: Exception | None) -> None:
        self.closed = True
        self._changed.set()

    def expect_mark(self) -> None:
        self._marked = False

    async def caught_up(self) -> None:
        """Wait until all that was printed before the `done` has arrived."""
        while not (self._marked or self.closed):
            self._changed.clear()
            await self._changed.wait()

    def take(self) -> str:
        head, tail, dropped = self._head, self._tail, self._lines_dropped
        if not self._dropped:
            head, tail = head + tail, bytearray()
        self._head, self._tail, self._lines_dropped = bytearray(), bytearray(), 0
        self._dropped = False
        return _shorten(_fold(head), _fold(tail), dropped) if head else ""


Folded = list[tuple[str, int]]


def _fold(data: bytearray) -> Folded:
    """Each line, with the number of lines that it stands for."""
    text = _RUST_ADVICE.sub("", data.decode("utf-8", "replace").replace("\r\n", "\n"))
    folded: Folded = []
    for line, same in itertools.groupby(re.findall(r"[^\n]*\n|[^\n]+", text)):
        count = sum(1 for _ in same)
        if count > 3:
            folded += [(line, 1), (f"[that line {count - 1} more times]\n", count - 1)]
        else:
            folded += [(line, 1)] * count
    return folded


def _shorten(head: Folded, tail: Folded, dropped: int) -> str:
    if not tail and sum(len(line) for line, _ in head) <= MOST_CHARACTERS:
        return "".join(line for line, _ in head)
    if tail and not head[-1][0].endswith("\n"):
        # That line is counted where it ends, and its start is worth showing only if it is all.
        head = head[:-1] or [(head[0][0] + "\n", 0)]
    first = _fitting(head, MOST_CHARACTERS // 3)
    rest = tail[1:] if len(tail) > 1 else tail or head[len(first) :]
    last = _fitting(rest[::-1], MOST_CHARACTERS // 2)[::-1]
    dropped += sum(count for _, count in head + tail) - sum(count for _, count in first + last)
    cut = [(f"[{dropped} lines dropped]\n", 0)] if dropped else []
    return "".join(line for line, _ in first + cut + last)


def _fitting(lines: Folded, room: int) -> Folded:
    kept = []
    for line, count in lines:
        if len(line) > _LONG_LINE:
            line = f"{line[:_LONG_LINE]}[{len(line) - _LONG_LINE} characters dropped]\n"
        room -= len(line)
        if room < 0:
            break
        kept.append((line, count))
    return kept
