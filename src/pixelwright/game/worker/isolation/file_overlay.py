"""`keep_files: false`: the game sees its own writes, and the user's files never do.

Each path that the game changes gets a shadow in the worker's folder. A shadow that does not exist
stands for a deleted file, and an empty folder for a made one.
"""

import contextlib
import errno
import os
import stat
import sys
import threading
from collections.abc import Iterator
from os import close, dup2, fstat, listdir, lseek, mkdir
from os import open as open_descriptor
from os import stat as real_stat
from typing import Any

if sys.platform != "win32":
    import fcntl

_CHUNK = 2**20


def failure(code: int, path: Any) -> OSError:
    return OSError(code, os.strerror(code), path if isinstance(path, int) else os.fspath(path))


class FileOverlay:
    def __init__(self, folder: str) -> None:
        self._folder = os.path.realpath(folder)
        self.temporary = os.path.join(self._folder, "tmp")
        self._untouched = ("/dev/", "/proc/", "/sys/", "\\\\.\\", self.temporary + os.sep)
        self.shadows: dict[str, str] = {}
        # The shadows that no other process shares, and so may be written.
        self._own: set[str] = set()
        self._made = 0
        self._open_at_fork: list[tuple[int, str, str, int]] = []
        self._state = threading.local()

    @property
    def bypassed(self) -> bool:
        return getattr(self._state, "bypassed", False)

    @contextlib.contextmanager
    def bypass(self) -> Iterator[None]:
        before, self._state.bypassed = self.bypassed, True
        try:
            yield
        finally:
            self._state.bypassed = before

    def key(self, path: Any, *, follow: bool = True) -> str | None:
        """The one name of a path, or None if it is used as it is."""
        if isinstance(path, int) or self.bypassed or not os.fspath(path):
            return None
        absolute = os.path.abspath(os.fsdecode(path))
        if (absolute + os.sep).startswith(self._untouched):
            return None
        parent, name = os.path.split(absolute)
        with self.bypass():
            if follow and absolute not in self.shadows:
                return os.path.realpath(absolute)
            return os.path.join(os.path.realpath(parent), name)

    def to_read(self, path: Any, *, follow: bool = True) -> Any:
        key = self.key(path, follow=follow) if self.shadows else None
        if key not in self.shadows:
            return path
        if _mode(self.shadows[key]) is None:
            raise failure(errno.ENOENT, path)
        return self.shadows[key]

    def to_write(self, path: Any, *, keep: bool = True) -> Any:
        """Where to write instead. `keep` starts it with what the file now holds."""
        key = self.key(path)
        if key is None:
            return path
        if key in self._own:
            return self.shadows[key]
        current = self.shadows.get(key, key)
        mode = _mode(current)
        if mode is not None and not stat.S_ISREG(mode):
            return current
        self.require_parent(key, path)
        shadow = self.replace(key)
        if keep and mode is not None:
            copy_file(current, shadow)
        return shadow

    def mode_of(self, key: str) -> int | None:
        return _mode(self.shadows.get(key, key))

    def require_parent(self, key: str, path: Any) -> None:
        if not stat.S_ISDIR(self.mode_of(os.path.dirname(key)) or 0):
            raise failure(errno.ENOENT, path)

    def replace(self, key: str) -> str:
        """Give the path a new shadow, which does not exist yet."""
        self.shadows[key] = self._new_path(key)
        self._own.add(key)
        return self.shadows[key]

    def discard(self, key: str) -> None:
        if key in self._own:
            with self.bypass(), contextlib.suppress(OSError):
                os.unlink(self.shadows[key])
        self.replace(key)
        self._own.discard(key)

    def names_in(self, key: str) -> list[str]:
        current = self.shadows.get(key, key)
        names = dict.fromkeys(listdir(current))
        for changed, shadow in self.shadows.items():
            parent, name = os.path.split(changed)
            if parent == key and _mode(shadow) is None:
                names.pop(name, None)
            elif parent == key:
                names[name] = None
        return list(names)

    def _new_path(self, key: str) -> str:
        self._made += 1
        # Pyxel goes by the extension.
        name = f"{os.getpid()}-{self._made}{os.path.splitext(key)[1][:20]}"
        return os.path.join(self._folder, name)

    def before_fork(self) -> None:
        """From now on both sides copy before they write. Open files are copied at once."""
        self._open_at_fork = []
        by_shadow = {shadow: key for key, shadow in self.shadows.items()}
        self._own = set()
        copies: dict[str, str] = {}
        for descriptor in map(int, listdir("/proc/self/fd") if by_shadow else ()):
            with contextlib.suppress(OSError):
                shadow = os.readlink(f"/proc/self/fd/{descriptor}")
                if shadow in by_shadow and stat.S_ISREG(fstat(descriptor).st_mode):
                    key = by_shadow[shadow]
                    if key not in copies:
                        copies[key] = self._new_path(key)
                        copy_file(shadow, copies[key])
                    position = lseek(descriptor, 0, os.SEEK_CUR)
                    self._open_at_fork.append((descriptor, key, copies[key], position))
        self._own = set(copies)

    def after_fork(self) -> None:
        for descriptor, key, copy, position in self._open_at_fork:
            self.shadows[key] = copy
            flags = fcntl.fcntl(descriptor, fcntl.F_GETFL) & (os.O_ACCMODE | os.O_APPEND)
            reopened = open_descriptor(copy, flags)
            lseek(reopened, position, os.SEEK_SET)
            dup2(reopened, descriptor, inheritable=False)
            close(reopened)

    def make_temporary(self) -> str:
        mkdir(self.temporary)
        return self.temporary


def _mode(path: str) -> int | None:
    try:
        return real_stat(path).st_mode
    except OSError:
        return None


def copy_file(source: str, target: str, opener: Any = open) -> None:
    with opener(source, "rb") as reading, opener(target, "wb") as writing:
        while chunk := reading.read(_CHUNK):
            writing.write(chunk)
