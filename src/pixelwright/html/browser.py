"""A running browser, shut off from the network, that opens each page in a fresh context."""

import asyncio
import itertools
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from pixelwright.errors import BrowserUnavailable, RenderCrashed, RenderTimeout
from pixelwright.html import flags, isolation
from pixelwright.html.capture import Screenshots
from pixelwright.html.devtools import CommandRefused
from pixelwright.html.find_browser import install_advice
from pixelwright.html.job import Job
from pixelwright.html.process import BrowserProcess
from pixelwright.html.tab import Tab
from pixelwright.models import JsonObject

_SECONDS_BETWEEN_MEMORY_CHECKS = 0.2


class CaptureRefused(Exception):
    """This browser cannot capture in the way that it was started for."""


@dataclass(frozen=True)
class BrowserLaunch:
    """What cannot change once a browser runs."""

    program: Path
    capture: type[Screenshots]
    # An emulated scale would not do: `beginFrame` ignores it, and layout keeps to whole LEDs.
    scale: int


class Browser:
    def __init__(self, launch: BrowserLaunch) -> None:
        self.launch = launch
        self._proxy = isolation.dead_end()
        switches = (
            *flags.QUIET,
            *flags.SOFTWARE_WEBGL,
            *flags.REPEATABLE,
            *launch.capture.launch_flags,
            *isolation.network_flags(self._proxy),
            f"--force-device-scale-factor={launch.scale}",
        )
        try:
            self._process = BrowserProcess(launch.program, switches, isolation.PREFERENCES)
        except OSError as error:
            self._proxy.close()
            raise self.would_not_start(str(error)) from None
        self._tab: Tab | None = None
        self._connection = self._process.connection
        self._root = self._connection.root
        self._root.listeners["Fetch.requestPaused"] = self._on_request
        self._intercepting = self._root.send("Fetch.enable")

    @property
    def alive(self) -> bool:
        return self._root.failure is None

    @property
    def started(self) -> bool:
        return self._intercepting.done() and not self._intercepting.exception()

    def would_not_start(self, why: str) -> BrowserUnavailable:
        return BrowserUnavailable(
            f"{self.launch.program} did not start: {why}",
            hint=f"Check that it is a Chromium that runs for this user. {install_advice()}",
        )

    @asynccontextmanager
    async def open(self, job: Job, memory_mib: int) -> AsyncIterator[Tab]:
        """The browser's one tab, for as long as the job takes."""
        try:
            # Python 3.14 logs what a shielded future raises after its waiter was cancelled.
            await asyncio.shield(asyncio.gather(self._intercepting, return_exceptions=True))
            self._intercepting.result()
        except (RenderCrashed, CommandRefused):
            raise self.would_not_start(self._process.last_words() or "it exited.") from None
        with ExitStack() as closing:
            closing.callback(asyncio.create_task(self._watch_memory(memory_mib)).cancel)
            try:
                tab = await self._new_tab(job, closing)
            except CommandRefused as refusal:
                raise CaptureRefused(str(refusal)) from None
            try:
                yield tab
            except CommandRefused as refusal:
                raise await tab.explain(refusal) from None

    async def aclose(self) -> None:
        self._connection.fail(RenderTimeout("The render was cancelled.", hint="Render again."))
        try:
            await self._process.aclose()
        finally:
            self._proxy.close()

    async def _new_tab(self, job: Job, closing: ExitStack) -> Tab:
        send, method = self._root.send, self.launch.capture
        context = await send("Target.createBrowserContext")
        closing.callback(self._root.post, "Target.disposeBrowserContext", **context)
        self._root.post("Browser.setDownloadBehavior", behavior="deny", **context)
        window = method.window(job.size)
        target = await send("Target.createTarget", url="about:blank", **context, **window)
        attached = await send("Target.attachToTarget", flatten=True, **target)
        session = self._connection.attach(attached["sessionId"])
        closing.callback(self._connection.detach, session)
        capture = method(session)
        tab = self._tab = Tab(session, target["targetId"], capture, job)
        closing.callback(setattr, self, "_tab", None)
        await capture.probe()
        return tab

    def _on_request(self, event: JsonObject) -> None:
        request = isolation.Intercepted(self._root, event)
        # The browser has requests of its own, and so may a tab that is still closing.
        if self._tab and request.frame_id in self._tab.frame_ids:
            self._tab.on_request(request)
        else:
            request.abort()

    async def _watch_memory(self, most_mib: int) -> None:
        """Chromium bounds the JavaScript heap, but not typed arrays, canvases or textures."""
        for check in itertools.count():
            await asyncio.sleep(_SECONDS_BETWEEN_MEMORY_CHECKS)
            # Listing them reads the whole process table.
            if check % 5 == 0:
                family = await asyncio.to_thread(self._process.descendants)
            for process in family:
                with suppress(psutil.Error):
                    if process.memory_info().rss > most_mib * 2**20:
                        greed = f"The page used more than {most_mib} MiB of memory."
                        self._connection.fail(RenderCrashed(greed))
                        process.kill()
