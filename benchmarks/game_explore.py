"""`explore` finishes Pyxel's platformer, knowing only the goal and a measure of progress."""

import asyncio
import statistics
import time

from benchmarks.harness import Report, calling, serve
from pixelwright.game.installation import pyxel_folder

SCRIPT = str(pyxel_folder() / "examples" / "10_platformer.py")
QUESTION = {"goal": "player.x >= 2000", "maximize": "player.x", "seconds": 60}
SEEDS = range(1, 6)


async def main() -> None:
    report, times, finished = Report(), [], 0
    async with serve() as client:
        for seed in SEEDS:
            started = time.perf_counter()
            arguments = {"script": SCRIPT, "random_seed": seed}
            result = (await client.call_tool("explore", arguments | QUESTION)).structured_content
            times.append(time.perf_counter() - started)
            if result["found"]:
                route = {name: result[name] for name in ("inputs", "frames")}
                await calling(client, "run", arguments | route | {"expect": [QUESTION["goal"]]})()
                finished += times[-1] <= 60
            frames, events = result["searched"]["frames"], len(result["inputs"] or ())
            detail = f"x = {result['best']:g}; {frames:,} frames simulated; {events} input events"
            report.note(f"Seed {seed}, seconds", times[-1], detail)
    report.at_least("Seeds of five that finish within 60 s, and replay", finished, 4)
    report.note("Median seconds", statistics.median(times), "with shortening and the replay")
    report.finish()


if __name__ == "__main__":
    asyncio.run(main())
