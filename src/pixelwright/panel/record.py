"""What this user's processes know about one device, and the turns that they take with it.

A device cannot be asked what it shows. A dashboard may run in one process while notifications come
from others, so what shows and what to go back to are kept in files.
"""

import asyncio
import contextlib
import functools
import hashlib
import os
import re
import tempfile
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator
from pathlib import Path
from typing import Literal

import numpy as np
from platformdirs import user_state_path
from pydantic import ConfigDict, ValidationError

from pixelwright.files import write_atomically
from pixelwright.models import CamelResult
from pixelwright.panel.locks import SharedLock
from pixelwright.panel.state import DeviceState, Light
from pixelwright.pixels.clip import Clip

Cover = Literal["playlist", "notification"]

_SECONDS_IN_LINE = 180


class StoredClip(CamelResult):
    """Describes the RGB bytes in a file beside the record."""

    model_config = ConfigDict(extra="ignore", allow_inf_nan=False, frozen=True)

    frames: int = 0
    # The width, and the height too unless that is given.
    size: int = 0
    height: int | None = None
    delay_ms: int = 100
    digest: str | None = None


class RecordEntry(StoredClip):
    """Its clip is the last that was sent.

    It has no `frames` once it is known not to show, and no `digest` either if nobody knows what
    shows, as when a push stopped half way.
    """

    version: Literal[1] = 1
    # Unix time at which the last push ended.
    sent_at: float = 0
    # Whether an animation of ours may still be playing.
    looping: bool = False
    # As the device reported it after the last push.
    mode: int | None = None
    # What lies over the base, if anything.
    cover: Cover | None = None
    # What a cover gives way to: a clip of ours, else what the device showed by itself.
    base_clip: StoredClip | None = None
    base_state: DeviceState | None = None
    base_mode: int | None = None
    # The base clip was pushed during a notification, and has not shown yet.
    base_waits: bool = False
    # What to put back, while a cover or a schedule has changed it.
    brightness_due: int | None = None
    screen_due: bool | None = None
    # What was set in its place.
    set_light: Light = Light()
    # What the notification that shows asks for.
    notification_light: Light = Light()
    # What the owner chose while a schedule ran.
    chosen_light: Light = Light()
    # Counts ordinary pushes.
    pushes: int = 0

    @property
    def is_borrowed(self) -> bool:
        """Whether there is anything to put back."""
        return any(part is not None for part in (self.cover, self.brightness_due, self.screen_due))


# A process that waits reads its records several times a second, and they seldom change.
@functools.lru_cache(maxsize=16)
def _parse_entry(data: bytes) -> RecordEntry:
    return RecordEntry.model_validate_json(data)


@functools.lru_cache(maxsize=64)
def _beside(stem: Path, ending: str) -> Path:
    return Path(f"{stem}{ending}")


