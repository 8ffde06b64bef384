"""The data of the screens to start from, as it is on a bad day."""

import re

LONG = "Llanfairpwllgwyngyll via Wolverhampton, Machynlleth and a very long way round " * 3
NAMES = {
    "direction",
    "name",
    "media_title",
    "media_artist",
    "friendly_name",
    "head_branch",
    "login",
}
# What each service leaves out, or sends as null, in ordinary use.
NULL = {"when", "delay", "direction", "conclusion", "head_branch", "temperature_2m"}
ABSENT = {"media_title", "media_artist", "media_duration", "entity_picture", "friendly_name"}
ITEMS = r"BEGIN:VEVENT.*END:VEVENT\n|<item>.*</item>"


def empty(key, value):
    if isinstance(value, str):
        return re.sub(ITEMS, "", value, flags=re.S)
    return [] if isinstance(value, list) else {} if key == "attributes" else value


def long(key, value):
    if isinstance(value, str):
        return LONG if key in NAMES else re.sub("(?<=SUMMARY:)|(?<=<title>)", LONG, value)
    if key.startswith("temperature"):
        return [each - 40 for each in value] if isinstance(value, list) else value - 40
    return value * 100 if key in ("run_number", "totalContributions") else value


def missing(key, value):
    if key == "attributes":
        return {name: each for name, each in value.items() if name not in ABSENT}
    if key.startswith(("temperature_2m_", "weather_code")) and isinstance(value, list):
        return [value[0], None, *value[2:]]
    if isinstance(value, str) and key not in NULL:
        gone = re.sub(r"SUMMARY:.*\n|<title>.*?</title>", "", value).replace("5.8e+09", "NaN")
        return "unavailable" if key == "state" else gone
    return None if key in NULL else value


def changed(value, change, key=""):
    value = change(key, value)
    if isinstance(value, dict):
        return {name: changed(each, change, name) for name, each in value.items()}
    return [changed(each, change) for each in value] if isinstance(value, list) else value


def with_data(screen, change):
    """Only what a service sends is changed, and not the screen's own tables."""
    data = {
        name: source if source == screen.sources[name] else changed(source, change)
        for name, source in screen.arguments["data"].items()
    }
    return screen.arguments | {"data": data}
