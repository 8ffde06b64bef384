"""The route that is being played, kept where the server can read it if this process dies."""

import json
import mmap
import os
from functools import lru_cache

from ...isolation.files.native import REAL
from ..wire import Move
from .moment import Moment

_SIZE = 2**22


@lru_cache(4096)
def _line(move: Move) -> bytes:
    """A zero ends the route, until the next move is written over it."""
    return json.dumps(move).encode("ascii") + b"\n\0"


class RouteJournal:
    def __init__(self, folder: str) -> None:
        self.path = os.path.join(folder, "route")
        with REAL.open_file(self.path, "wb+") as file:
            file.truncate(_SIZE)
            self._page = mmap.mmap(file.fileno(), _SIZE)
        # The moments whose moves are written, in order.
        self._written: list[Moment] = []

    def begin(self, start: Moment, move: Move) -> None:
        written = self._written
        if not written or written[-1] is not start:
            self._follow(start)
        self._write(start.journal_end, move)

    def _follow(self, start: Moment) -> None:
        written, missing = self._written, []
        moment: Moment | None = start
        while moment:
            while written and written[-1].frame > moment.frame:
                written.pop()
            if written and written[-1] is moment:
                break
            missing.append(moment)
            moment = moment.parent
        else:
            written.clear()
        for moment in reversed(missing):
            if moment.parent:
                moment.journal_end = self._write(moment.parent.journal_end, moment.move)
            written.append(moment)

    def _write(self, at: int, move: Move) -> int:
        line = _line(move)
        if at + len(line) > _SIZE:
            return at
        self._page[at : at + len(line)] = line
        return at + len(line) - 1
