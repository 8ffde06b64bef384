"""The queue of notifications for one panel."""

import asyncio
import os
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any, Generic, TypeVar

from pixelwright.clock import Clock
from pixelwright.errors import PanelBusy
from pixelwright.panel.record import DeviceRecord
from pixelwright.screens.schedule.reports import InterruptionReport, Journal, NotificationReport
from pixelwright.screens.schedule.role import Role

T = TypeVar("T")

MAX_WAITING = 32
# Clients give up on a call after about a minute.
LONGEST_WAIT_SECONDS = 30
_SECONDS_BETWEEN_CLAIMS = 0.1


@dataclass(eq=False)
class Notification(Generic[T]):
    summary: str
    # None holds it until it is dismissed.
    seconds: float | None
    # Puts it on the panel, when first in the panel's line.
    show: Callable[[], Awaitable[T]]
    dismissed: asyncio.Event = field(default_factory=asyncio.Event)
    ends_at: datetime | None = None


class Notifications:
    def __init__(
        self, record: DeviceRecord, clock: Clock, journal: Journal, changed: Callable[[], None]
    ) -> None:
        self.role = Role(record, "notification", InterruptionReport)
        self._record = record
        self._clock = clock
        self._journal = journal
        self._changed = changed
        self._queue: dict[Notification[Any], asyncio.Task[None]] = {}
        self._one_at_a_time = asyncio.Lock()

    def __bool__(self) -> bool:
        return bool(self._queue)

    async def add(self, notification: Notification[T], *, patient: bool = False) -> T | None:
        """What `show` returned; None if the wait is long, in which case it shows later."""
        await self._record.open()
        if len(self._queue) > MAX_WAITING:
            raise PanelBusy(
                f"{MAX_WAITING} notifications are already waiting.",
                hint='Call pixoo_playlist {"action": "dismiss"}, or let them play.',
            )
        waits = patient or self._seconds_ahead() <= LONGEST_WAIT_SECONDS
        shown: asyncio.Future[T] = asyncio.get_running_loop().create_future()
        task = self._queue[notification] = asyncio.create_task(self._run(notification, shown))
        task.add_done_callback(lambda _: self._leave(notification))
        self._announce()
        try:
            if waits:
                await asyncio.wait([shown], timeout=None if patient else LONGEST_WAIT_SECONDS)
            # Another process may have got in ahead with one that is held.
            if not (shown.done() or (waits and self._is_showing(notification))):
                shown.cancel()
                return None
            return await shown
        except asyncio.CancelledError:
            shown.cancel()
            task.cancel()
            raise

    async def dismiss(self) -> None:
        """End the one that shows, if it is this process's."""
        if self._queue and self.role.held:
            notification, task = next(iter(self._queue.items()))
            notification.dismissed.set()
            await asyncio.wait([task])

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
            NotificationReport(summary=entry.summary, seconds=entry.seconds, ends_at=entry.ends_at)
            for entry in self._queue
        ]
        if self.role.held:
            return ours
        theirs = self.role.report()
        return [*(theirs.queue if theirs else ()), *ours]

    async def _run(self, notification: Notification[T], shown: asyncio.Future[T]) -> None:
        async with self._one_at_a_time:
            try:
                outcome = await self._show_when_free(notification)
            except Exception as error:
                self._journal.record("notification", error)
                if not shown.done():
                    shown.set_exception(error)
                return
            if notification.seconds is not None:
                notification.ends_at = self._clock.now() + timedelta(seconds=notification.seconds)
            self._announce()
            if not shown.done():
                shown.set_result(outcome)
            await self._clock.wait(notification.dismissed, notification.seconds)

    async def _show_when_free(self, notification: Notification[T]) -> T:
        while True:
            async with self._record.first_in_line():
                if self.role.claim():
                    self._announce()
                    return await notification.show()
            await asyncio.sleep(_SECONDS_BETWEEN_CLAIMS)

    def _is_showing(self, notification: Notification[Any]) -> bool:
        return self.role.held and next(iter(self._queue)) is notification

    def _leave(self, notification: Notification[Any]) -> None:
        del self._queue[notification]
        if not self._queue:
            self.role.release()
        self._announce()

    def _announce(self) -> None:
        if self.role.held:
            self.role.publish(InterruptionReport(process=os.getpid(), queue=self.reports()))
        self._changed()

    def _seconds_ahead(self) -> float:
        def remaining(report: NotificationReport) -> float:
            if report.ends_at:
                return (report.ends_at - self._clock.now()).total_seconds()
            return float("inf") if report.seconds is None else report.seconds

        return sum(map(remaining, self.reports()))
