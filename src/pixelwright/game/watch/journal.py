"""A person's takes and notes on the disk, so that they outlive the server.

Each game has a folder. A take is a file of JSON lines: its start, and then its frames as they are
played. So keeping it costs the same in every hour, and a cut line loses little.
"""

import contextlib
import json
import logging
import shutil
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pixelwright.files import write_atomically
from pixelwright.game.contract.requests import Frame, InputEvent
from pixelwright.game.watch.folders import private_folder, studio_folder
from pixelwright.game.watch.stored import StoredHistory
from pixelwright.game.watch.take import FrameSpan, Take, TakeKind
from pixelwright.models import Request

logger = logging.getLogger("pixelwright.studio")

MOST_KEPT_GAMES = 10


@dataclass(frozen=True)
class PinnedNote:
    """A person's words about one frame of a take."""

    take: Take
    frame: int
    text: str


class _Start(Request):
    format: Literal[1]
    kind: TakeKind
    title: str
    persons: list[FrameSpan]
    base: StoredHistory


class _Frames(Request):
    frames: Frame
    inputs: list[InputEvent]


class _Index(Request):
    format: Literal[1]
    takes: list[str]
    # The take, the frame and the text.
    notes: list[tuple[str, Frame, str]]


class Journal:
    """A disk that refuses stops no play: `problem` says so."""

    def __init__(self, handle: str) -> None:
        self.problem: str | None = None
        self._folder = studio_folder() / "games" / handle
        # How many of each take's frames are in its file.
        self._written: dict[str, int] = {}

    @staticmethod
    def handles() -> list[str]:
        """The games that are kept, oldest first. Older ones than these are removed."""
        indexes = (studio_folder() / "games").glob("*/index.json")
        folders = [index.parent for index in sorted(indexes, key=lambda p: p.stat().st_mtime)]
        for old in folders[:-MOST_KEPT_GAMES]:
            shutil.rmtree(old, ignore_errors=True)
        return [folder.name for folder in folders[-MOST_KEPT_GAMES:]]

    def keep(self, takes: list[Take], notes: list[PinnedNote]) -> None:
        """These, with the takes that the notes are on, and no others."""
        dropped = (note.take for note in notes if note.take not in takes)
        kept = {take.id: take for take in [*dropped, *takes]}
        pinned = [(note.take.id, note.frame, note.text) for note in notes]
        with self._noting_problems():
            private_folder(self._folder)
            for take in kept.values():
                self._write(take)
            index = _Index(format=1, takes=list(kept), notes=pinned)
            write_atomically(self._folder / "index.json", index.model_dump_json().encode())
            for gone in self._written.keys() - kept.keys():
                del self._written[gone]
                self._file(gone).unlink(missing_ok=True)

    def catch_up(self, take: Take) -> None:
        """Add the frames that a kept take has gained."""
        if take.id in self._written:
            with self._noting_problems():
                self._write(take)

    def read(self) -> tuple[list[Take], list[PinnedNote]]:
        """Raises `OSError` or `ValueError`."""
        index = _Index.model_validate_json((self._folder / "index.json").read_bytes())
        takes = {name: self._read_take(name) for name in index.takes}
        notes = [
            PinnedNote(takes[name], at, text) for name, at, text in index.notes if name in takes
        ]
        return list(takes.values()), notes

    def remove(self) -> None:
        self._written.clear()
        shutil.rmtree(self._folder, ignore_errors=True)

    def _write(self, take: Take) -> None:
        # Until it has worked, the file counts as missing, and is written anew by `keep`.
        done = self._written.pop(take.id, None)
        if done is None:
            done, earlier = take.base.frames, take.persons[: -1 if take.by_person else None]
            base = StoredHistory.of(take.base)
            start = _Start(format=1, kind=take.kind, title=take.title, persons=earlier, base=base)
            write_atomically(self._file(take.id), start.model_dump_json().encode())
        if done < take.frames:
            line = json.dumps({"frames": take.frames, "inputs": take.inputs(done, take.frames)})
            with self._file(take.id).open("a", encoding="ascii") as file:
                file.write(f"\n{line}")
        self._written[take.id] = take.frames

    def _read_take(self, name: str) -> Take:
        first, *lines = self._file(name).read_bytes().split(b"\n")
        start = _Start.model_validate_json(first)
        take = Take(start.kind, start.title, start.base.history(), start.persons)
        take.id = name
        for line in lines:
            with contextlib.suppress(ValueError):
                played = _Frames.model_validate_json(line)
                events = [each.model_dump(mode="json", exclude_none=True) for each in played.inputs]
                take.extend(events, played.frames)
        self._written[name] = take.frames
        return take

    def _file(self, take: str) -> Path:
        return self._folder / f"{take}.jsonl"

    @contextlib.contextmanager
    def _noting_problems(self) -> Iterator[None]:
        try:
            yield
        except (OSError, ValueError) as error:
            self.problem = f"Your play cannot be kept in {self._folder}: {error}."
            logger.warning(self.problem)
        else:
            self.problem = None
