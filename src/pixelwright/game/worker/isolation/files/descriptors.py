"""Moving open files over to a copy, so that they go on seeing what their path holds."""

import contextlib
import os
import stat
import sys
from typing import NamedTuple

from .native import REAL

if sys.platform != "win32":
    import fcntl


class OpenFile(NamedTuple):
    descriptor: int
    identity: tuple[int, int]
    flags: int
    position: int

    def move_to(self, place: str) -> None:
        reopened = REAL.open(place, self.flags)
        os.lseek(reopened, self.position, os.SEEK_SET)
        os.dup2(reopened, self.descriptor, inheritable=False)
        os.close(reopened)


def identity_of(place: str | int) -> tuple[int, int]:
    found = REAL.stat(place)
    return found.st_dev, found.st_ino


def open_files() -> list[OpenFile]:
    """Windows cannot list them."""
    found: list[OpenFile] = []
    if sys.platform != "win32":
        for number in map(int, REAL.listdir("/dev/fd")):
            with contextlib.suppress(OSError):
                if stat.S_ISREG(os.fstat(number).st_mode):
                    flags = fcntl.fcntl(number, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND)
                    position = os.lseek(number, 0, os.SEEK_CUR)
                    found.append(OpenFile(number, identity_of(number), flags, position))
    return found
