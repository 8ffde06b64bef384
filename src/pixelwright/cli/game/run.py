"""`pixelwright game run`"""

import json as json_module
import sys
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from pixelwright.cli.options import JsonFlag, absolute, json_argument
from pixelwright.errors import InvalidArguments

if TYPE_CHECKING:
    from pixelwright.game.contract.results import RunResult, SnapshotResult
    from pixelwright.tools.declaration import Reply

Several = Annotated[list[str] | None, Parameter(negative=())]


def run(
    script: str,
    /,
    *args: str,
    frames: int = 300,
    hold: Several = None,
    tap: Several = None,
    inputs: str | None = None,
    until: str | None = None,
    show: Several = None,
    expect: Several = None,
    invariant: Several = None,
    screenshot: str | None = None,
    video: str | None = None,
    scale: int = 1,
    seed: int | None = None,
    python: str | None = None,
    keep_files: Annotated[bool, Parameter(negative="--no-keep-files")] = True,
    timeout: float = 10,
    save_as: str | None = None,
    golden: bool = False,
    json: JsonFlag = False,
) -> None:
    """Play a game without a window, and show how it ended.

    Parameters
    ----------
    script
        A .py file, a .pyxapp or a package's folder.
    args
        The game's own arguments, after --.
    frames
        The most frames to play.
    hold
        A button to hold from the start, such as right or KEY_RIGHT.
    tap
        BUTTON@FRAME, or BUTTON@FRAME/EVERY to repeat it: space@10/30.
    inputs
        Input events as JSON, a file that holds them, or - for standard input.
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
    seed
        Replay the run that had this seed.
    python
        The game's own interpreter.
    keep_files
        Let the game's writes reach the disk.
    timeout
        Seconds of real time.
    save_as
        Keep this run as a *.playtest.json file.
    golden
        Make the playtest compare the last frame's picture too.
    """
    from pixelwright.cli.invoke import command_settings, invoke

    picture = {"kind": "screen_image", "frame": "end", "scale": scale}
    snapshots: list[dict[str, Any]] = [{"kind": "state", "frame": "end", "attrs": show}]
    if screenshot:
        snapshots.append({**picture, "output": absolute(screenshot)})
    if video:
        span = {"start_frame": 0, "end_frame": frames}
        snapshots.append({"kind": "video", **span, "output": absolute(video), "scale": scale})
    if sys.stdout.isatty() and not json:
        snapshots.append({**picture, "scale": 1, "inline": True})
    arguments = {
        "script": absolute(script),
        "args": list(args),
        "frames": frames,
        "inputs": _events(hold or [], tap or [], inputs),
        "until": until,
        "snapshots": snapshots,
        "expect": expect,
        "invariants": invariant,
        "random_seed": seed,
        "python": python,
        "keep_files": keep_files,
        "timeout": timeout,
        "save_as": save_as and absolute(save_as),
        "golden": golden or None,
    }
    invoke(command_settings("game"), "run", arguments, json=json, show=_print)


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


def _print(reply: "Reply[RunResult]") -> None:
    from pixelwright.cli.output import say

    result = reply.result
    if reply.images:
        _draw(reply.images[-1])
    lines = [result.log.rstrip("\n")] if result.log else []
    lines.append(result.summary.partition(" Warning")[0])
    for fault in result.errors:
        details = [fault.traceback or (fault.message if fault is not result.errors[0] else "")]
        details += [f"  {name} = {_json(value)}" for name, value in (fault.locals or {}).items()]
        lines += [detail.rstrip("\n") for detail in (*details, fault.hint) if detail]
    for check in result.checks:
        lines.append(f"{'passed' if check.passed else 'FAILED'}: {check.expr}")
    for warning in result.warnings:
        place = f" ({warning.path}:{warning.line})" if warning.line else ""
        lines.append(f"Warning: {warning.message}{place}")
    lines += [line for snapshot in result.snapshots for line in _lines_of(snapshot)]
    if result.seed is not None and not result.seeded:
        lines.append(f"Replay it with --seed {result.seed}.")
    say("\n".join(lines))


def _lines_of(snapshot: "SnapshotResult") -> list[str]:
    if snapshot.kind == "state":
        values = [f"  {name} = {_json(value)}" for name, value in snapshot.values.items()]
        return values + [f"  {name}: {kind}" for name, kind in (snapshot.names or {}).items()]
    if snapshot.kind == "video" or (snapshot.kind == "screen_image" and not snapshot.inline):
        return [*getattr(snapshot, "warnings", ()), f"Saved {snapshot.path}"]
    return []


def _json(value: object) -> str:
    return json_module.dumps(value, ensure_ascii=False)


def _draw(png: bytes) -> None:
    """Thinned out, if it is wider than the terminal."""
    import io
    import shutil

    import numpy as np
    from PIL import Image

    from pixelwright.cli.terminal import show_clip
    from pixelwright.pixels.clip import Clip

    picture = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
    step = -(-picture.shape[1] // max(1, shutil.get_terminal_size().columns))
    show_clip(Clip(picture[np.newaxis, ::step, ::step]))
