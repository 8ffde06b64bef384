"""The file tree as the game sees it: the disk's, but for the paths that it has changed."""

import errno
import os
import stat
import sys
from dataclasses import dataclass
from typing import Any, NamedTuple

from .native import REAL, failure, mode_of

_MOST_LINKS = 40
# They stand for devices and processes, and their links lead to no path.
_SYSTEM = ("/dev/fd/", "/dev/std", "/proc/", "/sys/", "\\\\.\\")


@dataclass
class Content:
    """Where a file or folder really is. Nothing need be there yet. Hard links share one."""

    place: str


class Spot(NamedTuple):
    # Absolute and without links, as the game knows it.
    path: str
    # Where it really is; "" if it was removed.
    place: str
    # 0 if nothing is there.
    mode: int

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)


def is_system(path: str) -> bool:
    return path.startswith(_SYSTEM)


class FileTree:
    def __init__(self, *, ignores_case: bool) -> None:
        self.ignores_case = ignores_case
        # By key: the name as it is listed, and the content, or None for a path that was removed.
        self.changes: dict[str, tuple[str, Content | None]] = {}
        self.current_folder: str = REAL.getcwd()

    def key(self, path: str) -> str:
        return path.lower() if self.ignores_case else path

    def absolute(self, path: Any) -> str:
        full = os.path.join(self.current_folder, os.fsdecode(path))
        return os.path.abspath(full.removeprefix("\\\\?\\")) if sys.platform == "win32" else full

    def find(self, path: Any, *, follow: bool = True) -> Spot:
        """Walk the path as the system would. Only its last part may be missing."""
        if not os.fspath(path):
            raise failure(errno.ENOENT)
        full = self.absolute(path)
        if is_system(full):
            return Spot(full, full, stat.S_IFCHR)
        trail, names = _start(full)
        wants_folder, links = full.endswith(os.sep), 0
        while names:
            if not trail[-1].is_folder:
                is_file = trail[-1].mode and sys.platform != "win32"
                raise failure(errno.ENOTDIR if is_file else errno.ENOENT)
            name = names.pop()
            if name in (".", ".."):
                trail = trail[:-1] or trail if name == ".." else trail
                continue
            spot = self.child(trail[-1], name)
            if not (stat.S_ISLNK(spot.mode) and (names or follow)):
                trail.append(spot)
                continue
            if (links := links + 1) > _MOST_LINKS:
                raise failure(errno.ELOOP)
            target = REAL.readlink(spot.place).removeprefix("\\\\?\\")
            trail, before = _start(os.path.join(trail[-1].path, target))
            names += before
        if wants_folder and trail[-1].mode and not trail[-1].is_folder:
            raise failure(errno.ENOTDIR)
        return trail[-1]

    def existing(self, path: Any, *, follow: bool = True) -> Spot:
        spot = self.find(path, follow=follow)
        if not spot.mode:
            raise failure(errno.ENOENT)
        return spot

    def child(self, folder: Spot, name: str) -> Spot:
        path = folder.path.rstrip(os.sep) + os.sep + name
        if change := self.changes.get(self.key(path)):
            place = change[1].place if change[1] else ""
        else:
            place = folder.place.rstrip(os.sep) + os.sep + name
        return Spot(path, place, mode_of(place) if place else 0)

    def names_in(self, folder: Spot) -> list[str]:
        names = {self.key(name): name for name in REAL.listdir(folder.place)}
        inside = self.key(folder.path)
        for key, (name, content) in list(self.changes.items()):
            if os.path.dirname(key) != inside:
                continue
            if content and mode_of(content.place):
                names[self.key(name)] = name
            else:
                names.pop(self.key(name), None)
        return list(names.values())

    def content_of(self, spot: Spot) -> Content:
        """Of something that exists. From now on it stays where it is, whatever its folder does."""
        name, content = self.changes.get(self.key(spot.path), ("", None))
        if content is None:
            folder, name = os.path.split(spot.place)
            if self.ignores_case:
                listed = (each for each in REAL.listdir(folder) if each.lower() == name.lower())
                name = next(listed, name)
            content = Content(spot.place)
            self.changes[self.key(spot.path)] = (name, content)
        return content

    def listed_name(self, spot: Spot) -> str:
        """In the letter case that a listing shows."""
        name, _ = self.changes.get(self.key(spot.path), (os.path.basename(spot.place), None))
        return name

    def put(self, path: str, content: Content | None) -> None:
        self.changes[self.key(path)] = (os.path.basename(path), content)

    def take_inside(self, path: str) -> dict[str, tuple[str, Content | None]]:
        """Forget the changes under a folder, and give them by the rest of their keys."""
        start = self.key(path) + os.sep
        keys = [key for key in list(self.changes) if key.startswith(start)]
        return {key[len(start) - 1 :]: self.changes.pop(key) for key in keys}

    def move(self, source: Spot, path: str) -> None:
        content = self.content_of(source)
        self.put(source.path, None)
        self.put(path, content)
        self.move_inside(source, path)

    def move_inside(self, source: Spot, path: str) -> None:
        """Take what is known of a folder's contents along with it."""
        inside = self.take_inside(source.path) if source.is_folder else {}
        self.changes.update({self.key(path) + rest: change for rest, change in inside.items()})
        if self.is_within(self.current_folder, source.path):
            self.current_folder = path + self.current_folder[len(source.path) :]

    def is_within(self, path: str, folder: str) -> bool:
        return self.key(path + os.sep).startswith(self.key(folder + os.sep))


def _start(full: str) -> tuple[list[Spot], list[str]]:
    """The root, and the names under it with the first last."""
    drive, rest = os.path.splitdrive(full)
    root = drive + os.sep
    return [Spot(root, root, stat.S_IFDIR)], [name for name in rest.split(os.sep)[::-1] if name]
