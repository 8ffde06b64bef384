"""The page that shows the emulated panel, and what it reads."""

import base64
import json
import zlib
from collections.abc import Reversible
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
_FILES = {
    "/": ("index.html", "text/html; charset=utf-8"),
    "/viewer.css": ("viewer.css", "text/css; charset=utf-8"),
    "/viewer.js": ("viewer.js", "text/javascript; charset=utf-8"),
}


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
    if path in _FILES:
        name, content_type = _FILES[path]
        return Page(200, (files(__package__) / "page" / name).read_bytes(), content_type)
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
    return [_record(record, now) for record in islice(reversed(records), _RECORDS_SHOWN)]


def _record(record: LoggedCommand, now: float) -> JsonObject:
    return {
        "command": record.command,
        "fields": record.fields,
        "note": record.note,
        "secondsAgo": int(now - record.at),
    }
