"""An iCalendar file's coming events, with their repeats, exceptions and zones worked out."""

import re
from datetime import date, datetime, time, timedelta
from typing import Any

import icalendar
import recurring_ical_events

from pixelwright.errors import InvalidArguments
from pixelwright.files import decode_text

# A busy calendar gives enough events within the first of these.
_DAYS_AHEAD = (2, 8, 32, 368)
_FOLD = re.compile(rb"\r?\n[ \t]")


def read_events(data: bytes, start: datetime, most: int) -> list[dict[str, Any]]:
    """The first `most` events that end after `start`, in this machine's zone."""
    # Some programs fold a line in the middle of a character.
    text = decode_text(data if b"\0" in data else _FOLD.sub(b"", data), "it").strip()
    if not text.upper().startswith("BEGIN:VCALENDAR"):
        raise InvalidArguments("it does not start with BEGIN:VCALENDAR")
    if not text.upper().endswith("END:VCALENDAR"):
        raise InvalidArguments("it is cut short")
    calendars = icalendar.Calendar.from_ical(text.encode(), multiple=True)
    for calendar in calendars:
        for event in calendar.walk("VEVENT"):
            _check(event)
    queries = [recurring_ical_events.of(calendar) for calendar in calendars]
    events: list[Any] = []
    for days in _DAYS_AHEAD:
        # The library takes a day to begin in the zone of these limits, whose offset may change.
        first, last = start - timedelta(hours=3), start + timedelta(days=days)
        events = [
            event
            for query in queries
            for event in query.between(first, last)
            if str(event.get("STATUS", "")).upper() != "CANCELLED" and _local(event.end) >= start
        ]
        if len(events) >= most:
            break
    events.sort(key=lambda event: (_local(event.start), _local(event.end), _title(event)))
    return [
        {
            "title": _title(event),
            "start": _written(event.start),
            "end": _written(event.end),
            "allDay": not isinstance(event.start, datetime),
            "location": str(event.get("LOCATION", "")),
        }
        for event in events[:most]
    ]


def _check(event: Any) -> None:
    """Refuse what the libraries would pass over, and so show at a wrong time or not at all."""
    subject = f"the event `{_title(event)}`"
    for name, problem in event.errors:
        if name in ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"):
            raise InvalidArguments(f"{subject} has a bad {name} ({problem})")
    if (begins := event.get("DTSTART")) is None:
        raise InvalidArguments(f"{subject} has no DTSTART")
    zone = begins.params.get("TZID")
    if zone and isinstance(begins.dt, datetime) and begins.dt.tzinfo is None:
        raise InvalidArguments(f"{subject} is in the unknown time zone `{zone}`")
    if any("SECONDLY" in rule.get("FREQ", ()) for rule in event.rrules):
        raise InvalidArguments(f"{subject} repeats by the second")


def _title(event: Any) -> str:
    return str(event.get("SUMMARY", ""))


def _local(moment: date) -> datetime:
    exact = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return exact.astimezone()


def _written(moment: date) -> str:
    return (moment.astimezone() if isinstance(moment, datetime) else moment).isoformat()
