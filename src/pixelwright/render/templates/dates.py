"""Dates that a template reads and prints alike on every system.

Python leaves `strftime` to the C library. People write GNU's forms, such as `%-d` and `%l`, which
Windows refuses and macOS knows only in part.
"""

import re
import sys
from datetime import UTC, date, datetime, time, timedelta, timezone
from typing import Any, Self
from zoneinfo import ZoneInfo

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_FIELD = re.compile(r"%([-_0^#]*)(\d*)[EO]?(:z|[A-Za-z%])")
_DIGITS = dict.fromkeys("CdegHIklmMSUVWy", 2) | dict.fromkeys("GsuwY", 1) | {"j": 3}
# The same numbers as their partners, padded with spaces.
_SPACED = {"e": "d", "k": "H", "l": "I"}
_WORDS = frozenset("aAbBcDfFhnprRtTxXzZ%")
# Eight digits are a date, as calendars write it.
_UNIX_TIME = re.compile(r"(?!\d{8}$)-?\d+(\.\d+)?")
# As seconds, this would be past the year 5000; as milliseconds it is in 1973.
_LEAST_MILLISECONDS = 1e11
_DATE_ALONE = re.compile(r"\d{4}-?(\d\d-?\d\d|W\d\d(-?\d)?)")


class Day(date):
    def strftime(self, format: str) -> str:
        return CallableTime.combine(self, time()).strftime(format)


class CallableTime(datetime):
    """Also callable, since Home Assistant's templates write `now()`."""

    def __call__(self) -> Self:
        return self

    @classmethod
    def at(cls, moment: datetime) -> Self:
        return cls.combine(moment.date(), moment.timetz())

    def date(self) -> Day:
        return Day(self.year, self.month, self.day)

    def strftime(self, format: str) -> str:
        return _FIELD.sub(self._field, format)

    def _field(self, found: re.Match[str]) -> str:
        flags, width, letter = found[1], int(found[2] or 0), found[3]
        padding = flags.replace("^", "").replace("#", "")[-1:]
        if letter in _DIGITS:
            padding = padding or ("_" if letter in (*_SPACED, "s") else "0")
            width = max(width, 0 if padding == "-" else _DIGITS[letter])
            text = str(self._number(letter))
        elif (word := self._word(letter)) is not None:
            text = _cased(word, letter, flags)
        else:
            return found[0]
        return text.rjust(width, "0" if padding == "0" else " ")

    def _number(self, letter: str) -> int:
        if letter == "s":
            return int(self.timestamp())
        return int(super().strftime("%" + _SPACED.get(letter, letter)))

    def _word(self, letter: str) -> str | None:
        if letter == ":z":
            return re.sub(r"(?<=\d\d)(?=(\d\d)+$)", ":", super().strftime("%z"))
        if letter == "P":
            return super().strftime("%p")
        return super().strftime("%" + letter) if letter in _WORDS else None


def _cased(word: str, letter: str, flags: str) -> str:
    if letter == "P" or ("#" in flags and letter in "pZ"):
        return word.lower()
    return word.upper() if "^" in flags or ("#" in flags and letter in "aAbBh") else word


def _read(value: Any, zone: str | None) -> datetime:
    text = str(value).strip()
    if isinstance(value, int | float) or _UNIX_TIME.fullmatch(text):
        count = float(value)
        return _EPOCH + timedelta(
            seconds=count / (1000 if abs(count) >= _LEAST_MILLISECONDS else 1)
        )
    if value is None:
        raise ValueError("`as_datetime` was given null")
    moment = datetime.fromisoformat(text)
    # A day is the same day everywhere.
    return moment.replace(tzinfo=ZoneInfo(zone)) if zone and _DATE_ALONE.fullmatch(text) else moment


def as_datetime(value: Any, zone: str | None = None) -> CallableTime:
    """ISO 8601 text, Unix time or `now`, in a named time zone or else the local one."""
    moment = value if isinstance(value, datetime) else _read(value, zone)
    if sys.platform == "win32" and moment.year <= 1970:
        # Windows has no local time before 1970. The calendar repeats every 400 years.
        later = moment.replace(year=2000 + moment.year % 400).astimezone()
        local = timezone(later.utcoffset() or timedelta())
        moment = moment.replace(tzinfo=moment.tzinfo or local)
        return CallableTime.at(moment.astimezone(ZoneInfo(zone) if zone else local))
    return CallableTime.at(moment.astimezone(ZoneInfo(zone) if zone else None))
