"""Finding playtests, and playing them side by side."""

import asyncio
import os
from collections import Counter
from collections.abc import Callable, Sequence
from pathlib import Path

from pixelwright.errors import AssetNotFound
from pixelwright.game.playtests.file import find_playtests
from pixelwright.game.playtests.replay import Verdict, run_playtest
from pixelwright.game.process.pool import Games
from pixelwright.game.suite.contract import REPAIR_SECONDS, Action


def collect_playtests(paths: Sequence[Path]) -> list[Path]:
    """The files that are named, and those below the folders. Raises `AssetNotFound`."""
    files: list[Path] = []
    for path in paths:
        if not path.exists():
            raise AssetNotFound(f"There is no {path}.", hint="Give a playtest or a folder.")
        files += find_playtests(path) if path.is_dir() else [path]
    if not files:
        raise AssetNotFound(
            f"There is no *.playtest.json under {', '.join(map(str, paths))}.",
            hint="Record one by passing `save_as` to run, play or explore.",
        )
    return list(dict.fromkeys(files))


async def run_suite(
    files: Sequence[Path],
    games: Games,
    action: Action,
    on_verdict: Callable[[Verdict], None],
    *,
    seconds: float = REPAIR_SECONDS,
) -> list[Verdict]:
    """`on_verdict` hears of each in the files' order. `seconds` is for each repair's search."""
    # A search that had to share its core would give up on levels that can be won.
    searching = asyncio.Semaphore(os.cpu_count() or 1)

    async def play(file: Path) -> Verdict:
        # Waiting for a turn is no part of a test's time.
        async with games.slot():
            verdict = await run_playtest(file, games, update=action == "update")
        if action != "repair" or verdict.passed:
            return verdict
        from pixelwright.game.suite.repair import repair_playtest

        async with searching, games.slot():
            return await repair_playtest(verdict, games, seconds=seconds)

    playing = [asyncio.create_task(play(file)) for file in files]
    try:
        for task in playing:
            on_verdict(await task)
        return [task.result() for task in playing]
    finally:
        for task in playing:
            task.cancel()
        await asyncio.wait(playing)


def totals(verdicts: Sequence[Verdict]) -> str:
    """Such as `4 passed (1 repaired), 1 failed.`"""
    count = Counter(verdict.status for verdict in verdicts)
    changed = "".join(f" ({count[s]} {s})" for s in ("updated", "repaired") if count[s])
    return f"{len(verdicts) - count['failed']} passed{changed}, {count['failed']} failed."
