"""What the tools that run a game are asked."""

from pathlib import PureWindowsPath
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, model_validator

from pixelwright.models import Request

MOST_FRAMES = 10**9
MOST_TRIALS = 10_000
# The MCP library parses a request in one go, and answers nothing meanwhile.
MOST_INPUTS, MOST_INPUT_VALUES = 100_000, 400_000
MOST_FILES, MOST_FILE_CHARACTERS = 500, 2**23

Word = Annotated[str, Field(min_length=1)]
Source = Annotated[str, Field(min_length=1, max_length=10_000)]
Frame = Annotated[int, Field(ge=0, le=MOST_FRAMES)]
Positive = Annotated[int, Field(ge=1, le=MOST_FRAMES)]
Seed = Annotated[int, Field(ge=0, lt=2**128)]
Watch = Annotated[bool | None, Field(description="Let a person see it: gives viewer_url.")]
Coordinate = Annotated[int, Field(ge=-(2**31), lt=2**31)]


def is_playtest(script: str | None) -> bool:
    """Whether a `script` names a playtest, which stands for its game, seed and input."""
    return (script or "").lower().endswith(".playtest.json")


def _check_files(files: dict[str, Any]) -> dict[str, Any]:
    for name, text in files.items():
        parts = name.replace("\\", "/").split("/")
        if PureWindowsPath(name).anchor or (name.startswith("~") and parts[0] != "~"):
            raise ValueError(f"`{name[:80]}` should be relative to the game, or start with ~/")
        if "\0" in name or len(name) > 1000 or parts[-1] in ("", ".", "..", "~"):
            raise ValueError(f"`{name[:80]}` is not the path of a file")
        if not isinstance(text, str | None):
            raise ValueError(f"give `{name[:80]}` its text as one string, or null to hide it")
    if sum(len(text or "") for text in files.values()) > MOST_FILE_CHARACTERS:
        raise ValueError(f"the limit is {MOST_FILE_CHARACTERS:,} characters in all")
    return files


# The values are text or None, which no schema can say to every client.
Files = Annotated[dict[str, Any], Field(max_length=MOST_FILES), AfterValidator(_check_files)]
FILES = "Save files as {path:text}; null hides one."


class LaunchOptions(Request):
    """How a game starts, beside its script."""

    args: list[str] | None = Field(None, description="The game's command-line arguments.")
    python: Word | None = Field(None, description="The game's own interpreter.")
    keep_files: bool | None = Field(
        None, description="false: the game's writes never reach the disk."
    )


class ScriptRequest(Request):
    script: Word = Field(description="Path of a .py file, a .pyxapp or a package folder.")


class InputEvent(Request):
    frame: Frame
    buttons: list[Word] | None = Field(
        None, description="The whole held set, until replaced: KEY_RIGHT, MOUSE_BUTTON_LEFT…"
    )
    tap: list[Word] | None = Field(None, description="Down for this frame only.")
    every: Positive | None = Field(None, description="Repeat the tap every N frames.")
    times: Positive | None = Field(None, description="Taps in all. Default: to the end.")
    axes: dict[str, Annotated[float, Field(ge=-1, le=1)]] | None = Field(
        None, description="GAMEPAD1_AXIS_LEFTX etc., -1 to 1."
    )
    mouse_pos: tuple[Coordinate, Coordinate] | None = Field(None, description="[x,y]")
    text: str | None = Field(None, description="Typed text.")
    wheel: Coordinate | None = Field(None, description="Notches, up positive.")
    drop: list[Word] | None = Field(None, description="Dropped files.")

    @model_validator(mode="after")
    def _check_repeat(self) -> Self:
        if (self.every or self.times) and not self.tap:
            raise ValueError("`every` and `times` repeat a `tap`, so give `tap` too")
        if (self.times or 1) > 1 and not self.every:
            raise ValueError("`times` needs `every`, the frames from one tap to the next")
        return self


