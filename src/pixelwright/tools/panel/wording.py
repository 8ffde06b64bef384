"""Sentences and tables that the panel tools share. Some clients read nothing but these."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from pixelwright.addresses import DEFAULT_PANEL
from pixelwright.models import JsonObject, Result
from pixelwright.panel.state import DIM_BRIGHTNESS, DeviceState
from pixelwright.tools.declaration import compact_json, escape_markdown

if TYPE_CHECKING:
    from pixelwright.panel.panel import Panel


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


def describe_fields(result: Result, names: Iterable[str]) -> str:
    """Markdown for these fields of a result: a table for objects, a list for strings."""
    fields = result.model_dump(mode="json", include=set(names), exclude_none=True)
    return "\n\n".join(_describe(name, value) for name, value in fields.items())


def _describe(name: str, value: Any) -> str:
    if not (isinstance(value, list) and value):
        return f"{name}: {_cell(value)}"
    if not all(isinstance(item, dict) for item in value):
        return "\n".join([f"{name}:", *(f"- {_cell(item)}" for item in value)])
    columns = list(dict.fromkeys(key for row in value for key in row))
    rows = ("|".join(_cell(row.get(column, "")) for column in columns) for row in value)
    lines = ("|".join(columns), "|".join("-" * len(columns)), *rows)
    return f"{name}:\n\n|" + "|\n|".join(lines) + "|"


def _cell(value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return f"{value:.10g}"
    if isinstance(value, dict):
        return " ".join(f"{key}={_cell(item)}" for key, item in value.items())
    if isinstance(value, list):
        return ", ".join(map(_cell, value)) or "none"
    return escape_markdown(str(value))
