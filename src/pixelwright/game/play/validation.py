"""From a request to a plan. What is wrong with it is found here, before any game runs."""

import ast
import os
import re
import textwrap
from collections.abc import Iterable, Sequence
from functools import cache
from pathlib import Path

from pixelwright.errors import PixelwrightError, did_you_mean
from pixelwright.files import confine, read_text
from pixelwright.game.contract import requests
from pixelwright.game.contract.requests import InputEvent, Snapshot, Steps
from pixelwright.game.contract.results import GameWarning, invalid
from pixelwright.game.installation import stubs_path
from pixelwright.game.parsing import parse_expression, parse_module
from pixelwright.game.process.plan import Capture, Change, GameCall, Plan, Policy
from pixelwright.game.report.snapshots import DEFAULT_TILES, MOST_TILES, spread_to_last
from pixelwright.settings import Settings

_SPAN = re.compile(r"\s*(\d{0,10})\s*:\s*(\d{0,10})\s*(?::\s*(\d{0,10})\s*)?")
# They are parsed in the server, which answers nothing else meanwhile.
_MOST_EXPRESSIONS, _MOST_EXPRESSION_CHARACTERS = 5000, 100_000
_MOST_POLICY_CHARACTERS = 100_000
_NOT_PYTHON = (SyntaxError, ValueError, RecursionError, MemoryError)
_OTHER_NAMES = {
    "KEY_ENTER": "KEY_RETURN",
    "KEY_ESC": "KEY_ESCAPE",
    "KEY_CONTROL": "KEY_CTRL",
    "KEY_CLICK": "MOUSE_BUTTON_LEFT",
}


def make_plan(
    steps: Steps,
    frames: int,
    settings: Settings,
    *,
    changes: Sequence[Change | GameCall] = (),
    stall_window: int | None = None,
    extra: Sequence[Capture] = (),
) -> Plan:
    """One capture for each snapshot, in order, and then `extra`. Raises `GameFailure`.

    `changes` are made before those of `steps`.
    """
    changes = [
        *changes,
        *(Change(0, target, value) for target, value in (steps.set or {}).items()),
        *(GameCall(0, textwrap.dedent(source).strip()) for source in steps.call or ()),
    ]
    _check_statements(change.source for change in changes if isinstance(change, GameCall))
    check_expressions("until", [steps.until] if steps.until else [])
    check_expressions("expect", steps.expect or ())
    check_expressions("invariants", steps.invariants or ())
    targets = dict.fromkeys(change.target for change in changes if isinstance(change, Change))
    check_expressions("set", targets)
    for target in targets:
        _check_target(target)
    captures = [
        _capture(snapshot, frames, settings, f"snapshots[{number}]")
        for number, snapshot in enumerate(steps.snapshots or ())
    ]
    return Plan(
        frames,
        check_inputs(steps.inputs or (), settings),
        changes,
        [*captures, *extra],
        steps.until,
        steps.expect or (),
        steps.invariants or (),
        stall_window,
        steps.timeout,
        policy=_read_policy(steps.policy, settings) if steps.policy else None,
    )


def _read_policy(given: str, settings: Settings) -> Policy:
    hint = 'Give a file with `def act(game): return {"tap": ["KEY_SPACE"]}`.'
    if "\n" in given or given.startswith(("def ", "lambda ")) or len(given) > 4000:
        raise invalid("`policy` is a path, not source code.", hint=hint)
    path = Path(os.path.abspath(confine(os.path.expanduser(given), settings.roots, "policy")))
    if not os.path.isfile(path):
        raise invalid(f"policy: there is no file at {path}.", path=path, hint=hint)
    try:
        source = read_text(path)
        if len(source) > _MOST_POLICY_CHARACTERS:
            limit = f"policy: the limit is {_MOST_POLICY_CHARACTERS:,} characters."
            raise invalid(limit, path=path, hint="Move the rest to a module, and import it.")
        parse_module(source, path)
    except PixelwrightError as error:
        raise invalid(f"policy: {error.message}", path=path, hint=error.hint) from None
    except _NOT_PYTHON as error:
        line = getattr(error, "lineno", None)
        place = path.name + (f":{line}" if line else "")
        failure = invalid(
            f"policy: {place} is not Python: {getattr(error, 'msg', error)}.", path=path
        )
        failure.fault.line = line
        raise failure from None
    return Policy(str(path), source)


