"""What the tools that run a game answer."""

from typing import Annotated, Any, Literal

from pydantic import Field

from pixelwright.models import JsonObject, Result, is_empty

Phase = Literal[
    "validation", "script_import", "asset_load", "game_loop", "until", "artifact", "script_exit"
]
ExitStatus = Literal["ok", "crashed", "timeout", "stalled", "invalid", "failed"]


def _optional() -> Any:
    return Field(default=None, exclude_if=is_empty)


class Fault(Result):
    """One of a result's `errors`."""

    phase: Phase
    message: str
    path: str | None = None
    frame: int | None = None
    traceback: str | None = None
    line: int | None = _optional()
    locals: JsonObject | None = _optional()
    hint: str | None = _optional()


class GameFailure(Exception):
    """Raised where a tool should answer with `ok: false` and this fault, not with an MCP error."""

    def __init__(self, fault: Fault) -> None:
        super().__init__(fault.message)
        self.fault = fault


def invalid(message: str, *, path: object = None, hint: str | None = None) -> GameFailure:
    where = None if path is None else str(path)
    return GameFailure(Fault(phase="validation", message=message, path=where, hint=hint))


class GameWarning(Result):
    kind: str
    message: str
    frame: int | None = _optional()
    path: str | None = _optional()
    line: int | None = _optional()


class Check(Result):
    expr: str
    passed: bool
    frame: int | None
    values: JsonObject
    error: str | None = _optional()


class Region(Result):
    x: int
    y: int
    w: int
    h: int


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
    warnings: list[str] | None = _optional()


class Trace(Result):
    changes: list[tuple[int, Any]]
    min: int | float | None
    max: int | float | None


class TraceResult(Result):
    kind: Literal["trace"] = "trace"
    values: dict[str, Trace]
    warnings: list[str] | None = _optional()


class TextItem(Result):
    text: str
    x: int
    y: int
    w: int
    h: int
    clipped: bool


class ScreenTextResult(Result):
    kind: Literal["text"] = "text"
    frame: int | None
    items: list[TextItem]
    warnings: list[str] | None = _optional()


class SoundEvent(Result):
    frame: int
    action: Literal["play", "stop"]
    # None for all of them.
    channel: int | None
    sound: int | str | list[int | str] | None = _optional()
    music: int | None = _optional()
    loop: bool = Field(default=False, exclude_if=lambda loop: not loop)


class SoundsResult(Result):
    kind: Literal["sounds"] = "sounds"
    events: list[SoundEvent]
    warnings: list[str] | None = _optional()


SnapshotResult = (
    StateResult
    | ScreenImageResult
    | GridResult
    | VideoResult
    | SheetResult
    | TraceResult
    | ScreenTextResult
    | SoundsResult
)


class RunResult(Result):
    summary: str
    ok: bool
    exit_status: ExitStatus
    frame_count: int = 0
    errors: list[Fault] = Field(default_factory=list)
    checks: list[Check] = Field(default_factory=list)
    warnings: list[GameWarning] = Field(default_factory=list)
    until_met: bool | None = None
    # Why the game ended by itself, if it did so without a fault.
    ended: str | None = _optional()
    exit_code: int | None = _optional()
    seed: int | None = None
    seeded: bool = False
    elapsed_seconds: float = 0.0
    # Holds the whole result when `snapshots` had to be cut.
    result_path: str | None = _optional()
    # What `save_as` wrote.
    playtest: str | None = _optional()
    log: str = ""
    snapshots: list[Annotated[SnapshotResult, Field(discriminator="kind")]] = Field(
        default_factory=list
    )


class PlayResult(RunResult):
    game: str | None = None
    frame: int = 0
    saves: list[str] = Field(default_factory=list)
