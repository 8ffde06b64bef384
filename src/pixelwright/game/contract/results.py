"""What the tools that run a game answer."""

import json
from collections.abc import Mapping
from pathlib import PurePath
from typing import Annotated, Any, Literal, Self

from pydantic import Field

from pixelwright.files import Scratch
from pixelwright.models import JsonObject, Result, is_empty

Phase = Literal[
    "validation",
    "script_import",
    "asset_load",
    "game_loop",
    "until",
    "policy",
    "artifact",
    "script_exit",
]
ExitStatus = Literal["ok", "crashed", "timeout", "stalled", "invalid", "failed"]


def optional() -> Any:
    return Field(default=None, exclude_if=is_empty)


class Fault(Result):
    """One of a result's `errors`."""

    phase: Phase
    message: str
    path: str | None = None
    frame: int | None = None
    traceback: str | None = None
    line: int | None = optional()
    locals: JsonObject | None = optional()
    hint: str | None = optional()


def describe_fault(fault: Fault, *, hang: bool = False) -> str:
    """One sentence: what, when and where."""
    message = fault.message.partition("\n")[0][:240]
    if fault.phase in ("validation", "artifact", "until", "policy"):
        return message
    place = f" at {PurePath(fault.path).name}:{fault.line}" if fault.path and fault.line else ""
    when = "while closing" if fault.phase == "script_exit" else "while starting"
    when = when if fault.frame is None else f"on frame {fault.frame}"
    return f"{'Hung' if hang else 'Crashed'} {when}{place}: {message.rstrip('.')}."


def listed(values: Mapping[str, object]) -> str:
    """Such as `x = 3, scene = "PLAY"`."""
    pairs = (f"{name} = {json.dumps(value, ensure_ascii=False)}" for name, value in values.items())
    return ", ".join(pairs)


