"""The scheduler of each panel."""

import asyncio

from pixelwright.clock import Clock
from pixelwright.panel.device import Device
from pixelwright.screens.schedule.scheduler import Scheduler


class Schedulers:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._by_panel: dict[Device, Scheduler] = {}

    def of(self, panel: Device) -> Scheduler:
        if panel not in self._by_panel:
            self._by_panel[panel] = Scheduler(panel, self._clock)
        return self._by_panel[panel]

    async def wait_until_idle(self) -> None:
        await asyncio.gather(*(scheduler.finish() for scheduler in self._by_panel.values()))

    async def aclose(self) -> None:
        schedulers, self._by_panel = self._by_panel.values(), {}
        await asyncio.gather(*(scheduler.aclose() for scheduler in schedulers))
