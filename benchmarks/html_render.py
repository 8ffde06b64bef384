"""Capturing web pages, against the baseline method: a plain screenshot after each step.

The baseline is the same page and clock in a headless shell at its default frame rate, with
`Page.captureScreenshot` and an emulated scale. It is not charged for decoding its pictures, and
ours is a whole call over MCP: opening the tab, decoding, the preview and the GIF's palette too.
"""

import asyncio
import shutil
import sys
import time
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from functools import partial
from itertools import product
from pathlib import Path

import psutil
from mcp import Client

from benchmarks.harness import Report, calling, serve
from pixelwright.html import flags, isolation
from pixelwright.html.devtools import Connection
from pixelwright.html.process import BrowserProcess
from pixelwright.html.runtime import runtime_script
from pixelwright.pixels.size import Size

FRAMES = {"native": 200, "supersample": 100}
TOOL = "pixoo_render_html"

PAGES = {
    "CSS": """<style>@keyframes turn { to { rotate: 1turn } }
        body { background: linear-gradient(#013, #302); height: 64px }
        div { position: absolute; inset: 14px; border-radius: 8px; animation: turn 3s infinite;
              background: conic-gradient(red, yellow, cyan, red) }</style><div></div>""",
    "SVG": """<svg viewBox="0 0 64 64" style="display: block">
        <circle cx="32" cy="32" fill="teal" stroke="gold" stroke-width="3">
        <animate attributeName="r" values="4;28;4" dur="2s" repeatCount="indefinite"/>
        </circle></svg>""",
    "canvas": """<script>const ctx = pixoo.context();
        render = (t, frame) => {
          ctx.clearRect(0, 0, 64, 64);
          for (let i = 0; i < 60; i++) {
            ctx.fillStyle = `hsl(${i * 6} 90% 55%)`;
            ctx.fillRect(30 + 28 * Math.sin(i + t * 6), 30 + 28 * Math.cos(i * 2 + t * 6), 3, 3);
          }
          pixoo.text(ctx, frame, "center", "center", { palette: "ice", outline: true });
        };</script>""",
    "WebGL": """<canvas style="display: block; width: 64px"></canvas><script>
        const canvas = document.querySelector("canvas");
        canvas.width = canvas.height = 64 * devicePixelRatio;
        const gl = canvas.getContext("webgl2"), program = gl.createProgram();
        for (const [kind, body] of [
          [gl.VERTEX_SHADER, `void main() {
            gl_Position = vec4(ivec2(gl_VertexID & 1, gl_VertexID >> 1) * 4 - 1, 0, 1); }`],
          [gl.FRAGMENT_SHADER, `uniform float t; out vec4 color; void main() {
            color = vec4(.5 + .5 * sin(gl_FragCoord.xyx * .1 + t + vec3(0, 2, 4)), 1); }`],
        ]) {
          const shader = gl.createShader(kind);
          gl.shaderSource(shader, `#version 300 es\\nprecision highp float; ${body}`);
          gl.compileShader(shader);
          gl.attachShader(program, shader);
        }
        gl.linkProgram(program);
        gl.useProgram(program);
        render = (t) => {
          gl.uniform1f(gl.getUniformLocation(program, "t"), t * 6);
          gl.drawArrays(gl.TRIANGLES, 0, 3);
        };</script>""",
}
TARGETS = {
    "chromium-headless-shell": {"native": 8, "supersample": 3},
    "chromium": {"native": 4, "supersample": 2},
}


def program(name: str) -> str:
    return shutil.which(name) or sys.exit(f"{name} is not installed.")


@asynccontextmanager
async def plain_browser() -> AsyncIterator[Connection]:
    with isolation.dead_end() as proxy:
        switches = (*flags.QUIET, *flags.SOFTWARE_WEBGL, *isolation.network_flags(proxy))
        process = BrowserProcess(Path(program("chromium-headless-shell")), switches, {})
        try:
            yield process.connection
        finally:
            await process.aclose()


