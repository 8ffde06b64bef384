"""Finding a file as Windows and macOS would. `validate` imports this too."""

import os
from pathlib import PurePath


def in_any_case(folder: str | PurePath, name: str) -> str | None:
    """`name` as it is spelt on the disk, or None if it is not there in any letter case."""
    found = PurePath()
    for part in PurePath(name).parts:
        if part != ".." and part != PurePath(name).anchor:
            try:
                entries = os.listdir(PurePath(folder, found))
            except (OSError, ValueError):
                return None
            if part not in entries:
                alike = [entry for entry in entries if entry.lower() == part.lower()]
                if not alike:
                    return None
                part = min(alike)
        found /= part
    return found.as_posix()
