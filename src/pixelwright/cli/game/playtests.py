"""The work of `game test`: playing playtests and printing their verdicts."""

from collections.abc import Sequence
from pathlib import Path
from textwrap import indent

from pixelwright.cli.game.check import near_here
from pixelwright.cli.invoke import command_settings, with_toolbox
from pixelwright.cli.options import absolute
from pixelwright.cli.output import print_json, say
from pixelwright.game.playtests.replay import Verdict
from pixelwright.game.suite.contract import Action
from pixelwright.game.suite.running import collect_playtests, run_suite, totals
from pixelwright.tools.toolbox import Toolbox


def run_playtests(paths: Sequence[str], action: Action, *, seconds: float, json: bool) -> bool:
    """Whether all passed."""
    files = collect_playtests([Path(absolute(path)) for path in paths])
    tell = (lambda verdict: None) if json else _print_verdict

    async def play_all(toolbox: Toolbox) -> list[Verdict]:
        return await run_suite(files, toolbox.services.games, action, tell, seconds=seconds)

    verdicts = with_toolbox(command_settings("game"), play_all)
    _print_total(verdicts, json=json)
    return all(verdict.passed for verdict in verdicts)


def _print_verdict(verdict: Verdict) -> None:
    word = {"passed": "PASS", "failed": "FAIL"}.get(verdict.status, verdict.status.upper())
    say(f"{word} {near_here(verdict.path)} ({verdict.frames} frames, {verdict.seconds:.2f} s)")
    if not verdict.passed or verdict.repaired:
        say(indent(verdict.explanation(), "    "))


def _print_total(verdicts: Sequence[Verdict], *, json: bool) -> None:
    failed = sum(not verdict.passed for verdict in verdicts)
    summary = totals(verdicts)
    if not json:
        say(summary)
        return
    playtests = [
        {
            "path": str(verdict.path),
            "status": verdict.status,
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