class DeviceRecord:
    """Records with the same key are one record, in any process. Without a key it is private.

    Finding the key may take a name lookup, so await `open`, or take a turn, before anything else.
    """

    def __init__(
        self, find_key: Callable[[], Awaitable[str]] | None, interval: float, patience: float
    ) -> None:
        # Once it is open.
        self.key: str | None = None
        self._find_key = find_key
        self._interval = interval
        self._patience = patience
        self._opening = asyncio.Lock()
        self._stem: Path | None = None
        self._private = contextlib.ExitStack()
        # With the disk full, this process goes on from memory.
        self._unwritten: RecordEntry | None = None
        self._clips: dict[str, tuple[StoredClip, Clip]] = {}

    async def open(self) -> None:
        async with self._opening:
            if self._stem is None:
                self.key = await self.present_key()
                self._stem = self._locate(self.key)
                self._turn = SharedLock(self.path("-talk"), self._patience)
                self._line = SharedLock(self.path("-pace"), _SECONDS_IN_LINE + self._interval)

    async def present_key(self) -> str | None:
        """The key that a new process would find. It changes when a host name's address does."""
        return await self._find_key() if self._find_key else None

    def close(self) -> None:
        self._private.close()

    def path(self, ending: str) -> Path:
        assert self._stem is not None, "The record is not open."
        return _beside(self._stem, ending)

    @contextlib.asynccontextmanager
    async def turn(self) -> AsyncIterator[None]:
        """The sole right to talk to the device and to change the record."""
        await self.open()
        async with self._turn.held():
            yield

    @contextlib.asynccontextmanager
    async def first_in_line(self) -> AsyncIterator[None]:
        """The right to choose the next picture. It holds up no command of another kind."""
        await self.open()
        async with self._line.held():
            yield

    @contextlib.asynccontextmanager
    async def paced_turn(self) -> AsyncIterator[None]:
        """A turn for a push, once the interval since the last has passed."""
        async with self.first_in_line():
            # Capped, since the clock may have been set back.
            wait = min(self._interval, self.read().sent_at + self._interval - time.time())
            if wait > 0:
                await asyncio.sleep(wait)
            async with self.turn():
                yield

    def read(self) -> RecordEntry:
        try:
            return self._unwritten or _parse_entry(self.path(".json").read_bytes())
        except (OSError, ValidationError):
            return RecordEntry()

    async def update(self, **changes: object) -> None:
        if (entry := self.read()) != entry.model_copy(update=changes):
            async with self.turn():
                self._write(**changes)

    @contextlib.contextmanager
    def sending(self, clip: Clip) -> Iterator[None]:
        """Within a turn. However it ends, cancelled too, the interval to the next starts then."""
        looping = len(clip) > 1
        # Until it is whole, either the old picture or the new may show.
        self._write(frames=0, digest=None, mode=None, looping=looping or self.read().looping)
        changes: dict[str, object] = {}
        try:
            yield
            changes = dict(self._store(".rgb", clip), looping=looping)
        finally:
            self._write(**changes, sent_at=time.time())

    def clip(self) -> Clip | None:
        """What shows, whichever process sent it."""
        return self._load(".rgb", self.read())

    def base_clip(self) -> Clip | None:
        return self._load("-base.rgb", self.read().base_clip)

    async def set_base(self, clip: Clip | None, **changes: object) -> None:
        """When first in line."""
        await self.update(base_clip=clip and self._store("-base.rgb", clip), **changes)

    def _write(self, **changes: object) -> None:
        self._unwritten = self.read().model_copy(update=changes)
        with contextlib.suppress(OSError):
            write_atomically(self.path(".json"), self._unwritten.model_dump_json().encode())
            self._unwritten = None

    def _store(self, ending: str, clip: Clip) -> StoredClip:
        stored = StoredClip(
            frames=len(clip),
            size=clip.width,
            height=clip.height,
            delay_ms=clip.delay_ms,
            digest=digest_of(clip),
        )
        self._clips[ending] = stored, clip
        with contextlib.suppress(OSError):
            write_atomically(self.path(ending), clip.frames.tobytes())
        return stored

    def _load(self, ending: str, stored: StoredClip | None) -> Clip | None:
        if stored is None or not stored.frames:
            return None
        if (ours := self._clips.get(ending)) and ours[0].digest == stored.digest:
            return ours[1]
        shape = (stored.frames, stored.height or stored.size, stored.size, 3)
        try:
            clip = Clip(np.fromfile(self.path(ending), np.uint8).reshape(shape), stored.delay_ms)
        except (OSError, ValueError):
            return None
        # A writer whose disk was full has left an older picture there.
        return clip if stored.digest in (None, digest_of(clip)) else None

    def _locate(self, key: str | None) -> Path:
        if key:
            folder = user_state_path("pixelwright", appauthor=False) / "panels"
            # With a read-only home, a process still works alone.
            with contextlib.suppress(OSError):
                folder.mkdir(parents=True, exist_ok=True, mode=0o700)
                if os.access(folder, os.W_OK):
                    return folder / key
        private = tempfile.TemporaryDirectory(prefix="pixelwright-", ignore_cleanup_errors=True)
        return Path(self._private.enter_context(private), "panel")


def device_key(host: str, port: int | None) -> str:
    """A file name for the device at that address."""
    return re.sub(r"[^\w.-]", "_", (host if port is None else f"{host}_{port}").lower())[-100:]


def digest_of(clip: Clip) -> str:
    pace = clip.delay_ms if len(clip) > 1 else 0
    digest = hashlib.sha256(f"{clip.frames.shape} {pace}".encode())
    digest.update(np.ascontiguousarray(clip.frames).data)
    return digest.hexdigest()[:32]
