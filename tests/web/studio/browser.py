"""Debian's Chromium under Playwright, with pages that fail their test if they misbehave."""

import os
import shutil
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from playwright.async_api import async_playwright, expect

from tests.support import require

WIDE = {"width": 1280, "height": 800}
PHONE = {"width": 360, "height": 740}
DEADLINE_MS = 60_000
# What Chromium itself prints while a page looks for a server that has gone.
NO_SERVER = "WebSocket connection to"

expect.set_options(timeout=DEADLINE_MS)


@asynccontextmanager
async def launch_chromium():
    program = shutil.which("chromium-headless-shell") or shutil.which("chromium")
    require(program, "Chromium is not installed")
    async with async_playwright() as playwright:
        # No name resolves, so not even the browser's own requests leave this machine.
        rules = "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"
        browser = await playwright.chromium.launch(executable_path=program, args=[rules])
        yield browser
        await browser.close()


class Pages:
    """Opens pages, and notes their console errors and any request that would leave loopback."""

    def __init__(self, browser):
        self.browser = browser
        self.problems = []
        # Parts of console errors that the test means to cause.
        self.expected = []
        self._contexts = []

    async def open(self, url, viewport=WIDE, **options):
        """In a profile of its own. `page.context.new_page()` is another tab of that profile."""
        context = await self.browser.new_context(viewport=viewport, **options)
        self._contexts.append(context)
        context.set_default_timeout(DEADLINE_MS)
        context.on("console", lambda said: said.type == "error" and self._note(said.text))
        context.on("weberror", lambda raised: self._note(f"{raised.error}\n{raised.error.stack}"))
        context.on("request", self._check_address)
        context.on("page", lambda page: page.on("websocket", self._check_address))
        page = await context.new_page()
        await page.goto(url)
        return page

    def _note(self, problem):
        self.problems.append(problem)

    def _check_address(self, request):
        url = urlsplit(request.url)
        if url.scheme not in ("data", "blob") and url.hostname not in ("127.0.0.1", "localhost"):
            self._note(f"A request left loopback: {request.url}")

    async def aclose(self):
        problems = [each for each in self.problems if not any(e in each for e in self.expected)]
        for context in self._contexts:
            await context.close()
        assert not problems, "\n".join(problems)


@pytest.fixture(scope="session")
async def chromium():
    async with launch_chromium() as browser:
        yield browser


@pytest.fixture
async def pages(chromium):
    opened = Pages(chromium)
    yield opened
    await opened.aclose()


async def check_view(page, name):
    """Every control has a name, and nothing sticks out sideways, wide and on a phone.

    With PIXELWRIGHT_TEST_SCREENSHOTS set to a folder, it also saves both pictures there.
    """
    session = await page.context.new_cdp_session(page)
    nodes = (await session.send("Accessibility.getFullAXTree"))["nodes"]
    roles = {"button", "link", "textbox", "slider", "checkbox", "combobox", "spinbutton", "switch"}
    roles |= {"radio", "tab", "image", "application"}
    nameless = [
        node["role"]["value"]
        for node in nodes
        if not node["ignored"] and node["role"]["value"] in roles and not node["name"]["value"]
    ]
    assert not nameless, f"{name} has controls without a name: {nameless}"
    before = page.viewport_size
    for label, viewport in (("wide", WIDE), ("phone", PHONE)):
        await page.set_viewport_size(viewport)
        await page.evaluate(
            "new Promise(done => requestAnimationFrame(() => requestAnimationFrame(done)))"
        )
        if folder := os.environ.get("PIXELWRIGHT_TEST_SCREENSHOTS"):
            await page.screenshot(path=Path(folder, f"{name}-{label}.png"), full_page=True)
        width = await page.evaluate("document.documentElement.scrollWidth")
        assert width <= viewport["width"], f"{name} is {width} px wide on a {label} screen"
    await page.set_viewport_size(before)
