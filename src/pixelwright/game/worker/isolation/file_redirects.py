"""Python's and Pyxel's file functions, sent through a `FileOverlay`."""

import builtins
import errno
import genericpath
import inspect
import io
import os
import stat
import sys
from collections.abc import Callable, Iterator
from types import SimpleNamespace
from typing import Any, Self

import pyxel

from .file_overlay import FileOverlay, copy_file, failure
from .import_hooks import after_import

_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC | os.O_APPEND
_REAL = SimpleNamespace(**vars(os))

# What each one belongs to, its name, the extension that it adds, and whether it writes.
_PYXEL_FILES: list[tuple[Any, str, str, bool]] = [
    (pyxel, "load", ".pyxres", False),
    (pyxel, "save", ".pyxres", True),
    (pyxel, "load_pal", ".pyxpal", False),
    (pyxel, "save_pal", ".pyxpal", True),
    (pyxel, "screenshot", ".png", True),
    (pyxel, "screencast", ".gif", True),
    (pyxel.Image, "from_image", "", False),
    (pyxel.Image, "load", "", False),
    (pyxel.Image, "save", ".png", True),
    (pyxel.Tilemap, "from_tmx", "", False),
    (pyxel.Tilemap, "load", "", False),
    (pyxel.Sound, "pcm", "", False),
    (pyxel.Sound, "save", ".wav", True),
    (pyxel.Music, "save", ".wav", True),
]
_FILENAME_AT = {
    (owner, name): list(inspect.signature(getattr(owner, name)).parameters).index("filename")
    for owner, name, _, _ in _PYXEL_FILES
}


def redirect_files(overlay: FileOverlay) -> None:
    temporary = overlay.make_temporary()
    os.environ.update(TMPDIR=temporary, TEMP=temporary, TMP=temporary)
    files = _Files(overlay)
    vars(builtins)["open"] = vars(io)["open"] = files.open_file
    names = ("open", "stat", "lstat", "access", "listdir", "scandir", "mkdir", "rmdir", "unlink")
    vars(os).update({name: getattr(files, name) for name in names})
    vars(os).update(remove=files.unlink, rename=files.rename, replace=files.rename)
    for name in ("chmod", "utime", "truncate"):
        setattr(os, name, files.changing(getattr(os, name)))
    vars(os).update(link=_no_links, symlink=_no_links)
    # On Windows these are native, and would not ask `os.stat`.
    for name in ("exists", "isfile", "isdir"):
        setattr(os.path, name, getattr(genericpath, name))
    after_import("shutil", _walk_by_path)
    after_import("sqlite3", files.redirect_sqlite)
    for owner, name, extension, writes in _PYXEL_FILES:
        files.redirect_pyxel(owner, name, extension, writes)
    vars(pyxel)["user_data_dir"] = files.user_data_dir


def _no_links(source: Any, target: Any, *_: Any, **__: Any) -> None:
    raise OSError(errno.EPERM, "links need keep_files: true", os.fspath(target))


def _walk_by_path(shutil: Any) -> None:
    shutil._use_fd_functions = False
    shutil._rmtree_impl = shutil._rmtree_unsafe


def _located(path: Any, dir_fd: int | None) -> Any:
    if dir_fd is None or isinstance(path, int):
        return path
    return os.path.join(os.readlink(f"/proc/self/fd/{dir_fd}"), os.fsdecode(path))


