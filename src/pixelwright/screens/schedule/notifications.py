"""The queue of notifications for one panel."""

import asyncio
import itertools
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from pixelwright.clock import Clock
from pixelwright.errors import PanelBusy
from pixelwright.panel.record import DeviceRecord
from pixelwright.screens.schedule.reports import (
    InterruptionReport,
    NotificationReport,
    ProblemJournal,
)
from pixelwright.screens.schedule.role import Role

T = TypeVar("T")

MAX_WAITING = 32
# Clients give up on a call after about a minute.
LONGEST_WAIT_SECONDS = 30
_SECONDS_BETWEEN_CLAIMS = 0.1
_SECONDS_TO_RETRY = 10


@dataclass(eq=False)
class Notification(Generic[T]):
    summary: str
    # What is left of its time. None holds it until it is dismissed.
    seconds: float | None
    # Puts it on the panel, when first in the panel's line; again after an urgent one.
    show: Callable[[], Awaitable[T]]
    urgent: bool = False
    ends_at: datetime | None = None
    # Counts up as notifications first show. 0 until then.
    debut: int = 0
    dismissed: asyncio.Event = field(default_factory=asyncio.Event)
    # Set while it shows, and once it has left the queue.
    settled: asyncio.Event = field(default_factory=asyncio.Event)
    # Set when its place in the queue may have changed.
    stirred: asyncio.Event = field(default_factory=asyncio.Event)

    @property
    def pressing(self) -> bool:
        """Whether it goes first. A held one does so only until it has shown."""
        return self.urgent and (self.seconds is not None or not self.debut)


