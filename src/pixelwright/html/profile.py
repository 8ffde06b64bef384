"""The browser's temporary profile, and the removal of those that dead servers left."""

import json
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from pixelwright.models import JsonObject

_PREFIX = "pixelwright-browser-"
_LOCK = "in-use.lock"
# Written once the lock is held: a folder without it is still being made.
_LOG = "browser.log"


class Profile:
    """Locked for as long as its maker lives, however that ends."""

    def __init__(self, preferences: JsonObject) -> None:
        _remove_abandoned()
        self.folder = Path(tempfile.mkdtemp(prefix=_PREFIX))
        self._lock = FileLock(self.folder / _LOCK, thread_local=False)
        self._lock.acquire()
        self.log = self.folder / _LOG
        self.log.touch()
        (self.folder / "Default").mkdir()
        (self.folder / "Default/Preferences").write_text(json.dumps(preferences), encoding="utf-8")

    def remove(self) -> None:
        self._lock.release()
        _remove(self.folder)


def _remove_abandoned() -> None:
    for log in Path(tempfile.gettempdir()).glob(f"{_PREFIX}*/{_LOG}"):
        # A held lock raises Timeout, which is an OSError.
        with suppress(OSError):
            if _is_ours(log.parent):
                with FileLock(log.with_name(_LOCK), blocking=False):
                    pass
                _remove(log.parent)


def _remove(folder: Path) -> None:
    # A full browser that was killed also leaves the folder of this socket.
    with suppress(OSError):
        beside = (folder / "SingletonSocket").readlink().parent
        for name in ("SingletonSocket", "SingletonCookie"):
            (beside / name).unlink(missing_ok=True)
        beside.rmdir()
    shutil.rmtree(folder, ignore_errors=True)


def _is_ours(folder: Path) -> bool:
    """Others can write in the temporary folder too, except on Windows."""
    return not hasattr(os, "getuid") or folder.lstat().st_uid == os.getuid()
