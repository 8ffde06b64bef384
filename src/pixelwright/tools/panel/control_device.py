"""`pixoo_control_device`: read a panel's state, and change its settings and gadgets."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import Annotated, Literal

from pydantic import Field

from pixelwright.errors import DeviceError
from pixelwright.models import CamelRequest
from pixelwright.panel.device import Device, Showing
from pixelwright.panel.pixoo import commands
from pixelwright.panel.pixoo.client import DeviceSilent
from pixelwright.panel.pixoo.commands import (
    DEFAULT_BEEP_MS,
    LONGEST_BEEP_MS,
    SHORTEST_BEEP_MS,
    Command,
    StopwatchAction,
)
from pixelwright.panel.state import Channel, DeviceState, Light
from pixelwright.tools.declaration import Call, Reply, Tool
from pixelwright.tools.panel.render import PanelName
from pixelwright.tools.panel.wording import name_panel

# The device keeps its numbers in 32 bits.
_LARGEST_ID = 2**31 - 1
_NO_PANEL = (
    "Set PIXOO_IP to the panel's address (pixoo_discover_devices finds it), or to `virtual` for "
    "an emulated panel."
)

_Change = Callable[[], Awaitable[None]]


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
    panel = panels.find(request.panel)
    changes = _changes(request, call)
    if panel is None:
        result = ControlResult(reachable=False, applied=[])
        return Reply(result, "No panel is configured, so none is reachable.", notices=[_NO_PANEL])
    applied, failed, showing = await _apply(panel, changes)
    notices = [f"{label} failed: {error}" for label, error in failed.items()]
    if unsent := list(changes)[len(applied) + len(failed) :]:
        notices.append(f"Not sent: {', '.join(unsent)}.")
    if problem := showing.problem:
        told = any(error.args == problem.args for error in failed.values())
        notices.append(problem.hint if told else f"{problem} {problem.hint}")
    result = ControlResult(**dict(showing.state), applied=applied, viewer_url=panel.viewer_url)
    done = f"Applied {', '.join(applied) or 'nothing'}. " if changes else ""
    return Reply(result, f"{done}State of {name_panel(panel)}: {result.describe()}.", (), notices)


async def _apply(
    panel: Device, changes: dict[str, _Change]
) -> tuple[list[str], dict[str, DeviceError], Showing]:
    """What was applied, what failed, and the state afterwards."""
    applied: list[str] = []
    failed: dict[str, DeviceError] = {}
    for label, change in changes.items():
        try:
            await change()
        except DeviceError as error:
            failed[label] = error
            # On a hung panel, each further setting would wait out its own timeouts.
            if isinstance(error, DeviceSilent) and (showing := await panel.remember()).problem:
                return applied, failed, showing
        else:
            applied.append(label)
    return applied, failed, await panel.remember()


def _changes(request: ControlRequest, call: Call) -> dict[str, _Change]:
    """In the order in which they are applied, by their names in `applied`."""
    panels = call.services.panels
    panel = partial(panels.get, request.panel)
    changes: dict[str, _Change] = {}

    def on_pixoo(label: str, command: Command) -> None:
        field = label.partition(":")[0].replace("clockFace", "clockFaceId")
        changes[label] = partial(panels.pixoo(request.panel, f"`{field}`").apply, command)

    def on_light(label: str, light: Light) -> None:
        changes[label] = partial(call.services.schedulers.of(panel()).set_light, light)

    if (level := request.brightness) is not None:
        on_light(f"brightness:{level}", Light(brightness=level))
    if request.screen:
        on_light(f"screen:{request.screen}", Light(screen_on=request.screen == "on"))
    if request.channel:
        on_pixoo(f"channel:{request.channel}", commands.channel(request.channel))
    if request.clock_face_id is not None:
        on_pixoo(f"clockFace:{request.clock_face_id}", commands.clock_face(request.clock_face_id))
    if request.timer is not None:
        on_pixoo(f"timer:{request.timer}", commands.timer(request.timer))
    if request.stopwatch:
        on_pixoo(f"stopwatch:{request.stopwatch}", commands.stopwatch(request.stopwatch))
    if score := request.scoreboard:
        on_pixoo(f"scoreboard:{score.blue}-{score.red}", commands.scoreboard(score.blue, score.red))
    if request.beep:
        length = DEFAULT_BEEP_MS if request.beep is True else request.beep
        changes[f"beep:{length}"] = partial(panel().beep, length)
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
    destructive=False,
    open_world=False,
)