class Notifications:
    def __init__(
        self,
        record: DeviceRecord,
        clock: Clock,
        journal: ProblemJournal,
        changed: Callable[[], None],
    ) -> None:
        self.role = Role(record.path, "notification", InterruptionReport)
        # Held by a process whose urgent notification is to show next. Others make way for it.
        self._right_of_way = Role(record.path, "urgent", InterruptionReport)
        self._record = record
        self._clock = clock
        self._journal = journal
        self._changed = changed
        self._queue: dict[Notification[Any], asyncio.Task[None]] = {}
        self._showing: Notification[Any] | None = None
        self._debuts = itertools.count(1)

    def __bool__(self) -> bool:
        return bool(self._queue)

    def have_the_panel(self) -> bool:
        """Whether any process shows one, or is about to."""
        return self.role.taken() or self._right_of_way.taken()

    async def add(
        self, notification: Notification[T], patience: float | None = LONGEST_WAIT_SECONDS
    ) -> T | None:
        """What `show` returned; None if others are ahead for longer than `patience`."""
        await self._record.open()
        # Ordinary ones cannot crowd out an urgent one.
        if sum(other.urgent == notification.urgent for other in self._queue) > MAX_WAITING:
            raise PanelBusy(
                f"{MAX_WAITING} notifications are already waiting.",
                hint='Call pixoo_playlist {"action": "dismiss"}, or let them play.',
            )
        waits = patience is None or self._seconds_ahead(notification) <= patience
        shown: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        task = self._queue[notification] = asyncio.create_task(self._run(notification, shown))
        task.add_done_callback(lambda _: self._leave(notification))
        self._announce()
        try:
            if waits:
                await asyncio.wait(
                    [shown], timeout=None if patience is None else LONGEST_WAIT_SECONDS
                )
            # Another process may have got in ahead with one that is held.
            if not (shown.done() or (waits and self._showing is notification)):
                shown.cancel()
                return None
            return await shown
        except asyncio.CancelledError:
            shown.cancel()
            task.cancel()
            raise

    async def dismiss(self) -> None:
        """End the one that shows, if it is this process's, and wait for the next to show."""
        if self._queue and self.role.held:
            await self.end(self._showing or self._in_order()[0])
        if self._queue and self.role.held and not self._right_of_way.taken():
            await self._in_order()[0].settled.wait()

    async def end(self, notification: Notification[Any]) -> None:
        notification.dismissed.set()
        notification.stirred.set()
        if task := self._queue.get(notification):
            await asyncio.wait([task])

    def make_way(self) -> None:
        """Give up the panel if another process has an urgent one."""
        if self._showing and self._must_yield(self._showing):
            self._showing.stirred.set()

    async def finish(self) -> None:
        while self._queue:
            await asyncio.wait(self._queue.values())

    async def aclose(self) -> None:
        for task in self._queue.values():
            task.cancel()
        await self.finish()

    def reports(self) -> list[NotificationReport]:
        """Another process's, if it has the panel, then ours."""
        ours = [
            NotificationReport(
                summary=entry.summary,
                seconds=entry.seconds,
                ends_at=entry.ends_at,
                urgent=entry.urgent or None,
            )
            for entry in self._in_order()
        ]
        if self.role.held:
            return ours
        theirs = self.role.report()
        return [*(theirs.queue if theirs else ()), *ours]

    async def _run(self, notification: Notification[T], shown: asyncio.Future[T]) -> None:
        while await self._wait_to_be_first(notification):
            try:
                outcome = await self._show_if_free(notification)
            except Exception as error:
                self._journal.record("notification", error)
                if not shown.done():
                    shown.set_exception(error)
                if not notification.debut:
                    return
                await self._wait_for_the_panel(notification)
                continue
            if outcome is None:
                await asyncio.sleep(_SECONDS_BETWEEN_CLAIMS)
                continue
            notification.debut = notification.debut or next(self._debuts)
            if not shown.done():
                shown.set_result(outcome[0])
            if await self._stay(notification):
                return

    async def _wait_for_the_panel(self, notification: Notification[Any]) -> None:
        """One that made way comes back, however long the panel is away."""
        self._showing = None
        notification.settled.set()
        self._announce()
        await self._clock.wait(notification.dismissed, _SECONDS_TO_RETRY)
        notification.settled.clear()

    async def _wait_to_be_first(self, notification: Notification[Any]) -> bool:
        while not notification.dismissed.is_set():
            if self._showing is None and self._in_order()[0] is notification:
                return True
            notification.stirred.clear()
            await self._clock.wait(notification.stirred, None)
        return False

    async def _show_if_free(self, notification: Notification[T]) -> list[T] | None:
        """What `show` returned, in a list; None if another has the panel."""
        if notification.pressing:
            self._right_of_way.claim()
        async with self._record.first_in_line():
            if self._must_yield(notification) or self._showing or not self.role.claim():
                return None
            self._showing = notification
            self._right_of_way.release()
            self._announce()
            return [await notification.show()]

    async def _stay(self, notification: Notification[Any]) -> bool:
        """On the panel. True if it ended there, False if it made way for an urgent one."""
        seconds, began = notification.seconds, self._clock.monotonic()
        if seconds is not None:
            notification.ends_at = self._clock.now() + timedelta(seconds=seconds)
        notification.settled.set()
        self._announce()
        while not notification.dismissed.is_set():
            left = None if seconds is None else began + seconds - self._clock.monotonic()
            if self._must_yield(notification):
                notification.seconds, notification.ends_at = left, None
                notification.settled.clear()
                self._showing = None
                self._announce()
                return left is not None and left <= 0
            notification.stirred.clear()
            await self._clock.wait(notification.stirred, left)
            if not notification.stirred.is_set():
                break
        return True

    def _must_yield(self, notification: Notification[Any]) -> bool:
        """To one of ours, or to another process's, which then needs the role."""
        if self._in_order()[0] is not notification:
            return True
        return not notification.pressing and self._is_wanted_elsewhere()

    def _is_wanted_elsewhere(self) -> bool:
        return not self._right_of_way.held and self._right_of_way.taken()

    def _in_order(self) -> list[Notification[Any]]:
        """The pressing ones, then those that they displaced, the latest first, then the rest."""
        return sorted(self._queue, key=lambda entry: (not entry.pressing, -entry.debut))

    def _leave(self, notification: Notification[Any]) -> None:
        del self._queue[notification]
        notification.settled.set()
        if self._showing is notification:
            self._showing = None
        if not any(entry.pressing for entry in self._queue):
            self._right_of_way.release()
        self._announce()

    def _announce(self) -> None:
        if (
            self._showing is None
            and self.role.held
            and (not self._queue or self._is_wanted_elsewhere())
        ):
            self.role.release()
        if self.role.held:
            self.role.publish(InterruptionReport(process=os.getpid(), queue=self.reports()))
        for entry in self._queue:
            entry.stirred.set()
        self._changed()

    def _seconds_ahead(self, notification: Notification[Any]) -> float:
        def remaining(report: NotificationReport) -> float:
            if notification.urgent and not (report.urgent and report.seconds):
                return 0
            if report.ends_at:
                return (report.ends_at - self._clock.now()).total_seconds()
            return float("inf") if report.seconds is None else report.seconds

        return sum(map(remaining, self.reports()))
