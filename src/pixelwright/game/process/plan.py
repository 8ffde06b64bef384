"""A stretch of play, as a session takes it, and the history that replays a game."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.process.launch import Launch
from pixelwright.game.worker.wire import Json


@dataclass(frozen=True)
class Capture:
    """Something to observe, after each of `frames` (in rising order) and, if `end`, at the end."""

    kind: Literal["screen", "state", "grid", "text", "trace", "sounds", "draws", "profile"]
    frames: Sequence[int] = ()
    end: bool = False
    attrs: Sequence[str] | None = None
    bbox: tuple[int, int, int, int] | None = None
    # Keep only the newest this many.
    keep_last: int | None = None

    def to_json(self) -> Json:
        frames = self.frames
        if isinstance(frames, range):
            spans = [(frames.start, frames.stop, frames.step)]
        else:
            spans = [(frame, frame + 1, 1) for frame in frames]
        return {**vars(self), "frames": spans}


@dataclass(frozen=True)
class Change:
    """A `set`: `target` takes `value` just before `frame` is played."""

    frame: int
    target: str
    value: Any


@dataclass(frozen=True)
class GameCall:
    """A `call`: `source` is run just before `frame` is played."""

    frame: int
    source: str


@dataclass(frozen=True)
class Policy:
    """A file whose `act(game)` chooses input, as it was when the call began."""

    path: str
    source: str


@dataclass(frozen=True)
class Plan:
    """Frames count from where the game stands. Check names with `validation.check_inputs` first."""

    frames: int
    inputs: Sequence[InputEvent] = ()
    # Those of one frame are made in this order.
    changes: Sequence[Change | GameCall] = ()
    captures: Sequence[Capture] = ()
    until: str | None = None
    expect: Sequence[str] = ()
    invariants: Sequence[str] = ()
    stall_window: int | None = None
    timeout: float = 10
    # Whether a later call may ask about the frame that this one stops on.
    live: bool = False
    policy: Policy | None = None
    # Without it, only the verdict and the values are of use: the drawing is not followed, the
    # costlier warnings are not looked for, and a policy's input is not told.
    thorough: bool = True

    @property
    def is_long(self) -> bool:
        """Whether going through its input takes long enough to want a thread."""
        return len(self.inputs) > 1000

    def to_json(self) -> Json:
        return {
            **vars(self),
            "inputs": [event.model_dump(exclude_none=True) for event in self.inputs],
            "changes": [vars(change) for change in self.changes],
            "policy": self.policy and vars(self.policy),
            "captures": [capture.to_json() for capture in self.captures],
        }


@dataclass(frozen=True)
class History:
    """All that led to a moment, with frames counted from the game's start.

    If the game ended in the middle of a frame, `frames` includes that one, so that it ends again.
    """

    launch: Launch
    frames: int = 0
    inputs: tuple[InputEvent, ...] = ()
    changes: tuple[Change | GameCall, ...] = ()
    # The real time that it took.
    seconds: float = 0.0

    def plan(self) -> Plan:
        """What takes a fresh session of `launch` to the same moment."""
        return Plan(self.frames, self.inputs, self.changes, timeout=30 + 10 * self.seconds)

    def followed_by(self, plan: Plan, first: int, stop: int, seconds: float) -> "History":
        """With the part of `plan` that was played, from frame `first` up to `stop`."""
        played = stop - first
        inputs = [_moved(event, first, played) for event in plan.inputs if event.frame < played]
        changes = [replace(c, frame=c.frame + first) for c in plan.changes if c.frame <= played]
        return History(
            self.launch,
            stop,
            (*self.inputs, *inputs) if inputs else self.inputs,
            (*self.changes, *changes),
            self.seconds + seconds,
        )


def _moved(event: InputEvent, first: int, played: int) -> InputEvent:
    if not (first or event.every):
        return event
    update = {"frame": event.frame + first}
    if event.every:
        # A repeat ends with the call that asked for it.
        fitting = (played - 1 - event.frame) // event.every + 1
        update["times"] = min(fitting, event.times or fitting)
    return event.model_copy(update=update)
