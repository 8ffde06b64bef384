"""`pixoo_design_brief`: what to know before drawing, and a call to start from."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from pixelwright.addresses import USUAL_SIZE
from pixelwright.html.find_browser import RendererStatus, install_advice, renderer_status
from pixelwright.models import CamelRequest, CamelResult, JsonObject
from pixelwright.panel.state import DIM_BRIGHTNESS, DeviceState
from pixelwright.pixels.size import Size
from pixelwright.scene.icons.catalog import names_by_category
from pixelwright.scene.themes import THEMES
from pixelwright.screens.starters import STARTER_NAMES, StarterName, StarterScreen, starter_screens
from pixelwright.tools.declaration import Call, Reply, Tool
from pixelwright.tools.panel import first_calls
from pixelwright.tools.panel.reference import read_guide
from pixelwright.tools.panel.render import PanelName
from pixelwright.wording import compact_json

Topic = Literal["text", "scene", "dashboard", "animation", "pixel-art", "html", "troubleshooting"]

_TEXT, _SCENE = "pixoo_display_text", "pixoo_compose_scene"
_NEED_ELEMENTS = ("scene", "dashboard", "animation", "pixel-art")


class BriefRequest(CamelRequest):
    topic: Topic
    screen: StarterName | None = None
    panel: PanelName = None


class DeviceContext(CamelResult):
    # The width.
    display_size: int
    display_width: int
    display_height: int
    reachable: bool
    channel: str | None = None
    brightness: int | None = None
    screen_on: bool | None = None


class Suggestion(CamelResult):
    tool_name: str
    reason: str
    args: JsonObject


class Brief(CamelResult):
    topic: Topic
    craft_guidance: str
    device_context: DeviceContext
    html_renderer: RendererStatus
    next_tool_suggestions: list[Suggestion]
    available_themes: list[str]
    icon_categories: dict[str, list[str]]
    # Only an emulated panel has one.
    viewer_url: str | None = None


@dataclass(frozen=True)
class _Adviser:
    """Suggests calls that suit the panel as it is now."""

    panel: str | None
    size: Size
    state: DeviceState
    renderer: RendererStatus

    def suggest(self, topic: Topic) -> list[Suggestion]:
        match topic:
            case "text":
                hello = self._draw(_TEXT, "Two themed lines.", first_calls.greeting)
                return [hello] if self.state.reachable else [hello, self._discover()]
            case "scene":
                return [self._draw(_SCENE, "One subject, with a glow.", first_calls.badge)]
            case "dashboard":
                return [self._draw(_SCENE, "A figure, a trend and a bar.", first_calls.weather)]
            case "animation":
                return [self._draw(_SCENE, "A seamless loop of 20 frames.", first_calls.flight)]
            case "pixel-art":
                reason = "Preview a 7×7 drawing enlarged, to see how few pixels a figure needs."
                return [self._call(_TEXT, reason, {**first_calls.emblem(self.size), "push": False})]
            case "html":
                return self._pages()
            case "troubleshooting":
                return [self._remedy()]

    def start_from(self, screen: StarterScreen) -> Suggestion:
        return self._call(_SCENE, screen.title + ".", {**screen.arguments, "push": False})

    def _pages(self) -> list[Suggestion]:
        instead = self._draw(_SCENE, "An animation that needs no browser.", first_calls.flight)
        if self.renderer == "disabled":
            return [instead]
        if self.renderer == "no_browser":
            reason = f"This needs a browser first. {install_advice()}"
            return [self._draw("pixoo_render_html", reason, first_calls.waves), instead]
        return [self._draw("pixoo_render_html", "A seamless canvas loop.", first_calls.waves)]

    def _remedy(self) -> Suggestion:
        state, control = self.state, "pixoo_control_device"
        if not state.reachable:
            return self._discover()
        if state.screen_on is False:
            return self._call(control, "The screen is off.", {"screen": "on"})
        if state.brightness is not None and state.brightness <= DIM_BRIGHTNESS:
            return self._call(control, "The panel is too dim to see.", {"brightness": 80})
        return self._call(control, "The panel answers and is lit; this reads its state.", {})

    def _discover(self) -> Suggestion:
        reason = "No panel answers: find its address."
        return Suggestion(tool_name="pixoo_discover_devices", reason=reason, args={})

    def _draw(self, tool: str, reason: str, example: Callable[[Size], JsonObject]) -> Suggestion:
        return self._call(tool, reason, {**example(self.size), "push": self.state.reachable})

    def _call(self, tool: str, reason: str, args: JsonObject) -> Suggestion:
        which = {"panel": self.panel} if self.panel else {}
        return Suggestion(tool_name=tool, reason=reason, args=args | which)


async def _brief(request: BriefRequest, call: Call) -> Reply[Brief]:
    panels = call.services.panels
    size, panel = await panels.size(request.panel), panels.find(request.panel)
    state = await panel.read_state() if panel else DeviceState(reachable=False)
    renderer = renderer_status(call.settings)
    adviser = _Adviser(request.panel, size, state, renderer)
    screen = starter_screens(call.services.clock.now())[request.screen] if request.screen else None
    brief = Brief(
        topic=request.topic,
        craft_guidance=_making_real(screen) if screen else _guidance(request.topic, size),
        device_context=DeviceContext(
            display_size=size.width,
            display_width=size.width,
            display_height=size.height,
            reachable=state.reachable,
            channel=state.channel,
            brightness=state.brightness,
            screen_on=state.screen_on,
        ),
        html_renderer=renderer,
        next_tool_suggestions=[adviser.start_from(screen)]
        if screen
        else adviser.suggest(request.topic),
        available_themes=list(THEMES),
        icon_categories=names_by_category(),
        viewer_url=panel.viewer_url if panel else None,
    )
    return Reply(brief, _markdown(brief, state.describe() if panel else "none configured"))


def _making_real(screen: StarterScreen) -> str:
    fits = f"{screen.about} It lays itself out on any panel."
    keep = "Add `saveAs`, and `pixoo_playlist` then keeps it up to date."
    if not screen.sources:
        return f"{fits} {keep}"
    real = compact_json(screen.sources)
    return f"{fits} The call below has made-up data; for the real thing, `data` is {real}\n\n{keep}"


def _guidance(topic: Topic, size: Size) -> str:
    guidance = read_guide(topic, "elements") if topic in _NEED_ELEMENTS else read_guide(topic)
    if topic in ("scene", "dashboard"):
        guidance += f"\n\nWhole screens to start from, as `screen`: {', '.join(STARTER_NAMES)}."
    if size == USUAL_SIZE or topic == "troubleshooting":
        return guidance
    return (
        f"{guidance}\n\nThis panel is {size}, and the figures above are for 64. Coordinates "
        f"do not scale: a line holds {(size.width + 1) // 6} characters, or "
        f"{size.width // 4} in compact."
    )


def _markdown(brief: Brief, condition: str) -> str:
    size = Size(brief.device_context.display_width, brief.device_context.display_height)
    emulated = f" It is emulated; watch it at {brief.viewer_url} ." if brief.viewer_url else ""
    calls = (
        f"`{call.tool_name}`: {call.reason}\n\n```json\n{compact_json(call.args)}\n```"
        for call in brief.next_tool_suggestions
    )
    icons = (f"- {group}: {', '.join(names)}" for group, names in brief.icon_categories.items())
    return "\n\n".join(
        [
            f"Brief on {brief.topic}. Panel: {size}, {condition}.{emulated} "
            f"HTML renderer: {brief.html_renderer}.",
            brief.craft_guidance,
            "## Try next",
            *calls,
            f"Themes: {', '.join(brief.available_themes)}.",
            "\n".join(["Icons:", *icons]),
        ]
    )


DESIGN_BRIEF = Tool(
    name="pixoo_design_brief",
    title="Design brief",
    description=(
        "Read before drawing on the panel. Gives craft advice, the panel's size and state, theme "
        "and icon names, and a call to start from. Topic scene lists every element's fields. "
        "`screen` gives a finished scene. Needs no device."
    ),
    request=BriefRequest,
    result=Brief,
    handler=_brief,
    read_only=True,
)
