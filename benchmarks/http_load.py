"""2,000 mixed calls from 20 clients at once, each answer checked; pings during a long render."""

import asyncio
import sys
import time
import warnings
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import psutil
from mcp import Client

from benchmarks.harness import Report
from tests.server.crowd import crowd
from tests.server.serving import connect_http, http_server

LONG_RENDER = {
    "background": {"gradient": {"type": "r", "from": "navy", "to": "black"}},
    "frames": 800,
    "push": False,
    "elements": [
        {"type": "circle", "cx": n, "cy": 32, "radius": 30, "color": "teal", "blend": "screen"}
        | {"effect": {"name": "twinkle", "period": 7 + n}}
        for n in range(50)
    ],
}


def server_megabytes() -> float:
    (server,) = psutil.Process().children()
    return float(server.memory_info().rss / 2**20)


async def pings_during_render(client: Client) -> tuple[list[float], float]:
    started = time.perf_counter()
    render = asyncio.create_task(client.call_tool("pixoo_compose_scene", LONG_RENDER))
    waits = []
    while not render.done():
        sent = time.perf_counter()
        await client.send_ping()
        waits.append(time.perf_counter() - sent)
        await asyncio.sleep(0.02)
    if render.result().is_error:
        sys.exit(str(render.result().content))
    return waits, time.perf_counter() - started


async def main() -> None:
    # Pings exist only in the older protocol, which the client warns of even when it speaks it.
    warnings.filterwarnings("ignore", "ping is removed")
    report = Report()
    env = {"PIXELWRIGHT_TOOLS": "both", "PIXOO_IP": "virtual", "MCP_LOG_LEVEL": "error"}
    with http_server(**env) as base, TemporaryDirectory() as folder:
        await crowd(base, Path(folder), clients=20, calls=20)
        warm, started = server_megabytes(), time.perf_counter()
        await crowd(base, Path(folder), clients=20, calls=100)
        rate, after = 2000 / (time.perf_counter() - started), server_megabytes()
        report.at_most(
            "Server memory after 2,000 mixed calls from 20 clients ÷ before",
            after / warm,
            1.1,
            f"{warm:.0f} MB to {after:.0f} MB; all answers right; {rate:.0f} calls a second",
        )
        async with connect_http(base, mode="legacy") as client:
            waits, render = await pings_during_render(client)
        report.at_most(
            "Slowest ping during a long render ÷ the render",
            max(waits) / render,
            0.1,
            f"median {median(waits) * 1000:.0f} ms, slowest {max(waits) * 1000:.0f} ms, "
            f"render {render:.1f} s",
        )
    report.finish()


if __name__ == "__main__":
    asyncio.run(main())
