"""What one panel shows over time. Every push goes through its scheduler."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any

from pixelwright.clock import Clock
from pixelwright.errors import DeviceError, PanelBusy
from pixelwright.panel.device import Device, Pushed
from pixelwright.panel.playable import Playable
from pixelwright.panel.record import digest_of
from pixelwright.progress import Progress
from pixelwright.screens.schedule.layers import Layers
from pixelwright.screens.schedule.notifications import Notification, Notifications
from pixelwright.screens.schedule.playlist import Playlist
from pixelwright.screens.schedule.reports import Journal, PlaylistReport
from pixelwright.screens.schedule.requests import Notify
from pixelwright.screens.schedule.role import Role

FIRST_RETRY_SECONDS = 1
LAST_RETRY_SECONDS = 30
# How often a playlist whose picture does not change asks whether the panel has restarted.
CHECK_SECONDS = 60
_SECONDS_BETWEEN_LOOKS = 0.2
_SECONDS_FOR_AN_ANSWER = 20
_SECONDS_TO_RESTORE = 15


class Scheduler:
    def __init__(self, panel: Device, clock: Clock) -> None:
        self.panel = panel
        self.clock = clock
        self.journal = Journal(clock)
        self.notifications = Notifications(panel.record, clock, self.journal, self._changed)
        self.playlist_role = Role(panel.record, "playlist", PlaylistReport)
        self._record = panel.record
        self._layers = Layers(panel)
        self._playlist: Playlist | None = None
        self._rotating: asyncio.Task[None] | None = None
        self._background: list[asyncio.Task[None]] = []
        self._wake = asyncio.Event()
        self._in_charge = asyncio.Event()
        self._pushes_seen = 0
        self._resume_at = self._check_at = -math.inf

    async def push(
        self, playable: Playable, brightness: int | None, progress: Progress
    ) -> Pushed | None:
        """An ordinary push. None if it waits behind a notification."""
        async with self._record.first_in_line():
            if self.notifications.role.taken():
                await self._layers.push_later(playable, brightness)
                return None
            try:
                return await self._layers.push(playable, brightness, progress)
            finally:
                self._wake.set()

    async def notify(
        self,
        playable: Playable,
        notify: Notify,
        summary: str,
        brightness: int | None,
        progress: Progress,
    ) -> Pushed | None:
        """Returns once it shows; None if others are ahead of it for long."""
        answered = False

        async def report(done: float, total: float | None, message: str) -> None:
            if not answered:
                await progress(done, total, message)

        async def show() -> Pushed:
            if brightness is None:
                await self._layers.restore_brightness()
            pushed = await self._layers.cover("notification", playable, brightness, report)
            if notify.beep:
                try:
                    await self.panel.beep()
                except DeviceError as error:
                    self.journal.record("beep", error)
            return pushed

        try:
            return await self.notifications.add(Notification(summary, notify.seconds, show))
        finally:
            answered = True

    @contextlib.asynccontextmanager
    async def lend(self, summary: str) -> AsyncIterator[asyncio.Event]:
        """The panel, to draw on directly, as a held notification. The event asks for it back."""
        held = Notification(summary, None, lambda: self._layers.note_base("notification"))
        await self.notifications.add(held, patient=True)
        try:
            yield held.dismissed
        finally:
            held.dismissed.set()

    async def dismiss(self) -> bool:
        """End the notification that shows, whichever process it is from."""
        return await self._end(self.notifications.role, self.notifications.dismiss)

    async def start(self, playlist: Playlist) -> None:
        """Returns once the first picture has been tried."""
        await self._record.open()
        if not self.playlist_role.claim():
            owner = self.playlist_report()
            process = f" (pid {owner.process})" if owner else ""
            raise PanelBusy(
                f"Another process{process} runs this panel's playlist.",
                hint='Call pixoo_playlist {"action": "stop"} to end it, then start yours.',
            )
        if self._rotating:
            self._rotating.cancel()
        self._playlist = playlist
        self._rotating = asyncio.create_task(playlist.run(self._changed))
        self._rotating.add_done_callback(lambda _: playlist.tried.set())
        self._pushes_seen = self._record.read().pushes
        self._resume_at = self._check_at = -math.inf
        self._changed()
        await playlist.tried.wait()
        await self._settle_now()

    async def stop(self) -> bool:
        """End the playlist, whichever process runs it."""
        return await self._end(self.playlist_role, self._end_playlist)

    def playlist_report(self) -> PlaylistReport | None:
        return self._playlist.report() if self._playlist else self.playlist_role.report()

    async def finish(self) -> None:
        """Wait until this process has no notification or playlist left."""
        await self.notifications.finish()
        while self._rotating and not self._rotating.done():
            await asyncio.wait([self._rotating])

    async def aclose(self) -> None:
        if not self._background:
            return
        for task in self._background:
            task.cancel()
        await asyncio.wait(self._background)
        await self._end_playlist()
        await self.notifications.aclose()
        if self._record.read().cover is None:
            return
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(_SECONDS_TO_RESTORE):
                await self._settle_now()

    async def _end_playlist(self) -> None:
        rotating, self._rotating, self._playlist = self._rotating, None, None
        self.playlist_role.release()
        if rotating:
            rotating.cancel()
            await asyncio.wait([rotating])

    def _changed(self) -> None:
        if not self._background:
            self._background = [asyncio.create_task(job()) for job in (self._maintain, self._watch)]
        self._publish()
        self._wake.set()
        self._in_charge.set()

    def _publish(self) -> None:
        if self._playlist:
            self.playlist_role.publish(self._playlist.report())

    async def _maintain(self) -> None:
        """Keep the panel showing what it should, backing off while it does not answer."""
        retry = FIRST_RETRY_SECONDS
        while True:
            self._wake.clear()
            if await self._try_to_settle():
                retry = FIRST_RETRY_SECONDS
                await self.clock.wait(self._wake, self._seconds_until_due())
            else:
                await self.clock.wait(asyncio.Event(), retry)
                retry = min(retry * 2, LAST_RETRY_SECONDS)

    def _seconds_until_due(self) -> float | None:
        if self._playlist is None:
            return None
        now = self.clock.monotonic()
        due = (moment - now for moment in (self._resume_at, self._check_at) if moment > now)
        return min(due, default=CHECK_SECONDS)

    async def _settle_now(self) -> None:
        if not await self._try_to_settle():
            self._wake.set()

    async def _try_to_settle(self) -> bool:
        try:
            async with self._record.first_in_line():
                await self._settle()
        except Exception as error:  # Nobody awaits this; the status tells of it.
            self.journal.record("panel", error)
            self._publish()
            return False
        return True

    async def _settle(self) -> None:
        if self.notifications.role.taken():
            return
        await self._layers.restore_brightness()
        if self._record.read().base_waits or not self.playlist_role.taken():
            await self._layers.uncover()
        if self._playlist and self._playlist.turn and self._playlist.picture:
            await self._show_playlist(self._playlist.picture, self._playlist.turn.seconds)
        elif self._playlist:
            await self._layers.uncover()

    async def _show_playlist(self, picture: Playable, turn_seconds: float) -> None:
        entry, now = self._record.read(), self.clock.monotonic()
        if entry.pushes != self._pushes_seen:
            # An ordinary push gets a turn of its own.
            self._pushes_seen, self._resume_at = entry.pushes, now + turn_seconds
        if now < self._resume_at:
            await self._layers.uncover()
            self._pushes_seen = self._record.read().pushes
            return
        digest = digest_of(picture.clip)
        if entry.cover and entry.digest == digest and now >= self._check_at:
            await self._layers.check()
            self._check_at = now + CHECK_SECONDS
        if entry.cover and self._record.read().digest == digest:
            await self._record.update(cover="playlist")
        else:
            await self._layers.cover("playlist", picture)
            self._check_at = now + CHECK_SECONDS

    async def _watch(self) -> None:
        """Look for what other processes have done or asked. They run on real time."""
        seen = None
        while await self._in_charge.wait():
            await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
            with contextlib.suppress(OSError):
                await self._answer_requests()
                facts = (self._record.read(), self.notifications.role.taken())
                if facts != seen:
                    seen = facts
                    self._wake.set()
            if not (self._playlist or self.notifications):
                self._in_charge.clear()

    async def _answer_requests(self) -> None:
        if self.playlist_role.take_request_to_end():
            await self.stop()
        if self.notifications.role.take_request_to_end():
            await self.dismiss()

    async def _end(self, role: Role[Any], end_ours: Callable[[], Awaitable[None]]) -> bool:
        await self._record.open()
        if not role.taken():
            return False
        await (end_ours() if role.held else _ask_to_end(role))
        await self._settle_now()
        return True


async def _ask_to_end(role: Role[Any]) -> None:
    role.ask_to_end()
    for _ in range(int(_SECONDS_FOR_AN_ANSWER / _SECONDS_BETWEEN_LOOKS * 4)):
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS / 4)
        if not role.asked_to_end():
            return
    raise PanelBusy(
        f"The process that shows the {role.name} does not answer.",
        hint="End that process; pixoo_playlist's `status` names it.",
    )
