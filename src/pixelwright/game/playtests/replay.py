"""Playing a playtest, and saying what went wrong."""

import asyncio
import time
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from pixelwright.errors import PixelwrightError
from pixelwright.files import Scratch, confine, write_output
from pixelwright.game.contract.requests import RunRequest
from pixelwright.game.contract.results import Check, GameFailure, RunResult, describe_fault, listed
from pixelwright.game.play.run import run_game
from pixelwright.game.playtests.as_script import Opening, with_opening
from pixelwright.game.playtests.file import Playtest, read_playtest
from pixelwright.game.playtests.history import folder_of, history_of, within
from pixelwright.game.process.outcome import PlayOutcome, Screen
from pixelwright.game.process.plan import Capture
from pixelwright.game.process.pool import Games
from pixelwright.game.report.regions import bounds
from pixelwright.game.report.reporter import Report, refusal
from pixelwright.pixels.compare import compare, opaque, read_picture
from pixelwright.pixels.write.png import encode_png

_SHOWN_SIDE = 400
_TO_RENEW = "If the new picture is right, renew it: action `update`, or `game test --update`."


@dataclass
class Verdict:
    path: Path
    # One sentence for each thing that is wrong.
    problems: list[str] = field(default_factory=list)
    # Tracebacks, hints and the game's prints.
    details: list[str] = field(default_factory=list)
    # The difference from the golden picture, or else the last screen of a failure.
    picture: Path | None = None
    updated: bool = False
    repaired: bool = False
    # Whether the game played on to the end, and only a check of its state failed.
    missed_checks: bool = False
    # Whether only its last screen was wrong.
    wrong_picture: bool = False
    # What a search for a new route came to.
    search: Literal["reached", "impossible", "unknown"] | None = None
    frames: int = 0
    seconds: float = 0.0

    @property
    def passed(self) -> bool:
        return not self.problems

    @property
    def status(self) -> Literal["passed", "failed", "updated", "repaired"]:
        if self.problems:
            return "failed"
        return "repaired" if self.repaired else "updated" if self.updated else "passed"

    def explanation(self) -> str:
        picture = [f"Picture: {self.picture}"] if self.picture else []
        return "\n".join([*self.problems, *picture, *self.details])


async def run_playtest(
    path: Path, games: Games, *, update: bool = False, instead: Playtest | None = None
) -> Verdict:
    """A damaged file is a failure like any other.

    `update` renews the golden picture. `instead` is played as if it were the file's content.
    """
    verdict, started = Verdict(path), time.monotonic()
    try:
        playtest = instead or read_playtest(confine(path, games.settings.roots, "playtest"))
        report = await replay(playtest, folder_of(path), games)
        judge(playtest, report, verdict)
        golden = playtest.golden and within(folder_of(path), playtest.golden)
        checked = confine(golden, games.settings.roots, "golden") if golden else None
        await asyncio.to_thread(_look, last_screen(report), checked, verdict, update=update)
    except PixelwrightError as error:
        verdict.problems.append(error.message)
        verdict.details.append(error.hint)
    verdict.seconds = time.monotonic() - started
    return verdict


async def replay(playtest: Playtest, folder: Path, games: Games) -> Report[RunResult]:
    try:
        opening = Opening(playtest, history_of(playtest, folder, games.settings))
    except GameFailure as failure:
        return refusal(RunResult, failure.fault)
    checks = RunRequest.model_construct(
        script=playtest.script, expect=playtest.expect, invariants=playtest.invariants
    )
    request, changes = with_opening(checks, opening, games.settings)
    return await run_game(request, games, changes=changes, extra=[Capture("screen", end=True)])


def last_screen(report: Report[RunResult]) -> Screen | None:
    screens = report.outcome.screens(-1) if report.outcome else []
    return screens[-1] if screens else None


def judge(playtest: Playtest, report: Report[RunResult], verdict: Verdict) -> None:
    """All but the golden picture."""
    result, outcome = report.result, report.outcome
    verdict.frames = result.frame_count
    for fault in result.errors:
        verdict.problems.append(describe_fault(fault, hang=result.exit_status == "timeout"))
        where = f"Locals: {listed(fault.locals)}" if fault.locals else None
        verdict.details += filter(None, [(fault.traceback or "").rstrip(), where, fault.hint])
    if outcome and not result.errors:
        verdict.problems += _unmet(playtest, outcome)
        verdict.missed_checks = not verdict.passed
    if verdict.problems and result.log.strip():
        verdict.details.append(f"The game printed:\n{result.log.rstrip()}")


def _unmet(playtest: Playtest, outcome: PlayOutcome) -> list[str]:
    problems = [*map(_failure, outcome.failed_checks)]
    if outcome.ending and outcome.frame + 1 < playtest.frames and not playtest.until:
        early = f"{outcome.ending.reason} on frame {outcome.frame}, of {playtest.frames}."
        problems.insert(0, early)
    if playtest.until and not outcome.until_met and outcome.stopped != "breach":
        last = f" At the end, {listed(outcome.until_values)}." if outcome.until_values else ""
        problems.append(f"`{playtest.until}` never held in {outcome.frame} frames.{last}")
    return problems


def _failure(check: Check) -> str:
    why = check.error or f"{listed(check.values) or 'it is false'}."
    return (
        f"`{check.expr}` failed{'' if check.frame is None else f' on frame {check.frame}'}: {why}"
    )


def _look(screen: Screen | None, golden: Path | None, verdict: Verdict, *, update: bool) -> None:
    if screen is None:
        if golden and verdict.passed:
            verdict.problems.append("The game showed no screen to compare with its golden picture.")
        return
    problem, picture = _against(golden, screen) if golden else (None, None)
    if golden and problem and update and verdict.passed:
        write_output(golden, encode_png(screen.indexed()), "png")
        verdict.updated = True
    elif problem:
        verdict.wrong_picture = verdict.passed
        verdict.details += [_TO_RENEW] * verdict.wrong_picture
        verdict.problems.append(problem)
    if verdict.problems:
        scale = max(1, _SHOWN_SIDE // max(screen.width, screen.height))
        png = picture or encode_png(screen.indexed(), scale)
        verdict.picture = Scratch().write("playtest", ".png", png)


def _against(golden: Path, screen: Screen) -> tuple[str | None, bytes | None]:
    """What is wrong, and a picture of it."""
    try:
        expected = read_picture(golden)
    except PixelwrightError as error:
        return f"The golden picture is unusable: {error.message}", None
    height, width = expected.shape[:2]
    difference = compare(expected, opaque(screen.rgb()))
    if difference is None or width < screen.width:
        sizes = f"{screen.width}x{screen.height}, and {golden.name} is {width}x{height}"
        return f"The screen is {sizes}.", None
    if (box := bounds(difference.changed)) is None:
        return None, None
    legend = "The picture shows golden, actual and changes."
    problem = f"{difference.count} pixels differ from {golden.name}, within {box}. {legend}"
    return problem, difference.picture()
