"""What every render tool does around its drawing: size, files, preview, push and the reply."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

from pydantic import Field

from pixelwright.errors import DeviceError, NoDeviceConfigured
from pixelwright.models import CamelRequest, CamelResult
from pixelwright.panel.panels import Panels
from pixelwright.panel.state import DeviceState
from pixelwright.settings import Settings
from pixelwright.tools.declaration import Call, Reply, Tool, escape_markdown
from pixelwright.tools.panel.wording import describe_fields, name_panel, visibility_notices

if TYPE_CHECKING:
    from pixelwright.panel.panel import Panel, Pushed
    from pixelwright.pixels.clip import Clip
    from pixelwright.tools.panel.keeping import Rendered

PanelName = Annotated[str | None, Field(description="A name from PIXOO_PANELS.")]


class RenderRequest(CamelRequest):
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


@dataclass(frozen=True)
class Drawing:
    """What a tool drew."""

    clip: "Clip"
    # One sentence of Markdown that leads with the finding.
    summary: str
    # The tool's own result fields, by their Python names.
    fields: Mapping[str, Any] = field(default_factory=dict)
    notices: Sequence[str] = ()
    # Markdown that tells `fields`. None derives it from them.
    details: str | None = None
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
        return await _render(given, call, draw, result, file_prefix)

    return RenderTool(
        name=name,
        title=title,
        description=description,
        request=request,
        result=result,
        handler=handler,
        draw=draw,
        returns_pictures=True,
        idempotent=True,
        open_world=open_world,
        listed=listed,
    )


async def _render(
    request: RenderRequestT,
    call: Call,
    draw: Draw[RenderRequestT],
    result: type[RenderResultT],
    file_prefix: str,
) -> Reply[RenderResultT]:
    from pixelwright.tools.panel import keeping

    panels = call.service(Panels)
    size = panels.size(request.panel)
    given_output = request.output if isinstance(request, OutputRequest) else None
    output = keeping.check_output(given_output, call.settings)
    drawing = await draw(request, size, call)

    arguments = (drawing.clip, output, call.settings.output_dir, file_prefix)
    # A still that goes to no file takes less time than handing it to a thread.
    if len(drawing.clip) == 1 and not (output or call.settings.output_dir):
        rendered = keeping.preview_and_save(*arguments)
    else:
        rendered = await asyncio.to_thread(keeping.preview_and_save, *arguments)
    if not request.push:
        return _reply(result, drawing, rendered, None)
    try:
        panel = panels.get(request.panel)
        pushed = await panel.push(
            rendered.playable, brightness=drawing.brightness, progress=call.progress
        )
    except (DeviceError, NoDeviceConfigured) as error:
        await asyncio.to_thread(keeping.attach, error, rendered, file_prefix)
        raise
    return _reply(result, drawing, rendered, (panel, pushed))


def _reply(
    result_type: type[RenderResultT],
    drawing: Drawing,
    rendered: "Rendered",
    delivery: "tuple[Panel, Pushed] | None",
) -> Reply[RenderResultT]:
    clip = rendered.playable.clip
    panel, pushed = delivery or (None, None)
    result = result_type(
        pushed=pushed is not None,
        frames=len(clip),
        device_state=pushed.state if pushed else None,
        output_files=[str(rendered.file)] if rendered.file else None,
        viewer_url=panel.viewer_url if panel else None,
        **drawing.fields,
    )
    length = "1 frame" if len(clip) == 1 else f"{len(clip)} frames at {clip.delay_ms} ms"
    notices = [*drawing.notices, *rendered.notices]
    if panel and pushed:
        after = pushed.state.describe() if pushed.state.reachable else "it then stopped answering"
        outcome = f"Pushed {length} to {name_panel(panel)}: {after}."
        notices += [*pushed.notices, *visibility_notices(pushed.state, panel)]
    else:
        outcome = f"Preview of {length}; not pushed."
    paragraphs = (
        f"{drawing.summary} {outcome}",
        describe_fields(result, drawing.fields) if drawing.details is None else drawing.details,
        rendered.file and f"Saved: {escape_markdown(str(rendered.file))}",
    )
    text = "\n\n".join(paragraph for paragraph in paragraphs if paragraph)
    return Reply(result, text, [rendered.preview], notices, clip)
