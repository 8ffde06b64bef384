"""What the Panels page can ask for, and the news that it gets."""

import asyncio
import contextlib
from collections import Counter
from collections.abc import Iterator
from typing import Literal

from pydantic import ConfigDict, validate_call

from pixelwright.errors import PixelwrightError, ScreenNotFound
from pixelwright.models import JsonObject
from pixelwright.render.scene import SCENE
from pixelwright.scene.icons.catalog import names_by_category
from pixelwright.schema.repair import parse_arguments
from pixelwright.screens.saved.format import SavedScreen
from pixelwright.screens.schedule.requests import Programme
from pixelwright.screens.starters import StarterScreen, starter_screens
from pixelwright.service.folder import SETTINGS_FILE, service_path
from pixelwright.service.handover import kept_for
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.service.messages import Message, show_message
from pixelwright.web.studio.panels.lookout import PanelLookout
from pixelwright.web.studio.panels.pictures import page_picture
from pixelwright.web.studio.panels.samples import sampled_starter, with_real_sources
from pixelwright.web.studio.panels.screen_text import write_text
from pixelwright.web.studio.panels.screens import PageScreens
from pixelwright.web.studio.tabs import StudioSection, StudioTab

_OPERATIONS = (
    *("setup", "watch", "picture", "light", "message", "dismiss", "show", "start", "stop"),
    *("preview", "open", "draw", "tidy", "save", "delete", "restore"),
    *("preview_starter", "open_starter", "add_starter"),
)
_SECONDS_BETWEEN_LISTINGS = 2
# Each listing counts toward a remote store's quota.
_SECONDS_BETWEEN_REMOTE_LISTINGS = 60


