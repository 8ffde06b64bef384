"""An iCalendar file's coming events, with their repeats, exceptions and zones worked out."""

import re
from collections import defaultdict
from datetime import UTC, date, datetime, time, timedelta
from typing import Any

import icalendar
import recurring_ical_events

from pixelwright.errors import InvalidArguments
from pixelwright.files import decode_text

# A busy calendar gives enough events within the first of these.
_DAYS_AHEAD = (1, 8, 32, 368)
# Covers a whole day, and any difference between zones.
_MARGIN = timedelta(days=2)
_UNKNOWN_ZONE = "X-UNKNOWN-ZONE"
_LAST_DAY = date(2999, 1, 1)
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
        _tell_apart(calendar.walk("VEVENT"))
        calendar.subcomponents = [
            part
            for part in calendar.subcomponents
            if part.name != "VEVENT" or _may_come(part, start)
        ]
        for event in calendar.walk("VEVENT"):
            _prepare(event)
    queries = [recurring_ical_events.of(calendar) for calendar in calendars]
    events: list[Any] = []
    for days in _DAYS_AHEAD:
        events = [
            event
            for query in queries
            for event in query.between(start - _MARGIN, start + timedelta(days=days))
            if str(event.get("STATUS", "")).upper() != "CANCELLED" and _local(_end(event)) >= start
        ]
        if sum(_local(event.start) >= start for event in events) >= most:
            break
    events.sort(key=lambda event: (_local(event.start), _local(event.end), _title(event)))
    return [_as_data(event) for event in events[:most]]


def _tell_apart(events: list[Any]) -> None:
    """Some programs give every event the same UID, and the library would keep only one."""
    by_uid = defaultdict(list)
    for event in events:
        by_uid[str(event.get("UID"))].append(event)
    for uid, group in by_uid.items():
        is_revised = len({str(event.get("SEQUENCE")) for event in group}) > 1
        if not (is_revised or any("RECURRENCE-ID" in event for event in group)):
            for event in group:
                begins = event["DTSTART"].to_ical() if "DTSTART" in event else b""
                event["UID"] = f"{uid} {begins!r} {_title(event)}"


def _may_come(event: Any, start: datetime) -> bool:
    """Years of past events would be most of the work, and a flaw in one of them is no matter."""
    if "DTSTART" not in event:
        return False
    # A revision may have moved a coming event into the past.
    if event.get("SEQUENCE") or any(name in event for name in ("RRULE", "RDATE", "RECURRENCE-ID")):
        return True
    try:
        return _local(event.end) > start - _MARGIN
    except (ValueError, OverflowError, OSError):
        return True


def _prepare(event: Any) -> None:
    """Refuse what the libraries would pass over, and so show at a wrong time or not at all."""
    subject = f"the event `{_title(event)}`"
    for name, problem in event.errors:
        if name in ("DTSTART", "DTEND", "DURATION", "RRULE", "RDATE", "EXDATE", "RECURRENCE-ID"):
            raise InvalidArguments(f"{subject} has a bad {name} ({problem})")
    zone, begins = event["DTSTART"].params.get("TZID"), event["DTSTART"].dt
    if zone and isinstance(begins, datetime) and begins.tzinfo is None:
        event[_UNKNOWN_ZONE] = zone
    for rule in event.rrules:
        if "SECONDLY" in rule.get("FREQ", ()):
            raise InvalidArguments(f"{subject} repeats by the second")
        [until] = rule.get("UNTIL", [None])
        # A bare last day counts whole.
        if isinstance(begins, datetime) and until and not isinstance(until, datetime):
            last = datetime.combine(min(until, _LAST_DAY), time(23, 59, 59), begins.tzinfo)
            rule["UNTIL"] = [last.astimezone(UTC) if last.tzinfo else last]


def _as_data(event: Any) -> dict[str, Any]:
    if zone := event.get(_UNKNOWN_ZONE):
        raise InvalidArguments(f"the event `{_title(event)}` is in the unknown time zone `{zone}`")
    return {
        "title": _title(event),
        "start": _written(event.start),
        "end": _written(_end(event)),
        "allDay": not isinstance(event.start, datetime),
        "location": str(event.get("LOCATION", "")),
    }


def _end(event: Any) -> date:
    """Some programs end a one-day event on its own day, not on the next."""
    end: date = event.end
    return end if isinstance(end, datetime) else max(end, event.start + timedelta(days=1))


def _title(event: Any) -> str:
    return str(event.get("SUMMARY", ""))


def _local(moment: date) -> datetime:
    exact = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return exact.astimezone()


def _written(moment: date) -> str:
    return (moment.astimezone() if isinstance(moment, datetime) else moment).isoformat()
