"""`pixoo_playlist`: saved screens, their rotation, and what a panel shows now."""

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pixelwright.models import CamelRequest
from pixelwright.screens.saved.format import ScreenName
from pixelwright.screens.schedule.requests import Seconds, Turn
from pixelwright.tools.declaration import Call, Reply, Tool
from pixelwright.tools.panel.playlist_status import PlaylistResult, status
from pixelwright.tools.panel.render import PanelName
from pixelwright.tools.panel.render_tools import RENDER_TOOLS
from pixelwright.wording import compact_json, escape_markdown

if TYPE_CHECKING:
    from pixelwright.screens.schedule.scheduler import Scheduler

MAX_TURNS = 100
_NAMES_LISTED = 200
_REQUEST_CHARACTERS_SHOWN = 4000

_TurnOrName = Annotated[
    Turn, BeforeValidator(lambda given: {"name": given} if isinstance(given, str) else given)
]


class PlaylistRequest(CamelRequest):
    action: Literal["status", "list", "show", "delete", "start", "stop", "dismiss"] = "status"
    name: ScreenName | None = Field(None, description="For show and delete.")
    screens: Annotated[list[_TurnOrName], Field(max_length=MAX_TURNS)] | None = Field(
        None, description="For start. seconds: default 15."
    )
    refresh_seconds: Seconds = Field(30, description="For start: redraw this often. Default 30.")
    push: bool = Field(True, description="For show: false only previews.")
    panel: PanelName = None

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        if self.action in ("show", "delete") and self.name is None:
            raise ValueError(f"`{self.action}` needs `name`")
        if self.action == "start" and not (self.screens or self.name):
            raise ValueError('`start` needs `screens`, such as [{"name": "clock", "seconds": 15}]')
        if self.action != "show" and not self.push:
            raise ValueError("only `show` takes `push: false`")
        if self.action != "start" and self.screens:
            raise ValueError('`screens` needs `action: "start"`')
        return self


async def _handle(request: PlaylistRequest, call: Call) -> Reply[PlaylistResult]:
    match request.action:
        case "list":
            return await _list(call)
        case "show":
            return await _show(request, call)
        case "delete":
            await call.services.store.delete(request.name or "")
            return await _list(call, f"Deleted `{request.name}`. ")
    scheduler = call.services.schedulers.of(call.services.panels.get(request.panel))
    lead = ""
    if request.action == "start":
        await _start(request, call, scheduler)
        lead = "Started; it runs while this process lives."
    elif request.action == "stop":
        lead = "Stopped the playlist." if await scheduler.stop() else "No playlist was running."
    elif request.action == "dismiss":
        lead = "Dismissed." if await scheduler.dismiss() else "No notification was showing."
    return await status(scheduler, request.action, lead)


async def _list(call: Call, lead: str = "") -> Reply[PlaylistResult]:
    names = await call.services.store.names()
    listed = names[:_NAMES_LISTED]
    text = f"Saved screens: {escape_markdown(', '.join(listed))}."
    if not names:
        text = "No screen is saved. `saveAs` on a render tool saves one."
    cut = [f"Only {len(listed)} of {len(names)} are listed."] if listed != names else []
    result = PlaylistResult(action="delete" if lead else "list", screens=listed)
    return Reply(result, lead + text, notices=cut)


async def _show(request: PlaylistRequest, call: Call) -> Reply[PlaylistResult]:
    from pixelwright.screens.redraw import open_screen

    screen = await call.services.store.load(request.name or "")
    kind, arguments = open_screen(screen, call.settings)
    tool, delivery = RENDER_TOOLS[kind.name], {"push": request.push, "panel": request.panel}
    drawn = await tool.run(replace(call, arguments=arguments | delivery))
    result = PlaylistResult(
        action="show", name=screen.name, tool=tool.name, rendered=drawn.result.to_json()
    )
    saved = compact_json(arguments)
    origin = f"`{screen.name}` was saved from {tool.name}"
    if len(saved) <= _REQUEST_CHARACTERS_SHOWN:
        result.arguments = arguments
        origin += f" with:\n\n    {saved}"
    else:
        origin += "; its arguments are too long to repeat."
    return Reply(result, f"{drawn.text}\n\n{origin}", drawn.images, drawn.notices, drawn.clip)


async def _start(request: PlaylistRequest, call: Call, scheduler: "Scheduler") -> None:
    from pixelwright.screens.redraw import open_screen, redraw
    from pixelwright.screens.schedule.playlist import Playlist

    store = call.services.store
    turns = request.screens or [Turn(name=request.name or "")]
    for name in dict.fromkeys(turn.name for turn in turns):
        open_screen(await store.load(name), call.settings)
    draw = partial(redraw, store, call.services, scheduler.panel.size)
    await scheduler.start(
        Playlist(turns, request.refresh_seconds, draw, scheduler.clock, scheduler.journal)
    )


PLAYLIST = Tool(
    name="pixoo_playlist",
    title="Saved screens and playlist",
    description=(
        "Saved screens (saveAs on a render tool), redrawn with fresh data each time they show. "
        "status: what the panel shows, its picture, what waits, latest errors. list, show, delete: "
        "saved screens. start: rotate screens, keeping them current, while this server runs. "
        "stop: end that. dismiss: end the notification that shows."
    ),
    request=PlaylistRequest,
    result=PlaylistResult,
    handler=_handle,
    returns_pictures=True,
)
