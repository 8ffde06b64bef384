"""One panel's notice board: a folder through which the processes that share the panel agree.

A dashboard may run in one process while notifications come from others, so what shows, what to go
back to and who is in charge cannot live in memory. A role is a file lock, which the system
releases however its holder ends.
"""

import contextlib
import hashlib
import struct
from pathlib import Path
from typing import Literal, TypeVar

import numpy as np
from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ConfigDict, ValidationError

from pixelwright.files import write_atomically
from pixelwright.panel.locks import SharedLock
from pixelwright.panel.state import DeviceState
from pixelwright.pixels.clip import Clip

ModelT = TypeVar("ModelT", bound=BaseModel)
Role = Literal["playlist", "notification"]

_SECONDS_FOR_A_TURN = 180
_CLIP_HEADER = struct.Struct("<4I")


class Record(BaseModel):
    """What the panel shows, and what lies under it. Clips are named by their digests."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    format: Literal[1] = 1
    # What lies over the base, if anything.
    cover: Role | None = None
    # The cover's picture. None when a push may have stopped half way.
    clip: str | None = None
    # As the panel reported it after that push. Another one now means that someone else took over.
    channel: str | None = None
    # What a cover gives way to: a clip of ours, else the panel's own channel.
    base_clip: str | None = None
    base_state: DeviceState | None = None
    base_channel_index: int | None = None
    # The base clip was pushed during a notification, and has not shown yet.
    base_waits: bool = False
    brightness_due: int | None = None
    # Counts ordinary pushes.
    pushes: int = 0


class Board:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        self._folder = folder
        self._locks: dict[str, BaseFileLock] = {}
        self._turns = SharedLock(folder / "turn", _SECONDS_FOR_A_TURN)
        # With the disk full, this process goes on from memory.
        self._unwritten: Record | None = None
        self._unwritten_clips: dict[str, Clip] = {}

    def turn(self) -> contextlib.AbstractAsyncContextManager[None]:
        """The sole right to change the panel and the record."""
        return self._turns.held()

    def read(self) -> Record:
        return self._unwritten or self._load("record.json", Record) or Record()

    def update(self, **changes: object) -> None:
        """Only during a turn."""
        before = self.read()
        record = before.model_copy(update=changes)
        if record == before:
            return
        self._unwritten = record
        with contextlib.suppress(OSError):
            write_atomically(self._folder / "record.json", record.model_dump_json().encode())
            self._unwritten = None
            if before.base_clip not in (None, record.base_clip):
                (self._folder / f"{before.base_clip}.clip").unlink()

    def keep(self, clip: Clip) -> str:
        """Store a clip, for the next `update` to name as the base."""
        digest = digest_of(clip)
        header = _CLIP_HEADER.pack(len(clip), clip.height, clip.width, clip.delay_ms)
        try:
            write_atomically(self._folder / f"{digest}.clip", header + clip.frames.tobytes())
        except OSError:
            self._unwritten_clips = {digest: clip}
        return digest

    def clip(self, digest: str | None) -> Clip | None:
        try:
            data = (self._folder / f"{digest}.clip").read_bytes()
            count, height, width, delay_ms = _CLIP_HEADER.unpack_from(data)
            pixels = np.frombuffer(data, np.uint8, offset=_CLIP_HEADER.size)
            return Clip(pixels.reshape(count, height, width, 3), delay_ms)
        except (OSError, ValueError, struct.error):
            return self._unwritten_clips.get(digest or "")

    def holds(self, role: Role) -> bool:
        return self._lock(role).is_locked

    def claim(self, role: Role) -> bool:
        if self.holds(role):
            return True
        with self._lock("roles"):
            if not self._try(role):
                return False
            self._request_file(role).unlink(missing_ok=True)
            self._report_file(role).write_bytes(b"")
        return True

    def release(self, role: Role) -> None:
        if self.holds(role):
            with contextlib.suppress(OSError):
                self._report_file(role).unlink()
            self._lock(role).release()

    def taken(self, role: Role) -> bool:
        """Whether any process has the role."""
        if self.holds(role):
            return True
        if not self._report_file(role).exists():
            return False
        # Its holder may have been killed. The only way to look at a lock is to take it, which
        # nobody else must see.
        with self._lock("roles"):
            free = self._try(role)
            self.release(role)
        return not free

    def publish(self, role: Role, report: BaseModel) -> None:
        if self.holds(role) and report != self._load(f"{role}.json", type(report)):
            write_atomically(self._report_file(role), report.model_dump_json().encode())

    def report(self, role: Role, kind: type[ModelT]) -> ModelT | None:
        return self._load(f"{role}.json", kind) if self.taken(role) else None

    def ask_to_end(self, role: Role) -> None:
        self._request_file(role).touch()

    def asked_to_end(self, role: Role) -> bool:
        return self.taken(role) and self._request_file(role).exists()

    def take_request_to_end(self, role: Role) -> bool:
        """Whether its holder, this process, has been asked to. The asker sees that it was heard."""
        asked = self.holds(role) and self.asked_to_end(role)
        if asked:
            self._request_file(role).unlink(missing_ok=True)
        return asked

    def _request_file(self, role: Role) -> Path:
        return self._folder / f"{role}.end"

    def _report_file(self, role: Role) -> Path:
        return self._folder / f"{role}.json"

    def _load(self, name: str, kind: type[ModelT]) -> ModelT | None:
        try:
            return kind.model_validate_json((self._folder / name).read_bytes())
        except (OSError, ValidationError):
            return None

    def _lock(self, name: str) -> BaseFileLock:
        if name not in self._locks:
            self._locks[name] = FileLock(self._folder / f"{name}.lock", thread_local=False)
        return self._locks[name]

    def _try(self, name: str) -> bool:
        try:
            self._lock(name).acquire(blocking=False)
        except Timeout:
            return False
        return True


def digest_of(clip: Clip) -> str:
    pace = clip.delay_ms if len(clip) > 1 else 0
    digest = hashlib.sha256(f"{clip.frames.shape} {pace}".encode())
    digest.update(np.ascontiguousarray(clip.frames).data)
    return digest.hexdigest()[:32]
