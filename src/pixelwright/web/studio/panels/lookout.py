"""Following one panel for the pages that are open."""

import asyncio
import logging
import time
from collections.abc import Callable

from pixelwright.addresses import PanelAddress
from pixelwright.errors import PixelwrightError
from pixelwright.models import JsonObject
from pixelwright.panel.record import digest_of
from pixelwright.pixels.clip import Clip
from pixelwright.screens.schedule.role import SECONDS_BETWEEN_LOOKS
from pixelwright.screens.schedule.scheduler import Scheduler
from pixelwright.service.handover import kept_for, kept_notices
from pixelwright.services import Services
from pixelwright.tools.panel.playlist_status import status

logger = logging.getLogger("pixelwright.studio")

# For what no record tells of, such as the panel's own buttons or its power.
SECONDS_BETWEEN_ASKING = 10
# A panel takes one command at a time, so watching it gets at most about a fifth of its time.
_REST_FACTOR = 4
_LONGEST_REST_SECONDS = 3


class PanelLookout:
    """`facts` are those of the `status` action and a few more, and `clip` is what shows."""

    def __init__(
        self, address: PanelAddress, services: Services, changed: Callable[[], None]
    ) -> None:
        self.name = address.name
        self.clip: Clip | None = None
        self.facts: JsonObject = {
            "name": address.name,
            "address": address.given,
            "kind": address.kind,
            "canKeep": not address.virtual and services.settings.storage != "in-memory",
            **address.size._asdict(),
        }
        self._known = dict(self.facts)
        self._services, self._changed = services, changed
        self._looking = asyncio.Lock()
        self._seen: object = None
        self._asked_at = 0.0

    @property
    def scheduler(self) -> Scheduler:
        return self._services.schedulers.of(self._services.panels.get(self.name))

    async def follow(self) -> None:
        """Until cancelled. The panel itself is asked only when its records change, and seldom."""
        self._seen = None
        while True:
            rest = SECONDS_BETWEEN_LOOKS
            try:
                await self.scheduler.panel.record.open()
                began = time.monotonic()
                if self._records() != self._seen or began > self._asked_at + SECONDS_BETWEEN_ASKING:
                    await self.look()
                    rest += min((time.monotonic() - began) * _REST_FACTOR, _LONGEST_REST_SECONDS)
            except Exception as error:  # Nobody awaits this, so the page must tell of it.
                logger.error("The panel %s cannot be followed", self.name, exc_info=error)
                told = str(error) if isinstance(error, PixelwrightError) else "See the log."
                self.facts = {**self.facts, "notices": [f"This may be out of date. {told}"]}
                self._changed()
                rest = SECONDS_BETWEEN_ASKING
            await asyncio.sleep(rest)

    async def look(self) -> None:
        """Ask now, and tell the pages."""
        async with self._looking:
            scheduler, services = self.scheduler, self._services
            await scheduler.panel.record.open()
            self._seen = self._records()
            reply = await status(scheduler, "status", "")
            report, kept = scheduler.playlist_report(), await kept_for(scheduler.panel, services)
            # A panel that is too busy to answer still shows its picture.
            if reply.result.device_state:
                self.clip = reply.clip
            self.facts = {
                **self._known,
                **scheduler.panel.size._asdict(),
                **reply.result.to_json(),
                "picture": self.clip and await asyncio.to_thread(digest_of, self.clip),
                "pushedAt": scheduler.panel.record.read().sent_at * 1000,
                "readAt": report and report.read_at,
                "scheduled": report and report.light,
                "stored": kept[0].programme if kept else None,
                "notices": await kept_notices(scheduler, services),
            }
            self._asked_at = time.monotonic()
        self._changed()

    def _records(self) -> object:
        """What every process of this user has done with the panel. Reading it asks no device."""
        scheduler = self.scheduler
        return (
            scheduler.panel.record.read(),
            scheduler.playlist_report(),
            scheduler.notifications.reports(),
            scheduler.journal.problems,
        )