def plan_warnings(plan: Plan) -> list[GameWarning]:
    warnings = []
    if late := sorted(event.frame for event in plan.inputs if event.frame >= plan.frames):
        more = f", and {len(late) - 1} later," if len(late) > 1 else ""
        message = f"The input on frame {late[0]}{more} is past the end: `frames` is {plan.frames}."
        warnings.append(GameWarning(kind="input_past_end", message=message, frame=late[0]))
    if plan.until and not plan.frames:
        message = "`until` was not checked: give `frames` too, the most to play."
        warnings.append(GameWarning(kind="no_frames", message=message))
    compared = (c for c in plan.captures if c.kind in ("state", "grid") and len(c.frames))
    if plan.stall_window and not any(compared):
        message = "`stall_window_frames` needs a state or screen_grid snapshot with `frames`."
        warnings.append(GameWarning(kind="no_stall_signal", message=message))
    return warnings


def _within_limits(field: str, sources: Iterable[str]) -> list[str]:
    distinct = list(dict.fromkeys(sources))
    if len(distinct) > _MOST_EXPRESSIONS or sum(map(len, distinct)) > _MOST_EXPRESSION_CHARACTERS:
        raise invalid(
            f"{field}: the limit is {_MOST_EXPRESSIONS:,} different expressions, of "
            f"{_MOST_EXPRESSION_CHARACTERS:,} characters in all.",
            hint="Cover many values with one, such as `all(e.hp > 0 for e in enemies)`.",
        )
    return distinct


def _check_statements(sources: Iterable[str]) -> None:
    for source in _within_limits("call", sources):
        try:
            parse_module(source)
        except _NOT_PYTHON as error:
            failure = invalid(
                f"call: `{source[:200]}` is not a statement: {getattr(error, 'msg', error)}.",
                hint="Write it in Python, such as `self.load(2)` or `enemies.clear()`.",
            )
            failure.fault.line = getattr(error, "lineno", None)
            raise failure from None


def check_expressions(field: str, sources: Iterable[str]) -> None:
    for source in _within_limits(field, sources):
        try:
            parse_expression(source)
        except _NOT_PYTHON as error:
            raise invalid(
                f"{field}: `{source[:200]}` is not an expression: {getattr(error, 'msg', error)}.",
                hint="Write it in Python, such as `player.x >= 100 and lives == 3`.",
            ) from None


def _check_target(target: str) -> None:
    node = parse_expression(target)
    sliced = isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice)
    if sliced or not isinstance(node, ast.Name | ast.Attribute | ast.Subscript):
        raise invalid(
            f"set: `{target[:200]}` cannot be assigned to.",
            hint="Name a variable, an attribute or an item: `score`, `player.x`, `grid[1][0]`.",
        )


@cache
def input_names() -> tuple[frozenset[str], frozenset[str]]:
    """The installed Pyxel's buttons, and its axes."""
    stubs = stubs_path().read_text(encoding="utf-8")
    buttons = re.findall(r"^((?:KEY|MOUSE_BUTTON|GAMEPAD\d_BUTTON)_\w+):", stubs, re.M)
    axes = re.findall(r"^((?:GAMEPAD\d_AXIS|MOUSE_POS|MOUSE_WHEEL)_\w+):", stubs, re.M)
    return frozenset(buttons), frozenset(axes)


def check_inputs(events: Iterable[InputEvent], settings: Settings) -> list[InputEvent]:
    """The events, once their names are known to be Pyxel's, with dropped paths made absolute."""
    checked = []
    for number, event in enumerate(events):
        field = f"inputs[{number}]"
        check_buttons(field, [*(event.buttons or ()), *(event.tap or ())])
        for name in event.axes or ():
            if name not in input_names()[1]:
                nearest = did_you_mean(name, sorted(input_names()[1], reverse=True))
                nearest = nearest or " Use a name such as GAMEPAD1_AXIS_LEFTX."
                raise invalid(f"{field}: `{name[:80]}` is not an axis.{nearest}")
        if event.drop:
            paths = [str(confine(path, settings.roots, f"{field}.drop")) for path in event.drop]
            event = event.model_copy(update={"drop": paths})
        checked.append(event)
    return checked


def check_buttons(field: str, names: Iterable[str]) -> None:
    buttons, axes = input_names()
    for name in names:
        if name in axes:
            raise invalid(f"{field}: `{name}` is an axis, not a button.", hint="Put it in `axes`.")
        if name not in buttons:
            meant = button_for(name)
            nearest = f" Did you mean `{meant}`?" if meant else did_you_mean(name, sorted(buttons))
            raise invalid(
                f"{field}: `{name[:80]}` is not a button.{nearest}",
                hint="Use Pyxel's names, such as KEY_SPACE, MOUSE_BUTTON_LEFT, GAMEPAD1_BUTTON_A.",
            )


