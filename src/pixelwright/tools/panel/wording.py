"""Sentences that the panel tools share. Some clients read nothing but these."""

from pixelwright.addresses import DEFAULT_PANEL
from pixelwright.models import JsonObject
from pixelwright.panel.device import Device
from pixelwright.panel.state import DIM_BRIGHTNESS, DeviceState
from pixelwright.wording import compact_json, escape_markdown


def name_panel(panel: Device) -> str:
    """The panel in a sentence. An emulated one is never taken for real."""
    name = "" if panel.name == DEFAULT_PANEL else f" {escape_markdown(panel.name)}"
    if panel.viewer_url:
        return f"the emulated panel{name} (no real LEDs; watch it at {panel.viewer_url} )"
    return f"the panel{name} at {escape_markdown(panel.address.given)}"


def visibility_notices(state: DeviceState, panel: Device) -> list[str]:
    """Why a pushed picture may not be seen, each with the call that mends it."""
    problems: list[tuple[str, JsonObject]] = []
    if state.screen_on is False:
        problems.append(("The screen is off", {"screen": "on"}))
    if state.brightness is not None and state.brightness <= DIM_BRIGHTNESS:
        problems.append((f"Brightness is only {state.brightness}", {"brightness": 80}))
    if state.channel not in (None, "custom"):
        problems.append((f"The channel is {state.channel}, not custom", {"channel": "custom"}))
    which = {} if panel.name == DEFAULT_PANEL else {"panel": panel.name}
    return [
        f"{problem}: call pixoo_control_device {compact_json(remedy | which)}."
        for problem, remedy in problems
    ]
