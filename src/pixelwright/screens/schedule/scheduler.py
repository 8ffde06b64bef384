"""What one panel shows over time. Every push goes through its scheduler."""

import asyncio
import contextlib
import math
from collections.abc import AsyncIterator
from dataclasses import dataclass, replace
from datetime import UTC

from pixelwright.clock import Clock
from pixelwright.errors import DeviceError, PanelBusy
from pixelwright.panel.device import Device, FrameStream, Pushed
from pixelwright.panel.playable import Playable
from pixelwright.panel.record import digest_of
from pixelwright.panel.state import Light
from pixelwright.pixels.clip import Pixels
from pixelwright.progress import Progress
from pixelwright.screens.schedule.layers import Layers
from pixelwright.screens.schedule.lights import Lights
from pixelwright.screens.schedule.notifications import (
    LONGEST_WAIT_SECONDS,
    Notification,
    Notifications,
)
from pixelwright.screens.schedule.playlist import SECONDS_PAST_THE_TICK, Playlist
from pixelwright.screens.schedule.reports import PlaylistReport, ProblemJournal
from pixelwright.screens.schedule.requests import Notify
from pixelwright.screens.schedule.role import (
    SECONDS_BETWEEN_IDLE_LOOKS,
    SECONDS_BETWEEN_LOOKS,
    Role,
    until_next_look,
)

FIRST_RETRY_SECONDS = 1
LAST_RETRY_SECONDS = 30
# How often a playlist asks whether the panel has restarted.
CHECK_SECONDS = 60
_SECONDS_TO_RESTORE = 15
# If the wall clock gains or loses more than this, the machine has slept or the clock was set.
_SECONDS_OF_A_JUMP = 2


@dataclass(frozen=True)
class Loan:
    """A stream to the panel that pauses while an urgent notification shows."""

    stream: FrameStream
    held: Notification[None]

    async def ready(self) -> None:
        await self.stream.ready()
        await self.held.settled.wait()

    async def show(self, frame: Pixels) -> bool:
        return await self.stream.show(frame)


