"""`play`: one call's steps on a live game."""

from collections.abc import Sequence
from dataclasses import replace

from pixelwright.game.contract.requests import PlayRequest
from pixelwright.game.contract.results import GameFailure, GameWarning, PlayResult, invalid
from pixelwright.game.play.live_games import LiveGame, LiveGames
from pixelwright.game.process.plan import Capture, Change, Plan
from pixelwright.game.play.run import Progress, advance, extend_history
from pixelwright.game.play.validation import make_plan
from pixelwright.game.process.launch import make_launch
from pixelwright.game.report.reporter import Report, describe_fault, refusal


async def play_game(
    request: PlayRequest,
    live: LiveGames,
    owner: str | None,
    *,
    extra: Sequence[Capture] = (),
    progress: Progress | None = None,
) -> Report[PlayResult]:
    """`extra` captures come last in the report's outcome."""
    try:
        if request.script is None:
            held = live.use(request.game or "", owner)
        else:
            # Refuse a bad request before a game starts.
            _plan(request, live, extra)
            seeded = request.random_seed is not None
            seed = live.games.seeds.choose() if request.random_seed is None else request.random_seed
            settings = live.games.settings
            launch = make_launch(request.script, request, settings, seed=seed, keep_files=False)
            held = live.start(launch, owner, seeded=seeded)
        async with held as game:
            try:
                report = await _steps(request, live, game, _plan(request, live, extra), progress)
            except GameFailure as failure:
                if request.script:
                    raise
                report = refusal(PlayResult, failure.fault)
            _describe_game(report, game)
            stillborn = request.script and game.session.ending and not report.result.frame
            if stillborn or (request.close and report.outcome):
                await live.end(game, "was closed")
                report.result.saves = []
                report.result.game = None if stillborn else game.handle
            return report
    except GameFailure as failure:
        return refusal(PlayResult, failure.fault)


def _plan(request: PlayRequest, live: LiveGames, extra: Sequence[Capture]) -> Plan:
    changes = [Change(0, target, value) for target, value in (request.set or {}).items()]
    plan = make_plan(request, request.frames, live.games.settings, changes=changes)
    return replace(plan, captures=[*plan.captures, *extra]) if extra else plan


async def _steps(
    request: PlayRequest, live: LiveGames, game: LiveGame, plan: Plan, progress: Progress | None
) -> Report[PlayResult]:
    game.check_save(request.save)
    warnings = await game.restore(request.restore) if request.restore else []
    session, was_over = game.session, game.session.ending is not None
    if was_over and (plan.frames or plan.changes or request.save):
        raise _over(game)
    outcome = await advance(session, plan, progress)
    if was_over:
        outcome.ending = None if request.close else outcome.ending
    else:
        game.history = extend_history(game.history, plan, outcome)
    saved = request.save and not session.ending and outcome.stopped != "set"
    if request.save and saved:
        await game.save(request.save)
    elif request.save:
        warnings.append(GameWarning(kind="not_saved", message=f"`{request.save}` was not saved."))
    late_fault = None
    if request.close:
        late_fault, last_prints = await session.finish(plan.timeout)
        outcome.log += last_prints
    outcome.warnings += warnings
    snapshots = request.snapshots or ()
    report = await live.games.reporter.report(PlayResult, snapshots, plan, outcome, late_fault)
    report.history = game.history
    report.result.summary = _summary(request, game, report.result, saved=bool(saved))
    return report


def _over(game: LiveGame) -> GameFailure:
    ending = game.session.ending
    assert ending is not None
    how = f"{ending.reason}."
    if ending.fault:
        how = describe_fault(ending.fault, hang=ending.kind == "hang")
    return invalid(f"The game is over. {how}", hint=_way_back(game))


def _way_back(game: LiveGame) -> str:
    if game.saves:
        return f"`restore` goes back to {', '.join(list(game.saves)[-5:])}."
    return "Start again with `script`, and `save` as you go."


def _summary(request: PlayRequest, game: LiveGame, result: PlayResult, *, saved: bool) -> str:
    finding = result.summary.removeprefix("Played 0 frames.").strip()
    if request.close:
        return f"{finding} Closed {game.handle} after {game.session.frame} frames.".strip()
    if game.session.ending:
        return f"{finding} {_way_back(game)}"
    restored = f" from `{request.restore}`" if request.restore else ""
    kept = f", saved as `{request.save}`" if saved else ""
    return f"{finding} Game {game.handle} is at frame {game.session.frame}{restored}{kept}.".strip()


def _describe_game(report: Report[PlayResult], game: LiveGame) -> None:
    result = report.result
    result.game, result.frame, result.saves = game.handle, game.session.frame, list(game.saves)
    result.seed, result.seeded = game.session.launch.seed, game.seeded
