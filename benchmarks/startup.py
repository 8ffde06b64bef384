"""From start to the first tools/list, against pyxel-mcp; and `pixelwright --help`."""

import asyncio
import subprocess
import time
from statistics import median

from benchmarks.harness import Report, installed, serve

ROUNDS = 9


async def seconds_to_list(program: str) -> float:
    started = time.perf_counter()
    async with serve(program) as client:
        await client.list_tools()
        return time.perf_counter() - started


async def seconds_to_help() -> float:
    started = time.perf_counter()
    process = await asyncio.create_subprocess_exec(
        installed("pixelwright"), "--help", stdout=subprocess.DEVNULL
    )
    assert await process.wait() == 0
    return time.perf_counter() - started


async def main() -> None:
    rounds = [
        (
            await seconds_to_list("pyxel-mcp"),
            await seconds_to_list("pixelwright"),
            await seconds_to_help(),
        )
        for _ in range(ROUNDS)
    ]
    peer, ours, helping = map(median, zip(*rounds, strict=True))
    report = Report()
    report.at_most(
        "Start to `tools/list` ÷ pyxel-mcp's", ours / peer, 1.2, f"{ours:.2f} s, {peer:.2f} s"
    )
    report.at_most("`pixelwright --help` ÷ the same", helping / peer, 0.333, f"{helping:.2f} s")
    report.finish()


if __name__ == "__main__":
    asyncio.run(main())
