"""The results of `game run` and `game explore`, as a terminal shows them."""

import io
import json
import shlex
import shutil

from pixelwright.cli.output import say
from pixelwright.game.contract.results import (
    ImageCall,
    ProfileResult,
    RunResult,
    SnapshotResult,
    Trials,
)
from pixelwright.game.search.contract import ExploreResult
from pixelwright.tools.declaration import Reply
from pixelwright.wording import counted


def print_run(reply: Reply[RunResult]) -> None:
    result = reply.result
    if reply.images:
        _draw(reply.images[-1])
    lines = [result.log.rstrip("\n")] if result.log else []
    lines.append(result.brief)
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
    if result.trials:
        lines += ["", *_trials(result.trials)]
    elif result.seed is not None and not result.seeded:
        lines.append(f"Replay it with --seed {result.seed}.")
    say("\n".join(lines))


def _trials(trials: Trials) -> list[str]:
    lines = [f"Over {counted(trials.count, 'trial')}:"]
    for name, spread in (("frames played", trials.frames), *trials.state.items()):
        parts = [f"{value} in {count}" for value, count in (spread.counts or {}).items()]
        if spread.mean is not None:
            least = f"{spread.min:g} (trial {spread.min_trial})"
            most = f"{spread.max:g} (trial {spread.max_trial})"
            parts.insert(0, f"{least} to {most}, median {spread.median:g}, mean {spread.mean:g}")
        lines.append(f"  {name}: {', '.join(parts)}")
    lines += [f"Trial {each.trial} (seed {each.seed}): {each.why}" for each in trials.failed]
    return lines


def _lines_of(snapshot: SnapshotResult) -> list[str]:
    if snapshot.kind == "state":
        values = [f"  {name} = {_json(value)}" for name, value in snapshot.values.items()]
        return values + [f"  {name}: {kind}" for name, kind in (snapshot.names or {}).items()]
    if snapshot.kind == "video" or (snapshot.kind == "screen_image" and not snapshot.inline):
        return [*getattr(snapshot, "warnings", ()), f"Saved {snapshot.path}"]
    if snapshot.kind == "draws":
        lines = []
        for call in snapshot.calls:
            lines += [_call(call), *(f"  {_call(each)}" for each in call.source_calls or ())]
        return [*lines, *(snapshot.warnings or ())]
    if snapshot.kind == "text":
        return [
            f"{_json(item.text)} at {item.x},{item.y}"
            + ("" if item.visible is None else f": {item.visible:.0%} visible")
            for item in snapshot.items
        ] + (snapshot.warnings or [])
    return _profile(snapshot) if snapshot.kind == "profile" else []


def _call(call: ImageCall) -> str:
    place = f"{call.path}:{call.line}" if call.line else "The mouse cursor"
    return f"{place}: {call.call}({', '.join(map(_json, call.args))}), {call.visible} px visible"


def _profile(profile: ProfileResult) -> list[str]:
    return [
        f"A frame takes {profile.median_ms:g} ms, {profile.budget_share:.1%} of its budget. "
        f"99% take up to {profile.p99_ms:g} ms, and frame {profile.worst_frame} "
        f"took {profile.worst_ms:g} ms.",
        *(f"{f.share:6.1%} {f.function} ({f.path}:{f.line})" for f in profile.functions),
    ]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _draw(png: bytes) -> None:
    """Thinned out, if it is wider than the terminal."""
    import numpy as np
    from PIL import Image

    from pixelwright.cli.terminal import show_clip
    from pixelwright.pixels.clip import Clip

    picture = np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))
    step = -(-picture.shape[1] // max(1, shutil.get_terminal_size().columns))
    show_clip(Clip(picture[np.newaxis, ::step, ::step]))


def print_search(reply: Reply[ExploreResult]) -> None:
    result = reply.result
    lines = [result.summary]
    for fault in result.errors:
        lines += [detail.rstrip("\n") for detail in (fault.traceback, fault.hint) if detail]
    if result.proof and result.proof.covers not in result.summary:
        lines.append(result.proof.covers)
    if result.reached:
        lines += ["", "Values reached:"]
        lines += [f"  {name}: {_json(values)}" for name, values in result.reached.items()]
    if result.inputs is not None and all(result.inputs != f.inputs for f in result.findings):
        lines += ["", _replay(result, result.inputs, result.frames)]
    for finding in result.findings:
        lines += ["", finding.message, *filter(None, [(finding.traceback or "").rstrip("\n")])]
        if finding.inputs is not None:
            lines.append(_replay(result, finding.inputs, finding.frames))
    if coverage := result.coverage:
        lines += ["", f"Ran {coverage.lines_run} of {coverage.lines} lines."]
        if coverage.never_entered:
            lines.append(f"Never entered: {', '.join(coverage.never_entered)}")
    lines += [f"Warning: {warning.message}" for warning in result.warnings[1:]]
    lines += [f"Saved {path}" for path in (result.sheet, result.result_path) if path]
    lines += [f"The map is {result.map}"] if result.map else []
    say("\n".join(lines))


def _replay(result: ExploreResult, inputs: object, frames: int | None) -> str:
    events = shlex.quote(json.dumps(inputs, separators=(",", ":")))
    return f"Replay with `game run` and: --seed {result.seed} --frames {frames} --inputs {events}"
