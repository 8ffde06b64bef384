"""Telling the server which of the user's files the game reads, looks for and may change."""

import contextlib
import os
import stat
import sys
from collections.abc import Callable
from typing import Any

from ...wire import MOST_RECORDED_BYTES, MOST_RECORDED_FILES, Json, file_version
from .native import REAL

_CODE = (".py", ".pyc", ".so", ".pyd", ".pth", ".dll")
_MOST_PATHS = 10_000


class FileRecord:
    def __init__(self, folder: str, tell: Callable[[Json, bytes], None]) -> None:
        self._ours, self._tell = folder + os.sep, tell
        self._homes: list[tuple[str, str]] = []
        self._is_data: Callable[[str], bool] = lambda path: False
        self._libraries: tuple[str, ...] = ()
        self._known: set[str] = set()
        self._announced: set[str] = set()
        self._read = 0
        # The names of those that were told as read, until the game changes them.
        self._unchanged: dict[str, str] = {}

    def begin(self, game_folder: str, is_data: Callable[[str], bool]) -> None:
        home = os.path.expanduser("~")
        self._homes = [(game_folder, ""), (home, "~/")]
        self._homes += [(os.path.realpath(folder), sign) for folder, sign in self._homes]
        # A game may lie in the home folder itself, and its saves are still the user's.
        self._homes.sort(key=lambda pair: (-len(pair[0]), not pair[1]))
        self._is_data = is_data
        prefixes = {os.path.join(prefix, "") for prefix in (sys.prefix, sys.base_prefix)}
        self._libraries = tuple(p for p in prefixes if not (game_folder + os.sep).startswith(p))

    def is_new(self, path: str) -> bool:
        return path not in self._known and len(self._known) < _MOST_PATHS

    def replaced(self, path: str) -> None:
        """What it held before no longer matters to the game."""
        if self.is_new(path):
            self._known.add(path)

    def read(self, path: str, place: str) -> None:
        """`place` is where the content is, or "" if there is none."""
        self._known.add(path)
        if path.endswith(_CODE) or path.startswith(self._libraries) or not self._is_data(path):
            return
        if (name := self._portable(path)) is None or self._read >= MOST_RECORDED_FILES:
            return
        found: Any = None
        with contextlib.suppress(OSError):
            found = REAL.stat(place)
        data = b""
        if found and not stat.S_ISREG(found.st_mode):
            return
        if found and found.st_size <= MOST_RECORDED_BYTES:
            try:
                with REAL.open_file(place, "rb") as file:
                    data = file.read()
            except OSError:
                return
        self._read += 1
        self._unchanged[path] = name
        self._tell({"read": name, "size": found.st_size if found else None}, data)

    def changed(self, path: str) -> None:
        """A file that the game both reads and writes is a save file, and not part of the game."""
        if name := self._unchanged.pop(path, None):
            self._tell({"rewritten": name}, b"")

    def _portable(self, path: str) -> str | None:
        for folder, sign in self._homes:
            start = os.path.join(folder, "")
            if os.path.normcase(path).startswith(os.path.normcase(start)):
                return sign + path[len(start) :].replace(os.sep, "/")
        return None

    def may_change(self, path: str) -> None:
        """Before the disk is touched. The server sees afterwards whether the file did change."""
        if path in self._announced or len(self._announced) >= _MOST_PATHS:
            return
        self._announced.add(path)
        if not path.startswith((self._ours, "/dev/", "/proc/")):
            self._tell({"changing": path, "version": file_version(path, REAL.stat)}, b"")
