"""The two ways to get a frame out of a tab."""

import asyncio
import sys
from pathlib import Path
from typing import ClassVar

from pixelwright.html import flags
from pixelwright.html.devtools import CommandRefused, DevToolsSession
from pixelwright.models import JsonObject
from pixelwright.pixels.size import Size

_QUICK_PNG = {"format": "png", "optimizeForSpeed": True}


class Screenshots:
    """Any Chromium: it draws frames at its own pace, and we ask for a copy of the next."""

    launch_flags: ClassVar[tuple[str, ...]] = (*flags.SCREENSHOT, *flags.UNPACED)

    def __init__(self, tab: DevToolsSession) -> None:
        self._tab = tab

    @staticmethod
    def window(size: Size) -> JsonObject:
        # A window whose toolbars leave no room for the page stops drawing it.
        return {"width": 500, "height": 300}

    async def probe(self) -> None:
        """Raises CommandRefused if this browser cannot capture this way."""

    async def wait(self, answer: asyncio.Future[JsonObject]) -> JsonObject:
        """Wait for something that the page may need real frames to finish."""
        return await answer

    async def take(self) -> str | None:
        """The page as a PNG in base64, if it has drawn anything."""
        try:
            return (await self._tab.send("Page.captureScreenshot", **_QUICK_PNG)).get("data")
        except CommandRefused:
            return None


class PacedScreenshots(Screenshots):
    """With no limit on its frame rate, Chromium stops drawing at a view transition."""

    launch_flags = flags.SCREENSHOT


class BeginFrames(Screenshots):
    """The headless shell: it draws a frame only when told to, and returns it in one step."""

    launch_flags = flags.BEGIN_FRAME
    _SECONDS_BEFORE_NUDGE = 0.02

    @staticmethod
    def window(size: Size) -> JsonObject:
        return {**size._asdict(), "enableBeginFrameControl": True}

    async def probe(self) -> None:
        await self._begin_frame()

    async def wait(self, answer: asyncio.Future[JsonObject]) -> JsonObject:
        # `image.decode()`, for one, settles only during a frame.
        while not (await asyncio.wait([answer], timeout=self._SECONDS_BEFORE_NUDGE))[0]:
            await self._begin_frame()
        return answer.result()

    async def take(self) -> str | None:
        return (await self._begin_frame(screenshot=_QUICK_PNG)).get("screenshotData")

    def _begin_frame(self, **params: JsonObject) -> asyncio.Future[JsonObject]:
        return self._tab.send("HeadlessExperimental.beginFrame", **params)


def choose_method(program: Path, html: str, *, screenshots_only: bool) -> type[Screenshots]:
    """A guess, which the tab then probes. Full browsers and macOS are known to refuse."""
    is_shell = "headless" in f"{program.name} {program.resolve().name}".lower()
    if is_shell and sys.platform != "darwin" and not screenshots_only:
        return BeginFrames
    return PacedScreenshots if "startViewTransition" in html else Screenshots
