"""Python's own file functions, sent through a `FileAccess`."""

import errno
import genericpath
import importlib.machinery
import io
import os
import sys
from collections.abc import Callable
from functools import cache, partial, update_wrapper
from types import ModuleType
from typing import Any

from ...process.program import is_ours
from .access import FileAccess
from .entries import FolderListing, ListedFile
from .native import REAL, failure
from .overlay import FileOverlay

WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_READERS = ("stat", "lstat", "readlink", "statvfs", "pathconf", "getxattr", "listxattr")
_CHANGERS = (
    *("chmod", "lchmod", "chown", "lchown", "chflags", "lchflags", "utime", "truncate"),
    *("setxattr", "removexattr"),
)
_MAKERS = ("mkdir", "mkfifo", "mknod")
_OTHERS = (
    *("open", "access", "listdir", "scandir", "chdir", "getcwd", "getcwdb", "rmdir", "unlink"),
    *("link", "symlink"),
)
_REPLACED = {
    *(*_READERS, *_CHANGERS, *_MAKERS, *_OTHERS),
    *("remove", "fchdir", "rename", "replace", "open_code", "FileIO"),
}
_NOT_FOLLOWING = ("lstat", "readlink", "lchmod", "lchown", "lchflags")
_SUPPORTS = (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks)
_NO_FILE = "\\\\.\\nul" if sys.platform == "win32" else "/dev/./null"
_PathTypes = (str, bytes, os.PathLike)


@cache
def file_function_holders() -> list[tuple[dict[str, Any], str]]:
    """Wherever a function of `os` or `io` has been imported to, the import system included."""
    functions = {id(io.FileIO), *(id(value) for value in vars(REAL).values() if callable(value))}
    modules = [vars(each) for each in list(sys.modules.values()) if isinstance(each, ModuleType)]
    return [
        (variables, name)
        for variables in modules
        if not is_ours(variables.get("__file__") or "")
        for name, value in variables.items()
        if id(value) in functions and getattr(value, "__name__", "") in _REPLACED
    ]


def replace_file_functions(access: FileAccess) -> None:
    calls = _Calls(access)
    by_name: dict[str, Any] = {name: getattr(calls, name) for name in _OTHERS}
    by_name.update(remove=calls.unlink, fchdir=calls.chdir)
    by_name.update(open_file=calls.open_file, open_code=calls.open_code)
    for names, method in (
        (_READERS, calls.read),
        (_CHANGERS, calls.change),
        (_MAKERS, calls.make),
        (("rename", "replace"), calls.rename),
    ):
        by_name.update({name: partial(method, name) for name in names})
    replacements = {id(io.FileIO): _raw_file_class(calls)}
    for name, function in by_name.items():
        if real := getattr(REAL, name, None):
            replacements[id(real)] = replacement = _standing_for(real, function, name)
            for functions in _SUPPORTS:
                if real in functions:
                    functions.add(replacement)
    for variables, name in file_function_holders():
        variables[name] = replacements.get(id(variables[name]), variables[name])
    if sys.platform == "win32":
        _replace_windows_shortcuts(access)


def _standing_for(real: Any, function: Callable[..., Any], name: str) -> Any:
    """An error names the game's paths, and not where they led."""
    count = 2 if name in ("rename", "replace", "link", "symlink") else 1

    def call(*arguments: Any, **keywords: Any) -> Any:
        try:
            return function(*arguments, **keywords)
        except OSError as error:
            named = (keywords[key] for key in ("file", "path", "src", "dst") if key in keywords)
            paths = [
                os.fspath(p) for p in (*arguments, *named)[:count] if isinstance(p, _PathTypes)
            ]
            if error.errno and paths:
                error.filename = paths[0]
                if len(paths) == 2:
                    error.filename2 = paths[1]
            raise

    # As a built-in function does, it stays unbound when it is put in a class.
    return staticmethod(update_wrapper(call, real))


def _raw_file_class(calls: "_Calls") -> Any:
    real = io.FileIO

    class Kind(type):
        def __instancecheck__(cls, value: object) -> bool:
            return isinstance(value, real) if cls is made else super().__instancecheck__(value)

    def start(
        self: Any, file: Any, mode: str = "r", closefd: bool = True, opener: Any = None
    ) -> None:
        name, opener = calls.opening(file, opener)
        real.__init__(self, name, mode, closefd, opener)
        self.name = file

    made = Kind("FileIO", (real,), {"__init__": start, "__module__": "_io"})
    return made


