"""`pixoo_playlist`: saved screens, their rotation, and what a panel shows now."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal, Self

from pydantic import Field, model_validator

from pixelwright.models import CamelRequest, JsonObject
from pixelwright.screens.saved.format import ScreenName
from pixelwright.screens.schedule.requests import (
    Notify,
    Programme,
    ScheduleEntries,
    Seconds,
    Turn,
    Turns,
)
from pixelwright.tools.declaration import Call, Reply, Tool
from pixelwright.tools.panel.playlist_status import PlaylistResult, status
from pixelwright.tools.panel.render import PanelName
from pixelwright.tools.panel.render_tools import RENDER_TOOLS
from pixelwright.wording import compact_json, escape_markdown

if TYPE_CHECKING:
    from pixelwright.screens.schedule.scheduler import Scheduler

_NAMES_LISTED = 200
_REQUEST_CHARACTERS_SHOWN = 4000


class PlaylistRequest(CamelRequest):
    action: Literal["status", "list", "show", "delete", "start", "stop", "dismiss"] = "status"
    name: ScreenName | None = Field(None, description="For show and delete.")
    screens: Turns | None = Field(
        None,
        description="For start. seconds: default 15. when: skipped while this Jinja over its "
        "data and `now` is false.",
    )
    refresh_seconds: Seconds = Field(30, description="For start: redraw this often. Default 30.")
    schedule: ScheduleEntries | None = Field(
        None, description='For start. From local time `at` ("22:30"); days: mon-sun.'
    )
    keep: bool = Field(False, description="For start: a background service runs it, for good.")
    notify: Notify | None = Field(None, description="For show.")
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
        for field in ("screens", "schedule", "keep"):
            if self.action != "start" and getattr(self, field):
                raise ValueError(f'`{field}` needs `action: "start"`')
        if self.action != "show" and self.notify:
            raise ValueError('`notify` needs `action: "show"`')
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
    notices: list[str] = []
    if request.action == "start":
        lead, notices = await _start(request, call, scheduler)
    elif request.action == "stop":
        from pixelwright.service.handover import stop_playlist

        lead = await stop_playlist(scheduler, call.services)
    elif request.action == "dismiss":
        lead = "Dismissed." if await scheduler.dismiss() else "No notification was showing."
    else:
        from pixelwright.service.handover import kept_notices

        notices = await kept_notices(scheduler, call.services)
    reply = await status(scheduler, request.action, lead)
    return replace(reply, notices=[*notices, *reply.notices])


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
    tool = RENDER_TOOLS[kind.name]
    delivery: JsonObject = {"push": request.push, "panel": request.panel}
    if request.notify:
        delivery["notify"] = request.notify.model_dump(exclude_defaults=True)
    drawn = await tool.run(replace(call, arguments=arguments | delivery, is_saved=True))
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


async def _start(
    request: PlaylistRequest, call: Call, scheduler: "Scheduler"
) -> tuple[str, list[str]]:
    """What was done, and notices."""
    from pixelwright.screens.redraw import PlaylistScreens
    from pixelwright.screens.schedule.playlist import Playlist
    from pixelwright.service.handover import keep, kept_notices

    programme = Programme(
        screens=request.screens or [Turn(name=request.name or "")],
        refresh_seconds=request.refresh_seconds,
        schedule=request.schedule or [],
    )
    screens = PlaylistScreens(call.services.store, call.services, scheduler.panel)
    await screens.check(programme.screens)
    if request.keep:
        notices = await keep(programme, scheduler, call.services)
        flag = f" --panel {request.panel}" if request.panel else ""
        return (
            "Kept: the service runs it, and it outlives this process. To end it, call `stop`, or "
            f"run `pixelwright panel playlist stop{escape_markdown(flag)}`."
        ), notices
    await scheduler.start(Playlist(programme, screens, scheduler.clock, scheduler.journal))
    lead = "Started; it runs while this process lives (`keep` makes it last)."
    return lead, await kept_notices(scheduler, call.services)


PLAYLIST = Tool(
    name="pixoo_playlist",
    title="Saved screens and playlist",
    description=(
        "Saved screens (saveAs on a render tool), redrawn with fresh data each time they show. "
        "status: what the panel shows, its picture, what waits, latest errors. list, show, delete: "
        "saved screens. start: rotate screens, keeping them current, while this server runs "
        "or, with keep, for good. stop: end that. dismiss: end the notification that shows."
    ),
    request=PlaylistRequest,
    result=PlaylistResult,
    handler=_handle,
    returns_pictures=True,
)
