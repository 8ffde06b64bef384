"""What was last sent to a panel, by any of this user's processes. A panel cannot be asked."""

import contextlib
import secrets
import time
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import ConfigDict, ValidationError

from pixelwright.files import write_atomically
from pixelwright.models import CamelResult
from pixelwright.pixels.clip import Clip


class Entry(CamelResult):
    model_config = ConfigDict(extra="ignore", allow_inf_nan=False)

    version: Literal[1] = 1
    # Unix time at which the last push ended.
    sent_at: float = 0
    writer: str = ""
    # Whether an animation of ours may still be playing.
    looping: bool = False
    # Of the picture that shows, whose RGB bytes are in a file beside this. 0: none is known.
    frames: int = 0
    size: int = 0
    delay_ms: int = 100


class Ledger:
    """Written only during a turn. Without a path, or a writable one, it lives in memory."""

    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._me = secrets.token_hex(8)
        self._entry = Entry()
        self._clip: Clip | None = None

    def read(self) -> Entry:
        if self._path:
            with contextlib.suppress(OSError, ValidationError):
                self._entry = Entry.model_validate_json(Path(f"{self._path}.json").read_bytes())
        return self._entry

    def own_clip(self) -> Clip | None:
        """What shows, if this process sent it."""
        return self._clip if self.read().writer == self._me else None

    def clip(self) -> Clip | None:
        """What shows, whichever process sent it."""
        entry = self.read()
        if entry.writer == self._me or not entry.frames:
            return self.own_clip()
        try:
            pixels = np.fromfile(f"{self._path}.rgb", np.uint8)
            return Clip(pixels.reshape(entry.frames, entry.size, entry.size, 3), entry.delay_ms)
        except (OSError, ValueError):
            return None

    def shown(self, clip: Clip) -> None:
        entry = Entry(sent_at=time.time(), looping=len(clip) > 1)
        entry.frames, entry.size, entry.delay_ms = len(clip), clip.width, clip.delay_ms
        self._write(entry, clip)

    def broken_off(self, clip: Clip) -> None:
        """Either the old picture or the new may show."""
        self._write(Entry(sent_at=time.time(), looping=len(clip) > 1 or self.read().looping))

    def given_back(self) -> None:
        """The panel shows something of its own."""
        self._write(Entry(sent_at=self.read().sent_at))

    def _write(self, entry: Entry, clip: Clip | None = None) -> None:
        entry.writer = self._me
        self._entry, self._clip = entry, clip
        if self._path is None:
            return
        pixels, record = Path(f"{self._path}.rgb"), Path(f"{self._path}.json")
        try:
            if clip is None:
                pixels.unlink(missing_ok=True)
            else:
                write_atomically(pixels, clip.frames.tobytes())
            write_atomically(record, entry.model_dump_json().encode())
        except OSError:
            # An older record must not be read back in place of this one.
            self._path = None
