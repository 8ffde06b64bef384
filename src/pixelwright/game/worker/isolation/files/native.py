"""The file functions as they were before any was replaced."""

import builtins
import io
import os
import stat
from types import SimpleNamespace
from typing import Any

REAL: Any = SimpleNamespace(**vars(os), open_file=builtins.open, open_code=io.open_code)
_CHUNK = 2**20


def failure(code: int, path: Any = None) -> OSError:
    return OSError(code, os.strerror(code), *([] if path is None else [path]))


def mode_of(place: str) -> int:
    """0 if nothing is there. A link is not followed."""
    try:
        return int(REAL.lstat(place).st_mode)
    except (FileNotFoundError, NotADirectoryError):
        return 0


def copy_one(source: str, target: str) -> None:
    """A file, a link or, without its contents, a folder; with its mode and times."""
    found = REAL.lstat(source)
    if stat.S_ISLNK(found.st_mode):
        REAL.symlink(REAL.readlink(source), target)
    elif stat.S_ISDIR(found.st_mode):
        REAL.mkdir(target)
        _stamp(target, found)
    else:
        copy_content(source, target)


def copy_content(source: str, target: str) -> None:
    found = REAL.stat(source)
    with REAL.open_file(source, "rb") as reading, REAL.open_file(target, "wb") as writing:
        while chunk := reading.read(_CHUNK):
            writing.write(chunk)
    _stamp(target, found)


def _stamp(target: str, found: os.stat_result) -> None:
    REAL.utime(target, ns=(found.st_atime_ns, found.st_mtime_ns))
    REAL.chmod(target, stat.S_IMODE(found.st_mode))
