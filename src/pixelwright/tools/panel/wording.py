"""Sentences and tables that the panel tools share. Some clients read nothing but these."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from pixelwright.addresses import DEFAULT_PANEL
from pixelwright.models import JsonObject
from pixelwright.panel.state import DIM_BRIGHTNESS, DeviceState
from pixelwright.scene.layout import LayoutEntry
from pixelwright.wording import compact_json, escape_markdown

if TYPE_CHECKING:
    from pixelwright.panel.pixoo.device import Panel


def name_panel(panel: "Panel") -> str:
    """The panel in a sentence. An emulated one is never taken for real."""
    name = "" if panel.name == DEFAULT_PANEL else f" {escape_markdown(panel.name)}"
    if panel.viewer_url:
        return f"the emulated panel{name} (no real LEDs; watch it at {panel.viewer_url} )"
    return f"the panel{name} at {escape_markdown(panel.address.given)}"


def visibility_notices(state: DeviceState, panel: "Panel") -> list[str]:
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


def layout_table(layout: Sequence[LayoutEntry]) -> str:
    rows = [
        f"|{entry.element}|{entry.type}{f' {entry.font} ×{entry.scale}' if entry.font else ''}"
        f"|{entry.box}|{'yes' if entry.fits else 'no'}|"
        for entry in layout
    ]
    return "\n".join(["|element|type|box|fits|", "|-|-|-|-|", *rows]) if rows else ""