class GameFailure(Exception):
    """Raised where a tool should answer with `ok: false` and this fault, not with an MCP error."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


def invalid(message: str, *, path: object = None, hint: str | None = None) -> GameFailure:
    where = None if path is None else str(path)
    return GameFailure(Fault(phase="validation", message=message, path=where, hint=hint))


def unwritten(message: str, path: object = None, hint: str | None = None) -> GameFailure:
    where = None if path is None else str(path)
    return GameFailure(Fault(phase="artifact", message=message, path=where, hint=hint))


class Summarized(Result):
    summary: str
    _brief: str | None = None

    @property
    def brief(self) -> str:
        """The summary, for a reader who is shown every warning or issue besides."""
        return self.summary if self._brief is None else self._brief

    def add(self, sentence: str) -> None:
        self.summary = f"{self.summary} {sentence}".lstrip()
        self._brief = self._brief and f"{self._brief} {sentence}"

    def lead_with(self, sentence: str) -> None:
        self.summary = f"{sentence} {self.summary}".rstrip()
        self._brief = None if self._brief is None else f"{sentence} {self._brief}".rstrip()

    def quote(self, summary: str) -> None:
        """Take a summary that quotes a warning or an issue. The present one stays as `brief`."""
        self._brief, self.summary = self.brief, summary

    def write_whole(self, scratch: Scratch, stem: str) -> str:
        """Give the path of a copy, before cutting what a reply has no room for."""
        return str(scratch.write(stem, ".json", self.model_dump_json().encode()))


class Observed(Summarized):
    """A subclass gives each field the default that it has when nothing could be seen."""

    ok: bool = True
    errors: list[Fault] = Field(default_factory=list)

    @classmethod
    def failed(cls, fault: Fault) -> Self:
        return cls(summary=describe_fault(fault), ok=False, errors=[fault])


class GameWarning(Result):
    kind: str
    message: str
    frame: int | None = optional()
    path: str | None = optional()
    line: int | None = optional()


class Check(Result):
    expr: str
    passed: bool
    frame: int | None
    values: JsonObject
    error: str | None = optional()


class Region(Result):
    x: int
    y: int
    w: int
    h: int

    def __str__(self) -> str:
        return f"{self.w}x{self.h} at {self.x},{self.y}"


class StateResult(Result):
    kind: Literal["state"] = "state"
    frame: int | None
    values: JsonObject
    warnings: list[str]
    names: dict[str, str] | None = Field(default=None, exclude_if=lambda names: names is None)


class ScreenImageResult(Result):
    kind: Literal["screen_image"] = "screen_image"
    frame: int | None
    path: str
    size: tuple[int, int]
    inline: bool
    # The `bbox`, cut to the screen.
    region: Region | None = optional()


class GridResult(Result):
    kind: Literal["screen_grid"] = "screen_grid"
    frame: int | None
    region: Region
    grid: list[list[int]]
    warnings: list[str]


class VideoResult(Result):
    kind: Literal["video"] = "video"
    path: str
    format: Literal["gif", "mp4"]
    frames_encoded: int
    duration_seconds: float
    warnings: list[str]


class SheetResult(Result):
    kind: Literal["sheet"] = "sheet"
    frames: list[int]
    path: str
    size: tuple[int, int]
    inline: bool
    warnings: list[str] | None = optional()


class Trace(Result):
    changes: list[tuple[int, Any]]
    min: int | float | None
    max: int | float | None


class TraceResult(Result):
    kind: Literal["trace"] = "trace"
    values: dict[str, Trace]
    warnings: list[str] | None = optional()


class TextItem(Result):
    text: str
    x: int
    y: int
    w: int
    h: int
    clipped: bool
    # The share of its pixels that a player can see. None if the frame's drawing was not kept.
    visible: float | None = None


class ScreenTextResult(Result):
    kind: Literal["text"] = "text"
    frame: int | None
    items: list[TextItem]
    warnings: list[str] | None = optional()


class SoundEvent(Result):
    frame: int
    action: Literal["play", "stop"]
    # None for all of them.
    channel: int | None
    sound: int | str | list[int | str] | None = optional()
    music: int | None = optional()
    loop: bool = Field(default=False, exclude_if=lambda loop: not loop)


class SoundsResult(Result):
    kind: Literal["sounds"] = "sounds"
    events: list[SoundEvent]
    warnings: list[str] | None = optional()


class ImageCall(Result):
    call: str
    args: list[Any]
    # None for the mouse cursor, which Pyxel draws.
    path: str | None
    line: int | None
    # Around all that it drew on the screen: x, y, w, h.
    box: tuple[int, int, int, int]
    # Its pixels inside the `bbox` that nothing later covered.
    visible: int


class ScreenCall(ImageCall):
    # For a `blt`, the calls of this frame that drew the part of the image that it copied.
    source_calls: list[ImageCall] | None = optional()


class DrawsResult(Result):
    kind: Literal["draws"] = "draws"
    frame: int | None
    calls: list[ScreenCall]
    warnings: list[str] | None = optional()


class FunctionCost(Result):
    function: str
    path: str
    line: int
    # Of all the frames' time.
    share: float


class ProfileResult(Result):
    kind: Literal["profile"] = "profile"
    frames: int
    median_ms: float
    p99_ms: float
    worst_ms: float
    worst_frame: int
    budget_ms: float
    # The median frame's.
    budget_share: float
    functions: list[FunctionCost]


SnapshotResult = (
    StateResult
    | ScreenImageResult
    | GridResult
    | VideoResult
    | SheetResult
    | TraceResult
    | ScreenTextResult
    | SoundsResult
    | DrawsResult
    | ProfileResult
)


class Spread(Result):
    """Numbers have the figures, with the first trial at each extreme. Other values are counted."""

    min: int | float | None = optional()
    median: int | float | None = optional()
    mean: float | None = optional()
    max: int | float | None = optional()
    min_trial: int | None = optional()
    max_trial: int | None = optional()
    counts: dict[str, int] | None = optional()


class FailedTrial(Result):
    trial: int
    seed: int
    frame: int
    why: str
    # Its last `state` values, and its input after `jitter`, as far as there is room.
    values: JsonObject | None = optional()
    inputs: list[JsonObject] | None = optional()


class Trials(Result):
    count: int
    passed: int
    # The trial that the rest of the result tells of.
    shown: int
    failed: list[FailedTrial]
    frames: Spread
    state: dict[str, Spread]


class RunResult(Summarized):
    ok: bool
    exit_status: ExitStatus
    frame_count: int = 0
    errors: list[Fault] = Field(default_factory=list)
    checks: list[Check] = Field(default_factory=list)
    warnings: list[GameWarning] = Field(default_factory=list)
    until_met: bool | None = None
    trials: Trials | None = optional()
    # Why the game ended by itself, if it did so without a fault.
    ended: str | None = optional()
    exit_code: int | None = optional()
    seed: int | None = None
    seeded: bool = False
    elapsed_seconds: float = 0.0
    # Holds the whole result when `snapshots` had to be cut.
    result_path: str | None = optional()
    # What `save_as` wrote.
    playtest: str | None = optional()
    # With `watch`: the studio, at this game.
    viewer_url: str | None = optional()
    # What the game made, changed or removed on the disk.
    files_written: list[str] | None = optional()
    log: str = ""
    snapshots: list[Annotated[SnapshotResult, Field(discriminator="kind")]] = Field(
        default_factory=list
    )


class Reloaded(Result):
    """How the edited game's replay compares with the old game's play."""

    frames: int
    # None if the old game could not be asked.
    same: bool | None
    # The first frame after which a variable differs, and some of those that do.
    differs_from: int | None = optional()
    was: JsonObject | None = optional()
    now: JsonObject | None = optional()
    picture_differs_from: int | None = optional()


class FrameNote(Result):
    """What a person pinned to a frame in the studio."""

    frame: int
    text: str


class PlayResult(RunResult):
    reloaded: Reloaded | None = optional()
    game: str | None = None
    frame: int = 0
    saves: list[str] = Field(default_factory=list)
    notes: list[FrameNote] | None = optional()
