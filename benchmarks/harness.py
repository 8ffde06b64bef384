"""Timing in turn, so that a machine's moods fall on both sides of every ratio."""

import shutil
import statistics
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from io import BytesIO
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

import numpy as np
from mcp import Client, StdioServerParameters
from mcp.client.stdio import stdio_client
from mcp_types import CallToolResult
from PIL import Image

Job = Callable[[], Awaitable[object]]


def installed(program: str) -> str:
    path = shutil.which(program, path=Path(sys.executable).parent)
    if path is None:
        sys.exit(f"{program} is not installed beside this Python. Run `uv sync`.")
    return path


@asynccontextmanager
async def serve(
    program: str = "pixelwright", mode: str = "auto", **env: str
) -> AsyncIterator[Client]:
    """A client of `pixelwright` or `pyxel-mcp`, over stdio. Only mode `legacy` can ping."""
    # The empty folder keeps a developer's .env, and so their panel, out of it.
    with TemporaryDirectory() as folder, TemporaryFile("w") as log:
        server = StdioServerParameters(command=installed(program), env=env, cwd=folder)
        async with Client(stdio_client(server, errlog=log), mode=mode) as client:
            yield client


def calling(client: Client, tool: str, arguments: Mapping[str, Any]) -> Job:
    """A call that must succeed: a quick failure is no speed."""

    async def job() -> CallToolResult:
        result = await client.call_tool(tool, dict(arguments))
        if result.is_error or (result.structured_content or {}).get("ok") is False:
            sys.exit(f"{tool} failed: {result.content}")
        return result

    return job


def pillow_save() -> Job:
    """The panel benchmarks' unit: one default Pillow save of a busy 512×512 RGB preview."""
    leds = np.random.default_rng(0).integers(256, size=(64, 64, 3), dtype=np.uint8)
    preview = Image.fromarray(leds.repeat(8, axis=0).repeat(8, axis=1))

    async def job() -> None:
        preview.save(BytesIO(), "PNG")

    return job


async def medians(*jobs: Job, rounds: int = 9) -> list[float]:
    """Each job's median seconds, run in turn after one round to warm up."""
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(rounds + 1):
        for job, taken in zip(jobs, times, strict=True):
            started = time.perf_counter()
            await job()
            taken.append(time.perf_counter() - started)
    return [statistics.median(taken[1:]) for taken in times]


class Report:
    """Prints each figure as a Markdown row; `finish` exits non-zero if a target was missed."""

    def __init__(self) -> None:
        self._missed = False

    def at_least(self, what: str, ratio: float, target: float, detail: str = "") -> None:
        self._row(what, ratio, f"≥ {target:g}", ratio >= target, detail)

    def at_most(self, what: str, ratio: float, target: float, detail: str = "") -> None:
        self._row(what, ratio, f"≤ {target:g}", ratio <= target, detail)

    def note(self, what: str, ratio: float, detail: str = "") -> None:
        self._row(what, ratio, "", True, detail)

    def finish(self) -> None:
        sys.exit(self._missed)

    def _row(self, what: str, ratio: float, target: str, met: bool, detail: str) -> None:
        self._missed |= not met
        figure = f"{ratio:.0f}" if ratio >= 100 else f"{ratio:.3g}"
        print(f"| {what} | {figure} | {target}{'' if met else ' MISSED'} | {detail} |", flush=True)
