"""What a playlist or a notification says about itself, to its own process and to others."""

import logging
from datetime import datetime
from typing import Literal

from pixelwright.clock import Clock
from pixelwright.errors import PixelwrightError
from pixelwright.models import CamelResult
from pixelwright.panel.state import Light
from pixelwright.screens.schedule.requests import ScheduleEntry

logger = logging.getLogger("pixelwright.screens")

PROBLEMS_KEPT = 10
_LONGEST_MESSAGE = 400

# Its condition is false, its data is too old, or it cannot be drawn.
Skipped = Literal["when", "old", "failed"]


class Problem(CamelResult):
    # `panel`, or `screen NAME`.
    subject: str
    message: str
    times: int
    last_at: datetime


class StaleSource(CamelResult):
    screen: str
    source: str
    read_at: datetime
    problem: str
    age_seconds: int = 0


class TurnReport(CamelResult):
    name: str
    seconds: float
    when: str | None = None
    # Why, the last time that it was tried.
    skipped: Skipped | None = None


class RunningPlaylist(CamelResult):
    screens: list[TurnReport]
    refresh_seconds: float
    current: str | None
    # The id of the process that runs it.
    process: int
    schedule: list[ScheduleEntry] | None = None
    kept: bool | None = None


class PlaylistReport(RunningPlaylist):
    stale: list[StaleSource]
    errors: list[Problem]
    revision: str | None = None
    # Whether its first picture has been sent, or has failed.
    begun: bool = False
    # What its schedule says now.
    light: Light | None = None
    # When each source of the current screen was read.
    read_at: dict[str, datetime] | None = None

    def summary(self) -> RunningPlaylist:
        """The part that a status repeats."""
        return RunningPlaylist(
            **{name: getattr(self, name) for name in RunningPlaylist.model_fields}
        )


class NotificationReport(CamelResult):
    summary: str
    # None if it is held.
    seconds: float | None = None
    ends_at: datetime | None = None
    urgent: bool | None = None


class InterruptionReport(CamelResult):
    process: int
    # The one that shows, then those that wait.
    queue: list[NotificationReport]


class ProblemJournal:
    """The latest problems, each once however often it recurs."""

    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._problems: dict[tuple[str, str], Problem] = {}

    @property
    def problems(self) -> list[Problem]:
        return list(reversed(self._problems.values()))

    def record(self, subject: str, failure: Exception | str) -> None:
        crash = None if isinstance(failure, PixelwrightError | str) else failure
        # An unforeseen error's words could quote anything, so they go to the log alone.
        words = f"Internal error ({type(crash).__name__}); see the log." if crash else str(failure)
        message = words[:_LONGEST_MESSAGE]
        earlier = self._problems.pop((subject, message), None)
        if earlier is None:
            logger.warning("%s: %s", subject, message, exc_info=crash)
        self._problems[subject, message] = Problem(
            subject=subject,
            message=message,
            times=earlier.times + 1 if earlier else 1,
            last_at=self._clock.now().replace(microsecond=0),
        )
        if len(self._problems) > PROBLEMS_KEPT:
            del self._problems[next(iter(self._problems))]
