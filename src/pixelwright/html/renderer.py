"""Pages to clips, in a browser that starts on demand and closes when idle."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import numpy as np

from pixelwright.errors import BrowserUnavailable, PageError, RenderTimeout
from pixelwright.html.browser import Browser, BrowserLaunch, CaptureRefused
from pixelwright.html.capture import BeginFrames, choose_method
from pixelwright.html.find_browser import install_advice, require_browser
from pixelwright.html.job import Job, PageLimits, RenderedPage
from pixelwright.html.sampling import to_leds
from pixelwright.html.tab import Tab
from pixelwright.pixels.clip import Clip, Pixels
from pixelwright.settings import Settings

# Told how many frames are done.
OnFrame = Callable[[int], Awaitable[None]]


async def _tell_nobody(done: int) -> None:
    return None


class PageRenderer:
    """One browser is kept between renders. A render that overlaps another gets its own.

    Tabs cannot share: two that each drive `beginFrame` crash the graphics process, and one
    page's hang or greed would be the other's too.
    """

    def __init__(self, settings: Settings, limits: PageLimits | None = None) -> None:
        self.limits = limits or PageLimits()
        self._settings = settings
        self._screenshots_only = settings.html_capture == "screenshot"
        self._turns = asyncio.Semaphore(self.limits.renders_at_once)
        self._open: set[Browser] = set()
        self._spare: Browser | None = None
        self._closing: set[asyncio.Task[None]] = set()
        self._idle: asyncio.TimerHandle | None = None

    async def render(self, job: Job, on_frame: OnFrame = _tell_nobody) -> RenderedPage:
        program = require_browser(self._settings)
        async with self._turns:
            while True:
                method = choose_method(program, job.html, screenshots_only=self._screenshots_only)
                try:
                    with self._borrow(BrowserLaunch(program, method, job.scale)) as browser:
                        return await self._render_in_time(browser, job, on_frame)
                except CaptureRefused as refusal:
                    if method is not BeginFrames:
                        raise BrowserUnavailable(
                            f"{program} would not open a tab: {refusal}.", hint=install_advice()
                        ) from None
                    self._screenshots_only = True

    async def aclose(self) -> None:
        self._close_spare()
        for browser in list(self._open):
            self._close(browser)
        await asyncio.gather(*self._closing)

    async def _render_in_time(self, browser: Browser, job: Job, on_frame: OnFrame) -> RenderedPage:
        clock = asyncio.get_running_loop().time
        last_moment = clock() + self.limits.seconds_in_all
        frames_done: int | None = None

        def next_deadline() -> float:
            return min(clock() + self.limits.seconds_per_frame, last_moment)

        async def keep_time(done: int) -> None:
            nonlocal frames_done
            frames_done = done
            await on_frame(done)
            deadline.reschedule(next_deadline())

        try:
            async with (
                asyncio.timeout_at(next_deadline()) as deadline,
                browser.open(job, self.limits.memory_mib) as tab,
            ):
                await tab.load()
                frames_done = 0
                clip = Clip(await _film(tab, job, keep_time), job.delay_ms)
                await tab.drain()
        except TimeoutError:
            if not browser.started:
                raise browser.would_not_start("it never answered.") from None
            raise self._timed_out(job, frames_done, deadline.when() == last_moment) from None
        return RenderedPage(clip, tab.complaints.errors, tab.complaints.cut)

    def _timed_out(self, job: Job, frames_done: int | None, in_all: bool) -> RenderTimeout:
        if in_all:
            return RenderTimeout(
                f"Only {frames_done or 0} of {job.frames} frames were done in "
                f"{self.limits.seconds_in_all:g} s.",
                hint="Ask for fewer frames or native sampling, or do less work in each frame.",
            )
        what = "Loading the page" if frames_done is None else f"Frame {frames_done}"
        return RenderTimeout(
            f"{what} did not finish in {self.limits.seconds_per_frame:g} s.",
            hint="Look for an endless loop or a promise that never settles. Time stands still "
            "inside `render`, so it cannot await a timer or requestAnimationFrame.",
        )

    @contextmanager
    def _borrow(self, launch: BrowserLaunch) -> Iterator[Browser]:
        browser = self._take_spare()
        if browser and not (browser.alive and browser.launch == launch):
            self._close(browser)
            browser = None
        browser = browser or Browser(launch)
        self._open.add(browser)
        try:
            yield browser
        except PageError:
            self._keep(browser)
            raise
        except BaseException:
            # Closing the tab is not enough: a shader may be looping in the graphics process.
            self._close(browser)
            raise
        self._keep(browser)

    def _keep(self, browser: Browser) -> None:
        self._close_spare()
        self._spare = browser
        loop = asyncio.get_running_loop()
        self._idle = loop.call_later(self.limits.idle_seconds, self._close_spare)

    def _take_spare(self) -> Browser | None:
        if self._idle:
            self._idle.cancel()
        browser, self._spare = self._spare, None
        return browser

    def _close_spare(self) -> None:
        if browser := self._take_spare():
            self._close(browser)

    def _close(self, browser: Browser) -> None:
        if browser in self._open:
            self._open.remove(browser)
            task = asyncio.create_task(browser.aclose())
            self._closing.add(task)
            task.add_done_callback(self._closing.discard)


async def _film(tab: Tab, job: Job, on_frame: OnFrame) -> Pixels:
    """Every frame. One is decoded while the next is captured, and no PNG is kept."""
    frames = np.empty((job.frames, job.size.height, job.size.width, 3), np.uint8)

    def decode(index: int, png: str) -> None:
        frames[index] = to_leds(png, job.size, job.scale)

    decoding: asyncio.Future[None] | None = None
    try:
        for index in range(job.frames):
            png = await tab.frame(index)
            if decoding:
                await decoding
            if job.scale == 1:
                # Quicker than handing it to a thread.
                decode(index, png)
            else:
                decoding = asyncio.get_running_loop().run_in_executor(None, decode, index, png)
            await on_frame(index + 1)
    finally:
        if decoding:
            await decoding
    return frames
