"""How soon `explore` answers, from the call to its reply. `run` replays every route.

python -m benchmarks.game_explore [NAME ...] [--baseline CHECKOUT]
"""

import argparse
import asyncio
import statistics
import sys
import time
from collections.abc import Callable
from contextlib import AsyncExitStack, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import psutil
from mcp import Client

from benchmarks.harness import Report, calling, serve
from pixelwright.game.installation import pyxel_folder

Fields = dict[str, Any]

REPO = Path(__file__).parent.parent
EXAMPLES, CASES = pyxel_folder() / "examples", REPO / "tests/game/search/games"
PLATFORMER, KEEP = EXAMPLES / "10_platformer.py", REPO / "examples/games/keep.py"
TO_THE_END = {"goal": "player.x >= 2000", "maximize": "player.x"}
# The baseline, which can only look for routes, gets the target's time, up to this much.
BASELINE_SECONDS = 12
SEEDS, SEEDS_WITHOUT_FORK = range(1, 11), range(1, 4)


def reached(result: Fields) -> bool:
    return bool(result["found"])


def impossible(result: Fields) -> bool:
    return result.get("verdict") == "impossible"


def shortest_is(moves: int) -> Callable[[Fields], bool]:
    return lambda result: (result.get("proof") or {}).get("moves") == moves


def soft_lock(result: Fields) -> bool:
    return any(finding["kind"] == "soft_lock" for finding in result["findings"])


@dataclass(frozen=True)
class Trial:
    script: Path
    question: Fields
    # Seconds.
    target: float = 10
    right: Callable[[Fields], bool] = reached
    seed: int = field(default=1, kw_only=True)


TRIALS = {
    "platformer-goal-alone": Trial(PLATFORMER, {"goal": TO_THE_END["goal"]}, 30),
    "snake": Trial(EXAMPLES / "07_snake.py", {"goal": "score >= 20"}, 5),
    "cursed_caverns": Trial(
        EXAMPLES / "apps/cursed_caverns.pyxapp",
        {"goal": "scene_name == 'clear'", "maximize": "player.x"},
        40,
    ),
    "keep": Trial(KEEP, {"goal": "level == 1"}, 30),
    "dungeon": Trial(CASES / "dungeon.py", {"goal": "escaped"}),
    "lights": Trial(CASES / "lights.py", {"goal": "scene == 'clear'"}),
    "pit": Trial(CASES / "pit.py", {"goal": "x >= 300"}),
    "precision": Trial(CASES / "precision.py", {"goal": "won"}),
    "sokoban3": Trial(CASES / "sokoban3.py", {"goal": "won"}),
    "solitaire": Trial(CASES / "solitaire.py", {"goal": "left <= 24"}, seed=3),
    "sokoban4": Trial(REPO / "benchmarks/games/sokoban4.py", {"goal": "won"}, 45),
    "unwinnable-proof": Trial(CASES / "unwinnable.py", {"goal": "won"}, 30, impossible),
    "sokoban3-shortest": Trial(
        CASES / "sokoban3.py", {"goal": "won", "shortest": True}, 30, shortest_is(26)
    ),
    "dungeon-shortest": Trial(
        CASES / "dungeon.py", {"goal": "escaped", "shortest": True}, 30, shortest_is(40)
    ),
    "dungeon-soft-lock": Trial(
        CASES / "dungeon.py", {"goal": "escaped", "soft_locks": True}, 30, soft_lock
    ),
    "pit-soft-lock": Trial(
        CASES / "pit.py", {"goal": "x >= 300", "soft_locks": True}, 30, soft_lock
    ),
}
NAMES = ("platformer", "platformer-no-fork", *TRIALS, "memory")
# Searches that never end by themselves: of an action game, and of a puzzle with many states.
ENDLESS = (
    Trial(EXAMPLES / "09_shooter.py", {"goal": "score < 0"}),
    Trial(REPO / "benchmarks/games/sokoban4.py", {"goal": "won and not won"}),
)