def button_for(name: str) -> str | None:
    """Pyxel's name for a button that is named loosely, such as `left` or MOUSE_LEFT_BUTTON."""
    buttons, _ = input_names()
    word = name.strip().upper().removeprefix("PYXEL.")
    for guess in (word, f"KEY_{word}"):
        if (proper := _OTHER_NAMES.get(guess, guess)) in buttons:
            return proper
    parts = {*word.replace("GAMEPAD_", "GAMEPAD").split("_"), "BUTTON"}
    return next((button for button in buttons if set(button.split("_")) == parts), None)


def _capture(snapshot: Snapshot, frames: int, settings: Settings, field: str) -> Capture:
    match snapshot:
        case requests.SoundsSnapshot():
            return Capture("sounds")
        case requests.ProfileSnapshot():
            return Capture("profile", _frames(snapshot.frames or "all", frames, field))
        case requests.TraceSnapshot():
            chosen = _frames(snapshot.frames or "all", frames, field)
            return Capture("trace", chosen, attrs=snapshot.attrs)
        case requests.SheetSnapshot():
            if snapshot.output:
                _check_output(snapshot.output, settings, f"{field}.output")
            return Capture("screen", _tiles(snapshot, frames, field), end=snapshot.frames is None)
        case requests.VideoSnapshot():
            _check_output(snapshot.output, settings, f"{field}.output")
            _check_range(snapshot.end_frame - 1, frames, f"{field}.end_frame")
            return Capture("screen", range(snapshot.start_frame, snapshot.end_frame))
    end = snapshot.frame == "end"
    given = [snapshot.frame] if isinstance(snapshot.frame, int) else snapshot.frames
    chosen = _frames(given or [], frames, field)
    match snapshot:
        case requests.StateSnapshot():
            return Capture("state", chosen, end, snapshot.attrs)
        case requests.GridSnapshot():
            return Capture("grid", chosen, end, bbox=snapshot.bbox)
        case requests.DrawsSnapshot():
            return Capture("draws", chosen, end, bbox=snapshot.bbox)
        case requests.TextSnapshot():
            return Capture("text", chosen, end)
    if path := snapshot.output or snapshot.output_pattern:
        _check_output(path, settings, f"{field}.output{'' if snapshot.output else '_pattern'}")
    return Capture("screen", chosen, end)


def _tiles(sheet: requests.SheetSnapshot, frames: int, field: str) -> Sequence[int]:
    if sheet.frames is None:
        # The run may stop at any point, and its tiles should still be evenly spread.
        lengths = (frames >> halvings for halvings in range(frames.bit_length()))
        return sorted({f for n in lengths for f in spread_to_last(range(n), DEFAULT_TILES)})
    return spread_to_last(_frames(sheet.frames, frames, field), MOST_TILES)


def _frames(given: list[int] | str, frames: int, field: str) -> Sequence[int]:
    chosen: Sequence[int]
    if isinstance(given, list):
        chosen = sorted(set(given))
    elif given == "all":
        chosen = range(frames)
    elif (span := _SPAN.fullmatch(given)) and int(span[3] or 1):
        chosen = range(int(span[1] or 0), int(span[2] or frames), int(span[3] or 1))
        if not chosen:
            raise invalid(f'{field}.frames: "{given}" holds no frame. Its end is excluded.')
        _check_range(chosen.stop - 1, frames, field)
    else:
        raise invalid(
            f'{field}.frames: "{given[:60]}" is not a range of frames.',
            hint='Use a list, "all", "a:b" or "a:b:step". For the last frame, use `frame: "end"`.',
        )
    if chosen:
        _check_range(chosen[-1], frames, field)
    return chosen


def _check_range(frame: int, frames: int, field: str) -> None:
    if frame >= frames:
        raise invalid(
            f"{field}: frame {frame} is never played: `frames` is {frames}, and they count from 0.",
            hint='Raise `frames`, or use `frame: "end"`.',
        )


def _check_output(path: str, settings: Settings, field: str) -> None:
    if not Path(os.path.expanduser(path)).is_absolute():
        raise invalid(f"{field} should be an absolute path, not {path[:200]}.")
    confine(os.path.expanduser(path), settings.roots, field)