class _Files:
    def __init__(self, overlay: FileOverlay) -> None:
        self._overlay, self._open = overlay, open
        self._user_data_dir = pyxel.user_data_dir

    def open_file(self, file: Any, mode: str = "r", *arguments: Any, **keywords: Any) -> Any:
        if keywords.get("opener"):
            # It opens the file itself, through `os.open`.
            return self._open(file, mode, *arguments, **keywords)
        if set(mode) & set("wax+"):
            target = self._overlay.to_write(file, keep="w" not in mode)
        else:
            target = self._overlay.to_read(file)
        try:
            opened = self._open(target, mode, *arguments, **keywords)
        except OSError as error:
            raise failure(error.errno, file) if error.errno else error from None
        if target is not file:
            buffer: Any = getattr(opened, "buffer", opened)
            getattr(buffer, "raw", buffer).name = os.fspath(file)
        return opened

    def open(self, path: Any, flags: int, mode: int = 0o777, *, dir_fd: int | None = None) -> Any:
        path, overlay = _located(path, dir_fd), self._overlay
        target = overlay.to_write(path) if flags & _WRITING else overlay.to_read(path)
        return _REAL.open(target, flags, mode)

    def stat(self, path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> Any:
        target = self._overlay.to_read(_located(path, dir_fd), follow=follow_symlinks)
        return _REAL.stat(target, follow_symlinks=follow_symlinks)

    def lstat(self, path: Any, *, dir_fd: int | None = None) -> Any:
        return self.stat(path, dir_fd=dir_fd, follow_symlinks=False)

    def access(self, path: Any, mode: int, **keywords: Any) -> Any:
        try:
            return _REAL.access(self._overlay.to_read(path), mode, **keywords)
        except OSError:
            return False

    def changing(self, function: Callable[..., Any]) -> Callable[..., Any]:
        def change(path: Any, *arguments: Any, dir_fd: int | None = None, **keywords: Any) -> Any:
            path = _located(path, dir_fd)
            if not os.path.isdir(path):
                function(self._overlay.to_write(path), *arguments, **keywords)

        return change

    def _changed_folder(self, path: Any) -> str | None:
        key = self._overlay.key(path) if self._overlay.shadows else None
        touched = (key in (changed, os.path.dirname(changed)) for changed in self._overlay.shadows)
        return key if any(touched) else None

    def listdir(self, path: Any = None) -> Any:
        path = "." if path is None else path
        if (key := self._changed_folder(path)) is None:
            return _REAL.listdir(path)
        self._overlay.to_read(path)
        names = self._overlay.names_in(key)
        return list(map(os.fsencode, names)) if isinstance(path, bytes) else names

    def scandir(self, path: Any = None) -> Any:
        path = "." if path is None else path
        if self._changed_folder(path) is None:
            return _REAL.scandir(path)
        return _Entries([_Entry(os.fspath(path), name) for name in self.listdir(path)])

    def mkdir(self, path: Any, mode: int = 0o777, *, dir_fd: int | None = None) -> None:
        path = _located(path, dir_fd)
        if (key := self._overlay.key(path)) is None:
            return _REAL.mkdir(path, mode)  # type: ignore[no-any-return]
        if self._overlay.mode_of(key) is not None:
            raise failure(errno.EEXIST, path)
        self._overlay.require_parent(key, path)
        _REAL.mkdir(self._overlay.replace(key))
        return None

    def rmdir(self, path: Any, *, dir_fd: int | None = None) -> None:
        path = _located(path, dir_fd)
        if (key := self._overlay.key(path)) is None:
            _REAL.rmdir(path)
        elif self.listdir(path):
            raise failure(errno.ENOTEMPTY, path)
        else:
            self._overlay.discard(key)

    def unlink(self, path: Any, *, dir_fd: int | None = None) -> None:
        path = _located(path, dir_fd)
        if (key := self._overlay.key(path, follow=False)) is None:
            _REAL.unlink(path)
        elif stat.S_ISDIR(self.lstat(path).st_mode):
            raise failure(errno.EISDIR, path)
        else:
            self._overlay.discard(key)

    def rename(self, src: Any, dst: Any, **folders: int | None) -> None:
        src, dst = (
            _located(src, folders.get("src_dir_fd")),
            _located(dst, folders.get("dst_dir_fd")),
        )
        keys = self._overlay.key(src), self._overlay.key(dst)
        if keys == (None, None):
            _REAL.replace(src, dst)
        elif not stat.S_ISDIR(self.stat(src).st_mode) and keys[0] != keys[1]:
            copy_file(self._overlay.to_read(src), self._overlay.to_write(dst, keep=False))
            self.unlink(src)
        elif keys[0] != keys[1]:
            if os.path.exists(dst):
                self.rmdir(dst)
            self.mkdir(dst)
            for name in self.listdir(src):
                self.rename(os.path.join(src, name), os.path.join(dst, name))
            self.rmdir(src)

    def redirect_sqlite(self, module: Any) -> None:
        connect = module.connect

        def redirected(database: Any, *arguments: Any, **keywords: Any) -> Any:
            name, query = os.fsdecode(database), ""
            if keywords.get("uri") and name.startswith("file:"):
                from urllib.parse import unquote, urlsplit

                name, query = unquote(urlsplit(name).path), urlsplit(name).query
            if name not in ("", ":memory:") and "mode=memory" not in query:
                database = self._overlay.to_write(name)
            return connect(database, *arguments, **keywords)

        module.connect = sys.modules["sqlite3.dbapi2"].connect = redirected  # type: ignore[attr-defined]

    def redirect_pyxel(self, owner: Any, name: str, extension: str, writes: bool) -> None:
        function, position = getattr(owner, name), _FILENAME_AT[owner, name]

        def place(filename: Any) -> Any:
            if filename is None and writes:
                # Pyxel would put it on the desktop.
                return os.path.join(self._overlay.temporary, name)
            if not isinstance(filename, str):
                return filename
            full = filename if filename.lower().endswith(extension) else filename + extension
            if writes:
                return self._overlay.to_write(full, keep=False)
            return self._overlay.shadows.get(self._overlay.key(full) or "", filename)

        def redirected(*arguments: Any, **keywords: Any) -> Any:
            if len(arguments) > position:
                after = arguments[position + 1 :]
                arguments = (*arguments[:position], place(arguments[position]), *after)
            elif writes or "filename" in keywords:
                keywords["filename"] = place(keywords.get("filename"))
            return function(*arguments, **keywords)

        setattr(owner, name, staticmethod(redirected) if name.startswith("from_") else redirected)

    def user_data_dir(self, vendor_name: str, app_name: str) -> str:
        """Pyxel makes the folder, so let it do that under a home of ours."""
        home, stand_in = os.path.expanduser("~"), self._overlay.temporary
        os.putenv("HOME", stand_in)
        try:
            folder = self._user_data_dir(vendor_name, app_name).replace(stand_in, home, 1)
        finally:
            os.putenv("HOME", os.environ.get("HOME", home))
        os.makedirs(folder, exist_ok=True)
        return folder


class _Entry:
    """Stands for `os.DirEntry`, which Python code cannot make."""

    def __init__(self, folder: str, name: str) -> None:
        self.name, self.path = name, os.path.join(folder, name)

    def __fspath__(self) -> str:
        return self.path

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isdir(self.path) and (follow_symlinks or not self.is_symlink())

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return os.path.isfile(self.path) and (follow_symlinks or not self.is_symlink())

    def is_symlink(self) -> bool:
        return os.path.islink(self.path)

    def is_junction(self) -> bool:
        return False

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return os.stat(self.path, follow_symlinks=follow_symlinks)

    def inode(self) -> int:
        return self.stat().st_ino


class _Entries(Iterator[_Entry]):
    def __init__(self, entries: list[_Entry]) -> None:
        self._entries = iter(entries)

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())
