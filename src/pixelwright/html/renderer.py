"""Pages to clips, in a browser that starts on demand and closes when idle."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager

import numpy as np

from pixelwright.errors import BrowserUnavailable, PageError, RenderTimeout
from pixelwright.html.browser import Browser, CaptureRefused, Launch
from pixelwright.html.capture import Screenshots, method_to_try
from pixelwright.html.job import Job, Limits, RenderedPage
from pixelwright.html.sampling import to_leds
from pixelwright.html.search import install_advice, require_browser
from pixelwright.html.tab import Tab
from pixelwright.pixels.clip import Clip, Pixels
from pixelwright.settings import Settings

# Told how many frames are done.
OnFrame = Callable[[int], Awaitable[None]]


async def _tell_nobody(done: int) -> None:
    return None


class Renderer:
    def __init__(self, settings: Settings, limits: Limits | None = None) -> None:
        self.limits = limits or Limits()
        self._settings = settings
        self._screenshots_only = settings.html_capture == "screenshot"
        self._turns = asyncio.Semaphore(self.limits.renders_at_once)
        # The one that takes new renders. One that it replaced closes after its last render.
        self._browser: Browser | None = None
        self._renders: Counter[Browser] = Counter()
        self._closing: set[asyncio.Task[None]] = set()
        self._idle: asyncio.TimerHandle | None = None

    async def render(self, job: Job, on_frame: OnFrame = _tell_nobody) -> RenderedPage:
        program = require_browser(self._settings)
        async with self._turns:
            while True:
                method = Screenshots if self._screenshots_only else method_to_try(program)
                try:
                    with self._borrow(Launch(program, method, job.scale)) as browser:
                        return await self._render_in_time(browser, job, on_frame)
                except CaptureRefused as refusal:
                    if method is Screenshots:
                        raise BrowserUnavailable(
                            f"{program} would not open a tab: {refusal}.", hint=install_advice()
                        ) from None
                    self._screenshots_only = True

    async def aclose(self) -> None:
        self._retire()
        for browser in self._renders:
            self._close(browser)
        self._renders.clear()
        await asyncio.gather(*self._closing)

    async def _render_in_time(self, browser: Browser, job: Job, on_frame: OnFrame) -> RenderedPage:
        clock, limits = asyncio.get_running_loop().time, self.limits
        last_moment = clock() + limits.seconds_in_all
        frames_done: int | None = None

        def next_deadline() -> float:
            return min(clock() + limits.seconds_per_frame, last_moment)

        async def keep_time(done: int) -> None:
            nonlocal frames_done
            frames_done = done
            deadline.reschedule(next_deadline())
            await on_frame(done)

        try:
            async with asyncio.timeout_at(next_deadline()) as deadline, browser.open(job) as tab:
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
    def _borrow(self, launch: Launch) -> Iterator[Browser]:
        if self._browser and not (self._browser.alive and self._browser.launch == launch):
            self._retire()
        if self._idle:
            self._idle.cancel()
        browser = self._browser = self._browser or Browser(launch, self.limits.memory_mib)
        self._renders[browser] += 1
        try:
            yield browser
        except PageError:
            raise
        except BaseException:
            # After a hang, a shader may still be looping in the graphics process, which tabs share.
            if browser is self._browser:
                self._retire()
            raise
        finally:
            self._give_back(browser)

    def _give_back(self, browser: Browser) -> None:
        if self._renders[browser] > 1:
            self._renders[browser] -= 1
        elif self._renders.pop(browser, None):
            if browser is self._browser:
                loop = asyncio.get_running_loop()
                self._idle = loop.call_later(self.limits.idle_seconds, self._retire)
            else:
                self._close(browser)

    def _retire(self) -> None:
        if self._idle:
            self._idle.cancel()
        browser, self._browser = self._browser, None
        if browser and browser not in self._renders:
            self._close(browser)

    def _close(self, browser: Browser) -> None:
        task = asyncio.create_task(browser.aclose())
        self._closing.add(task)
        task.add_done_callback(self._closing.discard)


async def _film(tab: Tab, job: Job, on_frame: OnFrame) -> Pixels:
    """Every frame. One is decoded while the next is captured, and no PNG is kept."""
    frames = np.empty((job.frames, job.size, job.size, 3), np.uint8)

    def decode(index: int, png: str) -> None:
        frames[index] = to_leds(png, job.size, job.scale)

    decoding: asyncio.Future[None] | None = None
    try:
        for index in range(job.frames):
            png = await tab.frame(index)
            if decoding:
                await decoding
            decoding = asyncio.get_running_loop().run_in_executor(None, decode, index, png)
            await on_frame(index + 1)
    finally:
        if decoding:
            await decoding
    return frames
