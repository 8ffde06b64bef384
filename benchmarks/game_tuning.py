"""`trials` with a policy, `reload` against a replay, and pings during the longest `inputs`."""

import asyncio
import itertools
import shutil
import sys
import time
import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.harness import Report, calling, medians, serve
from pixelwright.game.contract.requests import MOST_INPUTS
from pixelwright.game.installation import pyxel_folder

TESTS = Path(__file__).parent.parent / "tests"
DEAL = {
    "script": str(TESTS / "game" / "search" / "games" / "solitaire.py"),
    "policy": str(TESTS / "games" / "golf_policy.py"),
    "frames": 500,
    "until": "stuck or left == 0",
    "snapshots": [{"kind": "state", "frame": "end", "attrs": ["left"]}],
    "random_seed": 1,
    "timeout": 120,
}
ROUTE = {
    "frames": 3000,
    "inputs": [
        {"frame": 0, "buttons": ["KEY_RIGHT"]},
        {"frame": 10, "tap": ["KEY_SPACE"], "every": 20},
    ],
    "random_seed": 1,
    "timeout": 60,
}


async def trials(report: Report) -> None:
    async with serve() as client:
        deals = calling(client, "run", {**DEAL, "trials": 100})
        hundred, one = await medians(deals, calling(client, "run", DEAL), rounds=3)
        report.at_most("100 solitaire deals in one call, s", hundred, 5)
        report.note("The same, over 100 calls of one deal", hundred / (100 * one))
        # At its longest, with every deal a failure.
        reply = await client.call_tool("run", {**DEAL, "trials": 100, "expect": ["left < 0"]})
        report.at_most("Its reply, KB", len(reply.content[0].text.encode()) / 1000, 10)


async def reload(report: Report, way: str, **env: str) -> None:
    with TemporaryDirectory() as folder:
        shutil.copytree(pyxel_folder() / "examples" / "assets", Path(folder, "assets"))
        script = Path(shutil.copy(pyxel_folder() / "examples" / "10_platformer.py", folder))
        source = script.read_text(encoding="utf-8")
        # Another colour: only the picture differs, so every frame's variables are compared.
        edits = itertools.cycle(
            [source.replace("pyxel.cls(0)", "pyxel.cls(0); pyxel.pal(7, 10)"), source]
        )
        start = {**ROUTE, "script": str(script)}
        async with serve(**env) as client:
            game = (await calling(client, "play", start)()).structured_content["game"]
            reloading = calling(client, "play", {"game": game, "reload": True})

            async def edit_and_reload() -> None:
                script.write_text(next(edits), encoding="utf-8")
                if (await reloading()).structured_content["reloaded"]["same"]:
                    sys.exit("The edit changed nothing.")

            mine, replay = await medians(edit_and_reload, calling(client, "run", start), rounds=5)
    detail = f"{mine * 1000:.0f} ms against {replay * 1000:.0f} ms"
    report.at_most(f"`reload` at frame 3,000, {way}: s over a replay", mine - replay, 1, detail)


async def longest_input(report: Report) -> None:
    events = [{"frame": n, "mouse_pos": [n % 99, 3], "tap": ["KEY_A"]} for n in range(MOST_INPUTS)]
    play = {"frames": MOST_INPUTS, "inputs": events, "timeout": 120}
    start = {"script": str(TESTS / "games" / "escape_quits.py")}
    warnings.filterwarnings("ignore", "ping is removed")
    async with serve(mode="legacy") as client:
        game = (await calling(client, "play", {**start, "frames": 1})()).structured_content["game"]
        for tool, arguments in (("run", start), ("play", {"game": game})):
            task, latest = asyncio.create_task(calling(client, tool, {**play, **arguments})()), 0.0
            # The client's own work on the request is not the server's delay.
            await asyncio.sleep(0.01)
            while not task.done():
                sent, spent = time.perf_counter(), time.process_time()
                await client.send_ping()
                latest = max(latest, time.perf_counter() - sent - (time.process_time() - spent))
                await asyncio.sleep(0.02)
            await task
            report.at_most(f"`{tool}` with {MOST_INPUTS:,} events: latest ping, s", latest, 1)


async def main() -> None:
    report = Report()
    chosen = sys.argv[1:] or ("trials", "reload", "inputs")
    if "trials" in chosen:
        await trials(report)
    if "reload" in chosen:
        await reload(report, "forked")
        await reload(report, "without fork", PIXELWRIGHT_GAME_FORK="false")
    if "inputs" in chosen:
        await longest_input(report)
    report.finish()


if __name__ == "__main__":
    asyncio.run(main())
