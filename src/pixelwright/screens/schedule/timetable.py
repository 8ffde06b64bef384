"""Which entry of a schedule is in force. It is worked out from the time, so none can be missed."""

from collections.abc import Sequence
from datetime import datetime, time, timedelta

from pixelwright.panel.state import Light
from pixelwright.screens.schedule.requests import WEEK, ScheduleEntry

_LONGEST_REPEAT = timedelta(hours=2)


class Timetable:
    """Times are the wall clock's. One that summer time skips falls due when the clock jumps."""

    def __init__(self, entries: Sequence[ScheduleEntry]) -> None:
        self._entries = entries
        self._switches = any(entry.screen for entry in entries)
        self._furthest: datetime | None = None

    def light(self, now: datetime) -> Light:
        """An entry keeps the brightness before it, and turns the screen on unless it says off."""
        wall = self._wall_time(now)
        past = [(at, entry) for at, entry in self._around(wall) if at <= wall][::-1]
        if not past:
            return Light()
        levels = (entry.brightness for _, entry in past if entry.brightness is not None)
        since, latest = past[0]
        return Light(
            brightness=next(levels, None),
            screen_on=latest.screen != "off" if self._switches else None,
            since=since.isoformat(),
        )

    def seconds_until_change(self, now: datetime) -> float | None:
        """Supposing that the clocks do not change first."""
        wall = now.replace(tzinfo=None)
        return next(
            ((at - wall).total_seconds() for at, _ in self._around(wall) if at > wall), None
        )

    def _around(self, wall: datetime) -> list[tuple[datetime, ScheduleEntry]]:
        """From a week before to a week after, in order. Of two at one time, the later wins."""
        days = [wall.date() + timedelta(days=offset) for offset in range(-7, 8)]
        moments = [
            (datetime.combine(day, time.fromisoformat(entry.at)), entry)
            for day in days
            for entry in self._entries
            if entry.days is None or WEEK[day.weekday()][:3] in entry.days
        ]
        return sorted(moments, key=lambda moment: moment[0])

    def _wall_time(self, now: datetime) -> datetime:
        """It stands still through the hour that repeats in autumn, so no entry is undone."""
        wall, furthest = now.replace(tzinfo=None), self._furthest
        if furthest and now > furthest:
            reached = furthest.replace(tzinfo=None)
            if wall < reached <= wall + _LONGEST_REPEAT:
                return reached
        self._furthest = now
        return wall
