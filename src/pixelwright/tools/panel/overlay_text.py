"""`pixoo_overlay_text`: a line that the panel draws itself, over the pushed picture."""

from typing import Literal

from pydantic import Field

from pixelwright.errors import InvalidArguments, PixelwrightError
from pixelwright.models import CamelRequest, CamelResult
from pixelwright.panel.pixoo import commands
from pixelwright.panel.pixoo.commands import MOST_TEXT_BYTES, Alignment, Command, Direction
from pixelwright.pixels.colors import Color, parse_color, to_hex
from pixelwright.tools.declaration import Call, Reply, Tool
from pixelwright.tools.panel.render import PanelName
from pixelwright.tools.panel.wording import name_panel

_NEEDS_A_PICTURE = (
    "The panel draws this text only over a pushed picture, and none from here is showing. If "
    'nothing appears, push one first, such as pixoo_display_text {"text":[]}, and set it again.'
)


class UnusableOverlay(PixelwrightError):
    code = -32007


class OverlayRequest(CamelRequest):
    mode: Literal["set", "clear"]
    id: int = Field(ge=0, le=19, description="0-19; setting an id again replaces it.")
    text: str | None = Field(None, description="Required to set.")
    x: int = Field(0, ge=0, le=64)
    y: int = Field(0, ge=0, le=64)
    font: int = Field(0, ge=0, le=114, description="Device font 0-114; 18 has arrows, 20 °C/°F.")
    color: Color = Field("#ffffff", description="#RRGGBB or a name. Default white.")
    speed: int = Field(50, ge=0, le=100, description="ms a scroll step, 0-100. Default 50.")
    direction: Direction = "left"
    align: Alignment = "left"
    width: int | None = Field(None, ge=0, description="Wider text scrolls. Default the panel's.")
    panel: PanelName = None


class OverlayResult(CamelResult):
    acknowledged: bool
    mode: Literal["set", "clear"]
    id: int
    viewer_url: str | None = None


async def overlay_text(request: OverlayRequest, call: Call) -> Reply[OverlayResult]:
    panels = call.services.panels
    setting = request.mode == "set"
    if panels.address(request.panel):
        panels.pixoo(request.panel, "An overlay")
    size = (await panels.size(request.panel)).width
    command = _text_command(request, size) if setting else commands.clear_text(request.id)
    panel = panels.pixoo(request.panel)
    await panel.apply(command)
    result = OverlayResult(
        acknowledged=True, mode=request.mode, id=request.id, viewer_url=panel.viewer_url
    )
    if not setting:
        text = f"Cleared overlay {request.id} on {name_panel(panel)}; it may clear the others too."
        return Reply(result, text)
    notices = [] if panel.record.read().frames else [_NEEDS_A_PICTURE]
    return Reply(result, f"Overlay {request.id} set on {name_panel(panel)}.", notices=notices)


def _text_command(request: OverlayRequest, size: int) -> Command:
    if not request.text:
        raise UnusableOverlay(
            "text: required when `mode` is `set`.", hint="Give `text`, or use `clear`."
        )
    width = size if request.width is None else request.width
    bounds = (("x", request.x, size - 1), ("y", request.y, size - 1), ("width", width, size))
    for field, value, most in bounds:
        if value > most:
            raise UnusableOverlay(
                f"{field}: {value} is outside the {size}x{size} panel.",
                hint=f"Use 0 to {most} for `{field}`.",
            )
    if len(request.text.encode("utf-8", "replace")) > MOST_TEXT_BYTES:
        raise InvalidArguments(
            f"text: the panel takes at most {MOST_TEXT_BYTES} bytes of UTF-8.",
            hint="Shorten it, or scroll it with pixoo_display_text.",
        )
    return commands.text(
        request.id,
        request.text,
        x=request.x,
        y=request.y,
        width=width,
        font=request.font,
        color=to_hex(parse_color(request.color)),
        speed=request.speed,
        direction=request.direction,
        align=request.align,
    )


OVERLAY_TEXT = Tool(
    name="pixoo_overlay_text",
    title="Overlay device text",
    description=(
        "Set or clear one line of text that the panel draws and scrolls itself, over the pushed "
        "picture; push a picture first. It has no preview and stays until cleared. x and y are "
        "its top left, default 0. For styled or non-ASCII text use pixoo_display_text."
    ),
    request=OverlayRequest,
    result=OverlayResult,
    handler=overlay_text,
    idempotent=True,
    destructive=False,
    open_world=False,
)
