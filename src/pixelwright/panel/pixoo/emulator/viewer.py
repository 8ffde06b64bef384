"""The page that shows the emulated panel, and what it reads."""

import base64
import json
import zlib
from dataclasses import dataclass
from importlib.resources import files
from itertools import islice
from urllib.parse import parse_qs

from pixelwright.models import JsonObject
from pixelwright.panel.pixoo.commands import CHANNELS
from pixelwright.panel.pixoo.emulator.device import EmulatedPixoo, LoggedCommand
from pixelwright.panel.pixoo.emulator.screen import look_at
from pixelwright.pixels.write.png import encode_png

_RECORDS_SHOWN = 14
_LARGEST_SCALE = 16
_FILES = {
    "/": ("index.html", "text/html; charset=utf-8"),
    "/viewer.css": ("viewer.css", "text/css; charset=utf-8"),
    "/viewer.js": ("viewer.js", "text/javascript; charset=utf-8"),
}


@dataclass(frozen=True)
class Page:
    status: int
    body: bytes
    content_type: str = "text/plain; charset=utf-8"


def page_at(device: EmulatedPixoo, target: str) -> Page:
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


def _frame(device: EmulatedPixoo, frame: str | None, scale: str) -> Page:
    try:
        number, times = None if frame is None else int(frame), int(scale)
    except ValueError:
        number, times = None, 0
    if not 1 <= times <= _LARGEST_SCALE:
        return Page(400, b"`frame` should be a whole number, and `scale` one from 1 to 16.\n")
    return Page(200, encode_png(look_at(device, number).pixels, times), "image/png")


def _state(device: EmulatedPixoo, have: str | None) -> JsonObject:
    """Pixels are left out if the page says that it has them."""
    view = look_at(device)
    pixels = view.pixels.tobytes()
    checksum = str(zlib.crc32(pixels))
    latest = islice(reversed(device.records), _RECORDS_SHOWN)
    return {
        "size": device.size,
        "dialect": device.dialect.name,
        "showing": view.label,
        "channel": (*CHANNELS, "black")[device.channel],
        "brightness": device.brightness,
        "screenOn": device.screen_on,
        "clockId": device.clock_id,
        "pictures": device.pictures,
        "faults": sorted(device.faults),
        "commands": [_record(record, device.now()) for record in latest],
        "changesInMs": view.changes_in_ms,
        "checksum": checksum,
        "pixels": None if have == checksum else base64.b64encode(pixels).decode("ascii"),
    }


def _record(record: LoggedCommand, now: float) -> JsonObject:
    return {
        "command": record.command,
        "fields": record.fields,
        "note": record.note,
        "secondsAgo": int(now - record.at),
    }