class Scheduler:
    def __init__(self, panel: Device, clock: Clock) -> None:
        self.panel = panel
        self.clock = clock
        self.journal = ProblemJournal(clock)
        self.notifications = Notifications(panel.record, clock, self.journal, self._changed)
        self.playlist_role = Role(panel.record.path, "playlist", PlaylistReport)
        self._record = panel.record
        self._layers = Layers(panel)
        self._lights = Lights(panel)
        self.playlist: Playlist | None = None
        self._rotating: asyncio.Task[None] | None = None
        self._background: list[asyncio.Task[None]] = []
        self._wake = asyncio.Event()
        self._in_charge = asyncio.Event()
        self._guarding = False
        self._pushes_seen = 0
        self._resume_at = self._check_at = -math.inf
        self._wall_lead = self._read_wall_lead()

    async def push(
        self, playable: Playable, brightness: int | None, progress: Progress
    ) -> Pushed | None:
        """An ordinary push. None if it waits behind a notification."""
        async with self._record.first_in_line():
            waits = self.notifications.have_the_panel()
            pushed = None
            try:
                if waits:
                    await self._layers.push_later(playable)
                else:
                    pushed = await self._layers.push(playable, brightness, progress)
                if brightness is not None:
                    await self._choose(Light(brightness=brightness), applied=not waits)
                return pushed and await self._lit(pushed, self._ambient())
            finally:
                self._wake.set()

    async def set_light(self, light: Light) -> None:
        """Set what the owner chooses. It holds until a schedule's next entry."""
        # Not in line, where a setting would wait out the pause between pushes.
        async with self._record.turn():
            if light.brightness is not None:
                await self.panel.set_brightness(light.brightness)
            if light.screen_on is not None:
                await self.panel.set_screen(light.screen_on)
            await self._choose(light)
        self._wake.set()

    async def notify(
        self,
        playable: Playable,
        notify: Notify,
        summary: str,
        brightness: int | None,
        progress: Progress,
        patience: float = LONGEST_WAIT_SECONDS,
    ) -> Pushed | None:
        """Returns once it shows; None if others are ahead of it for longer than `patience`."""
        answered = False

        async def report(done: float, total: float | None, message: str) -> None:
            if not answered:
                await progress(done, total, message)

        async def show() -> Pushed:
            light = Light(brightness=brightness)
            if notify.urgent:
                light = await self._lights.waking(light, self._ambient())
            await self._record.update(notification_light=light)
            pushed = await self._layers.cover("notification", playable, report)
            pushed = await self._lit(pushed, light.over(self._ambient()))
            if notify.beep and not notification.debut:
                try:
                    await self.panel.beep()
                except DeviceError as error:
                    self.journal.record("beep", error)
            return pushed

        notification = Notification(summary, notify.seconds, show, notify.urgent)
        try:
            return await self.notifications.add(notification, patience)
        finally:
            answered = True

    @contextlib.asynccontextmanager
    async def lend(self, summary: str) -> AsyncIterator[Loan]:
        """The panel, to draw on directly, as a held notification, whose `dismissed` asks for it."""

        async def show() -> None:
            await self._record.update(notification_light=Light())
            await self._layers.note_base("notification")
            await self._lights.apply(self._ambient())

        held = Notification(summary, None, show)
        await self.notifications.add(held, patience=None)
        try:
            async with self.panel.stream() as stream:
                yield Loan(stream, held)
        finally:
            await self.notifications.end(held)

    async def dismiss(self) -> bool:
        """End the notification that shows, whichever process it is from, even a dead one."""
        await self._record.open()
        role = self.notifications.role
        found = role.taken() or self._record.read().cover == "notification"
        if role.taken():
            await (self.notifications.dismiss() if role.held else role.ask_to_end())
        await self._settle_now()
        return found

    async def start(self, playlist: Playlist) -> None:
        """Returns once the first picture has been tried. A kept playlist steps aside for it."""
        await self._record.open()
        while not self.begin(playlist):
            await self.displace_kept()
        await playlist.tried.wait()
        await self._settle_now()

    def begin(self, playlist: Playlist) -> bool:
        """Set it going in place of this process's own. False if another process runs one."""
        if not self.playlist_role.claim():
            return False
        if self._rotating:
            self._rotating.cancel()
        self.playlist = playlist
        self._rotating = asyncio.create_task(playlist.run(self._changed))
        self._rotating.add_done_callback(lambda _: playlist.tried.set())
        self._pushes_seen = self._record.read().pushes
        self._resume_at = self._check_at = -math.inf
        self._changed()
        return True

    async def displace_kept(self) -> None:
        """Have the service let go of the panel. Any other process that has it is an error."""
        self.refuse_if_busy()
        if self.playlist_role.taken():
            await self.playlist_role.ask_to_end()

    def refuse_if_busy(self) -> None:
        """Raise `PanelBusy` if another process runs a playlist that is not a kept one."""
        owner = self.playlist_report()
        if owner and not owner.kept and not self.playlist_role.held:
            raise PanelBusy(
                f"Another process (pid {owner.process}) runs this panel's playlist.",
                hint='Call pixoo_playlist {"action": "stop"} to end it, then start yours.',
            )

    async def stop(self) -> bool:
        """End the playlist, whichever process runs it, even a dead one."""
        await self._record.open()
        role = self.playlist_role
        found = role.taken() or self._record.read().cover == "playlist"
        if role.taken():
            await (self.let_go() if role.held else role.ask_to_end())
        await self._settle_now()
        return found

    async def let_go(self) -> None:
        """End this process's playlist, and leave the panel to whoever comes next."""
        rotating, self._rotating, self.playlist = self._rotating, None, None
        self.playlist_role.release()
        if rotating:
            rotating.cancel()
            await asyncio.wait([rotating])

    async def guard(self) -> None:
        """From now on, put the panel back whenever a process dies while it covers it."""
        await self._record.open()
        if not self._guarding:
            self._guarding = True
            self._changed()

    def playlist_report(self) -> PlaylistReport | None:
        return self.playlist.report() if self.playlist else self.playlist_role.report()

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
        await self.let_go()
        await self.notifications.aclose()
        if self._record.read().is_borrowed:
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(_SECONDS_TO_RESTORE):
                    await self._settle_now()

    def _changed(self) -> None:
        if not self._background:
            self._background = [asyncio.create_task(job()) for job in (self._maintain, self._watch)]
        self._publish()
        self._wake.set()
        self._in_charge.set()

    def _publish(self) -> None:
        if self.playlist:
            self.playlist_role.publish(self.playlist.report())

    def _scheduled(self) -> Light:
        if self.playlist:
            return self.playlist.scheduled()
        report = self.playlist_role.report()
        return (report and report.light) or Light()

    def _ambient(self) -> Light:
        return self._lights.ambient(self._scheduled())

    async def _choose(self, light: Light, *, applied: bool = True) -> None:
        await self._lights.chosen(light.over(Light(since=self._scheduled().since)), applied=applied)

    async def _lit(self, pushed: Pushed, light: Light) -> Pushed:
        """Light a picture that has arrived, which a failure to do so does not undo."""
        before = self._record.read()
        try:
            await self._lights.apply(light)
        except DeviceError as error:
            return replace(pushed, notices=[*pushed.notices, f"Brightness was not set: {error}"])
        if self._record.read() == before:
            return pushed
        return replace(pushed, state=await self.panel.read_state())

    async def _maintain(self) -> None:
        """Keep the panel showing what it should, backing off while it does not answer."""
        retry = FIRST_RETRY_SECONDS
        while True:
            self._notice_a_jump()
            self._wake.clear()
            if await self._try_to_settle():
                retry = FIRST_RETRY_SECONDS
                await self.clock.wait(self._wake, self._seconds_until_due())
            else:
                await self.clock.wait(asyncio.Event(), retry)
                retry = min(retry * 2, LAST_RETRY_SECONDS)

    def _seconds_until_due(self) -> float | None:
        if self.playlist is None:
            return None
        now = self.clock.monotonic()
        due = [moment - now for moment in (self._resume_at, self._check_at) if moment > now]
        if (change := self.playlist.timetable.seconds_until_change(self.clock.now())) is not None:
            due.append(change + SECONDS_PAST_THE_TICK)
        return min([*due, CHECK_SECONDS])

    def _read_wall_lead(self) -> float:
        wall = self.clock.now().replace(tzinfo=UTC)
        return wall.timestamp() - self.clock.monotonic()

    def _notice_a_jump(self) -> None:
        """Timers do not count the time asleep, nor a change to summer time."""
        earlier, self._wall_lead = self._wall_lead, self._read_wall_lead()
        if self.playlist and abs(self._wall_lead - earlier) > _SECONDS_OF_A_JUMP:
            self._check_at = -math.inf
            self.playlist.refresh()
            self._wake.set()

    async def _settle_now(self) -> None:
        if not await self._try_to_settle():
            self._wake.set()

    async def _try_to_settle(self) -> bool:
        playlist = self.playlist
        presented = playlist.presented if playlist and playlist.tried.is_set() else None
        settled = True
        try:
            async with self._record.first_in_line():
                await self._settle()
        except Exception as error:  # Nobody awaits this; the status tells of it.
            self.journal.record("panel", error)
            settled = False
        if playlist and presented:
            playlist.begun = True
            presented.set()
        self._publish()
        return settled

    async def _settle(self) -> None:
        playlist = self.playlist
        if self.notifications.have_the_panel():
            if playlist:
                # Night falls on a held notification too.
                await self._lights.apply(
                    self._record.read().notification_light.over(self._ambient())
                )
        elif playlist is None:
            rotating = self.playlist_role.taken()
            if self._record.read().base_waits or not rotating:
                await self._layers.uncover()
            if not rotating:
                await self._lights.apply(Light())
        elif playlist.tried.is_set():
            await self._check()
            await self._show_playlist(playlist)

    async def _check(self) -> None:
        if self.clock.monotonic() >= self._check_at:
            await self._lights.compare(await self._layers.check())
            self._check_at = self.clock.monotonic() + CHECK_SECONDS

    async def _show_playlist(self, playlist: Playlist) -> None:
        if self._record.read().base_waits:
            await self._layers.uncover()
        entry, now = self._record.read(), self.clock.monotonic()
        light, latest = self._ambient(), playlist.latest
        if entry.pushes != self._pushes_seen:
            # An ordinary push gets a turn of its own.
            self._pushes_seen = entry.pushes
            self._resume_at = now + (playlist.turn or playlist.turns[0]).seconds
        if now < self._resume_at:
            await self._layers.uncover()
        elif light.screen_on is False and entry.cover != "notification":
            # Some panels show what is sent in the dark, so it is only to replace a notification.
            pass
        elif latest is None:
            await self._layers.show_own_face()
        elif latest.playable.clip.size != self.panel.size:
            # A matrix that was off when this was drawn has since told its size.
            playlist.refresh()
        else:
            if entry.cover and entry.digest == digest_of(latest.playable.clip):
                await self._record.update(cover="playlist")
            else:
                await self._layers.cover("playlist", latest.playable)
            # The schedule's brightness is a ceiling, so that no screen glares at night.
            levels = [level for level in (latest.brightness, light.brightness) if level is not None]
            light = Light(brightness=min(levels, default=None)).over(light)
        await self._lights.apply(light)

    async def _watch(self) -> None:
        """Look for what other processes have done or asked. They run on real time."""
        seen, interrupted = None, False
        while await self._in_charge.wait():
            busy = interrupted or self.notifications
            period = SECONDS_BETWEEN_LOOKS if busy else SECONDS_BETWEEN_IDLE_LOOKS
            await asyncio.sleep(until_next_look(period))
            self._notice_a_jump()
            with contextlib.suppress(OSError):
                await self._answer_requests()
                interrupted = self.notifications.have_the_panel()
                if (
                    facts := (self._record.read(), interrupted, self.playlist_role.taken())
                ) != seen:
                    seen = facts
                    self._wake.set()
            if not (self.playlist or self.notifications or self._guarding):
                self._in_charge.clear()

    async def _answer_requests(self) -> None:
        if self.playlist_role.take_request_to_end():
            await self.let_go()
        if self.notifications.role.take_request_to_end():
            await self.dismiss()
        self.notifications.make_way()
