"""`run`: a game from its start to its end."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from pixelwright.game.contract.requests import RunRequest, Snapshot
from pixelwright.game.contract.results import GameFailure, GameWarning, RunResult, invalid
from pixelwright.game.play.trials import run_trials, vary
from pixelwright.game.play.validation import make_plan, plan_warnings
from pixelwright.game.process.launch import Launch, make_launch
from pixelwright.game.process.outcome import PlayOutcome
from pixelwright.game.process.plan import Capture, Change, GameCall, History, Plan
from pixelwright.game.process.pool import Games
from pixelwright.game.process.session import GameSession
from pixelwright.game.report.reporter import Report, make_report, refusal
from pixelwright.progress import Progress, Step, ignore_progress, reporting

_PROGRESS_EVERY_SECONDS = 1
_LEAST_SECONDS_TO_FINISH = 0.5


async def run_game(
    request: RunRequest,
    games: Games,
    *,
    changes: Sequence[Change | GameCall] = (),
    extra: Sequence[Capture] = (),
    progress: Progress = ignore_progress,
) -> Report[RunResult]:
    """`changes` may fall on any frame. `extra` captures come last in the report's outcome."""
    settings, seed, stall = games.settings, request.random_seed, request.stall_window_frames
    try:
        launch = make_launch(
            request.script, request, settings, seed=seed, keep_files=True, files=request.files
        )
        plan = make_plan(
            request, request.frames, settings, changes=changes, stall_window=stall, extra=extra
        )
        if request.jitter and not plan.inputs:
            hint = "A policy's play is not moved; leave out `jitter` to try it on many seeds."
            raise invalid("`jitter` moves `inputs`, and there are none.", hint=hint)
        if request.in_trials:
            launch = replace(launch, keep_files=False)
        play = partial(_play_once, games, plan_warnings(plan))
        if request.trial is not None:
            if not launch.seeded:
                raise invalid("`trial` needs `random_seed`: the `seed` of the trials' result.")
            launch, plan = await vary(launch, plan, request.trial, request.jitter)
        elif request.trials:
            return await run_trials(request, launch, plan, play, progress)
        return await play(launch, plan, request.snapshots or (), progress)
    except GameFailure as failure:
        return refusal(RunResult, failure.fault)


async def _play_once(
    games: Games,
    warnings: list[GameWarning],
    launch: Launch,
    plan: Plan,
    snapshots: Sequence[Snapshot],
    progress: Progress = ignore_progress,
) -> Report[RunResult]:
    async with games.open(launch) as session:
        outcome = await advance(session, plan, progress)
        left = max(_LEAST_SECONDS_TO_FINISH, plan.timeout - outcome.seconds)
        late_fault = await session.conclude(outcome, left)
        outcome.warnings += warnings
        # Still inside the block, so that the process ends while the pictures are made.
        report = await make_report(RunResult, snapshots, plan, outcome, late_fault, games)
    report.result.seed, report.result.seeded = launch.seed, launch.seeded
    report.history = extend_history(History(launch), plan, outcome)
    return report


def extend_history(history: History, plan: Plan, outcome: PlayOutcome) -> History:
    if outcome.change_failed:
        plan = replace(
            plan, changes=[c for c in plan.changes if c.frame < outcome.frame - outcome.first_frame]
        )
    if outcome.chosen:
        plan = replace(plan, inputs=[*plan.inputs, *outcome.chosen])
    stop = outcome.frame + (outcome.ending is not None)
    return history.followed_by(plan, outcome.first_frame, stop, outcome.seconds)


async def advance(session: GameSession, plan: Plan, progress: Progress | None) -> PlayOutcome:
    """As `GameSession.advance`, telling `progress` how far a long one has got."""
    first = session.frame

    def step() -> Step:
        played = session.frames_so_far() - first
        return played, plan.frames, f"frame {played} of {plan.frames}"

    with reporting(progress or ignore_progress, step, _PROGRESS_EVERY_SECONDS):
        return await session.advance(plan)
