"""Playtests around a call of `run` or `play`: one as its `script`, and `save_as`."""

from collections.abc import Awaitable, Callable, Sequence
from typing import TypeVar

from pixelwright.game.contract.requests import PlayRequest, RunRequest, is_playtest
from pixelwright.game.contract.results import GameFailure
from pixelwright.game.process.plan import Change, GameCall
from pixelwright.game.process.pool import Games
from pixelwright.game.report.reporter import Report, ResultT, refusal

_RequestT = TypeVar("_RequestT", RunRequest, PlayRequest)


async def played_and_saved(
    kind: type[ResultT],
    request: _RequestT,
    games: Games,
    play: Callable[[_RequestT, Sequence[Change | GameCall]], Awaitable[Report[ResultT]]],
) -> Report[ResultT]:
    """`play` gets the request, and the changes that come before its own."""
    changes: Sequence[Change | GameCall] = ()
    if request.script and is_playtest(request.script):
        from pixelwright.game.playtests.as_script import open_playtest, with_opening

        try:
            opening = open_playtest(request.script, games.settings)
            request, changes = with_opening(request, opening, games.settings)
        except GameFailure as failure:
            return refusal(kind, failure.fault)
    if request.save_as is None:
        return await play(request, changes)
    from pixelwright.game.playtests.save import playtest_path, save_playtest

    try:
        playtest_path(request.save_as, games.settings)
    except GameFailure as failure:
        return refusal(kind, failure.fault)
    report = await play(request, changes)
    result, outcome = report.result, report.outcome
    if report.history is None or outcome is None or result.exit_status == "invalid":
        return report
    # The test plays the frames that were played, and an `until` that held must hold again.
    reached: list[str] = [request.until] if request.until and result.until_met else []
    broken = outcome.ending is not None and outcome.ending.kind != "quit"
    await save_playtest(
        request.save_as,
        report.history,
        games,
        result,
        expect=[*reached, *(request.expect or ())],
        invariants=request.invariants or (),
        golden=request.golden,
        failing=broken or result.exit_status == "failed",
        files_read=outcome.files_read,
    )
    return report
