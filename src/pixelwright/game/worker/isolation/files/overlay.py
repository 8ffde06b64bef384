"""Changes to files that the game sees and the disk never does.

A file is copied into the worker's folder when it is first written. Removing, renaming and linking
change only the `FileTree`, so open files and times behave as they do on a disk.
"""

import contextlib
import errno
import os
import stat
import sys
from collections.abc import Sequence

from .descriptors import OpenFile, identity_of, open_files
from .native import REAL, copy_content, copy_one, failure, mode_of
from .tree import Content, FileTree, Spot

# The current folder, and the key, name and place of each change.
SavedFiles = tuple[str, tuple[tuple[str, str, str | None], ...]]


class FileOverlay:
    def __init__(self, folder: str, tree: FileTree, *, keeps: bool) -> None:
        """With `keeps`, only the files that are given stay off the disk."""
        self.tree, self.keeps = tree, keeps
        self._folder = folder
        # A real folder, so that child processes can use it, until a save state shares it.
        self.temporary = os.path.join(folder, "tmp")
        self._shared = False
        # The places that no other process shares, and so may be written.
        self._own: set[str] = set()
        # Folders that only the given files need, so far.
        self._stand_ins: set[str] = set()
        self._made = 0
        self._copies: list[tuple[str, str, list[OpenFile]]] = []

    def give(self, path: str, data: bytes | None) -> None:
        """Make a file hold `data`, or hide it."""
        spot = self._with_folders(path, make=data is not None)
        if spot is None:
            return
        if spot.is_folder:
            raise failure(errno.EISDIR)
        self.tree.put(spot.path, None)
        if data is not None:
            with REAL.open_file(self._create(spot.path), "wb") as file:
                file.write(data)

    def _with_folders(self, path: str, *, make: bool) -> Spot | None:
        with contextlib.suppress(FileNotFoundError):
            return self.tree.find(path)
        folder = self._with_folders(os.path.dirname(path), make=make)
        if folder and make:
            REAL.mkdir(self._create(folder.path))
            self._stand_ins.add(folder.path)
            return self.tree.find(path)
        if not make:
            # Its folder may yet be made, and the file must not reach the disk then.
            self.tree.put(os.path.normpath(path), None)
        return None

    def is_direct(self, spot: Spot) -> bool:
        """Whether it is changed where it is."""
        if self.tree.key(spot.path) in self.tree.changes:
            return False
        if self.keeps:
            folder = os.path.dirname(spot.path)
            return spot.place == spot.path or folder in self._stand_ins
        return not self._shared and spot.place.startswith(self.temporary + os.sep)

    def _direct_place(self, spot: Spot) -> str:
        if not self.keeps:
            return spot.place
        for folder in sorted(self._stand_ins):
            if self.tree.is_within(spot.path, folder):
                REAL.mkdir(folder)
                self._stand_ins.remove(folder)
                del self.tree.changes[self.tree.key(folder)]
        return spot.path

    def to_write(self, spot: Spot) -> str:
        """Where to change or make it."""
        if spot.mode and stat.S_IFMT(spot.mode) not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK):
            return spot.place
        if self.is_direct(spot):
            return self._direct_place(spot)
        if spot.place in self._own:
            return spot.place
        return self._adopt(spot, self._new_place(spot.path))

    def to_write_together(self, path: str, endings: Sequence[str]) -> str:
        """For native code that adds each of `endings` to the path that it is given."""
        spots = [self.tree.find(path + ending) for ending in endings]
        if all(map(self.is_direct, spots)):
            self._direct_place(spots[0])
            return self.tree.absolute(path)
        start = spots[0].place.removesuffix(endings[0])
        places = [start + ending for ending in endings]
        if [spot.place for spot in spots] != places or not self._own.issuperset(places):
            start = self._new_place(path)
            for spot, ending in zip(spots, endings, strict=True):
                self._adopt(spot, start + ending)
        return start

    def to_read_together(self, path: str, endings: Sequence[str]) -> str:
        """As `to_write_together`, for code that only reads. Unchanged files stay where they are."""
        spots = [self.tree.find(path + ending) for ending in endings]
        start = spots[0].place.removesuffix(endings[0])
        if [spot.place for spot in spots] != [start + ending for ending in endings]:
            start = self._new_place(path)
            for spot, ending in zip(spots, endings, strict=True):
                if spot.mode:
                    copy_one(spot.place, start + ending)
        return start

    def _adopt(self, spot: Spot, place: str) -> str:
        self._own.add(place)
        if not spot.mode:
            self.tree.put(spot.path, Content(place))
            return place
        for name in self.tree.names_in(spot) if spot.is_folder else ():
            self.tree.content_of(self.tree.child(spot, name))
        copy_one(spot.place, place)
        if stat.S_ISREG(spot.mode):
            identity = identity_of(spot.place)
            for file in open_files():
                if file.identity == identity:
                    file.move_to(place)
        self.tree.content_of(spot).place = place
        return place

    def _create(self, path: str) -> str:
        return self._adopt(Spot(path, "", 0), self._new_place(path))

    def _new_place(self, path: str) -> str:
        """In a folder of its own, under its own name: Pyxel goes by the extension."""
        self._made += 1
        folder = os.path.join(self._folder, f"{os.getpid()}-{self._made}")
        try:
            REAL.mkdir(folder)
        except FileExistsError:
            # Left by an earlier fork with the same process id.
            return self._new_place(path)
        return os.path.join(folder, os.path.basename(path))

    def to_make(self, spot: Spot) -> str:
        """Where to make a folder, a link or a pipe."""
        if spot.mode:
            raise failure(errno.EEXIST)
        return self._direct_place(spot) if self.is_direct(spot) else self._create(spot.path)

    def remove(self, spot: Spot) -> None:
        if self.is_direct(spot):
            (REAL.rmdir if spot.is_folder else REAL.unlink)(spot.place)
            return
        if spot.is_folder and not self.keeps:
            self.tree.take_inside(spot.path)
        self._free(spot)
        self.tree.put(spot.path, None)

    def _free(self, spot: Spot) -> None:
        """A game may replace its save on every frame."""
        if spot.place not in self._own or spot.is_folder or not spot.mode:
            return
        contents = [content for _, content in list(self.tree.changes.values()) if content]
        if sum(content.place == spot.place for content in contents) == 1:
            REAL.unlink(spot.place)
            self._own.discard(spot.place)
            folder = os.path.dirname(spot.place)
            if sum(os.path.dirname(content.place) == folder for content in contents) == 1:
                with contextlib.suppress(OSError):
                    REAL.rmdir(folder)

    def rename(self, source: Spot, target: Spot) -> None:
        if self.is_direct(source) and self.is_direct(target):
            REAL.replace(source.place, self._direct_place(target))
            self.tree.move_inside(source, target.path)
            return
        if self.tree.key(source.path) != self.tree.key(target.path):
            self._check_rename(source, target)
            if target.mode and source.place == target.place:
                return
            if target.is_folder:
                self.tree.take_inside(target.path)
            self._free(target)
        if self.is_direct(source) and not (self.keeps and source.is_folder):
            place = self._new_place(target.path)
            if self.keeps:
                copy_one(source.place, place)
                REAL.unlink(source.place)
            else:
                REAL.rename(source.place, place)
            self._own.add(place)
            self.tree.put(target.path, Content(place))
            self.tree.move_inside(source, target.path)
        else:
            self.tree.move(source, target.path)

    def _check_rename(self, source: Spot, target: Spot) -> None:
        if self.tree.is_within(target.path, source.path):
            raise failure(errno.EINVAL)
        if self.tree.is_within(source.path, target.path):
            raise failure(errno.ENOTEMPTY)
        if target.is_folder and sys.platform == "win32":
            raise failure(errno.EACCES)
        if target.mode and source.is_folder != target.is_folder:
            raise failure(errno.ENOTDIR if source.is_folder else errno.EISDIR)
        if target.is_folder and self.tree.names_in(target):
            raise failure(errno.ENOTEMPTY)

    def link(self, source: Spot, target: Spot) -> None:
        if target.mode or source.is_folder:
            raise failure(errno.EEXIST if target.mode else errno.EPERM)
        if self.is_direct(source) and self.is_direct(target):
            REAL.link(source.place, self._direct_place(target))
        else:
            self.tree.put(target.path, self.tree.content_of(source))

    def save(self) -> SavedFiles:
        """The files as they are, but for open ones. Each is now copied before it is written."""
        self._own, self._shared = set(), True
        changes = self.tree.changes.items()
        places = tuple((key, name, each.place if each else None) for key, (name, each) in changes)
        return self.tree.current_folder, places

    def restore(self, saved: SavedFiles) -> None:
        folder, places = saved
        contents = {place: Content(place) for _, _, place in places if place}
        self.tree.changes = {key: (name, contents.get(place or "")) for key, name, place in places}
        self._own = set()
        if folder != self.tree.current_folder:
            self.tree.current_folder = folder
            with contextlib.suppress(OSError):
                REAL.chdir(self.tree.find(folder).place)

    def before_fork(self) -> None:
        """From now on both sides copy before they write. Open files are copied at once."""
        by_place: dict[str, list[OpenFile]] = {}
        for file in open_files():
            place = REAL.readlink(f"/proc/self/fd/{file.descriptor}")
            if place.startswith(self._folder + os.sep) and os.path.dirname(place) != self._folder:
                by_place.setdefault(place, []).append(file)
        self._copies, self._own = [], set()
        for place, files in by_place.items():
            if any(file.flags & (os.O_WRONLY | os.O_RDWR) for file in files):
                copy = self._new_place(place)
                # By its descriptor, since it may have been removed.
                copy_content(f"/proc/self/fd/{files[0].descriptor}", copy)
                self._copies.append((place, copy, files))
                self._own.add(place)
                if mode_of(place) and self.is_direct(spot := Spot(place, place, stat.S_IFREG)):
                    self.tree.content_of(spot)
        self._shared = True

    def after_fork(self) -> None:
        """In the child."""
        copies = {place: copy for place, copy, _ in self._copies}
        self._own = set(copies.values())
        for _, content in self.tree.changes.values():
            if content:
                content.place = copies.get(content.place, content.place)
        for _, copy, files in self._copies:
            for file in files:
                file.move_to(copy)
