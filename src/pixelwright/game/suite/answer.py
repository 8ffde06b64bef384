"""`playtest`, from the request to the result."""

import asyncio
import os
from collections.abc import Sequence

from pixelwright.errors import AssetNotFound
from pixelwright.files import Scratch, confine
from pixelwright.game.contract.results import invalid
from pixelwright.game.playtests.replay import Verdict
from pixelwright.game.process.pool import Games
from pixelwright.game.suite.contract import Action, PlaytestEntry, PlaytestRequest, PlaytestResult
from pixelwright.game.suite.running import collect_playtests, run_suite, totals
from pixelwright.progress import Progress, reporting

_MOST_TEST_BYTES = 8000
_MOST_PICTURES = 3
_PROGRESS_EVERY_SECONDS = 1
_ORDER = ("failed", "repaired", "updated", "passed")


async def answer_playtests(
    request: PlaytestRequest, games: Games, progress: Progress
) -> tuple[PlaytestResult, list[bytes]]:
    """The result, and the pictures of its first failures."""
    path = confine(os.path.expanduser(request.path), games.settings.roots, "path")
    try:
        files = await asyncio.to_thread(collect_playtests, [path])
    except AssetNotFound as error:
        return PlaytestResult.failed(invalid(f"path: {error.message}", hint=error.hint).fault), []
    done: list[Verdict] = []
    with reporting(
        progress, lambda: (len(done), len(files), totals(done)), _PROGRESS_EVERY_SECONDS
    ):
        await run_suite(files, games, request.action, done.append, seconds=request.seconds)
    verdicts = sorted(done, key=lambda verdict: _ORDER.index(verdict.status))
    result = PlaytestResult(
        summary=_summary(verdicts, request.action),
        ok=all(verdict.passed for verdict in verdicts),
        tests=[*map(_entry, verdicts)],
    )
    _shorten(result)
    pictures = [verdict.picture for verdict in verdicts if verdict.picture]
    return result, [picture.read_bytes() for picture in pictures[:_MOST_PICTURES]]


def _summary(verdicts: Sequence[Verdict], action: Action) -> str:
    first = verdicts[0]
    if first.passed:
        return totals(verdicts)
    # What a repair came to is said last.
    problem = first.problems[-1 if action == "repair" else 0]
    stale = action != "repair" and any(verdict.missed_checks for verdict in verdicts)
    advice = " If the game was changed on purpose, try action `repair`." * stale
    return f"{totals(verdicts)} {first.path.name}: {problem}{advice}"


def _entry(verdict: Verdict) -> PlaytestEntry:
    return PlaytestEntry(
        path=str(verdict.path),
        status=verdict.status,
        frames=verdict.frames,
        problems=verdict.problems,
        details=[*filter(None, verdict.details)],
        picture=str(verdict.picture) if verdict.picture else None,
        verdict=verdict.search,
    )


def _shorten(result: PlaytestResult) -> None:
    """The later tests' details go first, and then the later tests."""

    def sizes() -> list[int]:
        return [len(test.model_dump_json()) for test in result.tests]

    if sum(sizes()) <= _MOST_TEST_BYTES:
        return
    result.result_path = result.write_whole(Scratch(), "playtest")
    for test in result.tests[1:]:
        test.details = None
    kept, room = 0, _MOST_TEST_BYTES
    for size in sizes():
        room -= size
        kept += room >= 0
    del result.tests[max(kept, 1) :]
    result.add("Some of the result was too long, and is only in `result_path`.")
