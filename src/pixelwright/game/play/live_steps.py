"""`play`: one call's steps on a live game."""

from collections.abc import Sequence
from dataclasses import replace

from pixelwright.game.contract.requests import PlayRequest
from pixelwright.game.contract.results import (
    GameFailure,
    GameWarning,
    PlayResult,
    invalid,
)
from pixelwright.game.play.live_games import LiveGame, LiveGames
from pixelwright.game.play.reload import NotReloaded, describe_reload
from pixelwright.game.play.run import advance, extend_history
from pixelwright.game.play.validation import make_plan, plan_warnings
from pixelwright.game.process.launch import make_launch
from pixelwright.game.process.outcome import PlayOutcome
from pixelwright.game.process.plan import Capture, Change, GameCall, Plan
from pixelwright.game.report.reporter import Report, make_report, refusal
from pixelwright.progress import Progress, ignore_progress


async def play_game(
    request: PlayRequest,
    live: LiveGames,
    owner: str | None,
    *,
    changes: Sequence[Change | GameCall] = (),
    extra: Sequence[Capture] = (),
    progress: Progress = ignore_progress,
) -> Report[PlayResult]:
    """`changes` may fall on any frame. `extra` captures come last in the report's outcome."""

    def plan() -> Plan:
        made = make_plan(request, request.frames, live.games.settings, changes=changes, extra=extra)
        return replace(made, live=True)

    try:
        if request.script is None:
            held = live.use(request.game or "", owner)
        else:
            # Refuse a bad request before a game starts.
            plan()
            settings, seed = live.games.settings, request.random_seed
            launch = make_launch(
                request.script, request, settings, seed=seed, keep_files=False, files=request.files
            )
            held = live.start(launch, owner)
        async with held as game:
            try:
                report = await _steps(request, live, game, plan(), progress)
            except NotReloaded as failure:
                report = _not_reloaded(failure)
            except GameFailure as failure:
                if request.script:
                    raise
                report = refusal(PlayResult, failure.fault)
            result, launch = report.result, game.session.launch
            result.game, result.frame, result.saves = game.handle, game.session.frame, [*game.saves]
            result.seed, result.seeded = launch.seed, launch.seeded
            never_began = request.script and game.session.ending and not result.frame
            if never_began or (request.close and report.outcome):
                await live.end(game, "was closed")
                result.saves, result.game = [], None if never_began else game.handle
            return report
    except GameFailure as failure:
        return refusal(PlayResult, failure.fault)


async def _steps(
    request: PlayRequest, live: LiveGames, game: LiveGame, plan: Plan, progress: Progress
) -> Report[PlayResult]:
    game.check_save(request.save)
    warnings = await game.restore(request.restore) if request.restore else []
    reloaded = None
    if request.reload:
        reloaded, warnings = await game.reload(plan.timeout)
    session, was_over = game.session, game.session.ending is not None
    if session.ending and (plan.frames or plan.changes or request.save):
        raise invalid(f"The game is over. {session.ending.describe()}", hint=_way_back(game))
    outcome = await (_try_calls if request.call else _play)(game, plan, progress)
    session = game.session
    if was_over and request.close:
        outcome.ending = None
    saved = request.save and not session.ending and not outcome.change_failed
    if request.save and saved:
        await game.save(request.save)
    elif request.save:
        warnings.append(GameWarning(kind="not_saved", message=f"`{request.save}` was not saved."))
    late_fault = None
    if request.close:
        late_fault = await session.conclude(outcome, plan.timeout)
    outcome.warnings += warnings + plan_warnings(plan)
    snapshots = request.snapshots or ()
    report = await make_report(PlayResult, snapshots, plan, outcome, late_fault, live.games)
    report.history = game.history
    if reloaded:
        report.result.reloaded = reloaded
        report.result.lead_with(describe_reload(reloaded))
    report.result.add(_standing(request, game, saved=bool(saved)))
    return report


def _not_reloaded(failure: NotReloaded) -> Report[PlayResult]:
    report, outcome = refusal(PlayResult, failure.fault), failure.outcome
    report.result.summary, report.result.log = failure.summary, outcome.log
    if outcome.stopped == "timeout" or (outcome.ending and outcome.ending.kind == "hang"):
        report.result.exit_status = "timeout"
    elif outcome.ending and outcome.ending.fault:
        report.result.exit_status = "crashed"
    return report


async def _play(game: LiveGame, plan: Plan, progress: Progress) -> PlayOutcome:
    was_over = game.session.ending is not None
    outcome = await advance(game.session, plan, progress)
    if not was_over:
        game.history = extend_history(game.history, plan, outcome)
    if outcome.fault and outcome.fault.phase == "policy" and not game.session.alive:
        outcome.warnings += await game.revive()
    return outcome


async def _try_calls(game: LiveGame, plan: Plan, progress: Progress) -> PlayOutcome:
    """A statement may fail half-way, or end the process. The game then goes back to before it."""
    async with game.checkpoint() as go_back:
        outcome = await _play(game, plan, progress)
        if outcome.stopped == "call" and outcome.fault:
            outcome.warnings += await go_back()
            hints = (outcome.fault.hint, "Nothing was changed.")
            outcome.fault.hint = " ".join(filter(None, hints))
    return outcome


def _way_back(game: LiveGame) -> str:
    if game.saves:
        return f"`restore` goes back to {', '.join(list(game.saves)[-5:])}."
    return "Mend the game and `reload`, or start again with `script` and `save` as you go."


def _standing(request: PlayRequest, game: LiveGame, *, saved: bool) -> str:
    if request.close:
        return f"Closed {game.handle} after {game.session.frame} frames."
    if game.session.ending:
        return _way_back(game)
    restored = f" from `{request.restore}`" if request.restore else ""
    kept = f", saved as `{request.save}`" if saved else ""
    return f"Game {game.handle} is at frame {game.session.frame}{restored}{kept}."
