"""`trials`: one request played many times, from other seeds or with less exact input."""

import asyncio
import json
import os
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace

from pixelwright.game.contract.requests import InputEvent, RunRequest, Snapshot
from pixelwright.game.contract.results import (
    FailedTrial,
    Fault,
    GameWarning,
    RunResult,
    Trials,
    listed,
)
from pixelwright.game.play.spread import SpreadTally, flattened
from pixelwright.game.process.launch import Launch
from pixelwright.game.process.plan import Plan
from pixelwright.game.report.reporter import Report
from pixelwright.game.worker.wire import Json
from pixelwright.progress import Progress, in_thread_if, reporting
from pixelwright.wording import counted

_MOST_FAILED = 10
_MOST_OTHER_WARNINGS = 3
_WHY_CHARACTERS = 240
# For the values of one failed trial, and for the input of all of them.
_VALUES_CHARACTERS, _INPUTS_CHARACTERS = 160, 2500
_PROGRESS_EVERY_SECONDS = 1

PlayOnce = Callable[[Launch, Plan, Sequence[Snapshot]], Awaitable[Report[RunResult]]]


async def vary(launch: Launch, plan: Plan, trial: int, jitter: int | None) -> tuple[Launch, Plan]:
    """What the trial of this number plays."""
    if jitter is None:
        return replace(launch, seed=(launch.seed + trial) % 2**128), plan
    lots = random.Random(f"{launch.seed} {trial}")
    return launch, replace(
        plan, inputs=await in_thread_if(plan.is_long, lambda: jittered(plan.inputs, jitter, lots))
    )


def jittered(events: Sequence[InputEvent], jitter: int, lots: random.Random) -> list[InputEvent]:
    """Events keep their order, and those of one frame move together.

    A release that overtook its press, or merged with it, would leave the button down.
    """
    frames = sorted({event.frame for event in events})
    drawn = sorted(frame + lots.randint(-jitter, jitter) for frame in frames)
    moved, last = {}, -1
    for frame, wanted in zip(frames, drawn, strict=True):
        last = moved[frame] = max(wanted, last + 1)
    return [event.model_copy(update={"frame": moved[event.frame]}) for event in events]


async def run_trials(
    request: RunRequest, launch: Launch, plan: Plan, play: PlayOnce, progress: Progress
) -> Report[RunResult]:
    """The report of the first trial that failed, or else of the first, with `trials` added."""
    series = _Series(request, launch, plan, play)

    with reporting(progress, series.step, _PROGRESS_EVERY_SECONDS):
        lanes = [asyncio.create_task(series.play_on()) for _ in range(os.cpu_count() or 1)]
        try:
            await asyncio.gather(*lanes)
        finally:
            for lane in lanes:
                lane.cancel()
            await asyncio.gather(*lanes, return_exceptions=True)
        return await series.conclude()