class PanelsSection(StudioSection):
    """Nothing is asked of a panel or of the store unless a page is watching.

    `in_service`, it takes no screen that runs code.
    """

    name, title = "panels", "Panels"

    def __init__(self, toolbox: Toolbox, *, in_service: bool = False) -> None:
        checked = validate_call(config=ConfigDict(arbitrary_types_allowed=True, defer_build=True))
        self.operations = {name: checked(getattr(self, name)) for name in _OPERATIONS}
        self._toolbox, self._services, self._in_service = toolbox, toolbox.services, in_service
        self._screens = PageScreens(toolbox, takes_code=not in_service)
        self._lookouts = {
            address.name: PanelLookout(address, self._services, self._tell)
            for address in toolbox.settings.panels
        }
        self._watching: set[StudioTab] = set()
        self._following: list[asyncio.Task[None]] = []
        self._drawing: dict[asyncio.Task[object], StudioTab] = {}
        self._listing = asyncio.Lock()
        self._names: list[str] | None = None
        self._store_problem: str | None = None
        # How often a page has written each screen, so that the others draw it again.
        self._writes: Counter[str] = Counter()

    # News.

    def closed(self, tab: StudioTab) -> None:
        self._set_watching(tab, False)
        for task, owner in self._drawing.items():
            if owner is tab:
                task.cancel()

    async def setup(self, tab: StudioTab) -> JsonObject:
        """What stays the same for as long as this server runs."""
        starters = starter_screens().values()
        return {
            "settingsFile": str(service_path(SETTINGS_FILE)) if self._in_service else None,
            "size": self._toolbox.settings.size._asdict(),
            "tools": self._screens.writable_tools,
            "icons": names_by_category(),
            "starters": [
                {"name": it.name, "title": it.title, "about": it.about} for it in starters
            ],
        }

    async def watch(self, tab: StudioTab, on: bool) -> None:
        """While on, the page gets `panels.state`."""
        self._set_watching(tab, on)
        if on and self._names is not None:
            self._tell()

    def _set_watching(self, tab: StudioTab, on: bool) -> None:
        (self._watching.add if on else self._watching.discard)(tab)
        if self._watching and not self._following:
            jobs = [self._follow_store(), *(each.follow() for each in self._lookouts.values())]
            self._following = [asyncio.create_task(job) for job in jobs]
        while self._following and not self._watching:
            self._following.pop().cancel()

    def _tell(self) -> None:
        if self._names is None:
            return
        now = self._services.clock.now()
        state = {
            "now": now,
            "panels": [lookout.facts for lookout in self._lookouts.values()],
            "screens": [{"name": name, "writes": self._writes[name]} for name in self._names],
            "deleted": list(self._screens.deleted),
            "storeProblem": self._store_problem,
        }
        for tab in self._watching:
            tab.send("panels.state", state, latest=True)

    async def _follow_store(self) -> None:
        is_local = self._toolbox.settings.storage in ("filesystem", "in-memory")
        while True:
            await self._list()
            await asyncio.sleep(
                _SECONDS_BETWEEN_LISTINGS if is_local else _SECONDS_BETWEEN_REMOTE_LISTINGS
            )

    async def _list(self) -> None:
        async with self._listing:
            before = self._names, self._store_problem
            try:
                self._names, self._store_problem = await self._services.store.names(), None
            except PixelwrightError as error:
                self._names, self._store_problem = self._names or [], f"{error} {error.hint}"
        if before != (self._names, self._store_problem):
            self._tell()

    async def _wrote(self, name: str) -> None:
        self._writes[name] += 1
        await self._list()
        self._tell()
        for lookout in self._lookouts.values():
            playlist = lookout.scheduler.playlist
            if playlist and (playlist.turn is None or playlist.turn.name == name):
                playlist.refresh()

    # A panel.

    async def picture(self, tab: StudioTab, panel: str) -> JsonObject | None:
        clip = self._lookout(panel).clip
        return await page_picture(clip) if clip else None

    async def light(
        self,
        tab: StudioTab,
        panel: str,
        brightness: int | None = None,
        screen: Literal["on", "off"] | None = None,
    ) -> None:
        fields = {"brightness": brightness, "screen": screen}
        result = await self._call("pixoo_control_device", panel, **fields)
        if not result["applied"]:
            raise PixelwrightError(result.get("notice", "Nothing was changed."), hint="")

    async def message(self, tab: StudioTab, panel: str, message: JsonObject) -> JsonObject:
        """As the webhook's `notify`."""
        lookout = self._lookout(panel)
        pushed = await show_message(
            parse_arguments(Message, message | {"panel": panel, "screen": None}), self._services
        )
        await lookout.look()
        return {"queued": not pushed}

    async def dismiss(self, tab: StudioTab, panel: str) -> None:
        await self._call("pixoo_playlist", panel, action="dismiss")

    async def show(self, tab: StudioTab, panel: str, name: str) -> JsonObject:
        await self._screens.check_may_run(name)
        result = await self._call("pixoo_playlist", panel, action="show", name=name)
        return {"queued": result["rendered"].get("queued", False)}

    async def start(
        self, tab: StudioTab, panel: str, programme: JsonObject, keep: bool
    ) -> JsonObject:
        scheduler = self._lookout(panel).scheduler
        names = {turn.name for turn in parse_arguments(Programme, programme).screens}
        # A game that the owner put in the playlist by other means may stay in it.
        kept, running = await kept_for(scheduler.panel, self._services), scheduler.playlist_report()
        names -= {turn.name for each in kept for turn in each.programme.screens}
        for name in names - {turn.name for turn in (running.screens if running else ())}:
            await self._screens.check_may_run(name)
        result = await self._call("pixoo_playlist", panel, **programme, action="start", keep=keep)
        return {"notice": result.get("notice") if keep else None}

    async def stop(self, tab: StudioTab, panel: str) -> None:
        await self._call("pixoo_playlist", panel, action="stop")

    async def _call(self, tool: str, panel: str, **arguments: object) -> JsonObject:
        """The pages know what came of it before its caller does."""
        lookout = self._lookout(panel)
        reply = await self._toolbox.call(tool, {**arguments, "panel": panel})
        await lookout.look()
        return reply.to_json()

    def _lookout(self, panel: str) -> PanelLookout:
        return self._lookouts[self._services.panels.get(panel).name]

    # Screens. With no `panel` they are drawn at the default size.

    async def preview(self, tab: StudioTab, name: str, panel: str | None) -> JsonObject:
        with self._only_for(tab):
            await self._screens.check_may_run(name)
            screen = await self._services.store.load(name)
            drawn = await self._screens.draw(screen, panel, saved=True)
        return drawn | {"sample": sampled_starter(screen) is not None}

    async def open(self, tab: StudioTab, name: str) -> JsonObject:
        return await self._screens.open(name)

    async def draw(
        self, tab: StudioTab, name: str, tool: str, text: str, panel: str | None, fresh: bool
    ) -> JsonObject:
        """What is in the editor, which is not saved."""
        screen = self._screens.written(name, tool, text)
        with self._only_for(tab):
            drawn = await self._screens.draw(screen, panel, fresh=fresh)
        starter = sampled_starter(screen)
        return drawn | {"starter": starter and starter.name}

    async def tidy(self, tab: StudioTab, tool: str, text: str, starter: str | None = None) -> str:
        """The text laid out afresh, with that starter's real sources if one is named."""
        screen = self._screens.written("", tool, text)
        return write_text(
            with_real_sources(screen, _starter(starter)) if starter else screen.arguments
        )

    async def save(
        self,
        tab: StudioTab,
        name: str,
        tool: str,
        text: str,
        panel: str | None,
        replaces: str | None,
    ) -> JsonObject:
        return await self._save(self._screens.written(name, tool, text), panel, replaces)

    async def delete(self, tab: StudioTab, name: str) -> None:
        await self._screens.delete(name)
        await self._wrote(name)

    async def restore(self, tab: StudioTab, name: str) -> str:
        restored = await self._screens.restore(name)
        await self._wrote(restored)
        return restored

    async def preview_starter(self, tab: StudioTab, name: str, panel: str | None) -> JsonObject:
        with self._only_for(tab):
            screen = SavedScreen(name, SCENE.name, _starter(name).arguments)
            return await self._screens.draw(screen, panel)

    async def open_starter(self, tab: StudioTab, name: str) -> JsonObject:
        text = write_text(_starter(name).arguments)
        return {"name": await self._screens.free_name(name), "tool": SCENE.name, "text": text}

    async def add_starter(self, tab: StudioTab, name: str, panel: str | None) -> JsonObject:
        arguments = _starter(name).arguments
        screen = SavedScreen(await self._screens.free_name(name), SCENE.name, arguments)
        return await self._save(screen, panel, None) | {"sample": bool(sampled_starter(screen))}

    async def _save(
        self, screen: SavedScreen, panel: str | None, replaces: str | None
    ) -> JsonObject:
        saved = await self._screens.save(screen, panel, replaces)
        await self._wrote(saved["name"])
        return saved

    @contextlib.contextmanager
    def _only_for(self, tab: StudioTab) -> Iterator[None]:
        """What is inside changes nothing, so it ends if that page goes."""
        task = asyncio.current_task()
        assert task is not None
        self._drawing[task] = tab
        try:
            yield
        finally:
            del self._drawing[task]


def _starter(name: str) -> StarterScreen:
    if name not in (starters := starter_screens()):
        raise ScreenNotFound(f"No screen to start from is named `{name[:60]}`.", hint="")
    return starters[name]
