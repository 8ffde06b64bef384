"""Made-up replies for the screens to start from, each in the shape that its service sends."""

import random
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from urllib.parse import quote

from pixelwright.models import JsonObject

_COVER = (
    "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 8 8'><path fill='indigo' d='M0 0h8v8H0'/>"
    "<path fill='deeppink' d='M0 3h8v2H0' opacity='.6'/><circle fill='orange' cx='4' cy='4' r='2'/>"
    "<path fill='navy' d='M0 5l2-2 2 2 2-1 2 1v3H0'/>"
    "<path stroke='gold' stroke-width='.3' d='M2.5 6h3M3.3 7h1.4'/></svg>"
)


def _stamp(time: datetime) -> str:
    return time.isoformat(timespec="seconds")


def _forecast(now: datetime) -> JsonObject:
    daily = {
        "time": [str(now.date() + timedelta(days)) for days in range(5)],
        "weather_code": [2, 0, 61, 95, 3],
        "temperature_2m_max": [22.4, 25.1, 18.2, 16.6, 20.3],
        "temperature_2m_min": [12.1, 14.3, 11.2, 9.4, 10.8],
    }
    current = {"temperature_2m": 21.3, "weather_code": 2, "is_day": 1}
    return {"weather": {"value": {"current": current, "daily": daily}}}


def _now_playing(now: datetime) -> JsonObject:
    attributes = {
        "media_title": "Low Sun",
        "media_artist": "Night Ferry",
        "media_duration": 214,
        "media_position": 83,
        "media_position_updated_at": _stamp(now),
        "entity_picture": "data:image/svg+xml," + quote(_COVER, safe=" '/=:"),
    }
    return {"player": {"value": {"state": "playing", "attributes": attributes}}}


def _departures(now: datetime) -> JsonObject:
    departures = [
        {
            "when": _stamp(now + timedelta(minutes=minutes)),
            "delay": delay,
            "direction": direction,
            "line": {"name": line, "product": product},
        }
        for line, product, direction, minutes, delay in (
            ("U2", "subway", "Pankow", 2, 0),
            ("S5", "suburban", "Westkreuz", 4, 0),
            ("M4", "tram", "Falkenberg", 7, 180),
            ("100", "bus", "Zoo", 9, None),
            ("U8", "subway", "Wittenau", 12, 0),
            ("S9", "suburban", "Spandau", 16, 0),
        )
    ]
    return {"stop": {"value": {"departures": departures}}}


def _calendar(now: datetime) -> JsonObject:
    hour = now.replace(minute=0, second=0).astimezone(UTC)
    starts = {
        "Dentist": f":{hour + timedelta(hours=2):%Y%m%dT%H%M%SZ}",
        "Band practice": f":{hour + timedelta(days=1, minutes=30):%Y%m%dT%H%M%SZ}",
        "Bin day": f";VALUE=DATE:{now + timedelta(days=3):%Y%m%d}",
    }
    events = "".join(
        f"BEGIN:VEVENT\nUID:{number}\nSUMMARY:{title}\nDTSTART{start}\nEND:VEVENT\n"
        for number, (title, start) in enumerate(starts.items())
    )
    return {"agenda": {"format": "ics", "value": f"BEGIN:VCALENDAR\n{events}END:VCALENDAR\n"}}


def _news(now: datetime) -> JsonObject:
    titles = (
        "Night trains return to the coast in May",
        "Comet visible at dawn all this week",
        "City plants ten thousand new trees",
    )
    items = "".join(f"<item><title>{title}</title></item>" for title in titles)
    feed = f"<rss version='2.0'><channel><title>Daily News</title>{items}</channel></rss>"
    return {"news": {"format": "feed", "value": feed}}


def _sensors(now: datetime) -> JsonObject:
    states = [
        {
            "entity_id": f"sensor.{entity}",
            "state": state,
            "attributes": {"friendly_name": name, "unit_of_measurement": unit},
        }
        for entity, name, state, unit in (
            ("living_room_temperature", "Living room", "21.46", "°C"),
            ("bathroom_humidity", "Bathroom", "58", "%"),
            ("solar_power", "Solar roof", "3.4", "kW"),
            ("car_battery", "Car", "82", "%"),
        )
    ]
    return {"states": {"value": states}}


def _builds(now: datetime) -> JsonObject:
    endings = {2: "failure", 3: "failure", 7: "cancelled", 11: "failure"}
    runs = [
        {"run_number": 128 - age, "head_branch": "main", "conclusion": endings.get(age, "success")}
        for age in range(16)
    ]
    return {"builds": {"value": {"workflow_runs": runs}}}


def _contributions(now: datetime) -> JsonObject:
    # Weeks start on Sunday, and the last ends today.
    counts = random.Random(5).choices((0, 0, 1, 2, 4, 6, 9), k=31 * 7 + now.isoweekday() % 7 + 1)
    days = [{"contributionCount": count} for count in counts]
    weeks = [{"contributionDays": days[start : start + 7]} for start in range(0, len(days), 7)]
    calendar = {"contributionCalendar": {"totalContributions": sum(counts), "weeks": weeks}}
    viewer = {"login": "you", "contributionsCollection": calendar}
    return {"github": {"value": {"data": {"viewer": viewer}}}}


def _gauge(now: datetime) -> JsonObject:
    metrics = "node_memory_MemTotal_bytes 1.6e+10\nnode_memory_MemAvailable_bytes 5.8e+09\n"
    return {"node": {"format": "prometheus", "value": metrics}}


# What stands in for each screen's sources.
SAMPLES: dict[str, Callable[[datetime], JsonObject]] = {
    "clock": lambda now: {},
    "forecast": _forecast,
    "now-playing": _now_playing,
    "departures": _departures,
    "calendar": _calendar,
    "news": _news,
    "sensors": _sensors,
    "builds": _builds,
    "contributions": _contributions,
    "gauge": _gauge,
}
