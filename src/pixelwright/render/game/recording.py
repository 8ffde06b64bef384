"""Gameplay, recorded as a loop that runs at the game's true speed."""

import asyncio
import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from pixelwright.errors import GameFailed, InvalidArguments
from pixelwright.game.contract.results import GameFailure, describe_fault
from pixelwright.game.play.run import advance
from pixelwright.game.process.launch import Launch
from pixelwright.game.process.outcome import PlayOutcome
from pixelwright.game.process.plan import Capture, Plan
from pixelwright.game.process.pool import Games
from pixelwright.panel.playable import MOST_UPLOADED_FRAMES
from pixelwright.pixels.clip import Clip
from pixelwright.progress import Progress
from pixelwright.render.game.camera import Camera

# A panel stutters on anything quicker.
SHORTEST_DELAY_MS = 80
LONGEST_DELAY_MS = 2000


@dataclass(frozen=True)
class Recording:
    clip: Clip
    outcome: PlayOutcome
    # The game's frames that the clip shows.
    frames: range
    screen_size: tuple[int, int]

    @property
    def true_delay_ms(self) -> int:
        return round(self.frames.step * 1000 / self.outcome.fps)


@contextlib.contextmanager
def as_tool_errors() -> Iterator[None]:
    """A game tool answers `ok: false` to a wrong path or button; a panel tool fails."""
    try:
        yield
    except GameFailure as failure:
        raise InvalidArguments(failure.fault.message, hint=failure.fault.hint) from None


def check_outcome(outcome: PlayOutcome) -> None:
    ending = outcome.ending
    if ending and ending.fault:
        raise GameFailed(
            describe_fault(ending.fault, hang=ending.kind == "hang"), hint=ending.fault.hint
        )
    if outcome.stopped == "until_error":
        raise InvalidArguments(f"until: {outcome.problem}")


def check_followed(camera: Camera, outcome: PlayOutcome) -> None:
    if lost := camera.never_seen:
        reasons = [w.message for w in outcome.warnings if w.kind == "unresolved_name"]
        reasons += [str(w) for seen in outcome.captured[1] for w in seen.fields.get("warnings", ())]
        raise InvalidArguments(
            f"The camera cannot follow `{lost[0][:200]}`: it was never a number. "
            f"{reasons[0] if reasons else ''}".strip(),
            hint="Give a position on the screen, such as `player.x - scroll_x`. A `state` "
            "snapshot of `run` lists the game's names.",
        )


async def record(
    games: Games,
    launch: Launch,
    plan: Plan,
    camera: Camera,
    *,
    start: int,
    most: int,
    progress: Progress,
) -> Recording:
    """At most `most` pictures, evenly spread from frame `start` to where the plan ends."""

    async def play(launch: Launch, stop: int) -> tuple[PlayOutcome, range]:
        async with games.open(launch) as session:
            # Loading tells the game's frame rate.
            outcome = await session.advance(Plan(0, timeout=plan.timeout))
            frames = sample(start, stop, outcome.fps, most)
            if outcome.ending is None:
                captures = [Capture("screen", frames)]
                if camera.expressions:
                    captures.append(Capture("state", frames, attrs=camera.expressions))
                outcome = await advance(session, replace(plan, captures=captures), progress)
        _check(outcome, start, plan)
        return outcome, frames

    outcome, frames = await play(launch, plan.frames)
    ended_early = sample(start, outcome.frame, outcome.fps, most).step < frames.step
    # The seed makes a second go the same, unless the first has changed the game's files.
    if ended_early and not launch.keep_files:
        outcome, frames = await play(launch, outcome.frame)
    return await asyncio.to_thread(_develop, outcome, frames, camera)


def sample(start: int, stop: int, fps: int, most: int) -> range:
    length = stop - start
    step = max(math.ceil(length / most), math.ceil(SHORTEST_DELAY_MS * fps / 1000), 1)
    if length / step > MOST_UPLOADED_FRAMES:
        # It will travel as a GIF, which counts in hundredths of a second.
        step = next((exact for exact in range(step, step + 3) if exact * 100 % fps == 0), step)
    return range(start, stop, step)


def _check(outcome: PlayOutcome, start: int, plan: Plan) -> None:
    check_outcome(outcome)
    if outcome.stopped == "timeout":
        raise GameFailed(
            f"The game played {outcome.frame} of {plan.frames} frames in {plan.timeout:g} s.",
            hint="Raise `timeout`, or ask for fewer frames.",
        )
    if outcome.frame <= start:
        why = "`until` held" if outcome.until_met else "the game ended"
        raise InvalidArguments(
            f"There is nothing to show from frame {start} on: {why} after {outcome.frame} frames.",
            hint="Lower `startFrame`, or let the game go on for longer.",
        )


def _develop(outcome: PlayOutcome, frames: range, camera: Camera) -> Recording:
    screens = outcome.screens(0)
    positions = outcome.values(1) if camera.expressions else [{}] * len(screens)
    # Until the player first appears, wait where it will.
    for values in reversed(positions):
        camera.aim(values)
    check_followed(camera, outcome)
    pictures = []
    for screen, values in zip(screens, positions, strict=False):
        camera.aim(values)
        pictures.append(camera.shoot(screen.rgb()))
    delay_ms = min(round(frames.step * 1000 / outcome.fps), LONGEST_DELAY_MS)
    size = (screens[0].width, screens[0].height)
    return Recording(Clip(np.stack(pictures), delay_ms), outcome, frames[: len(pictures)], size)