def _replace_windows_shortcuts(access: FileAccess) -> None:
    """These are native, and would ask neither `os.stat` nor `open`."""
    for name in ("exists", "lexists", "isfile", "isdir", "islink"):
        if hasattr(genericpath, name):
            setattr(os.path, name, getattr(genericpath, name))
    # Without it, `shutil.copy2` reads and writes.
    vars(sys.modules["_winapi"]).pop("CopyFile2", None)
    paths = vars(os.path)
    full_name, final_name = paths["_getfullpathname"], paths["_getfinalpathname"]

    def from_current_folder(path: Any) -> Any:
        if access.overlay and isinstance(path, str):
            path = os.path.join(access.overlay.tree.current_folder, path)
        return full_name(path)

    def without_links(path: Any) -> Any:
        if not access.overlay:
            return final_name(path)
        try:
            spot = access.overlay.tree.existing(path)
        except OSError:
            # For Windows's own error, by whose number `realpath` goes on.
            return final_name(access.nowhere("missing"))
        if spot.place == spot.path:
            return final_name(spot.path)
        folder = without_links(os.path.dirname(spot.path))
        return os.path.join(folder, access.overlay.tree.listed_name(spot))

    paths.update(_getfullpathname=from_current_folder, _getfinalpathname=without_links)


def _refresh_imports(path: str) -> None:
    """The import system goes by a folder's time, which an unkept change leaves alone."""
    if os.path.splitext(path)[1] in (".py", ""):
        for finder in list(sys.path_importer_cache.values()):
            if isinstance(finder, importlib.machinery.FileFinder):
                finder.invalidate_caches()


