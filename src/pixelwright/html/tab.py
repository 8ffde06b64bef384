"""One page in a tab of its own: loading it, stepping its clock and capturing it."""

import asyncio

from pixelwright.errors import PageError, RenderCrashed
from pixelwright.html import glyphs as art
from pixelwright.html import isolation
from pixelwright.html.capture import Screenshots
from pixelwright.html.devtools import CommandRefused, DevToolsSession
from pixelwright.html.isolation import Intercepted
from pixelwright.html.job import Job
from pixelwright.html.page_errors import Complaints, describe_exception, shorten
from pixelwright.html.runtime import GATE_SCRIPT, as_document, runtime_script
from pixelwright.models import JsonObject

_LOADED = "loaded"
_BLACK = {"r": 0, "g": 0, "b": 0, "a": 1}
# A new surface can take a frame or two to appear.
_CAPTURE_ATTEMPTS = 20


class Tab:
    def __init__(
        self, session: DevToolsSession, main_frame: str, capture: Screenshots, job: Job
    ) -> None:
        self.complaints = Complaints()
        self.frame_ids = {main_frame}
        self._session = session
        self._main_frame = main_frame
        self._capture = capture
        self._job = job
        self._served = self._arrived = False
        session.listeners = {
            "Runtime.exceptionThrown": self.complaints.on_exception,
            "Runtime.consoleAPICalled": self.complaints.on_console,
            "Log.entryAdded": self.complaints.on_log,
            "Page.frameAttached": lambda event: self.frame_ids.add(event["frameId"]),
            "Page.frameNavigated": self._on_navigated,
            "Page.frameStoppedLoading": self._on_stopped_loading,
            "Inspector.targetCrashed": self._on_crash,
            "Inspector.detached": self._on_crash,
        }

    async def load(self) -> None:
        send, size = self._session.send, self._job.size
        metrics = {**size._asdict(), "deviceScaleFactor": 0, "mobile": False}
        domains = ("Inspector", "Page", "Runtime", "Log")
        await asyncio.gather(
            *(send(f"{domain}.enable") for domain in domains),
            send("Emulation.setDeviceMetricsOverride", **metrics),
            send("Emulation.setDefaultBackgroundColorOverride", color=_BLACK),
            send("Page.addScriptToEvaluateOnNewDocument", source=runtime_script(size)),
        )
        loaded = self._session.expect(_LOADED)
        navigation = await send("Page.navigate", url=isolation.PAGE_URL)
        if problem := navigation.get("errorText"):
            raise CommandRefused(problem)
        await self._capture.wait(loaded)

    async def frame(self, index: int) -> str:
        """Bring the page to that frame, and return it as a PNG in base64."""
        step = f"__pixelwrightStep({index}, {self._job.frames}, {self._job.delay_ms})"
        if thrown := (await self._evaluate(step)).get("exceptionDetails"):
            raise PageError(
                shorten(f"window.render failed on frame {index}: {describe_exception(thrown)}")
            )
        if index == 0:
            # A layer that is new may show only from the frame after its first.
            await self._capture.take()
        for _ in range(_CAPTURE_ATTEMPTS):
            if png := await self._capture.take():
                return png
        raise PageError(f"The page gave no picture on frame {index}.")

    async def drain(self) -> None:
        """Wait for the errors that the last frame left on their way."""
        await self._evaluate("0")

    async def explain(self, refusal: CommandRefused) -> Exception:
        """Why a command was refused. News of a navigation or a crash comes just after."""
        await asyncio.wait([self._session.expect("never")], timeout=1)
        return self._session.failure or RenderCrashed(f"The browser lost the page: {refusal}.")

    def on_request(self, request: Intercepted) -> None:
        if request.navigates and not self._served:
            self._served = True
            policy = {"Content-Security-Policy": isolation.CONTENT_POLICY}
            request.answer(as_document(self._job.html), "text/html", policy)
        elif request.url == isolation.GATE_URL and not request.navigates:
            # The timeline is stopped before the page has any, or a short animation could end
            # before the first frame. `Animation.enable` would carry this across the navigation,
            # but then reports every move of every animation, which costs more than the frame.
            stopping = self._session.send("Animation.setPlaybackRate", playbackRate=0)
            stopping.add_done_callback(lambda _: request.answer(GATE_SCRIPT, "text/javascript"))
        elif not request.navigates and (body := art.answer(request.url)) is not None:
            request.answer(body, "application/json")
        else:
            request.abort()
            # A full browser asks for this by itself.
            if request.url != f"{isolation.ORIGIN}/favicon.ico":
                kind = "navigation" if request.navigates else "request"
                self.complaints.blocked(kind, request.url)

    async def _evaluate(self, expression: str) -> JsonObject:
        # By default the page could use `eval` for as long as the expression runs.
        options = {"awaitPromise": True, "allowUnsafeEvalBlockedByCSP": False}
        return await self._capture.wait(
            self._session.send("Runtime.evaluate", expression=expression, **options)
        )

    def _on_navigated(self, event: JsonObject) -> None:
        frame = event["frame"]
        if frame["id"] != self._main_frame or not self._served:
            return
        if self._arrived:
            # These need no request, so there was none to abort.
            self._session.fail(
                PageError(
                    shorten(f"The page navigated away, to {frame['url']}."),
                    hint="Draw in the one document; leave `location` and `history` alone.",
                )
            )
        self._arrived = True

    def _on_stopped_loading(self, event: JsonObject) -> None:
        # Unlike the load event, this also comes when a blocked navigation cut the loading short.
        if self._arrived and event["frameId"] == self._main_frame:
            self._session.fulfil(_LOADED, {})

    def _on_crash(self, event: JsonObject) -> None:
        self._session.fail(RenderCrashed("The page crashed, most likely for lack of memory."))
