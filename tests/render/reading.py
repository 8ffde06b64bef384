"""Sources read as a render tool reads them, for tests of the values themselves."""

from contextlib import asynccontextmanager

from pixelwright.render.arguments import sources_of
from pixelwright.services import Services
from tests.screens.schedule.manual_clock import ManualClock
from tests.support import settings_for


class Reading(Services):
    async def value(self, source):
        sources = sources_of({"data": {"d": source}})
        return await self.live_data.use(sources, lambda values, *_: values["d"])

    def state(self, source):
        [state] = self.live_data.states(sources_of({"data": {"d": source}}))
        return state


@asynccontextmanager
async def reading(env=None):
    """On a clock whose `elapsed` a test sets."""
    services = Reading(settings_for(env), clock=ManualClock())
    try:
        yield services
    finally:
        await services.aclose()
