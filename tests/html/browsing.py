"""A server with a real browser, and access to what the wire does not show."""

import json
import shutil
from contextlib import asynccontextmanager, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import psutil
from mcp import Client

from pixelwright.html.job import Job
from pixelwright.html.renderer import PageRenderer
from pixelwright.pixels.size import Size
from pixelwright.server.handlers import build_server
from pixelwright.tools.toolbox import Toolbox
from tests.support import require, settings_for

PANEL = Size.square(64)
TOOL = "pixoo_render_html"
SHELL, FULL = "chromium-headless-shell", "chromium"


def program(name):
    return require(shutil.which(name), f"{name} is not installed")


@dataclass
class Studio:
    client: Client
    renderer: PageRenderer
    program: Path

    async def call(self, html, **arguments):
        return await self.client.call_tool(TOOL, {"html": html, "push": False, **arguments})

    async def frames(self, html, count=1, speed=100, scale=1, size=PANEL):
        """Every frame of a page that has no errors."""
        page = await self.renderer.render(Job(html, size, count, speed, scale))
        assert page.errors == []
        return page.clip.frames

    async def said(self, script, count=1, speed=100, before=""):
        """The values that a script passes to `say`."""
        say = "const say = (...values) => console.error(values.length > 1 ? values : [values[0]]);"
        html = f"{before}<script>{say}{script}</script>"
        page = await self.renderer.render(Job(html, PANEL, count, speed))
        assert all(error.startswith("[") for error in page.errors), page.errors
        return [said if len(said) > 1 else said[0] for said in map(json.loads, page.errors)]

    def limit(self, **limits):
        self.renderer.limits = replace(self.renderer.limits, **limits)

    @contextmanager
    def limits_restored(self):
        before = self.renderer.limits
        try:
            yield
        finally:
            self.renderer.limits = before

    @property
    def browser(self):
        (only,) = self.renderer._open
        return only

    def processes(self):
        return self.browser._process.descendants()


@asynccontextmanager
async def open_studio(browser, env=None):
    settings = settings_for({"PIXOO_BROWSER_PATH": program(browser), **(env or {})})
    async with Toolbox(settings) as toolbox, Client(build_server(toolbox)) as client:
        yield Studio(client, toolbox.services.browser, settings.browser_path)


def running(processes):
    """A container's first process may never collect the dead."""
    alive = []
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            if process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                alive.append(process)
    return alive
