"""The parts of requests that are about time."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, model_validator

from pixelwright.models import CamelRequest
from pixelwright.screens.saved.format import ScreenName

MAX_SECONDS = 24 * 3600
MAX_TURNS = 100
MAX_SCHEDULE_ENTRIES = 50
MAX_CONDITION_CHARACTERS = 2000
WEEK = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_GROUPS_OF_DAYS = {"weekdays": WEEK[:5], "weekend": WEEK[5:], "weekends": WEEK[5:]}

Seconds = Annotated[float, Field(ge=0.1, le=MAX_SECONDS)]


class Notify(CamelRequest):
    seconds: Seconds | None = None
    hold: bool = False
    beep: bool = False
    urgent: bool = False

    @model_validator(mode="after")
    def _check_length(self) -> Self:
        if self.hold == (self.seconds is not None):
            raise ValueError("give either `seconds` or `hold: true`")
        return self


class Turn(CamelRequest):
    """A saved screen's place in a playlist."""

    name: ScreenName
    seconds: Seconds = 15
    when: Annotated[str, Field(min_length=1, max_length=MAX_CONDITION_CHARACTERS)] | None = None


def _time_of_day(given: str) -> str:
    if not (found := re.fullmatch(r"([01]?[0-9]|2[0-3]):([0-5][0-9])(:00)?", given.strip())):
        raise ValueError("should be a time from 00:00 to 23:59, such as 22:30")
    return f"{found[1]:0>2}:{found[2]}"


def _days(given: list[str]) -> list[str]:
    """As `mon` to `sun`, in the week's order."""
    chosen: set[str] = set()
    for word in (word.strip().lower() for word in given):
        named = _GROUPS_OF_DAYS.get(word) or [day for day in WEEK if day.startswith(word)]
        if len(word) < 3 or not named:
            raise ValueError(f"{word[:20]!r} is not one of mon to sun, weekdays or weekends")
        chosen.update(named)
    return [day[:3] for day in WEEK if day in chosen]


class ScheduleEntry(CamelRequest):
    """How the panel is lit from a local time of day until the next entry."""

    at: Annotated[str, AfterValidator(_time_of_day)]
    days: Annotated[list[str], Field(min_length=1), AfterValidator(_days)] | None = None
    brightness: int | None = Field(None, ge=0, le=100)
    screen: Literal["on", "off"] | None = None

    @model_validator(mode="after")
    def _check_effect(self) -> Self:
        if self.brightness is None and self.screen is None:
            raise ValueError("give `brightness` or `screen`")
        return self


def _check_schedule(entries: list[ScheduleEntry]) -> list[ScheduleEntry]:
    if entries and all(entry.screen == "off" for entry in entries):
        raise ValueError('nothing turns the screen on again: add {"at": "07:00", "screen": "on"}')
    return entries


def _turn_or_name(given: object) -> object:
    return {"name": given} if isinstance(given, str) else given


Turns = Annotated[
    list[Annotated[Turn, BeforeValidator(_turn_or_name)]], Field(max_length=MAX_TURNS)
]
ScheduleEntries = Annotated[
    list[ScheduleEntry], Field(max_length=MAX_SCHEDULE_ENTRIES), AfterValidator(_check_schedule)
]


class Programme(CamelRequest):
    """All that a playlist is asked to do."""

    screens: Annotated[Turns, Field(min_length=1)]
    refresh_seconds: Seconds = 30
    schedule: ScheduleEntries = Field(default_factory=list)
