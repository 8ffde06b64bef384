"""Which of the files that a game read are a player's saves, for a playtest to carry.

The rest are part of the game, and a test has to see their edits.
"""

import os
import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from pixelwright.game.process.game_files import FileRead

_ASSET = re.compile(r"\.(pyx\w+|tmx|tsx|png|gif|jpe?g|bdf|ttf|otf|wav|ogg|mp3|mml)$", re.I)
_SAVE_NAME = re.compile(r"save|\.sav$|hi(gh)?[-_ ]?score|^(best|progress|scores?)\b", re.I)


def save_files(read: Iterable[FileRead], script: Path, *, crashed: bool) -> list[FileRead]:
    """`crashed` play may have lacked a file of the game's, which its author will add."""
    return [
        file
        for file in read
        if not _ASSET.search(file.path)
        and (
            (file.is_users and not _is_near(file.path, script))
            or file.rewritten
            or _SAVE_NAME.search(PurePosixPath(file.path).name)
            or (file.size is None and not crashed)
        )
    ]


def _is_near(path: str, script: Path) -> bool:
    """Whether both are in one folder below the home folder, as `../levels/1.json` would be."""
    top = Path(os.path.expanduser("~"), PurePosixPath(path).parts[1])
    return not top.name.startswith(".") and script.resolve().is_relative_to(top.resolve())
