"""Which of the processes that share a panel runs its playlist, or shows its notification."""

import contextlib
from functools import cached_property
from pathlib import Path
from typing import Generic, TypeVar

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError

from pixelwright.files import write_atomically
from pixelwright.panel.record import Cover, DeviceRecord

ReportT = TypeVar("ReportT", bound=BaseModel)


class Role(Generic[ReportT]):
    """A file lock, which the system releases however its holder ends, and its holder's report."""

    def __init__(self, record: DeviceRecord, name: Cover, kind: type[ReportT]) -> None:
        self.name = name
        self.held = False
        self._record = record
        self._kind = kind
        self._published: ReportT | None = None

    def claim(self) -> bool:
        if not self.held:
            with self._looking():
                if self._try():
                    self._path("end").unlink(missing_ok=True)
                    self._path("json").write_bytes(b"")
        return self.held

    def release(self) -> None:
        if self.held:
            with contextlib.suppress(OSError):
                self._path("json").unlink()
            self._lock.release()
            self.held, self._published = False, None

    def taken(self) -> bool:
        """Whether any process holds it."""
        if self.held or not self._path("json").exists():
            return self.held
        # Its holder may have been killed.
        with self._looking():
            free = self._try()
            self.release()
        return not free

    def publish(self, report: ReportT) -> None:
        if self.held and report != self._published:
            with contextlib.suppress(OSError):
                write_atomically(self._path("json"), report.model_dump_json().encode())
                self._published = report

    def report(self) -> ReportT | None:
        with contextlib.suppress(OSError, ValidationError):
            if self.taken():
                return self._kind.model_validate_json(self._path("json").read_bytes())
        return None

    def ask_to_end(self) -> None:
        self._path("end").touch()

    def asked_to_end(self) -> bool:
        return self.taken() and self._path("end").exists()

    def take_request_to_end(self) -> bool:
        """Whether its holder, this process, has been asked to. The asker sees that it was heard."""
        asked = self.held and self.asked_to_end()
        if asked:
            self._path("end").unlink(missing_ok=True)
        return asked

    def _looking(self) -> BaseFileLock:
        """The only way to look at a lock is to take it, which nobody else must see."""
        return FileLock(self._path("look.lock"))

    @cached_property
    def _lock(self) -> BaseFileLock:
        return FileLock(self._path("lock"), thread_local=False)

    def _try(self) -> bool:
        with contextlib.suppress(Timeout):
            self._lock.acquire(blocking=False)
            self.held = True
        return self.held

    def _path(self, ending: str) -> Path:
        return self._record.path(f"-{self.name}.{ending}")
