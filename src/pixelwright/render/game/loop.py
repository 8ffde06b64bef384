"""A Pyxel game's play, as a loop on the panel."""

from typing import TYPE_CHECKING, Annotated, ClassVar, Self

from pydantic import Field, model_validator

from pixelwright.game.contract.requests import (
    Frame,
    InputEvent,
    LaunchOptions,
    Positive,
    Source,
    Word,
)
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress
from pixelwright.render.game.fit import Fit, choose_fit
from pixelwright.render.kind import Kind, Rendering, RenderRequest, RenderServices
from pixelwright.wording import counted

if TYPE_CHECKING:
    from pixelwright.game.play.plan import Plan
    from pixelwright.render.game.recording import Recording

DEFAULT_FRAMES = 120
_CHOPPY_DELAY_MS = 350
_WARNINGS_TOLD = ("input_past_end", "unresolved_name", "cut")


class GameLoopRequest(RenderRequest):
    code_keys: ClassVar[frozenset[str]] = frozenset(
        {"script", "args", "python", "until", "followX", "followY"}
    )
    path_keys: ClassVar[frozenset[str]] = frozenset({"script"})

    script: Word = Field(description="As in `run`, like inputs, until, args and python.")
    frames: Positive | None = Field(
        None, description="Game frames to play. Default startFrame+120."
    )
    inputs: list[InputEvent] | None = None
    until: Source | None = None
    start_frame: Frame = Field(0, description="The first one shown.")
    max_frames: int = Field(
        40, ge=1, le=800, description="Pictures in the loop, 1-800; default 40."
    )
    fit: Fit | None = Field(
        None,
        description="contain (default) shrinks the whole screen, cover its middle square; follow "
        "crops 1:1 around followX, followY.",
    )
    follow_x: Source | None = Field(
        None, description="Expression for a screen position: player.x - scroll_x"
    )
    follow_y: Source | None = None
    # These two are spelt as in `run`.
    random_seed: Annotated[int, Field(ge=0, lt=2**128)] | None = Field(None, alias="random_seed")
    keep_files: bool = Field(False, alias="keep_files", description="Default false.")
    args: list[str] | None = None
    python: Word | None = None
    timeout: float = Field(10, gt=0, le=3600, description="Seconds. Default 10.")

    @model_validator(mode="after")
    def _check_view(self) -> Self:
        if self.frames is not None and self.start_frame >= self.frames:
            raise ValueError("`startFrame` should be below `frames`, which counts from frame 0")
        choose_fit(self.fit, self.follow_x, self.follow_y)
        return self


async def _draw(
    request: GameLoopRequest, size: Size, services: RenderServices, progress: Progress
) -> Rendering:
    from pixelwright.game.play.plan import Plan
    from pixelwright.game.play.validation import check_expressions, check_inputs
    from pixelwright.game.process.launch import make_launch
    from pixelwright.render.game.camera import Camera
    from pixelwright.render.game.recording import as_tool_errors, record

    games = services.games
    seed = games.seeds.choose() if request.random_seed is None else request.random_seed
    fit = choose_fit(request.fit, request.follow_x, request.follow_y)
    camera = Camera(fit, size, (request.follow_x, request.follow_y))
    with as_tool_errors():
        check_expressions("until", [request.until] if request.until else [])
        check_expressions("followX or followY", camera.expressions)
        options = LaunchOptions(args=request.args, python=request.python)
        launch = make_launch(
            request.script, options, services.settings, seed=seed, keep_files=request.keep_files
        )
        plan = Plan(
            request.frames or request.start_frame + DEFAULT_FRAMES,
            check_inputs(request.inputs or (), services.settings),
            until=request.until,
            timeout=request.timeout,
        )
        start, most = request.start_frame, request.max_frames
        recording = await record(
            games, launch, plan, camera, start=start, most=most, progress=progress
        )

    outcome, shown = recording.outcome, recording.frames
    width, height = recording.screen_size
    until = "; `until` held" if outcome.until_met else ""
    played = counted(outcome.frame, "frame")
    which = "every frame" if shown.step == 1 else f"one frame in {shown.step}"
    return Rendering(
        recording.clip,
        f"Played {played} with seed {seed}{until}. The loop shows {which} from frame {start}, "
        f"of a {width}×{height} screen (fit {fit}).",
        fields={
            "speed": recording.clip.delay_ms,
            "start_frame": start,
            "frame_count": outcome.frame,
            "frame_step": shown.step,
            "seed": seed,
            "until_met": outcome.until_met,
        },
        notices=_notices(recording, plan),
    )


def _notices(recording: "Recording", plan: "Plan") -> list[str]:
    from pixelwright.game.play.validation import plan_warnings

    outcome, clip = recording.outcome, recording.clip
    warnings = [*plan_warnings(plan), *outcome.warnings]
    notices = [warning.message for warning in warnings if warning.kind in _WARNINGS_TOLD]
    if outcome.ending:
        notices.append(f"The game ended after {outcome.frame} frames: {outcome.ending.reason}.")
    elif plan.until and not outcome.until_met:
        notices.append(f"`until` never held in {plan.frames} frames.")
    if len(clip) > 1 and recording.frames.step > 1 and clip.delay_ms > _CHOPPY_DELAY_MS:
        hurried = ", and faster than the game" * (recording.true_delay_ms > clip.delay_ms)
        notices.append(
            f"At {clip.delay_ms} ms a picture the loop is choppy{hurried}. Raise `maxFrames` or "
            "`startFrame`."
        )
    return notices


# It runs code, as the game tools do.
GAME = Kind("pixoo_show_game", GameLoopRequest, _draw, lambda settings: settings.offers("game"))
