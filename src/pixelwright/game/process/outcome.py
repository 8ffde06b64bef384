"""What a stretch of play showed, gathered from the worker's events as they come."""

import os
from collections import deque
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.contract.results import Check, Fault, GameWarning, describe_fault
from pixelwright.game.process.connection import Event
from pixelwright.game.process.game_files import FileRead
from pixelwright.game.process.plan import Plan
from pixelwright.game.worker.wire import Json

if TYPE_CHECKING:
    from pixelwright.pixels.clip import Pixels
    from pixelwright.pixels.indexed import Indexed

MOST_CAPTURED_BYTES = 512 * 2**20
# Parsed JSON takes about this many times the room of its text.
_JSON_GROWTH = 8

Stop = Literal["until", "until_error", "breach", "stalled", "timeout", "set", "call", "policy"]


@dataclass(frozen=True)
class Ending:
    """How a game ended. A `quit` has a `reason`; the others have a `fault`."""

    kind: Literal["quit", "crash", "hang"]
    fault: Fault | None = None
    reason: str = ""
    exit_code: int | None = None

    def describe(self) -> str:
        if self.fault is None:
            return f"{self.reason}."
        return describe_fault(self.fault, hang=self.kind == "hang")


@dataclass(frozen=True, slots=True)
class Screen:
    frame: int | None
    width: int
    height: int
    # One palette index for each pixel, row by row.
    pixels: bytes
    # 0xRRGGBB
    palette: tuple[int, ...]

    def indexed(self) -> "Indexed":
        """Colours outside the palette are black."""
        import numpy as np

        from pixelwright.pixels.indexed import Indexed

        indices = np.frombuffer(self.pixels, np.uint8).reshape(self.height, self.width)
        colors = np.zeros(max(min(len(self.palette), 256), int(indices.max()) + 1), ">u4")
        colors[: len(self.palette)] = self.palette[:256]
        return Indexed(indices, np.ascontiguousarray(colors.view(np.uint8).reshape(-1, 4)[:, 1:]))

    def rgb(self) -> "Pixels":
        return self.indexed().to_rgb()


@dataclass(frozen=True, slots=True)
class Observation:
    """`frame` is None at the "end" of a game that has played none."""

    frame: int | None
    fields: Json
    blob: bytes

    def to_screen(self) -> Screen:
        width, height = self.fields["size"]
        return Screen(self.frame, width, height, self.blob, tuple(self.fields["palette"]))


@dataclass
class PlayOutcome:
    """Frames count from the game's start."""

    # Completed frames before and after.
    first_frame: int
    frame: int
    fps: int = 30
    # Why it stopped before its last frame, if the game did not end.
    stopped: Stop | None = None
    # What was wrong with the `until` or the `set`.
    problem: str | None = None
    # What was wrong with the `call` or the `policy`.
    fault: Fault | None = None
    ending: Ending | None = None
    until_met: bool | None = None
    # The last values of the names in an `until` that never held.
    until_values: Json = field(default_factory=dict)
    checks: list[Check] = field(default_factory=list)
    warnings: list[GameWarning] = field(default_factory=list)
    # For each of the plan's captures.
    captured: list[deque[Observation]] = field(default_factory=list)
    # The input that the policy chose. Its frames count from `first_frame`, as a plan's do.
    chosen: list[InputEvent] = field(default_factory=list)
    # Since the game began, in the order that it asked for them.
    files_read: list[FileRead] = field(default_factory=list)
    # What this stretch made, changed or removed on the disk.
    files_written: list[str] = field(default_factory=list)
    log: str = ""
    seconds: float = 0.0

    @property
    def change_failed(self) -> bool:
        """Whether a `set` or a `call` stopped it."""
        return self.stopped in ("set", "call")

    @property
    def failed_checks(self) -> list[Check]:
        """A breach stops the play, so the `expect`s that fail with it are only its consequence."""
        failed = [check for check in self.checks if not check.passed]
        return failed[-1:] if self.stopped == "breach" else failed

    def screens(self, capture: int) -> list[Screen]:
        """What the plan's `screen` capture of this number saw."""
        return [seen.to_screen() for seen in self.captured[capture]]

    def values(self, capture: int) -> list[dict[str, Any]]:
        """What a `state` capture saw. An expression that failed is left out."""
        return [seen.fields["values"] for seen in self.captured[capture]]


class Collector:
    def __init__(self, plan: Plan, frame: int) -> None:
        captured: list[deque[Observation]] = [deque(maxlen=c.keep_last) for c in plan.captures]
        self.outcome = PlayOutcome(frame, frame, captured=captured)
        self._room = MOST_CAPTURED_BYTES
        self._calling: str | None = None
        self._policy = plan.policy

    def blame_caller(self) -> None:
        """The process has died. If the caller's code was running, that is no end of the game's."""
        outcome = self.outcome
        if not (outcome.ending and (fault := outcome.ending.fault)):
            return
        if self._calling:
            message = f"call `{self._calling[:100]}` failed: {fault.message}"
            outcome.fault = fault.model_copy(update={"phase": "validation", "message": message})
            outcome.stopped, outcome.ending = "call", None
        elif self._policy and f'"{self._policy.path}"' in (fault.traceback or ""):
            hung = outcome.ending.kind == "hang"
            place = f"{os.path.basename(fault.path or '')}:{fault.line}"
            what = f"The policy {'hung' if hung else 'failed'} before frame {outcome.frame}"
            message = f"{what} at {place}: {fault.message}"
            outcome.fault = fault.model_copy(update={"phase": "policy", "message": message})
            outcome.stopped, outcome.ending = "timeout" if hung else "policy", None

    def take(self, event: Event) -> None:
        outcome, fields = self.outcome, event.fields
        if event.name == "capture":
            self._keep(event)
        elif event.name == "chosen":
            outcome.chosen.append(InputEvent.model_validate(fields["input"], strict=False))
        elif event.name == "calling":
            self._calling = fields["source"]
        elif event.name == "began":
            outcome.first_frame = fields["frame"]
        elif event.name == "warning":
            outcome.warnings.append(GameWarning(**fields["warning"]))
        elif event.name == "unresolved":
            warning = GameWarning(kind="unresolved_name", message=fields["message"])
            if warning not in outcome.warnings:
                outcome.warnings.append(warning)

    def _keep(self, event: Event) -> None:
        if self._room < 0:
            return
        fields = event.fields
        seen, frame = self.outcome.captured[fields.pop("number")], fields.pop("frame")
        if len(seen) != seen.maxlen:
            self._room -= len(event.blob) + (event.size - len(event.blob)) * _JSON_GROWTH
        if fields.get("same"):
            seen.append(Observation(frame, seen[-1].fields, seen[-1].blob))
        else:
            seen.append(Observation(frame, fields, event.blob))
        if self._room < 0:
            message = "Captures passed 512 MiB, so later ones were dropped. Ask for fewer frames."
            self.outcome.warnings.append(GameWarning(kind="cut", message=message, frame=frame))