async def baseline(connection: Connection, sampling: str, page: str, frames: int) -> None:
    root = connection.root
    context = await root.send("Target.createBrowserContext")
    target = await root.send("Target.createTarget", url="about:blank", **context)
    attached = await root.send("Target.attachToTarget", flatten=True, **target)
    tab = connection.attach(attached["sessionId"])
    scale = 1 if sampling == "native" else 8
    metrics = {"width": 64, "height": 64, "deviceScaleFactor": scale, "mobile": False}
    await tab.send("Emulation.setDeviceMetricsOverride", **metrics)
    await tab.send("Runtime.evaluate", expression=runtime_script(Size.square(64)))
    document = f"<!doctype html><body style='margin: 0'>{page}"
    await tab.send("Page.setDocumentContent", frameId=target["targetId"], html=document)
    for index in range(frames):
        step = f"__pixelwrightStep({index}, {frames}, 50)"
        stepped = await tab.send("Runtime.evaluate", expression=step, awaitPromise=True)
        assert "exceptionDetails" not in stepped, stepped
        await tab.send("Page.captureScreenshot")
    await root.send("Target.disposeBrowserContext", **context)


async def ours(client: Client, sampling: str, page: str, frames: int) -> None:
    arguments = {"html": page, "frames": frames, "speed": 50, "sampling": sampling, "push": False}
    result = await calling(client, TOOL, arguments)()
    assert result.structured_content["pageErrors"] == []


async def compare(report: Report, sampling: str) -> None:
    """Each page by each method in turn, once every browser has started."""
    async with AsyncExitStack() as stack:
        methods = {"baseline": partial(baseline, await stack.enter_async_context(plain_browser()))}
        for name in TARGETS:
            client = await stack.enter_async_context(serve(PIXOO_BROWSER_PATH=program(name)))
            methods[name] = partial(ours, client)
        for render in methods.values():
            await render(sampling, PAGES["WebGL"], 5)
        seconds = dict.fromkeys(methods, 0.0)
        for page, (name, render) in product(PAGES.values(), methods.items()):
            started = time.perf_counter()
            await render(sampling, page, FRAMES[sampling])
            seconds[name] += time.perf_counter() - started
    ms = {name: 1000 * total / (FRAMES[sampling] * len(PAGES)) for name, total in seconds.items()}
    for name, targets in TARGETS.items():
        detail = f"{ms[name]:.1f} ms a frame against {ms['baseline']:.1f}"
        what = f"{FRAMES[sampling]} frames, {sampling}, {name}"
        report.at_least(what, ms["baseline"] / ms[name], targets[sampling], detail)


async def long_render(report: Report) -> None:
    """The memory of the server and its browser, early and late in 800 frames."""
    used: dict[float, int] = {}

    async def measure(done: float, total: float | None, message: str) -> None:
        family = psutil.Process().children(recursive=True)
        used[done] = sum(member.memory_info().rss for member in family)

    arguments = {"html": PAGES["canvas"], "frames": 800, "speed": 50, "push": False}
    async with serve(PIXOO_BROWSER_PATH=program("chromium-headless-shell")) as client:
        await calling(client, TOOL, {**arguments, "frames": 1})()
        started = time.perf_counter()
        result = await client.call_tool(TOOL, arguments, progress_callback=measure)
        seconds = time.perf_counter() - started
    assert not result.is_error, result.content
    early, late = min(done for done in used if done >= 100), max(used)
    report.at_most(
        "800 frames, share of the 120 s allowed", seconds / 120, 0.25, f"{seconds:.1f} s"
    )
    detail = f"{used[late] >> 20} MiB at frame {late:g}, {used[early] >> 20} MiB at {early:g}"
    report.at_most("800 frames, memory late to early", used[late] / used[early], 1.1, detail)


async def main() -> Report:
    report = Report()
    for sampling in FRAMES:
        await compare(report, sampling)
    await long_render(report)
    return report


if __name__ == "__main__":
    asyncio.run(main()).finish()
