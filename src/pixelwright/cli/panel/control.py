"""`pixelwright panel control`"""

import sys
from typing import Literal

from pixelwright.cli.options import JsonFlag, without_unset
from pixelwright.cli.panel.render_flags import PanelFlag


def control(
    *,
    brightness: int | None = None,
    screen: Literal["on", "off"] | None = None,
    channel: Literal["faces", "cloud", "visualizer", "custom"] | None = None,
    clock_face: int | None = None,
    timer: int | None = None,
    stopwatch: Literal["start", "stop", "reset"] | None = None,
    scoreboard: tuple[int, int] | None = None,
    beep: int | None = None,
    panel: PanelFlag = None,
    json: JsonFlag = False,
) -> None:
    """Show the panel's state, or change its settings and gadgets.

    Parameters
    ----------
    brightness
        0 to 100.
    screen
        Switch the LEDs on or off.
    channel
        What the panel shows; faces is its clock.
    clock_face
        The number of a clock face to show.
    timer
        Count down from this many seconds; 0 stops the timer.
    stopwatch
        Work the stopwatch.
    scoreboard
        Blue's score, then red's.
    beep
        Sound the buzzer for this many milliseconds, 50 to 10000.
    """
    from pixelwright.cli.invoke import command_settings, invoke

    changes = without_unset(
        {
            "brightness": brightness,
            "screen": screen,
            "channel": channel,
            "clockFaceId": clock_face,
            "timer": timer,
            "stopwatch": stopwatch,
            "scoreboard": scoreboard and {"blue": scoreboard[0], "red": scoreboard[1]},
            "beep": beep,
        }
    )
    arguments = {**changes, "panel": panel}
    reply = invoke(command_settings("panel"), "pixoo_control_device", arguments, json=json)
    state = reply.to_json()
    if not state["reachable"] or len(state["applied"]) < len(changes):
        sys.exit(1)
