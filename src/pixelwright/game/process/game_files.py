"""What is known of a game's files: those that it read, and those that it changed on the disk."""

import os
from dataclasses import dataclass, replace

from pixelwright.game.process.connection import Event
from pixelwright.game.worker.wire import MOST_RECORDED_BYTES, file_version


@dataclass(frozen=True)
class FileRead:
    """A data file as the game first found it, before any change of its own."""

    # With forward slashes: relative to the game's folder, or starting with `~/`.
    path: str
    # None if it was looked for and not there.
    size: int | None
    # None also if it is over `MOST_RECORDED_BYTES`.
    content: bytes | None
    # Whether the game went on to change it.
    rewritten: bool = False

    @property
    def is_users(self) -> bool:
        """Whether it lies in the user's folders, and not in the game's."""
        return self.path.startswith("~/")


class FileLedger:
    """One for a game and its save states."""

    def __init__(self) -> None:
        self.read: dict[str, FileRead] = {}
        self._versions: dict[str, list[int] | None] = {}

    def take(self, event: Event) -> None:
        fields = event.fields
        if "changing" in fields:
            self._versions.setdefault(fields["changing"], fields["version"])
            return
        if name := fields.get("rewritten"):
            self.read[name] = replace(self.read[name], rewritten=True)
            return
        path, size = fields["read"], fields["size"]
        whole = size is not None and size <= MOST_RECORDED_BYTES
        self.read.setdefault(path, FileRead(path, size, event.blob if whole else None))

    def newly_written(self) -> list[str]:
        """The files made, changed or removed since this was last asked."""
        before, self._versions = (
            self._versions,
            {path: file_version(path, os.stat) for path in self._versions},
        )
        changed = (path for path, version in self._versions.items() if version != before[path])
        return [path.encode("utf-8", "replace").decode() for path in changed]
