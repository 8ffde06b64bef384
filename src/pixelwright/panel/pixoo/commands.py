"""The device's commands for settings, gadgets and its own text."""

from dataclasses import dataclass
from typing import Literal

from pixelwright.models import JsonObject
from pixelwright.panel.state import Channel

SHORTEST_BEEP_MS = 50
# No command stops the buzzer.
LONGEST_BEEP_MS = 10_000
DEFAULT_BEEP_MS = 500
MOST_TEXT_BYTES = 511
# In the order of the device's `SelectIndex`.
CHANNELS: tuple[Channel, ...] = ("faces", "cloud", "visualizer", "custom")
CUSTOM_INDEX = CHANNELS.index("custom")
BLACK_INDEX = 4

StopwatchAction = Literal["start", "stop", "reset"]
Direction = Literal["left", "right"]
Alignment = Literal["left", "center", "right"]


@dataclass(frozen=True)
class Command:
    name: str
    fields: JsonObject
    # Whether the panel then shows something of its own in place of our picture.
    takes_screen: bool = False
    # Whether it may be sent again when nobody knows if it arrived.
    repeatable: bool = True


def brightness(level: int) -> Command:
    return Command("Channel/SetBrightness", {"Brightness": level})


def screen(on: bool) -> Command:
    return Command("Channel/OnOffScreen", {"OnOff": int(on)})


def channel(which: Channel | int) -> Command:
    index = which if isinstance(which, int) else CHANNELS.index(which)
    return Command("Channel/SetIndex", {"SelectIndex": index}, takes_screen=True)


def clock_face(face_id: int) -> Command:
    return Command("Channel/SetClockSelectId", {"ClockId": face_id}, takes_screen=True)


def beep(milliseconds: int) -> Command:
    total = min(max(milliseconds, SHORTEST_BEEP_MS), LONGEST_BEEP_MS)
    cycle = {"ActiveTimeInCycle": min(total, 200), "OffTimeInCycle": 100}
    return Command("Device/PlayBuzzer", {**cycle, "PlayTotalTime": total}, repeatable=False)


def timer(seconds: int) -> Command:
    """Zero stops it."""
    fields = {"Minute": seconds // 60, "Second": seconds % 60, "Status": int(seconds > 0)}
    return Command("Tools/SetTimer", fields, takes_screen=True)


def stopwatch(action: StopwatchAction) -> Command:
    status = ("stop", "start", "reset").index(action)
    return Command("Tools/SetStopWatch", {"Status": status}, takes_screen=True)


def scoreboard(blue: int, red: int) -> Command:
    return Command("Tools/SetScoreBoard", {"BlueScore": blue, "RedScore": red}, takes_screen=True)


def text(
    text_id: int,
    words: str,
    *,
    x: int,
    y: int,
    width: int,
    font: int,
    color: str,
    speed: int,
    direction: Direction,
    align: Alignment,
) -> Command:
    fields = {
        "TextId": text_id,
        "x": x,
        "y": y,
        "dir": ("left", "right").index(direction),
        "font": font,
        "TextWidth": width,
        "TextString": words,
        "speed": speed,
        "color": color,
        "align": ("left", "center", "right").index(align) + 1,
    }
    return Command("Draw/SendHttpText", fields)


def clear_text(text_id: int) -> Command:
    return Command("Draw/ClearHttpText", {"TextId": text_id})
