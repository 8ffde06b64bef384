"""The whole service in this process on a clock that moves when told, and commands beside it."""

import asyncio
import os
import subprocess
from contextlib import asynccontextmanager, contextmanager
from dataclasses import replace
from unittest.mock import patch

import httpx2

from pixelwright.panel.registry import Panels
from pixelwright.service.presence import service_role
from pixelwright.service.stored_settings import changes_for, ensure_token, store_settings
from pixelwright.services import Services
from pixelwright.web.service.lifetime import ServiceProcess
from tests.emulated import QUICK
from tests.screens.schedule.manual_clock import ManualClock, color_of
from tests.support import COMMAND, environment, settings_for

EAGER = replace(QUICK, rediscovery=0)


def own_folders(home):
    """The variables that keep a service's files, and its unit, away from the user's."""
    kinds = ("DATA", "STATE", "CACHE", "CONFIG")
    folders = {f"XDG_{kind}_HOME": str(home / kind.lower()) for kind in kinds}
    return folders | {"HOME": str(home), "WIN_PD_OVERRIDE_LOCAL_APPDATA": str(home)}


def owner_of(panel):
    """The settings of an owner's editor or shell."""
    return {**panel.env, "STORAGE_FILESYSTEM_PATH": os.path.abspath("store")}


async def eventually(condition, seconds=30):
    """For what sends no event, such as a file that the service writes."""
    async with asyncio.timeout(seconds):
        while True:
            if value := condition():
                return value
            await asyncio.sleep(0.01)


def shown_on(device):
    """The top left LED of a Pixoo or a matrix, or None while it shows its own."""
    if not hasattr(device, "streamed"):
        return color_of(device)
    pixels = device.streamed
    return None if pixels is None else tuple(pixels[0, 0].tolist())


async def shows(panel, color):
    await panel.until(lambda device: shown_on(device) == color)


class Service:
    def __init__(self, clock):
        self.clock = clock
        self.services = self.http = None

    def make_services(self, settings):
        self.services = Services(settings, clock=self.clock, panels=Panels(settings, EAGER))
        return self.services

    @property
    def report(self):
        return service_role().report()

    async def notify(self, **fields):
        return await self.http.post("/api/notify", json=fields)


@asynccontextmanager
async def service(env, clock=None):
    """As if `env` had been stored by an earlier `keep`. Its `http` sends the token."""
    settings, stopping = settings_for(env), asyncio.Event()
    store_settings(changes_for(settings))
    running = Service(clock or ManualClock())
    with (
        patch("pixelwright.web.service.lifetime.SECONDS_BETWEEN_IDLE_LOOKS", 0.1),
        patch("pixelwright.web.service.lifetime._SECONDS_TO_LISTEN_AGAIN", 0.05),
    ):
        task = asyncio.create_task(ServiceProcess({}, running.make_services).run(stopping))
        try:
            await eventually(lambda: task.done() or running.report)
            async with httpx2.AsyncClient(
                base_url=f"http://127.0.0.1:{settings.service_port}",
                headers={"Authorization": f"Bearer {ensure_token()}"},
                timeout=60,
                verify=False,  # It speaks no TLS, and loading certificates is slow.
            ) as running.http:
                yield running
        finally:
            stopping.set()
            await task


def command(env, *words):
    return subprocess.run([*COMMAND, *words], env=environment(env), capture_output=True, text=True)


@contextmanager
def in_background(env, *words):
    with subprocess.Popen([*COMMAND, *words], env=environment(env)) as process:
        try:
            yield process
        finally:
            process.kill()
