"""A running browser, shut off from the network, that opens each page in a fresh context."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

from pixelwright.errors import BrowserUnavailable, RenderCrashed, RenderTimeout
from pixelwright.html import flags, isolation
from pixelwright.html.capture import Screenshots
from pixelwright.html.devtools import CommandRefused
from pixelwright.html.job import Job
from pixelwright.html.process import BrowserProcess
from pixelwright.html.search import install_advice
from pixelwright.html.tab import Tab
from pixelwright.models import JsonObject

_SECONDS_BETWEEN_MEMORY_CHECKS = 0.2


class CaptureRefused(Exception):
    """This browser cannot capture in the way that it was started for."""


@dataclass(frozen=True)
class Launch:
    """What cannot change once a browser runs."""

    program: Path
    capture: type[Screenshots]
    # An emulated scale would not do: `beginFrame` ignores it, and layout keeps to whole LEDs.
    scale: int


class Browser:
    def __init__(self, launch: Launch, memory_mib: int) -> None:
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
        self._memory_mib = memory_mib
        self._tabs: set[Tab] = set()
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
    async def open(self, job: Job) -> AsyncIterator[Tab]:
        """A tab for the job. Closing it ends its process, even one in an endless loop."""
        try:
            await asyncio.shield(self._intercepting)
        except (RenderCrashed, CommandRefused):
            raise self.would_not_start(self._process.last_words() or "it exited.") from None
        with ExitStack() as closing:
            closing.callback(asyncio.create_task(self._watch_memory()).cancel)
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
        tab = Tab(session, target["targetId"], capture, job)
        self._tabs.add(tab)
        closing.callback(self._tabs.discard, tab)
        await capture.probe()
        return tab

    def _on_request(self, request: JsonObject) -> None:
        tab = next((tab for tab in self._tabs if request.get("frameId") in tab.frame_ids), None)
        if response := tab and tab.answer(request):
            self._root.post("Fetch.fulfillRequest", requestId=request["requestId"], **response)
        else:
            # Any other reason swaps an error page in for the document that tried to navigate.
            self._root.post(
                "Fetch.failRequest", requestId=request["requestId"], errorReason="Aborted"
            )

    async def _watch_memory(self) -> None:
        """Chromium bounds the JavaScript heap, but not typed arrays, canvases or textures."""
        while True:
            await asyncio.sleep(_SECONDS_BETWEEN_MEMORY_CHECKS)
            for process in (await self._root.send("SystemInfo.getProcessInfo"))["processInfo"]:
                with suppress(psutil.Error):
                    self._check_memory(psutil.Process(process["id"]))

    def _check_memory(self, process: psutil.Process) -> None:
        # A browser in a container of its own reports numbers that are not ours.
        if process.memory_info().rss > self._memory_mib * 2**20 and (
            process in self._process.descendants()
        ):
            self._connection.fail(
                RenderCrashed(f"A page used more than {self._memory_mib} MiB of memory.")
            )
            process.kill()
