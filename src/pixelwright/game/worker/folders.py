"""Removing a worker's folder, with functions taken before an overlay could replace them."""

from contextlib import suppress
from os import rmdir, scandir, unlink


def remove_tree(folder: str) -> None:
    with suppress(OSError):
        for entry in list(scandir(folder)):
            with suppress(OSError):
                (remove_tree if entry.is_dir(follow_symlinks=False) else unlink)(entry.path)
        rmdir(folder)
