"""The work of `game test`: finding playtests, playing them together and printing verdicts."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

from pixelwright.cli.game.check import near_here
from pixelwright.cli.invoke import command_settings, with_toolbox
from pixelwright.cli.options import absolute
from pixelwright.cli.output import print_json, say
from pixelwright.errors import AssetNotFound
from pixelwright.game.playtests.file import find_playtests
from pixelwright.game.playtests.replay import Verdict, run_playtest
from pixelwright.tools.toolbox import Toolbox


def run_playtests(paths: Sequence[str], *, update: bool, json: bool) -> bool:
    """Whether all passed."""
    files = _collect(paths)

    async def play_all(toolbox: Toolbox) -> list[Verdict]:
        games = toolbox.services.games

        async def play(file: Path) -> Verdict:
            # Waiting for a turn is no part of a test's time.
            async with games.slot():
                return await run_playtest(file, games, update=update)

        playing = [asyncio.create_task(play(file)) for file in files]
        try:
            for task in [] if json else playing:
                _print_verdict(await task)
            return await asyncio.gather(*playing)
        finally:
            for task in playing:
                task.cancel()
            await asyncio.wait(playing)

    verdicts = with_toolbox(command_settings("game"), play_all)
    _print_total(verdicts, json=json)
    return all(verdict.passed for verdict in verdicts)


def _collect(paths: Sequence[str]) -> list[Path]:
    files: list[Path] = []
    for path in map(Path, map(absolute, paths)):
        if not path.exists():
            raise AssetNotFound(f"There is no {path}.", hint="Give a playtest or a folder.")
        files += find_playtests(path) if path.is_dir() else [path]
    if not files:
        raise AssetNotFound(
            f"There is no *.playtest.json under {', '.join(map(absolute, paths))}.",
            hint="Record one by passing `save_as` to run, play or explore.",
        )
    return list(dict.fromkeys(files))


def _print_verdict(verdict: Verdict) -> None:
    word = "FAIL" if not verdict.passed else "UPDATED" if verdict.updated else "PASS"
    say(f"{word} {near_here(verdict.path)} ({verdict.frames} frames, {verdict.seconds:.2f} s)")
    if not verdict.passed:
        say(indent(verdict.explanation(), "    "))


def _print_total(verdicts: Sequence[Verdict], *, json: bool) -> None:
    failed = sum(not verdict.passed for verdict in verdicts)
    summary = f"{len(verdicts) - failed} passed, {failed} failed."
    if not json:
        say(summary)
        return
    playtests = [
        {
            "path": str(verdict.path),
            "passed": verdict.passed,
            "updated": verdict.updated,
            "frames": verdict.frames,
            "problems": verdict.problems,
            "details": verdict.details,
            "picture": verdict.picture and str(verdict.picture),
        }
        for verdict in verdicts
    ]
    print_json({"summary": summary, "ok": not failed, "playtests": playtests})
