"""Noticing that one of a game's files was saved."""

import contextlib
import os
from collections.abc import Iterable

from pixelwright.game.worker.wire import file_version


class Edits:
    """Looks at the few files that the game read, so its folder may be of any size or kind."""

    def __init__(self) -> None:
        self._versions: dict[str, list[int] | None] = {}
        self._changed: dict[str, None] = {}

    def include(self, paths: Iterable[str], loaded_ns: int) -> None:
        """A file saved after the game began to load may have been read before that."""
        for path in paths:
            if path not in self._versions:
                self._versions[path] = file_version(path, os.stat)
                with contextlib.suppress(OSError):
                    if os.stat(path).st_mtime_ns > loaded_ns:
                        self._changed[path] = None

    def settled(self) -> list[str]:
        """The files that changed, once a look finds no more change: an editor saves in steps."""
        now = {path: file_version(path, os.stat) for path in self._versions}
        moving = [path for path in now if now[path] != self._versions[path]]
        self._versions = now
        self._changed |= dict.fromkeys(moving)
        if moving:
            return []
        changed, self._changed = list(self._changed), {}
        return changed
