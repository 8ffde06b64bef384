"""`pixoo_control_device`: read a panel's state, and change its settings and gadgets."""

from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field

from pixelwright.errors import DeviceError, NoDeviceConfigured
from pixelwright.models import CamelRequest
from pixelwright.panel.pixoo import commands
from pixelwright.panel.pixoo.commands import (
    DEFAULT_BEEP_MS,
    LONGEST_BEEP_MS,
    SHORTEST_BEEP_MS,
    Command,
    StopwatchAction,
)
from pixelwright.panel.state import Channel, DeviceState
from pixelwright.tools.declaration import Call, Reply, Tool
from pixelwright.tools.panel.render import PanelName
from pixelwright.tools.panel.wording import name_panel

if TYPE_CHECKING:
    from pixelwright.panel.pixoo.conversation import Reading
    from pixelwright.panel.pixoo.device import Panel

# The device keeps its numbers in 32 bits.
_LARGEST_ID = 2**31 - 1


class Score(CamelRequest):
    blue: int = Field(ge=0, le=999)
    red: int = Field(ge=0, le=999)


class ControlRequest(CamelRequest):
    brightness: int | None = Field(None, ge=0, le=100, description="0-100.")
    screen: Literal["on", "off"] | None = None
    channel: Channel | None = Field(None, description="faces is the clock; pushes show on custom.")
    clock_face_id: int | None = Field(
        None, ge=0, le=_LARGEST_ID, description="Shows that clock face."
    )
    timer: int | None = Field(
        None, ge=0, le=5999, description="Shows a countdown of 1-5999 seconds; 0 stops it."
    )
    stopwatch: StopwatchAction | None = None
    scoreboard: Score | None = Field(None, description="Shows two scores, 0-999.")
    beep: bool | Annotated[int, Field(ge=SHORTEST_BEEP_MS, le=LONGEST_BEEP_MS)] = Field(
        False, description="Sounds the buzzer for 50-10000 ms; true is 500."
    )
    panel: PanelName = None


class ControlResult(DeviceState):
    applied: list[str]
    viewer_url: str | None = None


async def control_device(request: ControlRequest, call: Call) -> Reply[ControlResult]:
    panels = call.services.panels
    changes = _changes(request)
    panel = panels.get(request.panel) if changes else panels.find(request.panel)
    if panel is None:
        result = ControlResult(reachable=False, applied=[])
        text = "No panel is configured, so none is reachable."
        return Reply(result, text, notices=[NoDeviceConfigured.hint.partition(" To preview")[0]])
    applied, notices, reading = await _apply(panel, changes)
    if problem := reading.problem:
        told = any(str(problem) in notice for notice in notices)
        notices.append(str(problem.hint) if told else f"{problem} {problem.hint}")
    result = ControlResult(**dict(reading.state), applied=applied, viewer_url=panel.viewer_url)
    done = f"Applied {', '.join(applied) or 'nothing'}. " if changes else ""
    return Reply(result, f"{done}State of {name_panel(panel)}: {result.describe()}.", (), notices)


async def _apply(
    panel: "Panel", changes: dict[str, Command]
) -> "tuple[list[str], list[str], Reading]":
    """What was applied, notices of what was not, and the state afterwards."""
    from pixelwright.panel.pixoo.client import DeviceSilent

    applied: list[str] = []
    notices: list[str] = []
    waiting = list(changes)
    while waiting:
        label = waiting.pop(0)
        try:
            await panel.apply(changes[label])
        except DeviceError as error:
            notices.append(f"{label} failed: {error}")
            # On a hung panel, each further setting would wait out its own timeouts.
            if isinstance(error, DeviceSilent) and (reading := await panel.read()).problem:
                unsent = [f"Not sent: {', '.join(waiting)}."] if waiting else []
                return applied, notices + unsent, reading
        else:
            applied.append(label)
    return applied, notices, await panel.read()


def _changes(request: ControlRequest) -> dict[str, Command]:
    """In the order in which they are applied, by their names in `applied`."""
    changes = {}
    if request.brightness is not None:
        changes[f"brightness:{request.brightness}"] = commands.brightness(request.brightness)
    if request.screen:
        changes[f"screen:{request.screen}"] = commands.screen(request.screen == "on")
    if request.channel:
        changes[f"channel:{request.channel}"] = commands.channel(request.channel)
    if request.clock_face_id is not None:
        changes[f"clockFace:{request.clock_face_id}"] = commands.clock_face(request.clock_face_id)
    if request.timer is not None:
        changes[f"timer:{request.timer}"] = commands.timer(request.timer)
    if request.stopwatch:
        changes[f"stopwatch:{request.stopwatch}"] = commands.stopwatch(request.stopwatch)
    if score := request.scoreboard:
        changes[f"scoreboard:{score.blue}-{score.red}"] = commands.scoreboard(score.blue, score.red)
    if request.beep:
        length = DEFAULT_BEEP_MS if request.beep is True else request.beep
        changes[f"beep:{length}"] = commands.beep(length)
    return changes


CONTROL_DEVICE = Tool(
    name="pixoo_control_device",
    title="Control the panel",
    description=(
        "Read the panel's state (call with {}), or change its settings and built-in gadgets. "
        "Changes apply in the order listed, then the state is read. `applied` lists those that "
        "worked; one that failed is in `notice`. A channel, clock face or gadget replaces the "
        "pushed picture until the next push."
    ),
    request=ControlRequest,
    result=ControlResult,
    handler=control_device,
    idempotent=True,
)
