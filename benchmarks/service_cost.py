"""What the service costs while idle, and how soon a webhook or an MQTT message is on the panel.

Run `python -m benchmarks.service_cost`. It needs Mosquitto, and takes about three minutes.
"""

import asyncio
import json
import logging
import os
import statistics
import sys
import time
from collections.abc import Awaitable, Callable
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import anyio
import httpx2
import psutil

from benchmarks.harness import Report
from pixelwright.service.presence import service_role, stop_service
from pixelwright.service.stored_settings import ensure_token
from tests.emulated import emulator, wled_emulator
from tests.panel.helpers import noise, panel_for
from tests.render.mosquitto import broker
from tests.render.web import json_server
from tests.screens.schedule.manual_clock import RED, serve
from tests.service.running import eventually, own_folders, owner_of, shown_on
from tests.support import REPO, fields_of, free_port

IDLE_SECONDS = 120
ROUNDS = 9
# A web server that does nothing, with the libraries that any drawing needs.
BARE_SERVER = """
import numpy, pydantic, starlette.applications, uvicorn
uvicorn.run(starlette.applications.Starlette(), port=0, log_level="error")
"""


def cpu_seconds(process: psutil.Process) -> float:
    return sum(process.cpu_times()[:4]) + sum(map(cpu_seconds, process.children()))


def megabytes(process: psutil.Process) -> float:
    return process.memory_info().rss / 1e6 + sum(map(megabytes, process.children()))


async def keep_dashboards(env: dict[str, str], weather: str, topic: str) -> None:
    """A clock with the weather and a door on a Pixoo, and a clock on a matrix."""
    dashboard = json.loads((REPO / "examples/dashboard/dashboard.json").read_text("utf-8"))
    clock = {"text": "{{ now.strftime('%H:%M') }}", "data": {}, "saveAs": "clock"}
    night = [{"at": "22:30", "brightness": 10}, {"at": "07:00", "brightness": 70}]
    async with serve(None, env) as editor:
        dashboard |= {"data": {"weather": weather}, "saveAs": "dashboard"}
        fields_of(await editor.call("compose_scene", **dashboard, push=False))
        fields_of(await editor.call("display_text", **clock, push=False))
        await editor.save("door", "red", data={"door": topic})
        screens = ["dashboard", {"name": "door", "when": "door == 'open'"}]
        await editor.playlist("start", screens=screens, schedule=night, keep=True)
        await editor.playlist("start", name="clock", panel="shelf", keep=True)


async def measure_idle(report: Report, service: psutil.Process) -> None:
    env = os.environ | {"OPENBLAS_NUM_THREADS": "1"}
    async with await anyio.open_process([sys.executable, "-c", BARE_SERVER], env=env) as started:
        try:
            both = service, psutil.Process(started.pid)
            await asyncio.sleep(15)
            before = [cpu_seconds(process) for process in both]
            await asyncio.sleep(IDLE_SECONDS)
            ours, bare = (
                100 * (cpu_seconds(process) - earlier) / IDLE_SECONDS
                for process, earlier in zip(both, before, strict=True)
            )
            held, least = map(megabytes, both)
        finally:
            started.kill()
    report.at_most(
        "Idle with two panels, % of a core", ours, 1, f"{ours / bare:.1f}× a bare server"
    )
    report.at_most("Idle with two panels, MB", held, 120, f"{held / least:.1f}× a bare server")


async def seconds_to_show(panel, send: Callable[[], Awaitable[object]]) -> float:
    """Until the panel has the picture. The pause between pushes has passed beforehand."""
    await asyncio.sleep(1.5)
    pictures, began = panel.device.pictures, time.monotonic()
    sending = asyncio.ensure_future(send())
    await eventually(lambda: panel.device.pictures > pictures)
    taken = time.monotonic() - began
    await sending
    return taken


async def measure_latency(report: Report, panel, mosquitto, url: str) -> None:
    bearer = {"Authorization": f"Bearer {ensure_token()}"}
    ring = {"text": "Door", "icon": "bell", "hold": True}
    times: dict[str, list[float]] = {"push": [], "A webhook": [], "An MQTT message": []}
    with emulator(latency=True) as twin:
        async with (
            httpx2.AsyncClient(base_url=url, headers=bearer) as http,
            panel_for(twin) as alone,
        ):
            await alone.push(noise())
            for _ in range(ROUNDS):
                times["push"].append(await seconds_to_show(twin, lambda: alone.push(noise())))
                times["A webhook"].append(
                    await seconds_to_show(panel, lambda: http.post("/api/notify", json=ring))
                )
                (await http.post("/api/dismiss")).raise_for_status()
                times["An MQTT message"].append(
                    await seconds_to_show(
                        panel, lambda: asyncio.to_thread(mosquitto.publish, "door", "open")
                    )
                )
                await eventually(lambda: shown_on(panel.device) == RED)
                mosquitto.publish("door", "shut")
                await eventually(lambda: shown_on(panel.device) != RED)
    own = statistics.median(times.pop("push"))
    for what, taken in times.items():
        usual = statistics.median(taken)
        detail = f"median {usual - own:.2f} s, or {usual / own:.1f}× a bare push of {own:.2f} s"
        report.at_most(f"{what}, most seconds beyond the panel's own", max(taken) - own, 1, detail)


async def measure() -> Report:
    report = Report()
    weather = json.loads((REPO / "examples/dashboard/weather.json").read_text("utf-8"))
    with (
        emulator(latency=True) as panel,
        wled_emulator() as matrix,
        json_server(weather) as web,
        broker() as mosquitto,
    ):
        env = owner_of(panel) | {"PIXOO_PANELS": f"shelf={matrix.address}"}
        try:
            paced = env | {"PIXOO_PUSH_MIN_INTERVAL_MS": "1000"}
            await keep_dashboards(paced, web.url, f"{mosquitto.url}/door")
            running = await eventually(service_role().report)
            await measure_idle(report, psutil.Process(running.process))
            await measure_latency(report, panel, mosquitto, running.url)
        finally:
            await stop_service()
    return report


if __name__ == "__main__":
    # The MQTT library warns after each message that it publishes.
    logging.disable(logging.ERROR)
    with TemporaryDirectory() as folder, chdir(folder):
        os.environ |= own_folders(Path(folder)) | {"PIXELWRIGHT_SERVICE_PORT": str(free_port())}
        finished = asyncio.run(measure())
    finished.finish()
