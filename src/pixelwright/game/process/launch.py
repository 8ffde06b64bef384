"""Which program to run, with what, and from which seed."""

import asyncio
import errno
import io
import os
import re
import shutil
import sys
import time
import zipfile
import zlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pixelwright.errors import did_you_mean
from pixelwright.files import confine
from pixelwright.game.contract.requests import LaunchOptions
from pixelwright.game.contract.results import GameFailure, invalid
from pixelwright.progress import Work
from pixelwright.settings import Settings

# 2025-01-01 12:00 UTC
FIXED_DATE = 1_735_732_800
MOST_UNPACKED_BYTES = 2**30
# Some 40,000 files.
_MOST_LISTING_BYTES = 4 * 2**20
_APP_SUFFIXES = (".pyxapp", ".zip")
_START_FILES = ("__main__.py", "main.py")
# In an environment's folder. On Windows, conda's is at the top.
_INTERPRETERS = ("Scripts/python.exe", "python.exe") if sys.platform == "win32" else ("bin/python",)
_STARTUP_FILE = ".pyxapp_startup_script"


@dataclass(frozen=True)
class Launch:
    script: Path
    seed: int = 0
    args: tuple[str, ...] = ()
    # None for the server's own interpreter.
    python: Path | None = None
    keep_files: bool = True
    # Whether the caller named the seed.
    seeded: bool = True
    # Files that the game finds in place of the disk's, and None for those that it must not find.
    # Paths are relative to its folder, or start with `~`. They never reach the disk.
    files: Mapping[str, str | bytes | None] = field(default_factory=dict, hash=False)

    @property
    def start_date(self) -> int:
        """A chosen seed is the time of its choosing, so a replay starts on the same date."""
        return self.seed if FIXED_DATE < self.seed < 2**32 else FIXED_DATE

    @property
    def is_app(self) -> bool:
        return self.script.suffix.lower() in _APP_SUFFIXES and not self.script.is_dir()


class Seeds:
    """Seeds for runs that name none. No two are alike."""

    def __init__(self) -> None:
        self._last = 0

    def choose(self) -> int:
        self._last = max(int(time.time()), self._last + 1)
        return self._last


SEEDS = Seeds()


def make_launch(
    script: str,
    options: LaunchOptions,
    settings: Settings,
    *,
    seed: int | None,
    keep_files: bool,
    files: Mapping[str, str | bytes | None] | None = None,
) -> Launch:
    """Without a `seed`, one is chosen. `keep_files` is the tool's default. Raises `GameFailure`."""
    if any("\0" in argument for argument in options.args or ()):
        raise invalid("args: an argument cannot hold a NUL character.")
    return Launch(
        script=find_script(script, settings),
        seed=SEEDS.choose() if seed is None else seed,
        seeded=seed is not None,
        args=tuple(options.args or ()),
        python=find_python(options.python, settings) if options.python else None,
        keep_files=keep_files if options.keep_files is None else options.keep_files,
        files=files or {},
    )


def find_script(script: str, settings: Settings) -> Path:
    """The absolute path of a file or folder that exists inside the roots."""
    if "\n" in script or len(script) > 4000:
        raise invalid("`script` is a path, not source code.", hint="Save the game to a file first.")
    path = Path(os.path.abspath(confine(os.path.expanduser(script), settings.roots, "script")))
    try:
        path.stat()
    except PermissionError as error:
        raise _unreadable(path, error) from None
    except OSError:
        beside = os.listdir(path.parent) if os.access(path.parent, os.R_OK | os.X_OK) else []
        raise invalid(
            f"There is no script at {path}.{did_you_mean(path.name, beside[:2000])}",
            path=path,
            hint="Give the absolute path of a .py file, a .pyxapp or a package's folder.",
        ) from None
    confine(path, settings.roots, "script")
    if not (path.is_file() or path.is_dir()):
        raise invalid(f"{path} is not a file.", path=path)
    try:
        starts = [path / name for name in _START_FILES if path.is_dir() and (path / name).is_file()]
    except OSError as error:
        raise _unreadable(path, error) from None
    for start in starts[:1]:
        confine(start, settings.roots, "script")
    return path


def _unreadable(path: Path, error: OSError) -> GameFailure:
    return invalid(
        f"Cannot read {path}: {error.strerror}.",
        path=path,
        hint="Give this user the right to read it, and to enter each folder above it.",
    )


def output_path(given: str, field: str, settings: Settings) -> Path:
    """Where a caller wants a file written. Call it before any game runs."""
    expanded = os.path.expanduser(given)
    if not os.path.isabs(expanded):
        raise invalid(f"`{field}` should be an absolute path, not {given[:200]}.")
    return confine(expanded, settings.roots, field)