def _check_bulk(events: list[InputEvent]) -> list[InputEvent]:
    given = (value for event in events for value in vars(event).values() if value is not None)
    values = sum(len(v) or 1 if isinstance(v, list | tuple | dict) else 1 for v in given)
    if values > MOST_INPUT_VALUES:
        raise ValueError(
            f"the limit is {MOST_INPUT_VALUES:,} numbers and names in all. Buttons stay held, so "
            "give only what changes, or play it in parts with `play`"
        )
    return events


Inputs = Annotated[
    list[InputEvent], Field(max_length=MOST_INPUTS, fail_fast=True), AfterValidator(_check_bulk)
]
Frames = list[Frame] | Word | None
Scale = Annotated[int, Field(ge=1, le=1000)]
Bbox = Annotated[tuple[Frame, Frame, Positive, Positive] | None, Field(description="[x,y,w,h]")]


class _AtFrames(Request):
    frame: Frame | Literal["end"] | None = Field(None, description='A number, or "end".')
    frames: Frames = Field(None, description='A list, "all", "a:b" or "a:b:step"; b is excluded.')

    @model_validator(mode="after")
    def _check_when(self) -> Self:
        if (self.frame is None) == (self.frames is None):
            raise ValueError('give exactly one of `frame` (such as "end") and `frames`')
        return self


class StateSnapshot(_AtFrames):
    kind: Literal["state"]
    attrs: list[Source] | None = Field(
        None, description="Expressions. Omit to see what a game has."
    )


class ImageSnapshot(_AtFrames):
    kind: Literal["screen_image"]
    inline: bool = Field(False, description="Return the picture in the reply.")
    output: Word | None = Field(None, description="Absolute: .png, or for video .gif or .mp4.")
    output_pattern: Word | None = Field(None, description="For several frames, with {frame}.")
    scale: Scale = 1
    bbox: Bbox = None

    @model_validator(mode="after")
    def _check_output(self) -> Self:
        path = self.output_pattern or self.output
        if self.output and self.output_pattern:
            raise ValueError("give `output` or `output_pattern`, not both")
        if not path and not self.inline:
            raise ValueError("give `inline: true`, an `output` path, or an `output_pattern`")
        if path and not path.lower().endswith(".png"):
            raise ValueError("a screen_image's path should end with .png")
        if self.output and self.frames is not None:
            raise ValueError("with `frames`, give `output_pattern`, such as /tmp/shot-{frame}.png")
        if self.output_pattern and "{frame}" not in self.output_pattern:
            raise ValueError("`output_pattern` should hold {frame}")
        return self


class GridSnapshot(_AtFrames):
    kind: Literal["screen_grid"]
    bbox: Bbox = None


class DrawsSnapshot(_AtFrames):
    kind: Literal["draws"]
    bbox: Bbox = None


class TextSnapshot(_AtFrames):
    kind: Literal["text"]


class VideoSnapshot(Request):
    kind: Literal["video"]
    start_frame: Frame
    end_frame: Positive
    output: Word
    fps: Annotated[int, Field(ge=1, le=1000)] = 30
    speed: float | None = Field(None, ge=0.01, le=1000, description="1: true pace.")
    scale: Scale = 1

    @model_validator(mode="after")
    def _check_video(self) -> Self:
        if not self.output.lower().endswith((".gif", ".mp4")):
            raise ValueError("a video's `output` should end with .gif or .mp4")
        if self.start_frame >= self.end_frame:
            raise ValueError("`end_frame` is excluded, so it should be above `start_frame`")
        return self


class SheetSnapshot(Request):
    kind: Literal["sheet"]
    frames: Frames = None
    scale: Scale | None = None
    inline: bool = True
    output: Word | None = None

    @model_validator(mode="after")
    def _check_output(self) -> Self:
        if self.output and not self.output.lower().endswith(".png"):
            raise ValueError("a sheet's `output` should end with .png")
        return self


class TraceSnapshot(Request):
    kind: Literal["trace"]
    attrs: list[Source] = Field(min_length=1)
    frames: Frames = None


