"""With `keep_files: false`, refusing each write that was not redirected.

An audit hook sees every write that Python makes, by whatever name its function was reached. On
Linux the kernel's Landlock also holds native code and child processes.
"""

import contextlib
import ctypes
import errno
import os
import stat
import struct
import sys
from typing import Any

from .native import REAL
from .python_calls import WRITING

_REFUSAL = "keep_files is false, and this way of writing cannot be kept off the disk"
# Which of an event's arguments it changes.
_CHANGED = {
    **dict.fromkeys(("open", "os.mkdir", "os.remove", "os.rmdir", "os.truncate"), (0,)),
    **dict.fromkeys(("os.chmod", "os.chown", "os.chflags", "os.utime"), (0,)),
    **dict.fromkeys(("os.setxattr", "os.removexattr"), (0,)),
    **dict.fromkeys(("os.symlink", "_winapi.CopyFile2", "_winapi.CreateJunction"), (1,)),
    **dict.fromkeys(("os.rename", "os.link"), (0, 1)),
}

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1
_PR_SET_NO_NEW_PRIVS = 38
_REMOVE_FOLDER = 1 << 4
# Writing, removing and making anything, and moving it; from version 3, truncating too.
_CHANGING, _TRUNCATING = 0b11_1111_1111_0010, 1 << 14


def refuse_other_writes(folder: str, *, removes_folder: bool) -> None:
    """`removes_folder` if this process may have to remove the worker's folder itself."""
    ours, changed = os.path.normcase(folder + os.sep), _CHANGED

    def check(event: str, arguments: tuple[Any, ...]) -> None:
        if event not in changed or (event == "open" and not arguments[2] & WRITING):
            return
        for path in (arguments[index] for index in changed[event]):
            if isinstance(path, int):
                if event == "open" or sys.platform != "linux":
                    continue
                path = REAL.readlink(f"/proc/self/fd/{path}")
            if not _is_harmless(path, ours):
                raise PermissionError(errno.EACCES, _REFUSAL, path)

    if sys.platform == "linux":
        _restrict_process(folder, removes_folder)
    sys.addaudithook(check)


def _is_harmless(path: Any, ours: str) -> bool:
    if path == os.devnull:
        return True
    place = os.path.normpath(os.path.join(REAL.getcwd(), os.fsdecode(path)))
    if os.path.normcase(place + os.sep).startswith((ours, "/dev/", "/proc/", "/memfd:", "\\\\.\\")):
        return True
    with contextlib.suppress(OSError):
        return stat.S_IFMT(REAL.stat(path).st_mode) in (stat.S_IFCHR, stat.S_IFIFO)
    return False


def _restrict_process(folder: str, removes_folder: bool) -> None:
    """Landlock's first version, before Linux 5.19, would also forbid moves between our folders."""
    library, number = ctypes.CDLL(None), ctypes.c_long
    version = library.syscall(number(_CREATE_RULESET), None, number(0), number(_ASK_VERSION))
    if version < 2:
        return
    rights = _CHANGING | (_TRUNCATING if version >= 3 else 0)
    rules = library.syscall(number(_CREATE_RULESET), struct.pack("Q", rights), number(8), number(0))
    allowed = dict.fromkeys((folder, "/dev", "/proc"), rights)
    if removes_folder:
        allowed.setdefault(os.path.dirname(folder), _REMOVE_FOLDER)
    for path, granted in allowed.items():
        opened = REAL.open(path, REAL.O_PATH)
        rule = struct.pack("=Qi", granted, opened)
        library.syscall(number(_ADD_RULE), number(rules), number(_PATH_BENEATH), rule, number(0))
        os.close(opened)
    library.prctl(_PR_SET_NO_NEW_PRIVS, *map(number, (1, 0, 0, 0)))
    library.syscall(number(_RESTRICT_SELF), number(rules), number(0))
    os.close(rules)
