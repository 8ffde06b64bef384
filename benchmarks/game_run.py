"""`run` against pyxel-mcp, against a bare loop, and its memory over a long run."""

import asyncio
import os
import subprocess
import sys
from functools import partial

from benchmarks.harness import Report, calling, medians, serve
from pixelwright.game.installation import pyxel_folder

GAME = str(pyxel_folder() / "examples" / "02_jump_game.py")
PICTURE = {"kind": "screen_image", "frame": "end", "inline": True}
LONG = 30_000

# The game's own update and draw, and nothing else. It prints the loop's seconds.
BARE = f"""
import os, random, runpy, time, pyxel
init = pyxel.init
def start(*size, **options):
    init(*size, **options, headless=True)
    os.chdir(os.path.dirname({GAME!r}))
    pyxel.rseed(1)
def run(update, draw):
    began = time.perf_counter()
    for pyxel.frame_count in range({LONG}):
        update()
        draw()
    print(time.perf_counter() - began)
pyxel.init, pyxel.run = start, run
runpy.run_path({GAME!r})
"""


def request(frames, *snapshots, **more):
    return {
        "script": GAME,
        "frames": frames,
        "random_seed": 1,
        "timeout": 120,
        "snapshots": list(snapshots or [PICTURE]),
        **more,
    }


def bare_seconds():
    environment = {**os.environ, "SDL_AUDIODRIVER": "none"}
    output = subprocess.check_output([sys.executable, "-c", BARE], env=environment, text=True)
    return float(output.split()[-1])


async def against_the_peer(report, ours, peer):
    for frames, target, rounds in ((60, 8, 9), (3000, 15, 3)):
        jobs = (calling(client, "run", request(frames)) for client in (ours, peer))
        mine, theirs = await medians(*jobs, rounds=rounds)
        detail = f"{mine * 1000:.0f} ms against {theirs * 1000:.0f} ms"
        report.at_least(f"`run`, {frames} frames: times faster", theirs / mine, target, detail)


async def against_a_bare_loop(report, ours):
    watching = request(
        LONG,
        PICTURE,
        {"kind": "state", "frame": "end", "attrs": ["score", "player_x"]},
        {"kind": "sounds"},
        until="score < 0",
        invariants=["0 <= player_x <= pyxel.width"],
    )
    plain, watched, bare = [], [], []
    for _ in range(3):
        for times, arguments in ((plain, request(LONG)), (watched, watching)):
            result = await calling(ours, "run", arguments)()
            times.append(result.structured_content["elapsed_seconds"])
        bare.append(await asyncio.to_thread(bare_seconds))
    for what, times in (("`run`", plain), ("`run` with checks and captures", watched)):
        detail = f"{LONG / min(times):,.0f} against {LONG / min(bare):,.0f} frames a second"
        report.note(f"{what}: share of a bare loop's speed", min(bare) / min(times), detail)


async def memory(report, ours):
    peak = "__import__('resource').getrusage(0).ru_maxrss"
    at_end = {"kind": "state", "frame": "end", "attrs": [peak]}
    run = partial(calling, ours, "run")
    results = [await run(request(frames, at_end, PICTURE))() for frames in (10_000, 100_000)]
    short, long = (r.structured_content["snapshots"][0]["values"][peak] for r in results)
    report.at_most("Worker's peak memory, 100,000 frames over 10,000", long / short, 1.05)


async def main():
    report = Report()
    async with serve() as ours, serve("pyxel-mcp") as peer:
        await against_the_peer(report, ours, peer)
        await against_a_bare_loop(report, ours)
        await memory(report, ours)
    report.finish()


if __name__ == "__main__":
    asyncio.run(main())
