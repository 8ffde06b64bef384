"""A clock that moves when told, and a server that runs on it."""

import asyncio
from contextlib import asynccontextmanager, contextmanager
from datetime import UTC, datetime, timedelta
from unittest.mock import patch

import numpy as np
from mcp import Client

from pixelwright.clock import Clock
from pixelwright.panel.registry import Panels
from pixelwright.server.handlers import build_server
from pixelwright.services import Services
from pixelwright.tools.toolbox import Toolbox
from tests.emulated import IMPATIENT, QUICK
from tests.support import fields_of, settings_for

START = datetime(2030, 6, 1, 11, 58, 30, tzinfo=UTC)
RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)


class ManualClock(Clock):
    def __init__(self):
        self.elapsed = 0.0
        self._sleepers = {}
        # Every task that has ever waited on this clock, while it lives.
        self._users = set()
        self._stirred = asyncio.Event()

    def now(self):
        return START + timedelta(seconds=self.elapsed)

    def monotonic(self):
        return self.elapsed

    async def wait(self, event, seconds):
        task = asyncio.current_task()
        if task not in self._users:
            self._users.add(task)
            task.add_done_callback(lambda _: (self._users.discard(task), self._stirred.set()))
        alarm = asyncio.ensure_future(event.wait())
        self._sleepers[task] = (None if seconds is None else self.elapsed + seconds, event, alarm)
        self._stirred.set()
        try:
            await asyncio.wait([alarm])
        finally:
            alarm.cancel()
            del self._sleepers[task]

    async def advance(self, seconds):
        """Move on from alarm to alarm, letting the work that each one starts come to rest."""
        end = self.elapsed + seconds
        while True:
            await self._rest()
            timed = [(due, alarm) for due, _, alarm in self._sleepers.values() if due is not None]
            due, alarm = min(timed, key=lambda entry: entry[0], default=(end + 1, None))
            self.elapsed = min(due, end)
            if due > end:
                return
            alarm.cancel()
            await asyncio.wait([alarm])

    async def _rest(self):
        async with asyncio.timeout(60):
            while True:
                self._stirred.clear()
                # A finished task's callbacks may wake another.
                for _ in range(3):
                    await asyncio.sleep(0)
                asleep = {
                    task
                    for task, (_, event, alarm) in self._sleepers.items()
                    if not (event.is_set() or alarm.done())
                }
                if asleep >= self._users:
                    return
                await self._stirred.wait()


class Server:
    """An MCP client with short words for the calls that these tests make."""

    def __init__(self, client, clock, panels):
        self.client, self.clock, self._panels = client, clock, panels

    @contextmanager
    def hung(self, panel):
        """Timeouts are short only while they are wanted, so a slow machine meets no others."""
        with patch.object(self._panels.pixoo().client, "timing", IMPATIENT):
            panel.hang()
            yield
            panel.recover()

    async def call(self, tool, **arguments):
        return await self.client.call_tool(f"pixoo_{tool}", arguments)

    async def fill(self, color, **arguments):
        return fields_of(await self.call("display_text", text=[], background=color, **arguments))

    async def save(self, name, color, **arguments):
        await self.fill(color, saveAs=name, push=False, **arguments)

    async def playlist(self, action, **arguments):
        return fields_of(await self.call("playlist", action=action, **arguments))


@asynccontextmanager
async def serve(panel, env=None, timing=QUICK):
    own = {"STORAGE_FILESYSTEM_PATH": "store", **(panel.env if panel else {})}
    settings, clock = settings_for(own | (env or {})), ManualClock()
    services = Services(settings, clock=clock, panels=Panels(settings, timing))
    async with Toolbox(settings, services) as toolbox, Client(build_server(toolbox)) as client:
        with patch("pixelwright.tools.panel.playlist_status._SECONDS_TO_ASK_THE_PANEL", 30):
            yield Server(client, clock, services.panels)


def color_of(device):
    """The top left LED of what was pushed, or None while the panel shows its own."""
    return None if device.clip is None else tuple(device.clip.frames[0, 0, 0].tolist())


def same_picture(device, preview):
    return device.clip is not None and np.array_equal(device.clip.frames[0], preview[::8, ::8])
