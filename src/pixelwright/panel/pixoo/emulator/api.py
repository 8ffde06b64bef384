"""The emulated panel's commands."""

import base64
import contextlib
import json
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from pixelwright.addresses import PIXOO_SIZES
from pixelwright.errors import InvalidColor
from pixelwright.models import JsonObject
from pixelwright.panel.emulator.viewer import LoggedCommand
from pixelwright.panel.pixoo.dialects import SECOND
from pixelwright.panel.pixoo.emulator.device import (
    HISTORY,
    DeviceText,
    EmulatedPixoo,
    Gadget,
)
from pixelwright.panel.pixoo.emulator.faults import DeviceFault
from pixelwright.panel.pixoo.emulator.gifs import fit_panel
from pixelwright.panel.pixoo.gif_host import MOST_URL_BYTES
from pixelwright.pixels.colors import WHITE, parse_color

# The device's one answer to anything that it does not like, unknown commands included.
ILLEGAL = "Request data illegal json"
_LARGEST = 2**31 - 1
_FIXED_SETTINGS = {
    "RotationFlag": 0,
    "ClockTime": 60,
    "GalleryTime": 60,
    "SingleGalleyTime": -1,
    "PowerOnChannelId": 0,
    "GalleryShowTimeFlag": 0,
    "Time24Flag": 1,
    "TemperatureMode": 0,
    "GyrateAngle": 0,
    "MirrorFlag": 0,
}


class Refused(Exception):
    """With the reason, which only the page shows."""


