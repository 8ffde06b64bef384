"""Which of the user's processes runs a panel's playlist, shows its notification, or is the service.

These files are the one way in which processes meet.
"""

import asyncio
import contextlib
import time
from collections.abc import Callable
from functools import cache, cached_property
from pathlib import Path
from typing import Generic, TypeVar

from filelock import BaseFileLock, FileLock, Timeout
from pydantic import BaseModel, ValidationError

from pixelwright.errors import PanelBusy
from pixelwright.files import write_atomically

ReportT = TypeVar("ReportT", bound=BaseModel)

# How often a holder looks for what others ask: while a notification may change hands, and else.
SECONDS_BETWEEN_LOOKS = 0.2
SECONDS_BETWEEN_IDLE_LOOKS = 0.5
_SECONDS_FOR_AN_ANSWER = 20


def until_next_look(period: float) -> float:
    """In seconds. All who look do so together, since waking costs more than looking."""
    return period - time.monotonic() % period


class Role(Generic[ReportT]):
    """A file lock, which the system releases however its holder ends, and its holder's report."""

    def __init__(self, path: Callable[[str], Path], name: str, kind: type[ReportT]) -> None:
        """`path` gives the file whose name has a given ending."""
        self.name = name
        self.held = False
        # It is looked at several times a second, and making a path costs more than the look.
        self._path = cache(lambda ending: path(f"-{name}.{ending}"))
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

    async def ask_to_end(self) -> None:
        """Returns once its holder, another process, has heard."""
        self._path("end").touch()
        for _ in range(int(_SECONDS_FOR_AN_ANSWER / SECONDS_BETWEEN_LOOKS * 4)):
            await asyncio.sleep(SECONDS_BETWEEN_LOOKS / 4)
            if not self._asked_to_end():
                return
        raise PanelBusy(
            f"The process that runs the {self.name} does not answer.",
            hint="End that process; `status` names it.",
        )

    def take_request_to_end(self) -> bool:
        """Whether its holder, this process, has been asked to. The asker sees that it was heard."""
        asked = self.held and self._asked_to_end()
        if asked:
            self._path("end").unlink(missing_ok=True)
        return asked

    def _asked_to_end(self) -> bool:
        return self.taken() and self._path("end").exists()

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
