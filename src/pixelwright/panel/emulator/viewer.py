"""The page that shows the emulated panel, and what it reads."""

import base64
import json
import zlib
from collections.abc import Iterator, Reversible
from dataclasses import dataclass
from importlib.resources import files
from itertools import islice
from typing import Protocol
from urllib.parse import parse_qs

from pixelwright.models import JsonObject
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.write.png import encode_png

_RECORDS_SHOWN = 14
_LARGEST_SCALE = 16
_OWN = ("viewer.css", "viewer.js")
_OF_THE_STUDIO = (
    *("shell/studio.css", "shell/dom.js", "shell/icons.js", "shell/mark.svg"),
    *("panels/leds.css", "panels/leds.js"),
)
# By their paths in the package.
_FILES = {
    "/": "panel/emulator/page/index.html",
    **{f"/{name}": f"panel/emulator/page/{name}" for name in _OWN},
    **{f"/{name}": f"web/studio/page/{name}" for name in _OF_THE_STUDIO},
}
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


@dataclass(frozen=True, eq=False)
class EmulatorView:
    pixels: Pixels
    # What it is, in a few words.
    label: str
    # When an animation moves on.
    changes_in_ms: int | None = None


@dataclass(frozen=True)
class LoggedCommand:
    """One request, for the page and for tests. Pixel data is left out of `fields`."""

    command: str
    fields: dict[str, object]
    at: float
    # What came of it, if not simply what it asked for.
    note: str = ""


class Viewed(Protocol):
    def look(self, frame: int | None = None) -> EmulatorView:
        """The LEDs now. `frame` picks that frame of an animation in place of the current one."""

    def describe(self) -> JsonObject:
        """What the page lists beside the LEDs."""


@dataclass(frozen=True)
class Page:
    status: int
    body: bytes
    content_type: str = "text/plain; charset=utf-8"


def page_at(device: Viewed, target: str) -> Page:
    path, _, query = target.partition("?")
    given = {name: values[-1] for name, values in parse_qs(query).items()}
    if file := _FILES.get(path):
        content_type = f"{_TYPES[file.rpartition('.')[2]]}; charset=utf-8"
        return Page(200, (files("pixelwright") / file).read_bytes(), content_type)
    if path == "/state.json":
        return Page(200, json.dumps(_state(device, given.get("have"))).encode(), "application/json")
    if path == "/frame.png":
        return _frame(device, given.get("frame"), given.get("scale", "1"))
    return Page(404, b"Not found. The panel is at / and its picture at /frame.png.\n")


def _frame(device: Viewed, frame: str | None, scale: str) -> Page:
    try:
        number, times = None if frame is None else int(frame), int(scale)
    except ValueError:
        number, times = None, 0
    if not 1 <= times <= _LARGEST_SCALE:
        return Page(400, b"`frame` should be a whole number, and `scale` one from 1 to 16.\n")
    return Page(200, encode_png(device.look(number).pixels, times), "image/png")


def _state(device: Viewed, have: str | None) -> JsonObject:
    """Pixels are left out if the page says that it has them."""
    view = device.look()
    pixels = view.pixels.tobytes()
    checksum = str(zlib.crc32(pixels))
    height, width = view.pixels.shape[:2]
    return {
        **device.describe(),
        "size": width,
        "width": width,
        "height": height,
        "showing": view.label,
        "changesInMs": view.changes_in_ms,
        "checksum": checksum,
        "pixels": None if have == checksum else base64.b64encode(pixels).decode("ascii"),
    }


def latest_commands(records: Reversible[LoggedCommand], now: float) -> list[JsonObject]:
    """For `describe`, newest first."""
    return [_record(record, now) for record in islice(_worth_listing(records), _RECORDS_SHOWN)]


def _worth_listing(records: Reversible[LoggedCommand]) -> Iterator[LoggedCommand]:
    """A question that was answered is listed once, or polling would push every refusal out."""
    asked = set()
    for record in reversed(records):
        if record.note or record.command not in asked:
            yield record
        if "/Get" in record.command and not record.note:
            asked.add(record.command)


def _record(record: LoggedCommand, now: float) -> JsonObject:
    return {
        "command": record.command,
        "fields": record.fields,
        "note": record.note,
        "secondsAgo": int(now - record.at),
    }
