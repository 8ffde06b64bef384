"""`save_as` around a call of `run` or `play`."""

from collections.abc import Awaitable, Callable

from pixelwright.game.contract.requests import Steps
from pixelwright.game.contract.results import GameFailure
from pixelwright.game.process.pool import Games
from pixelwright.game.report.reporter import Report, ResultT, refusal


async def played_and_saved(
    kind: type[ResultT],
    request: Steps,
    games: Games,
    play: Callable[[], Awaitable[Report[ResultT]]],
) -> Report[ResultT]:
    if request.save_as is None:
        return await play()
    from pixelwright.game.playtests.save import playtest_path, save_playtest

    try:
        playtest_path(request.save_as, games.settings)
    except GameFailure as failure:
        return refusal(kind, failure.fault)
    report = await play()
    result, outcome = report.result, report.outcome
    if report.history is None or outcome is None or result.exit_status == "invalid":
        return report
    # The test plays the frames that were played, and an `until` that held must hold again.
    reached = [request.until] if request.until and result.until_met else []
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
    )
    return report