class _Calls:
    def __init__(self, access: FileAccess) -> None:
        self._access = access

    def open_file(
        self,
        file: Any,
        mode: str = "r",
        buffering: int = -1,
        encoding: str | None = None,
        errors: str | None = None,
        newline: str | None = None,
        closefd: bool = True,
        opener: Any = None,
    ) -> Any:
        name, opener = self.opening(file, opener)
        opened = REAL.open_file(name, mode, buffering, encoding, errors, newline, closefd, opener)
        if name is not file:
            buffer = getattr(opened, "buffer", opened)
            getattr(buffer, "raw", buffer).name = os.fspath(file)
        return opened

    def open_code(self, path: str) -> Any:
        return REAL.open_file(self._access.to_read(path), "rb")

    def opening(self, file: Any, opener: Any) -> tuple[Any, Any]:
        """The name and opener to use. The guard is shown the name, even if it is never opened."""
        opener = opener or partial(self.open, mode=0o666)
        if not (self._access.overlay and isinstance(file, _PathTypes)):
            return file, opener
        return _NO_FILE, lambda _, flags: opener(os.fspath(file), flags)

    def open(self, path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> Any:
        access = self._access
        overlay, full = access.overlay, access.under(path, dir_fd)
        follow = not flags & (getattr(os, "O_NOFOLLOW", 0) | os.O_EXCL)
        unnamed = getattr(os, "O_TMPFILE", None)
        if unnamed and flags & unnamed == unnamed:
            place = overlay.temporary if overlay and not overlay.keeps else access.to_read(full)
        elif not flags & WRITING:
            place = access.to_read(full, follow=follow)
        elif (
            overlay
            and not follow
            and overlay.tree.find(full, follow=False).mode
            and flags & os.O_EXCL
        ):
            access.note_read(full)
            raise failure(errno.EEXIST)
        else:
            place = access.to_write(full, replaces=bool(flags & os.O_TRUNC))
            if overlay:
                _refresh_imports(place)
        descriptor = REAL.open(place, flags, mode)
        if overlay or sys.platform != "linux":
            access.opened(descriptor, full)
        return descriptor

    def read(
        self, name: str, /, path: Any, *rest: Any, dir_fd: int | None = None, **how: Any
    ) -> Any:
        if isinstance(path, _PathTypes):
            follow = how.get("follow_symlinks", name not in _NOT_FOLLOWING)
            place = self._access.to_read(self._access.under(path, dir_fd), follow=follow)
            path = os.fsencode(place) if isinstance(path, bytes) else place
        return getattr(REAL, name)(path, *rest, **how)

    def access(self, path: Any, mode: int, **how: Any) -> Any:
        try:
            return self.read("access", path, mode, **how)
        except OSError:
            return False

    def change(
        self, name: str, /, path: Any, *rest: Any, dir_fd: int | None = None, **how: Any
    ) -> Any:
        if isinstance(path, _PathTypes):
            path = self._access.under(path, dir_fd)
            self._access.note_change(path)
            if overlay := self._access.overlay:
                follow = how.get("follow_symlinks", name not in _NOT_FOLLOWING)
                path = overlay.to_write(overlay.tree.existing(path, follow=follow))
        return getattr(REAL, name)(path, *rest, **how)

    def make(
        self, name: str, /, path: Any, *rest: Any, dir_fd: int | None = None, **how: Any
    ) -> None:
        getattr(REAL, name)(self._to_make(self._access.under(path, dir_fd)), *rest, **how)

    def symlink(
        self, src: Any, dst: Any, *rest: Any, dir_fd: int | None = None, **how: Any
    ) -> None:
        self._access.note_change(dst := self._access.under(dst, dir_fd))
        REAL.symlink(src, self._to_make(dst), *rest, **how)

    def _to_make(self, path: Any) -> Any:
        if not (overlay := self._access.overlay):
            return path
        _refresh_imports(os.fsdecode(path))
        return overlay.to_make(overlay.tree.find(path, follow=False))

    def listdir(self, path: Any = None) -> Any:
        folder = self._access.folder("." if path is None else path)
        if not (folder and self._access.overlay):
            return REAL.listdir(path)
        names = self._access.overlay.tree.names_in(folder)
        return list(map(os.fsencode, names)) if isinstance(path, bytes) else names

    def scandir(self, path: Any = None) -> Any:
        if not (folder := self._access.folder("." if path is None else path)):
            return REAL.scandir(path)
        start = "." if path is None else "" if isinstance(path, int) else os.fspath(path)
        return FolderListing(
            [
                ListedFile(
                    name, os.path.join(start, name), os.path.join(folder.path, os.fsdecode(name))
                )
                for name in self.listdir(path)
            ]
        )

    def chdir(self, path: Any) -> None:
        if not (overlay := self._access.overlay):
            REAL.chdir(path)
            return
        spot = overlay.tree.existing(self._access.path_of(path) if isinstance(path, int) else path)
        REAL.chdir(spot.place)
        overlay.tree.current_folder = spot.path

    def getcwd(self) -> Any:
        overlay = self._access.overlay
        return overlay.tree.current_folder if overlay else REAL.getcwd()

    def getcwdb(self) -> bytes:
        return os.fsencode(self.getcwd())

    def rmdir(self, path: Any, *, dir_fd: int | None = None) -> None:
        if not (overlay := self._access.overlay):
            REAL.rmdir(path, dir_fd=dir_fd)
            return
        spot = overlay.tree.existing(self._access.under(path, dir_fd), follow=False)
        if not spot.is_folder or overlay.tree.names_in(spot):
            raise failure(errno.ENOTEMPTY if spot.is_folder else errno.ENOTDIR)
        overlay.remove(spot)

    def unlink(self, path: Any, *, dir_fd: int | None = None) -> None:
        self._access.note_change(path := self._access.under(path, dir_fd))
        if not (overlay := self._access.overlay):
            REAL.unlink(path)
            return
        spot = overlay.tree.existing(path, follow=False)
        if spot.is_folder:
            raise failure(errno.EISDIR if sys.platform == "linux" else errno.EPERM)
        overlay.remove(spot)

    def _both(self, src: Any, dst: Any, how: dict[str, Any]) -> tuple[Any, Any, FileOverlay | None]:
        src = self._access.under(src, how.pop("src_dir_fd", None))
        dst = self._access.under(dst, how.pop("dst_dir_fd", None))
        self._access.note_change(src)
        self._access.note_change(dst, replaces=True)
        return src, dst, self._access.overlay

    def rename(self, name: str, /, src: Any, dst: Any, **how: Any) -> None:
        src, dst, overlay = self._both(src, dst, how)
        if not overlay:
            getattr(REAL, name)(src, dst, **how)
            return
        source, target = (overlay.tree.find(path, follow=False) for path in (src, dst))
        if not source.mode:
            raise failure(errno.ENOENT)
        if (
            (name, sys.platform) == ("rename", "win32")
            and target.mode
            and target.place.lower() != source.place.lower()
        ):
            raise failure(errno.EEXIST)
        overlay.rename(source, target)
        _refresh_imports(target.path)

    def link(self, src: Any, dst: Any, **how: Any) -> None:
        src, dst, overlay = self._both(src, dst, how)
        if overlay:
            source = overlay.tree.existing(src, follow=False)
            overlay.link(source, overlay.tree.find(dst, follow=False))
        else:
            REAL.link(src, dst, **how)
