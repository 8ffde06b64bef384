"""Saved screens, as the page previews, edits and deletes them."""

import hashlib
import itertools

from pixelwright.errors import InvalidArguments, InvalidScreen, ScreenNotFound
from pixelwright.models import JsonObject
from pixelwright.progress import ignore_progress
from pixelwright.render.arguments import read_request
from pixelwright.render.drawing import draw
from pixelwright.render.kinds import GAME, KINDS
from pixelwright.render.page import PAGE
from pixelwright.screens.redraw import open_screen
from pixelwright.screens.saved.format import SavedScreen, screen_name
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.studio.panels.pictures import page_picture
from pixelwright.web.studio.panels.screen_text import read_text, write_text

MOST_UNDOABLE = 20
MOST_EDITED_BYTES = 2**20
# Previews are drawn often, and by every open page. A web source is asked no more often for that.
_SECONDS_A_FETCH_SERVES = 60
_WITH_CODE = (GAME.name, PAGE.name)


class ScreenChanged(InvalidArguments):
    """Saving would replace something that the person has not seen."""

    reason = "screen_changed"


class PageScreens:
    """Without `takes_code`, the page can write no game or web page, and can start no game."""

    def __init__(self, toolbox: Toolbox, *, takes_code: bool) -> None:
        self._toolbox, self._services, self._takes_code = toolbox, toolbox.services, takes_code
        # The documents that can be put back, oldest first.
        self.deleted: dict[str, bytes] = {}

    @property
    def writable_tools(self) -> list[str]:
        allowed = (name for name, kind in KINDS.items() if kind.allowed(self._services.settings))
        return [name for name in allowed if self._takes_code or name not in _WITH_CODE]

    async def check_may_run(self, name: str) -> None:
        """Raise if the page may not have that saved screen drawn."""
        if not self._takes_code and (await self._services.store.load(name)).tool == GAME.name:
            raise _runs_code(f"`{name}`")

    async def draw(
        self, screen: SavedScreen, panel: str | None, *, saved: bool = False, fresh: bool = False
    ) -> JsonObject:
        """At that panel's size. With `fresh`, web sources are asked again."""
        services = self._services
        kind, arguments = open_screen(screen, services.settings)
        size = await services.panels.size(panel)
        with services.live_data.reusing(0 if fresh else _SECONDS_A_FETCH_SERVES):
            request = await read_request(kind, kind.request, arguments, services, size, saved=saved)
            drawn = await draw(kind, request, size, services, ignore_progress)
        states = services.live_data.states(request.data or {})
        return {
            "picture": await page_picture(drawn.clip),
            "summary": drawn.summary,
            "notices": [*drawn.notices, *drawn.fields.get("page_errors", ())],
            "readAt": {state.name: state.read_at for state in states if state.read_at},
            "stale": any(state.problem for state in states),
            "runsCode": kind.name in _WITH_CODE,
        }

    def written(self, name: str, tool: str, text: str) -> SavedScreen:
        """What the person has typed, if the page may write a screen of that kind."""
        if len(text) > MOST_EDITED_BYTES:
            raise InvalidArguments(
                "The text is over 1 MiB.", hint="Refer to pictures by path or address."
            )
        screen = read_text(name, tool, text)
        if screen.tool not in self.writable_tools:
            if screen.tool in _WITH_CODE and not self._takes_code:
                raise _runs_code("This screen")
            raise InvalidArguments(
                f"tool: `{screen.tool[:60]}` is not offered here.",
                hint=f"Use one of: {', '.join(self.writable_tools)}.",
            )
        return screen

    async def open(self, name: str) -> JsonObject:
        """For the editor. A damaged screen comes as it is stored, to be mended."""
        data = await self._services.store.read(name)
        if len(data) > MOST_EDITED_BYTES:
            raise InvalidArguments(
                f"`{name}` is over 1 MiB, which is too long to edit here.",
                hint="Save it again with its pictures given by path or address.",
            )
        try:
            screen = SavedScreen.decode(name, data)
            tool, text = screen.tool, write_text(screen.arguments)
        except (InvalidScreen, RecursionError):
            tool, text = None, data.decode("utf-8-sig", errors="replace")
        return {"tool": tool, "text": text, "revision": _revision(data)}

    async def save(
        self, screen: SavedScreen, panel: str | None, replaces: str | None
    ) -> JsonObject:
        """As `saveAs` does. `replaces` is the revision that it may replace, if any."""
        try:
            name = screen_name(screen.name)
        except InvalidArguments as error:
            error.data["field"] = "name"
            raise
        if (stored := await self._stored_revision(name)) not in (None, replaces):
            problem = "was changed while you edited it" if replaces else "is saved already"
            raise ScreenChanged(f"`{name}` {problem}.", hint="", revision=stored)
        kind, arguments = open_screen(screen, self._services.settings)
        where = {"saveAs": name, "push": False, "panel": panel}
        await self._toolbox.call(kind.name, arguments | where)
        return {"name": name, "revision": await self._stored_revision(name)}

    async def free_name(self, name: str) -> str:
        """That name, or else with the first number that no screen has."""
        taken = await self._services.store.names()
        names = itertools.chain([name], (f"{name} {number}" for number in itertools.count(2)))
        return next(each for each in names if each not in taken)

    async def delete(self, name: str) -> None:
        name, store = screen_name(name), self._services.store
        data = await store.read(name)
        await store.delete(name)
        self.deleted.pop(name, None)
        self.deleted[name] = data
        if len(self.deleted) > MOST_UNDOABLE:
            del self.deleted[next(iter(self.deleted))]

    async def restore(self, name: str) -> str:
        """Returns the name that it has now, which differs if another screen has taken its own."""
        if (data := self.deleted.pop(name, None)) is None:
            raise ScreenNotFound(f"`{name[:60]}` can no longer be put back.", hint="")
        try:
            free = await self.free_name(name)
            await self._services.store.write(free, data)
        except BaseException:
            self.deleted[name] = data
            raise
        return free

    async def _stored_revision(self, name: str) -> str | None:
        try:
            return _revision(await self._services.store.read(name))
        except ScreenNotFound:
            return None


def _revision(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]


def _runs_code(subject: str) -> InvalidArguments:
    return InvalidArguments(
        f"{subject} runs code, which the service's page does not take.",
        hint="Use `pixelwright studio` on that machine.",
    )
