"""A Pyxel game's play, as a loop on the panel."""

from dataclasses import replace

from pixelwright.game.contract.requests import LaunchOptions, is_playtest
from pixelwright.game.play.validation import check_expressions, check_inputs, plan_warnings
from pixelwright.game.playtests.as_script import open_playtest
from pixelwright.game.process.launch import Launch, make_launch
from pixelwright.game.process.plan import Plan
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress
from pixelwright.render.game.camera import Camera
from pixelwright.render.game.recording import Recording, as_tool_errors, record
from pixelwright.render.game.request import GameLoopRequest, choose_fit
from pixelwright.render.kind import Rendering, RenderServices
from pixelwright.settings import Settings
from pixelwright.wording import counted

DEFAULT_FRAMES = 120
_CHOPPY_DELAY_MS = 350
_WARNINGS_TOLD = ("input_past_end", "unresolved_name", "cut")


async def draw_game(
    request: GameLoopRequest, size: Size, services: RenderServices, progress: Progress
) -> Rendering:
    fit = choose_fit(request.fit, request.follow_x, request.follow_y)
    camera = Camera(fit, size, (request.follow_x, request.follow_y))
    with as_tool_errors():
        check_expressions("until", [request.until] if request.until else [])
        check_expressions("followX or followY", camera.expressions)
        launch, plan = _play_of(request, services.settings)
        start, most = request.start_frame, request.max_frames
        recording = await record(
            services.games, launch, plan, camera, start=start, most=most, progress=progress
        )

    outcome, shown = recording.outcome, recording.frames
    width, height = recording.screen_size
    until = "; `until` held" if outcome.until_met else ""
    played = counted(outcome.frame, "frame")
    which = "every frame" if shown.step == 1 else f"one frame in {shown.step}"
    return Rendering(
        recording.clip,
        f"Played {played} with seed {launch.seed}{until}. The loop shows {which} from frame "
        f"{start}, of a {width}×{height} screen (fit {fit}).",
        fields={
            "speed": recording.clip.delay_ms,
            "start_frame": start,
            "frame_count": outcome.frame,
            "frame_step": shown.step,
            "seed": launch.seed,
            "until_met": outcome.until_met,
        },
        notices=_notices(recording, plan),
    )


def _play_of(request: GameLoopRequest, settings: Settings) -> tuple[Launch, Plan]:
    inputs = check_inputs(request.inputs or (), settings)
    frames = request.frames or request.start_frame + DEFAULT_FRAMES
    plan = Plan(frames, inputs, until=request.until, timeout=request.timeout)
    if not is_playtest(request.script):
        options = LaunchOptions(args=request.args, python=request.python)
        seed, keep = request.random_seed, request.keep_files
        return make_launch(request.script, options, settings, seed=seed, keep_files=keep), plan
    opening = open_playtest(request.script, settings)
    history = opening.history
    frames = request.frames or history.frames
    launch = replace(opening.launch(request, settings), keep_files=request.keep_files)
    return launch, replace(
        plan,
        frames=frames,
        inputs=[*(event for event in history.inputs if event.frame < frames), *inputs],
        changes=history.changes,
        until=request.until or opening.playtest.until,
    )


def _notices(recording: Recording, plan: Plan) -> list[str]:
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
