"""Removing a worker's folder, with functions taken before an overlay could replace them."""

from contextlib import suppress
from os import rmdir, scandir, unlink

_TRIES = 3


def remove_tree(folder: str) -> None:
    # A worker that is still starting, in another thread, may add a file in between.
    for _ in range(_TRIES):
        with suppress(OSError):
            _remove(folder)
            return


def _remove(folder: str) -> None:
    for entry in list(scandir(folder)):
        with suppress(OSError):
            (_remove if entry.is_dir(follow_symlinks=False) else unlink)(entry.path)
    rmdir(folder)
