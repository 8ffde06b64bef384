"""Reading and writing users' files: confined, tolerant of editors, and never half written."""

import codecs
import contextlib
import itertools
import json
import math
import os
import re
import sys
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from pixelwright.errors import (
    AssetNotFound,
    InvalidArguments,
    InvalidOutputPath,
    MachineProblem,
    PathOutsideRoots,
    naming_machine_problems,
)

T = TypeVar("T")

MAX_TEXT_BYTES = 16 * 2**20
SCRATCH_FILES_KEPT = 500
SCRATCH_SECONDS_KEPT = 24 * 3600

_PAUSES_FOR_A_FILE_IN_USE = [0.001 * 2**n for n in range(9)] if sys.platform == "win32" else []
_UNICODE = ("utf_8", "utf_16", "utf_32")
_SIGNATURES = {
    "png": rb"\x89PNG",
    "gif": rb"GIF8",
    "wav": rb"RIFF....WAVE",
    "mp4": rb"....ftyp",
}


def confine(path: str | Path, roots: Sequence[Path], field: str) -> Path:
    """The path, made absolute, once it is known to lie inside PIXELWRIGHT_ROOTS (if set)."""
    if "\0" in str(path):
        raise InvalidArguments(f"{field}: a path cannot hold a NUL character.")
    with naming_machine_problems():
        os.fsencode(path)
        absolute = Path(path).absolute()
    if roots:
        real = Path(os.path.realpath(absolute))
        if not any(real.is_relative_to(root.resolve()) for root in (*roots, scratch_folder())):
            raise PathOutsideRoots(
                f"{field}: {path} is outside PIXELWRIGHT_ROOTS.",
                hint=f"Use a path under {' or '.join(map(str, roots))}.",
            )
    return absolute


def decode_text(data: bytes, source: str | None = None) -> str:
    """Text as editors save it: UTF-8, 16 or 32, or Windows-1252; any line ending.

    Damaged text is an error that names `source`. With no source, the damage reads as U+FFFD.
    """
    from charset_normalizer import from_bytes

    wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    # Nearly any bytes pass for Windows-1252, and the library would take `21°C` for `21Â°C`.
    legacy = [] if wide or not data.decode(errors="ignore").isascii() else ["cp1252"]
    # No threshold, since a short text of symbols, such as `€5`, looks like noise to it.
    found = from_bytes(data, cp_isolation=[*_UNICODE, *legacy], threshold=math.inf).best()
    if found is None and source:
        raise InvalidArguments(
            f"{source} has a character that is cut short or in another encoding.",
            hint="Save it again as UTF-8.",
        )
    text = str(found) if found else data.decode("utf-16" if wide else "utf-8-sig", "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TEXT_BYTES + 1)
    except OSError as error:
        raise AssetNotFound(
            f"Cannot read {path}: {error.strerror}.", hint="Check the path.", path=str(path)
        ) from None
    if len(data) > MAX_TEXT_BYTES:
        raise InvalidArguments(f"{path} is over 16 MiB.", hint="Use a smaller file.")
    return decode_text(data, str(path))


def parse_json(text: str, source: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        problem = f"{error.msg} at line {error.lineno}, column {error.colno}"
    except (RecursionError, ValueError):
        problem = "it is nested too deeply, or a number is too long"
    raise InvalidArguments(f"{source} is not valid JSON: {problem}.", hint="Correct the JSON.")


def read_json(path: Path) -> Any:
    return parse_json(read_text(path), str(path))


def when_free(use: Callable[[], T]) -> T:
    """Windows refuses to replace or delete a file that is open, and to open one being replaced.

    Another server or a virus scanner lets go of it within moments, so there `use` is tried again.
    """
    for pause in _PAUSES_FOR_A_FILE_IN_USE:
        with contextlib.suppress(PermissionError):
            return use()
        time.sleep(pause)
    return use()


def write_atomically(
    path: Path, data: bytes, *, durable: bool = False, private: bool = False
) -> None:
    """Readers see the old file or the new, never a part. `durable` also outlasts a power cut.

    Only its owner can read a `private` file.
    """
    path = Path(os.path.realpath(path))
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{os.urandom(8).hex()}.partial")
    mode = 0o600 if private else 0o666
    try:
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        when_free(lambda: partial.replace(path))
    finally:
        partial.unlink(missing_ok=True)


def check_replaceable(path: Path, kind: str) -> None:
    """Refuse to replace anything but an empty file or one of `kind`: png, gif, wav or mp4."""
    try:
        if not path.exists():
            return
        if path.is_file():
            with path.open("rb") as file:
                head = file.read(12)
            if not head or re.match(_SIGNATURES[kind], head, re.DOTALL):
                return
    except OSError as error:
        raise _unwritable(path, error) from None
    raise InvalidOutputPath(
        f"{path} exists and is not a {kind.upper()} file, so it is left alone.",
        hint="Choose another output path.",
    )


def write_output(path: Path, data: bytes, kind: str) -> None:
    """Write a picture, sound or video where the user asked."""
    check_replaceable(path, kind)
    try:
        write_atomically(path, data)
    except OSError as error:
        raise _unwritable(path, error) from None


def _unwritable(path: Path, error: OSError) -> InvalidOutputPath:
    return InvalidOutputPath(
        f"Cannot write {path}: {error.strerror}.", hint="Choose a path in a writable folder."
    )


@cache
def scratch_folder() -> Path:
    from platformdirs import user_cache_path

    folder = user_cache_path("pixelwright", appauthor=False) / "scratch"
    with contextlib.suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
    return folder if os.access(folder, os.W_OK | os.X_OK) else _spare_folder()


@cache
def _spare_folder() -> Path:
    import tempfile

    return Path(tempfile.mkdtemp(prefix="pixelwright-"))


class Scratch:
    """Files that a reply points to. They outlive the process, and the oldest are pruned."""

    def __init__(self) -> None:
        self._written = itertools.count()

    def write(self, stem: str, suffix: str, data: bytes) -> Path:
        """In the cache or, if that is full or closed, among the temporary files."""
        name = f"{stem}-{os.urandom(4).hex()}{suffix}"
        problems: list[str] = []
        for find_folder in (scratch_folder, _spare_folder):
            path = None
            try:
                path = find_folder() / name
                path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
                if problems or next(self._written) % 100 == 0:
                    _prune(path.parent)
                write_atomically(path, data)
            except OSError as error:
                problems.append(f"{path.parent}: {error.strerror}" if path else str(error.strerror))
            else:
                return path
        raise MachineProblem(
            f"Cannot keep the file {name} ({'; '.join(dict.fromkeys(problems))}).",
            hint="Free some space there, or give an output path on another disk.",
        )


def _prune(folder: Path) -> None:
    ages = []
    for entry in os.scandir(folder):
        # Another server may be pruning too.
        with contextlib.suppress(OSError):
            ages.append((time.time() - entry.stat().st_mtime, entry.path))
    for rank, (age, path) in enumerate(sorted(ages)):
        if rank >= SCRATCH_FILES_KEPT or age > SCRATCH_SECONDS_KEPT:
            with contextlib.suppress(OSError):
                os.unlink(path)