class _Series:
    def __init__(self, request: RunRequest, launch: Launch, plan: Plan, play: PlayOnce) -> None:
        self._launch, self._plan, self._play = launch, plan, play
        self._wanted, self._jitter = request.trials or 1, request.jitter
        self._snapshots = request.snapshots or ()
        self._lean = _lean(plan)
        self._began, self._next, self._refused = time.monotonic(), 0, False
        self._count = self._passed = 0
        self._failed: list[tuple[FailedTrial, Sequence[InputEvent]]] = []
        self._frames, self._values = SpreadTally(), SpreadTally()
        self._warnings: dict[object, tuple[int, GameWarning]] = {}
        # The rank and number of the trial to show: one that was refused, failed or passed.
        self._shown = (3, 0)

    def step(self) -> tuple[int, int, str]:
        return self._count, self._wanted, f"{self._count} of {self._wanted} trials"

    async def play_on(self) -> None:
        """Each trial has the whole time limit, so that its verdict is that of its replay."""
        while self._next < self._wanted and not self._refused:
            if self._next and time.monotonic() - self._began > self._plan.timeout:
                return
            trial, self._next = self._next, self._next + 1
            launch, plan = await vary(self._launch, self._lean, trial, self._jitter)
            report = await self._play(launch, plan, ())
            self._note(trial, launch, plan, report)

    def _note(self, trial: int, launch: Launch, plan: Plan, report: Report[RunResult]) -> None:
        result, outcome = report.result, report.outcome
        assert outcome is not None
        passed = result.ok and bool(result.until_met or not plan.until)
        # The request's own mistakes would be the same in the other trials.
        refused = bool(outcome.fault or outcome.problem)
        self._refused |= refused
        self._count, self._passed = self._count + 1, self._passed + passed
        values: Json = {}
        for capture, seen in zip(plan.captures, outcome.captured, strict=True):
            if capture.kind == "state" and seen:
                values |= flattened(seen[-1].fields["values"])
        self._values.add(trial, values)
        self._frames.add(trial, {"frames": result.frame_count})
        for warning in result.warnings:
            key = (warning.kind, warning.path, warning.line)
            if trial < self._warnings.get(key, (self._wanted,))[0]:
                self._warnings[key] = (trial, warning)
        if not passed:
            why = result.brief[:_WHY_CHARACTERS]
            frame = outcome.frame if outcome.ending or outcome.fault else outcome.frame - 1
            failure = FailedTrial(trial=trial, seed=launch.seed, frame=max(frame, 0), why=why)
            failure.values = _fitting(values)
            self._failed.append((failure, plan.inputs))
            self._failed = sorted(self._failed, key=lambda each: each[0].trial)[:_MOST_FAILED]
        self._shown = min(self._shown, (0 if refused else 1 + passed, trial))

    async def conclude(self) -> Report[RunResult]:
        _, shown = self._shown
        launch, plan = await vary(self._launch, self._plan, shown, self._jitter)
        report = await self._play(launch, plan, self._snapshots)
        result = report.result
        result.trials = Trials(
            count=self._count,
            passed=self._passed,
            shown=shown,
            failed=self._failures(),
            frames=self._frames.spreads()["frames"],
            state=self._values.spreads(),
        )
        seed = "" if self._jitter is not None else f" (seed {result.seed})"
        head = f"{self._passed} of {counted(self._count, 'trial')} passed."
        if self._count < self._wanted and not self._refused:
            head += f" {self._note_timeout(result)}"
        elif result.ok and self._passed < self._count:
            result.ok, result.exit_status = False, "failed"
        result.lead_with(f"{head} Trial {shown}{seed}:")
        first = self._launch.seed
        if self._jitter is None:
            result.add(f"To replay trial N, give the seed {first} + N.")
        else:
            result.add(f"To replay one, give its `trial` and the seed {first}.")
        result.warnings += self._other_warnings(result.warnings)
        result.seed = first
        result.elapsed_seconds = round(time.monotonic() - self._began, 4)
        return report

    def _note_timeout(self, result: RunResult) -> str:
        left = counted(self._wanted - self._count, "trial")
        message = f"{self._plan.timeout:g} s ran out with {left} still to play."
        hint = "Raise `timeout`, or ask for fewer trials."
        result.errors.append(Fault(phase="game_loop", message=message, hint=hint))
        result.ok, result.exit_status = False, "timeout"
        return message

    def _failures(self) -> list[FailedTrial]:
        room = _INPUTS_CHARACTERS if self._jitter else 0
        for failure, inputs in self._failed:
            events = [each.model_dump(mode="json", exclude_none=True) for each in inputs[:room]]
            if events and (room := room - len(json.dumps(events))) > 0:
                failure.inputs = events
            room = max(room, 0)
        return [failure for failure, _ in self._failed]

    def _other_warnings(self, shown: list[GameWarning]) -> list[GameWarning]:
        """A slow frame is left out: among many trials, one is bound to be disturbed."""
        known = {(each.kind, each.path, each.line) for each in shown}
        found = (each for key, each in self._warnings.items() if key not in known)
        return [
            warning.model_copy(update={"message": f"Trial {trial}: {warning.message}"})
            for trial, warning in sorted(found, key=lambda each: each[0])
            if warning.kind != "slow_frame"
        ][:_MOST_OTHER_WARNINGS]


def _lean(plan: Plan) -> Plan:
    """With only what a verdict and a spread need. The trial that is shown is played again whole."""
    kinds = ("state", "grid") if plan.stall_window else ("state",)
    captures = [replace(each, keep_last=1) for each in plan.captures if each.kind in kinds]
    sources = [plan.until, plan.policy and plan.policy.source, *plan.expect, *plan.invariants]
    sources += [source for each in captures for source in each.attrs or ()]
    needs_drawing = any("visible_text" in source for source in sources if source)
    return replace(plan, captures=captures, thorough=needs_drawing)


def _fitting(values: Json) -> Json:
    kept: Json = {}
    for name, value in values.items():
        if len(listed({**kept, name: value})) <= _VALUES_CHARACTERS:
            kept[name] = value
    return kept
