"""Any platform: one process for one game, with messages on stdin and stdout, prints on stderr."""

import os
import sys

from ..process.channel import Channel
from ..process.limits import WatchedLimits
from . import host


def main(server: int, at_start_up: frozenset[str]) -> None:
    reading, writing, log = os.dup(0), os.dup(1), os.dup(2)
    if sys.platform == "win32":
        import msvcrt

        for descriptor in (reading, writing, log):
            msvcrt.setmode(descriptor, os.O_BINARY)
    nothing = os.open(os.devnull, os.O_RDONLY)
    os.dup2(nothing, 0)
    os.close(nothing)
    folder = sys.argv[3]
    limits = WatchedLimits(server, folder)
    host.work(at_start_up, Channel(reading, writing, limits.abandon), log, folder, limits)