class Api:
    """A handler returns the fields of its reply, or a note for the record."""

    def __init__(self, device: EmulatedPixoo, fetch: Callable[[str], None]) -> None:
        self._device = device
        self._fetch = fetch
        self._handlers: dict[str, Callable[[JsonObject], JsonObject | str | None]] = {
            "Draw/SendHttpGif": self._frame,
            "Draw/ResetHttpGifId": lambda _: device.reset_ids(),
            "Draw/GetHttpGifId": self._picture_id,
            "Draw/SendHttpText": self._text,
            "Draw/SendHttpItemList": self._items,
            "Draw/ClearHttpText": lambda _: device.overlays.clear(),
            "Draw/CommandList": self._command_list,
            "Channel/SetIndex": lambda m: device.select_channel(_number(m, "SelectIndex", 0, 4)),
            "Channel/GetIndex": lambda _: {"SelectIndex": device.channel},
            "Channel/SetCustomPageIndex": lambda m: self._select(3, m, "CustomPageIndex", 2),
            "Channel/SetEqPosition": lambda m: self._select(2, m, "EqPosition"),
            "Channel/SetBrightness": self._brightness,
            "Channel/OnOffScreen": self._screen,
            "Channel/SetClockSelectId": self._clock_face,
            "Channel/GetClockInfo": self._clock_info,
            "Channel/GetAllConf": self._settings,
            "Device/PlayTFGif": self._play_gif,
            "Device/PlayBuzzer": self._beep,
            "Device/SysReboot": lambda _: device.restart(),
            "Tools/SetTimer": self._timer,
            "Tools/SetStopWatch": self._stopwatch,
            "Tools/SetScoreBoard": self._scoreboard,
            "Tools/SetNoiseStatus": self._noise,
        }

    def answer(self, message: JsonObject) -> JsonObject:
        command = message.get("Command")
        handler = self._handlers.get(command) if isinstance(command, str) else None
        reply: JsonObject = {self._device.dialect.code_key: 0}
        try:
            if handler is None:
                raise Refused("unknown command" if command else "not a JSON command")
            outcome = handler(message)
        except Refused as refusal:
            reply[self._device.dialect.code_key] = ILLEGAL
            outcome = f"refused: {refusal}"
        self.record(message, outcome if isinstance(outcome, str) else "")
        return {**reply, **outcome} if isinstance(outcome, dict) else reply

    def record(self, message: JsonObject, note: str) -> None:
        fields: dict[str, object] = {
            key[:40]: value[:600] if isinstance(value, str) else value
            for key, value in list(message.items())[:20]
            if key not in ("Command", "PicData", SECOND.code_key) and isinstance(value, str | int)
        }
        command = str(message.get("Command", "?"))[:60]
        self._device.records.append(LoggedCommand(command, fields, self._device.now(), note))

    def _has(self, fault: DeviceFault) -> bool:
        return fault in self._device.faults

    def _crash(self, cause: str) -> str:
        self._device.restart()
        return f"crashed: {cause}"

    def _frame(self, message: JsonObject) -> str:
        count = _number(message, "PicNum", 1)
        width = _number(message, "PicWidth", 16, self._device.size)
        try:
            data = base64.b64decode(message.get("PicData", ""))
        except (ValueError, TypeError):
            raise Refused("PicData is not base64") from None
        if (width, width) not in PIXOO_SIZES or len(data) != width * width * 3:
            raise Refused(f"PicData is not a frame of {width}x{width}")
        if count > 40 and self._has(DeviceFault.FRAME_LIMIT):
            return self._crash("more than 40 frames")
        pixels = np.frombuffer(data, np.uint8).reshape(width, width, 3)
        size = self._device.size
        garbled = self._has(DeviceFault.GARBLED_SMALL)
        return self._device.take_frame(
            np.resize(pixels, (size, size, 3)) if garbled else fit_panel(pixels, size),
            _number(message, "PicID", 0),
            _number(message, "PicOffset", 0, count - 1),
            count,
            _number(message, "PicSpeed", 0),
        )

    def _picture_id(self, message: JsonObject) -> JsonObject:
        if self._has(DeviceFault.NO_GIF_ID):
            raise Refused("unknown command")
        last = self._device.last_id
        return {"PicId": last if self._has(DeviceFault.LAST_ID) or not last else last + 1}

    def _text(self, message: JsonObject, most_ids: int = 19) -> str:
        words = message.get("TextString")
        if not isinstance(words, str) or len(words.encode("utf-8", "replace")) >= 512:
            raise Refused("TextString should be under 512 bytes")
        color = WHITE
        with contextlib.suppress(InvalidColor):
            color = parse_color(str(message.get("color")))
        rightwards = message.get("dir") == 1
        overlay = DeviceText(
            words[::-1] if rightwards and self._has(DeviceFault.REVERSED_TEXT) else words,
            _number(message, "x", 0),
            _number(message, "y", 0),
            _number(message, "TextWidth", 0, 64),
            color,
            _number({"speed": 0, **message}, "speed", 0),
            _number({"align": 1, **message}, "align", 1, 3),
            rightwards,
            self._device.now(),
        )
        text_id = _number(message, "TextId", 0, most_ids)
        if self._has(DeviceFault.FONT_CRASH) and not words.isascii():
            return self._crash("a character that the font lacks")
        if not self._device.has_uploaded_picture:
            return "ignored: no uploaded picture is showing"
        self._device.overlays[text_id] = overlay
        return ""

    def _items(self, message: JsonObject) -> str:
        notes = []
        for item in _objects(message, "ItemList"):
            kind = _number(item, "type", 1, 23)
            notes.append(
                self._text(item if kind == 22 else {**item, "TextString": f"<{kind}>"}, 39)
            )
        return max(notes, default="")

    def _command_list(self, message: JsonObject) -> None:
        if self._device.dialect is SECOND:
            raise Refused("this model has no CommandList")
        listed = _objects(message, "CommandList")
        frames = [item for item in listed if item.get("Command") == "Draw/SendHttpGif"]
        if frames and self._has(DeviceFault.LIST_FRAMES):
            frames[-1].update(PicNum=1, PicOffset=0)
            listed = [item for item in listed if item is frames[-1] or item not in frames]
        if any(item.get("Command") == "Draw/CommandList" for item in listed):
            raise Refused("a list within a list")
        if [item for item in listed if ILLEGAL in self.answer(item).values()]:
            raise Refused("one of its commands was")

    def _select(self, channel: int, message: JsonObject, key: str, most: int = _LARGEST) -> None:
        _number(message, key, 0, most)
        self._device.select_channel(channel)

    def _brightness(self, message: JsonObject) -> str:
        level = _number(message, "Brightness", 0, 100)
        if level > 90 and self._has(DeviceFault.BRIGHTNESS_CRASH):
            return self._crash("too bright for its power supply")
        self._device.brightness = level
        return ""

    def _screen(self, message: JsonObject) -> None:
        self._device.screen_on = bool(_number(message, "OnOff", 0, 1))

    def _clock_face(self, message: JsonObject) -> None:
        self._device.clock_id = _number(message, "ClockId", 0)
        self._device.select_channel(0)

    def _clock_info(self, message: JsonObject) -> JsonObject:
        return {"ClockId": self._device.clock_id, "Brightness": self._device.brightness}

    def _settings(self, message: JsonObject) -> JsonObject:
        return {
            "Brightness": self._device.brightness,
            "CurClockId": self._device.clock_id,
            "LightSwitch": int(self._device.screen_on),
            **_FIXED_SETTINGS,
        }

    def _play_gif(self, message: JsonObject) -> str:
        name = message.get("FileName")
        if self._has(DeviceFault.GIF_REFUSED) or not isinstance(name, str):
            raise Refused("no GIF can be played")
        if _number(message, "FileType", 0, 2) != 2:
            return "ignored: there is no memory card"
        if len(name.encode("utf-8", "replace")) > MOST_URL_BYTES:
            return self._crash(f"an address over {MOST_URL_BYTES} bytes")
        if self._has(DeviceFault.GIF_BLOCKED):
            return "not fetched: blocked"
        self._fetch(name)
        return ""

    def _beep(self, message: JsonObject) -> None:
        _number(message, "ActiveTimeInCycle", 0)
        _number(message, "OffTimeInCycle", 0)
        self._device.beeps.append(_number(message, "PlayTotalTime", 0))
        del self._device.beeps[:-HISTORY]

    def _timer(self, message: JsonObject) -> None:
        # Clients leave the time out when they stop it.
        message = {"Minute": 0, "Second": 0, **message}
        seconds = _number(message, "Minute", 0, 99) * 60 + _number(message, "Second", 0, 59)
        pace = -_number(message, "Status", 0, 1)
        self._device.gadget = Gadget("timer", "", seconds, pace, self._device.now())

    def _stopwatch(self, message: JsonObject) -> None:
        status, now = _number(message, "Status", 0, 2), self._device.now()
        watch = self._device.gadget
        if watch is None or watch.name != "stopwatch" or status == 2:
            watch = Gadget("stopwatch")
        seconds = watch.seconds + watch.pace * (now - watch.since)
        self._device.gadget = replace(watch, seconds=seconds, pace=int(status == 1), since=now)

    def _scoreboard(self, message: JsonObject) -> None:
        blue, red = (_number(message, key, 0, 999) for key in ("BlueScore", "RedScore"))
        self._device.gadget = Gadget("score", f"{blue}-{red}")

    def _noise(self, message: JsonObject) -> None:
        self._device.gadget = Gadget(
            "noise", "on" if _number(message, "NoiseStatus", 0, 1) else "off"
        )


def parse_message(body: bytes) -> JsonObject:
    """Empty for anything but a JSON object."""
    try:
        message = json.loads(body)
    except (ValueError, RecursionError):
        return {}
    return message if isinstance(message, dict) else {}


def _number(message: JsonObject, key: str, least: int, most: int = _LARGEST) -> int:
    value = message.get(key)
    if not isinstance(value, int | float) or not least <= value <= most:
        raise Refused(f"{key} should be a number from {least} to {most}")
    return int(value)


def _objects(message: JsonObject, key: str) -> list[JsonObject]:
    items = message.get(key)
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise Refused(f"{key} should be a list of objects")
    return items
