"""What every render tool does around its drawing: size, files, preview, push and the reply."""

import asyncio
from typing import Annotated, Any, TypeVar

from pydantic import Field

from pixelwright.errors import DeviceError, NoDeviceConfigured, PanelBusy
from pixelwright.models import CamelResult, JsonObject
from pixelwright.panel.state import DeviceState
from pixelwright.render.arguments import read_request
from pixelwright.render.drawing import draw
from pixelwright.render.kind import Kind, RenderRequest
from pixelwright.screens.saved.format import ScreenName
from pixelwright.screens.schedule.requests import Notify
from pixelwright.tools.declaration import Call, Reply, Tool
from pixelwright.tools.panel.delivery import deliver
from pixelwright.tools.panel.save_as import refuse_bare_secrets, save_screen
from pixelwright.wording import counted, escape_markdown

PanelName = Annotated[str | None, Field(description="A name from PIXOO_PANELS.")]


class PushRequest(RenderRequest):
    """Where a picture goes, beside what it is."""

    notify: Notify | None = Field(
        None, description="Show for seconds, or hold until dismissed; then the panel goes back."
    )
    save_as: ScreenName | None = Field(None, description="Keep under this name for pixoo_playlist.")
    push: bool = Field(True, description="false only previews. Default true.")
    panel: PanelName = None


class OutputRequest(PushRequest):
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


PushRequestT = TypeVar("PushRequestT", bound=PushRequest)
RenderResultT = TypeVar("RenderResultT", bound=RenderResult)


def render_tool(
    kind: Kind[Any],
    request: type[PushRequestT],
    result: type[RenderResultT],
    *,
    title: str,
    description: str,
    file_prefix: str,
) -> Tool[PushRequestT, RenderResultT]:
    """The tool that previews, saves and pushes what `kind` draws."""

    async def parse(arguments: JsonObject, call: Call) -> PushRequestT:
        refuse_bare_secrets(arguments)
        name = arguments.get("panel")
        size = await call.services.panels.size(str(name) if type(name) in (str, int) else None)
        return await read_request(
            kind, request, arguments, call.services, size, saved=call.is_saved
        )

    return Tool(
        name=kind.name,
        title=title,
        description=description,
        request=request,
        result=result,
        handler=lambda given, call: _render(kind, given, call, result, file_prefix),
        parse=parse,
        returns_pictures=True,
        idempotent=True,
        listed=kind.allowed,
    )


async def _render(
    kind: Kind[Any], request: PushRequest, call: Call, result: type[RenderResultT], prefix: str
) -> Reply[RenderResultT]:
    from pixelwright.tools.panel import previews

    services, name = call.services, request.save_as
    size = await services.panels.size(request.panel)
    given_output = request.output if isinstance(request, OutputRequest) else None
    output = previews.check_output(given_output, call.settings)
    drawn = await draw(kind, request, size, services, call.progress)
    preview = await previews.make_preview(
        drawn.clip, output, call.settings.output_dir, prefix, services.scratch
    )
    notices = [*drawn.notices, *preview.notices]
    if name:
        notices += await save_screen(name, kind.name, request, call)

    clip = preview.playable.clip
    files = [str(preview.file)] if preview.file else None
    answer = result(
        pushed=False, frames=len(clip), output_files=files, saved_as=name, **drawn.fields
    )
    length = counted(len(clip), "frame") + f" at {clip.delay_ms} ms" * (len(clip) > 1)
    outcome = f"Preview of {length}; not pushed."
    if request.push:
        try:
            delivery = await deliver(
                call,
                services.panels.get(request.panel),
                preview.playable,
                notify=request.notify,
                summary=_describe(kind, request),
                brightness=drawn.brightness,
            )
        except (DeviceError, NoDeviceConfigured, PanelBusy) as error:
            error.message += f" The screen is kept as `{name}`." if name else ""
            await asyncio.to_thread(previews.attach, error, preview, prefix, services.scratch)
            raise
        answer.viewer_url = delivery.panel.viewer_url
        if delivery.pushed:
            answer.pushed, answer.device_state = True, delivery.pushed.state
        else:
            answer.queued = True
        outcome = delivery.outcome(length)
        notices += delivery.notices
    paragraphs = (
        f"{drawn.summary} {outcome}" + (f" Kept as the screen `{name}`." if name else ""),
        drawn.details,
        f"Saved: {escape_markdown(files[0])}" if files else "",
    )
    return Reply(answer, "\n\n".join(filter(None, paragraphs)), [preview.png], notices, clip)


def _describe(kind: Kind[Any], request: PushRequest) -> str:
    """A few words that tell one waiting notification from another."""
    text = getattr(request, "text", None)
    words = " ".join(text) if isinstance(text, list) else text
    return (request.save_as or words or kind.name)[:60]