def find_python(given: str, settings: Settings) -> Path | None:
    expanded = os.path.expanduser(given)
    path = confine(shutil.which(expanded) or expanded, (), "python")
    if os.path.isdir(path):
        inside = [path / name for name in _INTERPRETERS]
        path = next(filter(os.path.isfile, inside), inside[0])
    # By its folder: an environment's interpreter is a link to somewhere else.
    confine(path.parent, settings.roots, "python")
    if not (os.path.isfile(path) and os.access(path, os.X_OK)):
        raise invalid(
            f"python: there is no interpreter at {path}.",
            path=path,
            hint="Give the path of one, such as /project/.venv/bin/python.",
        )
    return None if path == Path(sys.executable) else path


@dataclass(frozen=True)
class EntryPoint:
    """The file to execute, and the package that it must run as part of."""

    file: Path
    package: str | None = None


def find_entry(script: Path) -> EntryPoint:
    if script.is_dir():
        starts = (script / name for name in _START_FILES)
        file = next((start for start in starts if start.is_file()), None)
        if file is None:
            files = ", ".join(sorted(path.name for path in script.glob("*.py"))[:12])
            raise invalid(
                f"The folder {script} has no __main__.py or main.py.",
                path=script,
                hint="Give the file that starts the game."
                + (f" It has: {files}." if files else ""),
            )
        script = file
    if script.suffix.lower() == ".pyxres":
        raise invalid(
            f"{script.name} holds resources, not a game.",
            path=script,
            hint="Give the script that loads it, or look at it with read_image.",
        )
    if script.suffix != ".py" or "." in script.parent.name + script.stem:
        return EntryPoint(script)
    parts, folder = [script.parent.name], script.parent.parent
    while (folder / "__init__.py").is_file() and folder.name.isidentifier():
        parts, folder = [folder.name, *parts], folder.parent
    return EntryPoint(script, ".".join(parts) if _needs_its_package(script, parts[0]) else None)


def _needs_its_package(script: Path, top: str) -> bool:
    """Whether its author starts it with `python -m`, since by its path its imports would fail."""
    try:
        source = script.read_bytes().decode("utf-8-sig", "replace")
    except OSError:
        return False
    in_package = script.with_name("__init__.py").is_file()
    if script.name == "__main__.py":
        return in_package or "from ." in source
    if re.search(r"^from \.+[\w.]* import ", source, re.M):
        return True
    namesake = any((script.parent / name).exists() for name in (top, f"{top}.py"))
    own_import = re.search(rf"^(from|import) {re.escape(top)}\b", source, re.M)
    return bool(in_package and own_import and not namesake)


class _AppFile(io.FileIO):
    """`zipfile` reads little at a time, but for the list of files, which it reads whole."""

    def __init__(self, path: Path, checkpoint: Callable[[], None]) -> None:
        super().__init__(path)
        self._path, self._checkpoint = path, checkpoint

    def read(self, size: int | None = -1, /) -> bytes:
        self._checkpoint()
        if (size or 0) > _MOST_LISTING_BYTES:
            raise invalid(f"The list of files in {self._path.name} is over 4 MiB.", path=self._path)
        return super().read(size)


async def unpack_app_in_thread(app: Path, folder: Path) -> EntryPoint:
    """Once cancelled, it stops writing before it returns."""
    work = Work()
    unpacking = asyncio.ensure_future(asyncio.to_thread(unpack_app, app, folder, work.check))
    try:
        return await asyncio.shield(unpacking)
    except asyncio.CancelledError:
        work.stop()
        await asyncio.gather(unpacking, return_exceptions=True)
        raise


def unpack_app(app: Path, folder: Path, checkpoint: Callable[[], None]) -> EntryPoint:
    """`checkpoint` is called often, and may raise to stop the work."""
    try:
        with _AppFile(app, checkpoint) as file, zipfile.ZipFile(file) as archive:
            if sum(member.file_size for member in archive.infolist()) > MOST_UNPACKED_BYTES:
                raise invalid(f"{app.name} unpacks to more than 1 GiB.", path=app)
            archive.extractall(folder)
        for marker in folder.glob(f"*/{_STARTUP_FILE}"):
            name = marker.read_text(encoding="utf-8-sig").strip().replace("\\", "/")
            if (marker.parent / name).is_file():
                return EntryPoint(marker.parent / name)
        problem = "it names no start-up script"
    except (OSError, ValueError, EOFError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        problem = str(error)
        if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EACCES):
            raise invalid(
                f"Cannot unpack {app.name} into {folder.parent}: {error.strerror}.",
                path=app,
                hint="Check that it can be read, and free some space or set TMPDIR.",
            ) from None
    raise invalid(
        f"{app.name} is not a whole Pyxel app: {problem}.",
        path=app,
        hint="Make it again with `pyxel package`.",
    )
