"""`pixoo_playlist`: saved screens, their rotation, and what a panel shows now."""

import asyncio
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from pixelwright.errors import InvalidScreen, PixelwrightError
from pixelwright.models import CamelRequest, JsonObject
from pixelwright.schema.long_lists import refuse_long_lists
from pixelwright.schema.repair import parse_arguments, tidy_root_keys
from pixelwright.screens.saved.format import SavedScreen, ScreenName
from pixelwright.screens.schedule.requests import Seconds, Turn
from pixelwright.tools.declaration import Call, Reply, Tool
from pixelwright.tools.panel import live
from pixelwright.tools.panel.playlist_status import PlaylistResult, status
from pixelwright.tools.panel.render import PanelName, RenderTool
from pixelwright.wording import compact_json, escape_markdown

if TYPE_CHECKING:
    from pixelwright.screens.schedule.playlist import Redrawn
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


async def _check_lengths(arguments: JsonObject, call: Call) -> JsonObject:
    refuse_long_lists(PlaylistRequest, arguments)
    return arguments


async def _handle(request: PlaylistRequest, call: Call) -> Reply[PlaylistResult]:
    match request.action:
        case "list":
            return await _list(call)
        case "show":
            return await _show(request, call)
        case "delete":
            await call.services.store.delete(request.name or "")
            return await _list(call, f"Deleted `{request.name}`. ")
    stage = call.services.schedulers.of(call.services.panels.get(request.panel))
    lead = ""
    if request.action == "start":
        await _start(request, call, stage)
        lead = "Started; it runs while this process lives."
    elif request.action == "stop":
        lead = "Stopped the playlist." if await stage.stop() else "No playlist was running."
    elif request.action == "dismiss":
        lead = "Dismissed." if await stage.dismiss() else "No notification was showing."
    return await status(stage, request.action, lead)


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
    screen = await call.services.store.load(request.name or "")
    tool, arguments = _open(screen, call)
    delivery = {"push": request.push, "panel": request.panel}
    inner = Call(call.services, arguments | delivery, call.progress, call.owner)
    filled = await live.expand(tool.request, inner.arguments, inner)
    drawn = await tool.handler(parse_arguments(tool.request, filled), inner)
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


async def _start(request: PlaylistRequest, call: Call, stage: "Scheduler") -> None:
    from pixelwright.screens.schedule.playlist import Playlist

    turns = request.screens or [Turn(name=request.name or "")]
    for name in dict.fromkeys(turn.name for turn in turns):
        _open(await call.services.store.load(name), call)
    # The playlist outlives this call, and must not report progress to it.
    redraw = partial(_redraw, Call(call.services, owner=call.owner), stage.panel.size)
    await stage.start(Playlist(turns, request.refresh_seconds, redraw, stage.clock, stage.journal))


async def _redraw(call: Call, size: int, name: str) -> "Redrawn":
    from pixelwright.panel.playable import make_playable
    from pixelwright.screens.schedule.playlist import Redrawn

    tool, arguments = _open(await call.services.store.load(name), call)
    request = parse_arguments(tool.request, await live.expand(tool.request, arguments, call))
    clip = (await tool.draw(request, size, call)).clip
    playable = (
        make_playable(clip) if len(clip) == 1 else await asyncio.to_thread(make_playable, clip)
    )
    return Redrawn(playable, live.stale_sources(request, call))


def _open(screen: SavedScreen, call: Call) -> tuple[RenderTool[Any, Any], JsonObject]:
    """Only a render tool that this server offers: a stored file gains no other rights."""
    from pixelwright.tools.panel import TOOLS

    tool = next((t for t in TOOLS if t.name == screen.tool and t.listed(call.settings)), None)
    if not isinstance(tool, RenderTool):
        raise InvalidScreen(
            f"The saved screen `{screen.name}` needs {screen.tool[:60]}, which is not a render "
            "tool of this server.",
            hint="PIXELWRIGHT_TOOLS must include `game` for pixoo_show_game, and "
            "PIXOO_HTML_ENABLED be true for pixoo_render_html.",
        )
    try:
        arguments = tidy_root_keys(tool.request, screen.arguments)
    except PixelwrightError as error:
        raise InvalidScreen(f"The saved screen `{screen.name}`: {error}") from None
    return tool, {key: value for key, value in arguments.items() if key not in live.DELIVERY_KEYS}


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
    expand=_check_lengths,
    returns_pictures=True,
)
