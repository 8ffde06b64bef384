"""The service's own work: running what is kept, and watching over every panel that it knows."""

import asyncio
import logging
from dataclasses import dataclass
from pathlib import Path

from pixelwright.panel.record import device_key
from pixelwright.screens.redraw import PlaylistScreens
from pixelwright.screens.schedule.playlist import Playlist
from pixelwright.screens.schedule.scheduler import Scheduler
from pixelwright.service.kept import KeptPlaylist, KeptPlaylists, kept_files, kept_folder, read_kept
from pixelwright.services import Services

logger = logging.getLogger("pixelwright.service")

# For a process that has asked for the panel to take it.
_SECONDS_ASIDE = 2


@dataclass
class _Running:
    scheduler: Scheduler
    playlist: Playlist
    resumes_at: float | None = None


class Keeper:
    def __init__(self, services: Services) -> None:
        self._services = services
        self._folder = kept_folder()
        self._kept = KeptPlaylists([], {})
        self._stamps: list[tuple[Path, object]] = []
        self._running: dict[Path, _Running] = {}
        self._guarded: set[Scheduler] = set()
        self._doubled: list[str] = []

    @property
    def problems(self) -> list[str]:
        return [*self._kept.damaged.values(), *self._doubled]

    def look(self) -> None:
        """Read the kept playlists, if any has changed."""
        stamps = [(path, stamp_of(path)) for path in kept_files(self._folder)]
        if stamps != self._stamps:
            known = self.problems
            self._stamps, self._kept = stamps, read_kept()
            for problem in self.problems:
                if problem not in known:
                    logger.error("%s", problem)

    async def act(self) -> None:
        """Start and end playlists to match. One whose file has been damaged plays on."""
        present = {kept.path for kept in self._kept.playlists} | self._kept.damaged.keys()
        ended = [self._running.pop(path) for path in self._running.keys() - present]
        for kept, scheduler in await self._one_for_each_panel():
            if (running := self._running.get(kept.path)) and running.scheduler is not scheduler:
                ended.append(self._running.pop(kept.path))
            await self._run(kept, scheduler)
            await self._guard(scheduler)
        for running in ended:
            if running.scheduler.playlist is running.playlist:
                # Its guard puts the panel back.
                await running.scheduler.let_go()
        for address in self._services.settings.panels:
            await self._guard(self._services.schedulers.of(self._services.panels.at(address)))

    async def a_panel_has_moved(self) -> bool:
        """Whether a host name now leads elsewhere, or leads somewhere for the first time."""
        for panel in (scheduler.panel for scheduler in list(self._guarded)):
            key = await panel.record.present_key()
            unresolved = (key or "").startswith(device_key(panel.address.host, None))
            if key != panel.record.key and not unresolved:
                return True
        return False

    async def _one_for_each_panel(self) -> list[tuple[KeptPlaylist, Scheduler]]:
        """A file that was copied in may name a panel that has one. The one that runs stays."""
        chosen: dict[object, tuple[KeptPlaylist, Scheduler]] = {}
        doubled = []
        for kept in sorted(self._kept.playlists, key=lambda kept: kept.path not in self._running):
            panel = self._services.panels.at(kept.panel)
            await panel.record.open()
            scheduler = self._services.schedulers.of(panel)
            first, _ = chosen.setdefault(panel.record.key or panel, (kept, scheduler))
            if first is not kept:
                doubled.append(f"{kept.path} is not used: {first.path} is for the same panel.")
        self._doubled = doubled
        return list(chosen.values())

    async def _run(self, kept: KeptPlaylist, scheduler: Scheduler) -> None:
        running, now = self._running.get(kept.path), asyncio.get_running_loop().time()
        current = scheduler.playlist
        if current and not (running and current is running.playlist):
            return
        if running and running.playlist.revision == kept.revision:
            if current:
                return
            running.resumes_at = running.resumes_at or now + _SECONDS_ASIDE
            if now < running.resumes_at:
                return
        if not current and scheduler.playlist_role.taken():
            return
        screens = PlaylistScreens(self._services.store, self._services, scheduler.panel)
        playlist = Playlist(
            kept.programme, screens, scheduler.clock, scheduler.journal, kept.revision
        )
        if scheduler.begin(playlist):
            self._running[kept.path] = _Running(scheduler, playlist)

    async def _guard(self, scheduler: Scheduler) -> None:
        if scheduler not in self._guarded:
            self._guarded.add(scheduler)
            await scheduler.guard()


def stamp_of(path: Path) -> object:
    """Differs once the file has been written, replaced or deleted."""
    try:
        facts = path.stat()
    except OSError:
        return None
    return facts.st_ino, facts.st_size, facts.st_mtime_ns, facts.st_ctime_ns
