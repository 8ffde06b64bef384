"""What every render tool does around its drawing: size, files, preview, push and the reply."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import Field

from pixelwright.errors import DeviceError, NoDeviceConfigured, PanelBusy
from pixelwright.models import CamelResult
from pixelwright.panel.state import DeviceState
from pixelwright.settings import Settings
from pixelwright.tools.declaration import Call, Reply, Tool
from pixelwright.tools.panel import live
from pixelwright.tools.panel.delivery import Delivery, deliver
from pixelwright.wording import escape_markdown

if TYPE_CHECKING:
    from pixelwright.pixels.clip import Clip
    from pixelwright.tools.panel.previews import Rendered

PanelName = Annotated[str | None, Field(description="A name from PIXOO_PANELS.")]


class RenderRequest(live.LiveRequest):
    push: bool = Field(True, description="false only previews. Default true.")
    panel: PanelName = None


class OutputRequest(RenderRequest):
    """For the tools that can save to a path of the caller's."""

    output: str | None = Field(None, description="Absolute path; saves frame 0 as an 8x PNG.")


class RenderResult(CamelResult):
    pushed: bool
    frames: int
    device_state: DeviceState | None = None
    output_files: list[str] | None = None
    # Only an emulated panel has one.
    viewer_url: str | None = None
    # It waits behind a notification, and shows later.
    queued: bool | None = None
    saved_as: str | None = None


@dataclass(frozen=True)
class Drawing:
    """What a tool drew."""

    clip: "Clip"
    # One sentence of Markdown that leads with the finding.
    summary: str
    # The tool's own result fields, by their Python names.
    fields: Mapping[str, Any] = field(default_factory=dict)
    notices: Sequence[str] = ()
    # Markdown that tells `fields`.
    details: str = ""
    # Set before the push, and only if there is one.
    brightness: int | None = None


RenderRequestT = TypeVar("RenderRequestT", bound=RenderRequest)
RenderResultT = TypeVar("RenderResultT", bound=RenderResult)
Draw = Callable[[RenderRequestT, int, Call], Awaitable[Drawing]]


@dataclass(frozen=True, kw_only=True)
class RenderTool(Tool[RenderRequestT, RenderResultT]):
    """A tool whose drawing can also be had alone."""

    draw: Draw[RenderRequestT]


def render_tool(
    *,
    name: str,
    title: str,
    description: str,
    request: type[RenderRequestT],
    result: type[RenderResultT],
    draw: Draw[RenderRequestT],
    file_prefix: str,
    open_world: bool = False,
    listed: Callable[[Settings], bool] = lambda settings: True,
) -> RenderTool[RenderRequestT, RenderResultT]:
    """The tool that previews, saves and pushes what `draw(request, size, call)` returns."""

    async def handler(given: RenderRequestT, call: Call) -> Reply[RenderResultT]:
        return await _render(name, given, call, draw, result, file_prefix)

    return RenderTool(
        name=name,
        title=title,
        description=description,
        request=request,
        result=result,
        handler=handler,
        draw=draw,
        expand=partial(live.expand, request),
        returns_pictures=True,
        idempotent=True,
        open_world=open_world,
        listed=listed,
    )


async def _render(
    tool: str,
    request: RenderRequestT,
    call: Call,
    draw: Draw[RenderRequestT],
    result: type[RenderResultT],
    file_prefix: str,
) -> Reply[RenderResultT]:
    from pixelwright.tools.panel import previews as keeping

    panels = call.services.panels
    size = panels.size(request.panel)
    given_output = request.output if isinstance(request, OutputRequest) else None
    output = keeping.check_output(given_output, call.settings)
    drawing = await draw(request, size, call)
    drawing = replace(drawing, notices=[*drawing.notices, *live.notices(request, call)])

    arguments = (drawing.clip, output, call.settings.output_dir, file_prefix)
    # A still that goes to no file takes less time than handing it to a thread.
    if len(drawing.clip) == 1 and not (output or call.settings.output_dir):
        rendered = keeping.preview_and_save(*arguments)
    else:
        rendered = await asyncio.to_thread(keeping.preview_and_save, *arguments)
    await live.save(tool, request, call)
    if not request.push:
        return _reply(result, drawing, rendered, None, request.save_as)
    try:
        delivery = await deliver(
            call,
            panels.get(request.panel),
            rendered.playable,
            notify=request.notify,
            summary=live.describe(tool, request),
            brightness=drawing.brightness,
        )
    except (DeviceError, NoDeviceConfigured, PanelBusy) as error:
        if request.save_as:
            error.message += f" The screen is kept as `{request.save_as}`."
        await asyncio.to_thread(keeping.attach, error, rendered, file_prefix)
        raise
    return _reply(result, drawing, rendered, delivery, request.save_as)


def _reply(
    result_type: type[RenderResultT],
    drawing: Drawing,
    rendered: "Rendered",
    delivery: Delivery | None,
    saved_as: str | None,
) -> Reply[RenderResultT]:
    clip = rendered.playable.clip
    pushed = delivery.pushed if delivery else None
    result = result_type(
        pushed=pushed is not None,
        frames=len(clip),
        device_state=pushed.state if pushed else None,
        output_files=[str(rendered.file)] if rendered.file else None,
        viewer_url=delivery.panel.viewer_url if delivery else None,
        queued=True if delivery and not pushed else None,
        saved_as=saved_as,
        **drawing.fields,
    )
    length = "1 frame" if len(clip) == 1 else f"{len(clip)} frames at {clip.delay_ms} ms"
    notices = [*drawing.notices, *rendered.notices, *(delivery.notices if delivery else ())]
    outcome = delivery.outcome(length) if delivery else f"Preview of {length}; not pushed."
    if saved_as:
        outcome += f" Kept as the screen `{saved_as}`."
    paragraphs = (
        f"{drawing.summary} {outcome}",
        drawing.details,
        rendered.file and f"Saved: {escape_markdown(str(rendered.file))}",
    )
    text = "\n\n".join(paragraph for paragraph in paragraphs if paragraph)
    return Reply(result, text, [rendered.preview], notices, clip)
