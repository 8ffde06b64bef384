"""`pixelwright game run`"""

import ast
import contextlib
import sys
from json import loads
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from pixelwright.cli.options import Dashable, JsonFlag, absolute, json_argument
from pixelwright.errors import InvalidArguments

Several = Annotated[list[str] | None, Parameter(negative=())]
Switch = Annotated[bool, Parameter(negative=())]
_USUAL_FRAMES = 300


def run(
    script: str,
    /,
    *args: str,
    frames: int | None = None,
    hold: Several = None,
    tap: Several = None,
    inputs: str | None = None,
    policy: str | None = None,
    set: Several = None,
    call: Several = None,
    files: Dashable | None = None,
    until: str | None = None,
    show: Several = None,
    expect: Several = None,
    invariant: Several = None,
    screenshot: str | None = None,
    video: str | None = None,
    scale: int = 1,
    speed: float | None = None,
    bbox: str | None = None,
    draws: Switch = False,
    text: Switch = False,
    profile: Switch = False,
    seed: int | None = None,
    trials: int | None = None,
    jitter: int | None = None,
    trial: int | None = None,
    python: str | None = None,
    keep_files: Annotated[bool | None, Parameter(negative="--no-keep-files", n_tokens=0)] = None,
    timeout: float | None = None,
    save_as: str | None = None,
    golden: bool = False,
    json: JsonFlag = False,
) -> None:
    """Play a game without a window, and show how it ended.

    Parameters
    ----------
    script
        A .py file, a .pyxapp, a package's folder or a playtest.
    args
        The game's own arguments, after --.
    frames
        The most frames to play: 300, or all of a playtest's.
    hold
        A button to hold from the start, such as right or KEY_RIGHT.
    tap
        BUTTON@FRAME, or BUTTON@FRAME/EVERY to repeat it: space@10/30.
    inputs
        Input events as JSON, a file that holds them, or - for standard input.
    policy
        A Python file whose act(game) chooses each frame's input.
    set
        NAME=VALUE, assigned before the first frame: player.x=900.
    call
        A statement to run before the first frame: "self.load(2)".
    files
        The game's save files, as JSON of the form {path: text} or a file that holds it.
    until
        Stop once this expression holds.
    show
        An expression to print at the end. Without any, the game's variables are listed.
    expect
        An expression that must hold at the end.
    invariant
        An expression that must hold after every frame.
    screenshot
        Save the last frame in this .png file.
    video
        Save every frame in this .gif or .mp4 file.
    scale
        Enlarge the screenshot and the video.
    speed
        The video's pace: 1 is the game's own. Without it, 30 frames play in a second.
    bbox
        X,Y,W,H: the part of the screen for --screenshot and --draws.
    draws
        List the calls that drew the last frame, with their lines.
    text
        List the last frame's text, and how much of it can be seen.
    profile
        Time the frames, and name the costliest functions.
    seed
        Replay the run that had this seed.
    trials
        Play this many times, with seeds counting up.
    jitter
        With --trials: keep the seed, and move each input event by up to this many frames.
    trial
        With --seed: play only the trial of this number.
    python
        The game's own interpreter.
    keep_files
        Let the game's writes reach the disk, as they do unless this is a trial or a playtest.
    timeout
        Seconds of real time: 10, or a playtest's own.
    save_as
        Keep this run as a *.playtest.json file.
    golden
        Make the playtest compare the last frame's picture too.
    """
    from pixelwright.cli.game.printing import print_run
    from pixelwright.cli.invoke import command_settings, invoke
    from pixelwright.game.contract.requests import is_playtest

    if frames is None and not is_playtest(script):
        frames = _USUAL_FRAMES
    picture = {"kind": "screen_image", "frame": "end", "scale": scale, "bbox": _box(bbox)}
    snapshots: list[dict[str, Any]] = [{"kind": "state", "frame": "end", "attrs": show}]
    if screenshot:
        snapshots.append({**picture, "output": absolute(screenshot)})
    if video:
        span = {
            "start_frame": 0,
            "end_frame": _length_of(script) if frames is None else frames,
            "speed": speed,
        }
        snapshots.append({"kind": "video", **span, "output": absolute(video), "scale": scale})
    snapshots += [{"kind": "text", "frame": "end"}] * text + [{"kind": "profile"}] * profile
    snapshots += [{"kind": "draws", "frame": "end", "bbox": _box(bbox)}] * draws
    if sys.stdout.isatty() and not json:
        snapshots.append({**picture, "scale": 1, "inline": True})
    arguments = {
        "script": absolute(script),
        "args": list(args) or None,
        "frames": frames,
        "inputs": _events(hold or [], tap or [], inputs),
        "policy": policy and absolute(policy),
        "set": set and dict(map(_assignment, set)),
        "call": call,
        "files": files and json_argument(files, "--files"),
        "until": until,
        "snapshots": snapshots,
        "expect": expect,
        "invariants": invariant,
        "random_seed": seed,
        "trials": trials,
        "jitter": jitter,
        "trial": trial,
        "python": python,
        "keep_files": keep_files,
        "timeout": timeout,
        "save_as": save_as and absolute(save_as),
        "golden": golden or None,
    }
    invoke(command_settings("game"), "run", arguments, json=json, show=print_run)


def _length_of(playtest: str) -> int:
    from pixelwright.game.playtests.file import read_playtest

    return read_playtest(Path(absolute(playtest))).frames


def _assignment(given: str) -> tuple[str, Any]:
    """The value is JSON or a Python literal, and otherwise text, such as the name of an enum."""
    target, sign, text = (part.strip() for part in given.partition("="))
    if not (target and sign):
        raise InvalidArguments(f"--set: `{given}` should be NAME=VALUE, such as player.x=900.")
    for parse in (loads, ast.literal_eval):
        with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError):
            return target, parse(text)
    return target, text


def _box(given: str | None) -> list[int] | None:
    if given is None:
        return None
    numbers = given.strip("[] ").replace(",", " ").split()
    if len(numbers) != 4 or not all(each.isdecimal() for each in numbers):
        raise InvalidArguments(f"--bbox: `{given}` should be X,Y,W,H, such as 0,0,32,16.")
    return [int(each) for each in numbers]


def _events(hold: list[str], taps: list[str], inputs: str | None) -> list[Any]:
    from pixelwright.game.play.validation import button_for

    events = json_argument(inputs, "--inputs") if inputs else []
    if not isinstance(events, list):
        raise InvalidArguments(
            '--inputs should be a list, such as [{"frame": 0, "tap": ["KEY_A"]}].'
        )
    if hold:
        events.append({"frame": 0, "buttons": [button_for(name) or name for name in hold]})
    for tap in taps:
        name, _, when = tap.partition("@")
        frame, repeats, every = when.partition("/")
        if not frame.isdecimal() or (repeats and not every.isdecimal()):
            raise InvalidArguments(
                f"--tap: `{tap}` should be BUTTON@FRAME or BUTTON@FRAME/EVERY.",
                hint="Write space@10, or space@10/30 to tap again every 30 frames.",
            )
        event = {"frame": int(frame), "tap": [button_for(name) or name]}
        events.append({**event, "every": int(every)} if repeats else event)
    return events