async def ask(client: Client, trial: Trial, seconds: float) -> tuple[float, Fields]:
    """The seconds to a right answer, or infinity, and the result."""
    game = {"script": str(trial.script), "random_seed": trial.seed}
    started = time.perf_counter()
    reply = await client.call_tool("explore", game | trial.question | {"seconds": seconds})
    taken, result = time.perf_counter() - started, reply.structured_content or {}
    if not result.get("searched"):
        sys.exit(f"explore failed: {reply.content}")
    if result["found"]:
        route = {name: result[name] for name in ("inputs", "frames")}
        check = {"expect": [trial.question["goal"]], "keep_files": False}
        await calling(client, "run", game | route | check)()
    return taken if trial.right(result) else float("inf"), result


async def beside(baseline: Client | None, trial: Trial, ours: float) -> str:
    if baseline is None or trial.right is not reached:
        return ""
    seconds = min(trial.target, BASELINE_SECONDS)
    taken, result = await ask(baseline, trial, seconds)
    if result["found"]:
        return f"; baseline {taken:.1f} s, {taken / ours:.1f} times as long"
    best = "" if result["best"] is None else f", at {result['best']:g}"
    return f"; baseline missed in {seconds:g} s{best}"


async def platformer(client: Client, seeds: range, seconds: float) -> list[float]:
    trials = (Trial(PLATFORMER, TO_THE_END, seed=seed) for seed in seeds)
    return [(await ask(client, trial, seconds))[0] for trial in trials]


async def platformers(
    report: Report, names: list[str], client: Client, baseline: Client | None
) -> None:
    times = await platformer(client, SEEDS if "platformer" in names else SEEDS_WITHOUT_FORK, 20)
    if "platformer" in names:
        median = statistics.median(times)
        detail = "ten seeds" + await beside(baseline, Trial(PLATFORMER, TO_THE_END, 20), median)
        report.at_most("platformer, median seconds", median, 10, detail)
        report.at_most("platformer, slowest seed", max(times), 20, f"fastest {min(times):.1f} s")
    if "platformer-no-fork" in names:
        async with serve(PIXELWRIGHT_GAME_FORK="false") as spawning:
            slow = statistics.median(await platformer(spawning, SEEDS_WITHOUT_FORK, 30))
        fast = statistics.median(times[: len(SEEDS_WITHOUT_FORK)])
        detail = f"{slow:.1f} s against {fast:.1f} s, medians of three seeds"
        report.at_most("platformer without fork ÷ with it", slow / fast, 2, detail)


async def peak_megabytes(client: Client, trial: Trial) -> float:
    """Of the server and all its processes, over a minute's search."""
    search, peak = asyncio.create_task(ask(client, trial, 60)), 0
    while not search.done():
        with suppress(psutil.Error):
            family = psutil.Process().children(recursive=True)
            peak = max(peak, sum(process.memory_info().rss for process in family))
        await asyncio.sleep(0.25)
    await search
    return peak / 1e6


async def main(names: list[str], checkout: Path | None) -> Report:
    report = Report()
    async with AsyncExitStack() as servers:
        client, baseline = await servers.enter_async_context(serve()), None
        if checkout:
            scripts = checkout.resolve() / ".venv" / Path(sys.executable).parent.name
            baseline = await servers.enter_async_context(serve(str(scripts / "pixelwright")))
        for each in filter(None, (client, baseline)):
            await calling(each, "run", {"script": str(KEEP), "frames": 1})()
        if {"platformer", "platformer-no-fork"} & set(names):
            await platformers(report, names, client, baseline)
        for name, trial in ((name, TRIALS[name]) for name in names if name in TRIALS):
            taken, result = await ask(client, trial, trial.target)
            detail = f"{result['searched']['frames']:,} frames" + await beside(
                baseline, trial, taken
            )
            report.at_most(f"{name}, seconds", taken, trial.target, detail)
    for trial in ENDLESS if "memory" in names else ():
        async with serve() as alone:
            peak = await peak_megabytes(alone, trial)
        report.at_most(f"A minute in {trial.script.stem}, peak MB in all", peak, 1000)
    return report


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of: {', '.join(NAMES)}")
    parser.add_argument("--baseline", type=Path, help="a checkout of 91a56d1, with its own .venv")
    options = parser.parse_args()
    if unknown := set(options.names) - set(NAMES):
        parser.error(f"no such trial: {', '.join(unknown)}")
    asyncio.run(main(options.names or list(NAMES), options.baseline)).finish()