class SoundsSnapshot(Request):
    kind: Literal["sounds"]


class ProfileSnapshot(Request):
    kind: Literal["profile"]
    frames: Frames = None


Snapshot = (
    StateSnapshot
    | ImageSnapshot
    | GridSnapshot
    | TextSnapshot
    | VideoSnapshot
    | SheetSnapshot
    | TraceSnapshot
    | SoundsSnapshot
    | DrawsSnapshot
    | ProfileSnapshot
)


class Steps(Request):
    """What `run` and `play` share."""

    set: dict[Source, Any] | None = Field(None, description='Assign: {"player.x":900}')
    call: list[Source] | None = Field(None, description="Statements, after set: self.load(2)")
    inputs: Inputs | None = None
    policy: Word | None = Field(None, description="Path of a .py with act(game).")
    until: Source | None = Field(None, description="Stop once this holds.")
    snapshots: list[Annotated[Snapshot, Field(discriminator="kind")]] | None = Field(
        None, max_length=1000
    )
    expect: list[Source] | None = Field(None, description="Must hold at the end.")
    invariants: list[Source] | None = Field(None, description="Must hold after every frame.")
    random_seed: Seed | None = Field(None, description="A result's `seed` replays it.")
    files: Files | None = Field(None, description=FILES)
    timeout: float = Field(10, gt=0, le=86_400, description="Seconds of real time. Default 10.")
    save_as: Word | None = Field(None, description="Write this as a *.playtest.json test.")
    watch: Watch = None
    golden: bool | None = Field(
        None, description="The test compares the last screen. Default: if it has no checks."
    )


class _Frames(Request):
    frames: Positive = Field(
        default_factory=int,
        description="The most to play; they count from 0. Required, but for a playtest.",
    )


class RunRequest(LaunchOptions, Steps, _Frames, ScriptRequest):
    stall_window_frames: Positive | None = Field(
        None, description="Stop at this many equal state or screen_grid captures in a row."
    )
    trials: int | None = Field(None, ge=1, le=MOST_TRIALS, description="Play this many seeds.")
    jitter: Frame | None = Field(None, description="Trials move inputs by up to N frames instead.")
    trial: Frame | None = Field(None, description="Replay this trial.")

    @model_validator(mode="after")
    def _check_trials(self) -> Self:
        if self.jitter is not None and not self.in_trials:
            raise ValueError("`jitter` needs `trials`, the number of times to play")
        if self.in_trials and self.keep_files:
            raise ValueError("trials would see one another's files, so leave out `keep_files`")
        return self

    @property
    def in_trials(self) -> bool:
        return self.trials is not None or self.trial is not None

    @model_validator(mode="after")
    def _check_frames(self) -> Self:
        if not (self.frames or is_playtest(self.script)):
            raise ValueError("`frames` is required: give the most to play, such as 60")
        return self


SaveName = Annotated[str, Field(min_length=1, max_length=100)]


class _Live(Request):
    script: Word | None = Field(None, description="Start this game, as in `run`.")
    game: Word | None = Field(None, description="Or continue this one.")
    restore: SaveName | None = Field(None, description="Go back to this save state.")
    reload: bool = Field(False, description="Replay to here with the edited code and assets.")
    frames: Frame = Field(0, description="Frames to play. Default 0: only look.")
    save: SaveName | None = Field(None, description="Name a save state, after the frames.")
    close: bool = Field(False, description="End the game.")


class PlayRequest(LaunchOptions, Steps, _Live):
    @model_validator(mode="after")
    def _check_game(self) -> Self:
        if (self.script is None) == (self.game is None):
            raise ValueError("give exactly one of `script`, to start a game, and `game`, to go on")
        if self.reload and self.script:
            raise ValueError("`reload` is for a live game: give it with `game`")
        for name in ("args", "python", "keep_files", "files", "random_seed") if self.game else ():
            if getattr(self, name) is not None:
                raise ValueError(f"`{name}` is for starting a game: give it with `script`")
        return self
