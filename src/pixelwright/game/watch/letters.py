"""What a person leaves for the agent, and its way there from a studio in another process."""

import contextlib
import hashlib
import os
import secrets
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pixelwright.files import write_atomically
from pixelwright.game.process.plan import History
from pixelwright.game.watch.folders import letters_folder, private_folder
from pixelwright.game.watch.stored import StoredHistory
from pixelwright.models import Request

KEPT_SECONDS = 7 * 24 * 3600


@dataclass
class Letter:
    """`handle` names the game, whether or not a live game has that name yet."""

    handle: str
    script: Path
    # Each note's text, and the way to its frame, which is the last of that history.
    notes: list[tuple[str, History]] = field(default_factory=list)
    # The game as it was handed back, and how many of its frames a person played.
    handed: History | None = None
    played: int = 0

    def add(self, later: "Letter") -> None:
        self.notes += later.notes
        if later.handed:
            self.handed, self.played = later.handed, later.played


class _StoredLetter(Request):
    format: Literal[1]
    handle: str
    notes: list[tuple[str, StoredHistory]]
    handed: StoredHistory | None
    played: int


class Mailbox:
    """A folder for each script. The first process that plays that script takes its letters."""

    def __init__(self) -> None:
        for path in letters_folder().glob("*/*.json"):
            with contextlib.suppress(OSError):
                if time.time() - path.stat().st_mtime > KEPT_SECONDS:
                    path.unlink()
                    _tidy(path.parent)

    def post(self, letter: Letter) -> None:
        stored = _StoredLetter(
            format=1,
            handle=letter.handle,
            notes=[(text, StoredHistory.of(history)) for text, history in letter.notes],
            handed=StoredHistory.of(letter.handed) if letter.handed else None,
            played=letter.played,
        )
        name = f"{time.time_ns()}-{secrets.token_hex(2)}.json"
        path = private_folder(self._folder_of(letter.script)) / name
        write_atomically(path, stored.model_dump_json().encode())

    def has_letters(self, script: Path) -> bool:
        return any(self._folder_of(script).glob("*.json"))

    def collect(self, script: Path) -> list[Letter]:
        """Oldest first. One that cannot be read, as a later version's, stays where it is."""
        letters = []
        for path in sorted(self._folder_of(script).glob("*.json")):
            with contextlib.suppress(OSError, ValueError):
                stored = _StoredLetter.model_validate_json(path.read_bytes())
                path.unlink()
                notes = [(text, each.history()) for text, each in stored.notes]
                handed = stored.handed.history() if stored.handed else None
                letters.append(Letter(stored.handle, script, notes, handed, stored.played))
        _tidy(self._folder_of(script))
        return letters

    def _folder_of(self, script: Path) -> Path:
        name = hashlib.sha256(os.fsencode(os.path.realpath(script))).hexdigest()[:16]
        return letters_folder() / name


def _tidy(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
        folder.parent.rmdir()
