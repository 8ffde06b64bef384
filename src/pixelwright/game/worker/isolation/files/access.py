"""Where each path that the game names really leads."""

import contextlib
import errno
import os
import sys
from collections.abc import Callable, Sequence
from typing import Any

from .descriptors import identity_of
from .native import REAL, failure
from .overlay import FileOverlay
from .record import FileRecord
from .tree import Spot, is_system


class FileAccess:
    """Without an overlay, each path leads to itself and is only noted."""

    def __init__(self, record: FileRecord) -> None:
        self.record = record
        self.overlay: FileOverlay | None = None
        self.on_fork: list[Callable[[], None]] = []
        # The paths behind open descriptors, for `dir_fd` and the like.
        self._opened: dict[int, tuple[str, tuple[int, int]]] = {}

    def absolute(self, path: Any) -> str:
        if self.overlay:
            return os.path.normpath(self.overlay.tree.absolute(path))
        return os.path.abspath(os.fsdecode(path))

    def opened(self, descriptor: int, path: Any) -> None:
        self._opened[descriptor] = (self.absolute(path), identity_of(descriptor))

    def path_of(self, descriptor: int) -> str | None:
        path, identity = self._opened.get(descriptor, (None, None))
        if path and identity == identity_of(descriptor):
            return path
        if sys.platform == "linux":
            # It may have come from `os.dup`.
            place: str = REAL.readlink(f"/proc/self/fd/{descriptor}")
            return place if os.path.isabs(place) else None
        return None

    def under(self, path: Any, folder: int | None) -> Any:
        """The path, without need of its `dir_fd`."""
        if folder is None or isinstance(path, int) or os.path.isabs(path):
            return path
        if (start := self.path_of(folder)) is None:
            raise failure(errno.EBADF)
        return os.path.join(start, os.fsdecode(path))

    def note_read(self, path: Any) -> None:
        with contextlib.suppress(OSError, ValueError):
            if self.record.is_new(full := self.absolute(path)):
                place = full
                if self.overlay and self.overlay.tree.changes:
                    try:
                        place = self.overlay.tree.find(path).place
                    except OSError:
                        place = ""
                self.record.read(full, place)

    def note_change(self, path: Any, *, replaces: bool = False) -> None:
        with contextlib.suppress(OSError, ValueError):
            if replaces:
                self.record.replaced(self.absolute(path))
            else:
                self.note_read(path)
            self.record.changed(self.absolute(path))
            if not self.overlay or self.overlay.keeps:
                self.record.may_change(self.absolute(path))

    def to_read(self, path: Any, *, follow: bool = True) -> Any:
        self.note_read(path)
        if not (self.overlay and self.overlay.tree.changes):
            return path
        return self.overlay.tree.existing(path, follow=follow).place

    def to_write(self, path: Any, *, replaces: bool = False) -> Any:
        self.note_change(path, replaces=replaces)
        if not self.overlay:
            return path
        spot = self.overlay.tree.find(path)
        if spot.is_folder or (not spot.mode and os.fsdecode(path).endswith(os.sep)):
            raise failure(errno.EACCES if sys.platform == "win32" else errno.EISDIR)
        return self.overlay.to_write(spot)

    def together(self, path: str, endings: Sequence[str], *, writes: bool) -> str:
        """What to give native code that adds each of `endings` to a path."""
        for ending in endings:
            (self.note_change if writes else self.note_read)(path + ending)
        if not self.overlay:
            return path
        try:
            if writes:
                return self.overlay.to_write_together(path, endings)
            return self.overlay.to_read_together(path, endings)
        except (FileNotFoundError, NotADirectoryError):
            return self.nowhere(path)

    def nowhere(self, path: str) -> str:
        """A path that native code fails to open, in its own words."""
        assert self.overlay is not None
        return os.path.join(self.overlay.temporary, "\N{EMPTY SET}", os.path.basename(path))

    def folder(self, path: Any) -> Spot | None:
        """The folder to list, or None if the disk's own listing is right."""
        if not (self.overlay and self.overlay.tree.changes):
            return None
        if isinstance(path, int) and (path := self.path_of(path)) is None:
            return None
        spot = self.overlay.tree.existing(path)
        if is_system(spot.path):
            return None
        if not spot.is_folder:
            raise failure(errno.ENOTDIR)
        return spot
