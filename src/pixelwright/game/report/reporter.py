"""A result that leads with its finding and fits a client."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import PurePath
from typing import Generic, TypeVar

from pixelwright.errors import PixelwrightError
from pixelwright.files import Scratch
from pixelwright.game.contract.requests import Snapshot
from pixelwright.game.contract.results import (
    ExitStatus,
    Fault,
    GameWarning,
    PlayResult,
    RunResult,
    ScreenImageResult,
    SheetResult,
    describe_fault,
    listed,
)
from pixelwright.game.process.outcome import PlayOutcome
from pixelwright.game.process.plan import History, Plan
from pixelwright.game.process.pool import Games
from pixelwright.game.report.snapshots import SnapshotWriter
from pixelwright.game.worker.wire import Json
from pixelwright.progress import Work, ignore_progress, in_thread
from pixelwright.wording import counted

MOST_INLINE_PICTURES = 12
# Clients take 1 MB. The JSON goes twice, as text and as structure, and pictures go as base64.
MOST_JSON_BYTES = 300_000
_MOST_REPLY_BYTES = 950_000
# What is left in the reply when the rest has gone to a file.
_EXCERPT_BYTES = 6000
_MOST_FILES_NAMED = 50
_FEW_OBSERVATIONS = 20
_FEW_PIXELS = 300_000

ResultT = TypeVar("ResultT", bound=RunResult)


@dataclass
class Report(Generic[ResultT]):
    """`outcome` and `history` are None if the request was refused."""

    result: ResultT
    images: list[bytes] = field(default_factory=list)
    outcome: PlayOutcome | None = None
    history: History | None = None


def refusal(kind: type[ResultT], fault: Fault) -> Report[ResultT]:
    return Report(kind(summary=fault.message, ok=False, exit_status="invalid", errors=[fault]))


async def make_report(
    kind: type[ResultT],
    snapshots: Sequence[Snapshot],
    plan: Plan,
    outcome: PlayOutcome,
    late_fault: Fault | None,
    games: Games,
) -> Report[ResultT]:
    def build(work: Work) -> Report[ResultT]:
        writer = SnapshotWriter(outcome, games.scratch, games.settings.roots, work)
        written = writer.write(snapshots)
        result = _result(kind, plan, outcome, writer, late_fault)
        result.snapshots = written
        return Report(result, _fit(result, writer.pictures, games.scratch), outcome)

    if _is_light(snapshots, outcome):
        return build(Work())
    return await in_thread(ignore_progress, build)


def _fit(result: RunResult, pictures: dict[int, bytes], scratch: Scratch) -> list[bytes]:
    """Move what is too big to a file, and choose the pictures that go inline."""
    size = len(result.model_dump_json().encode()) if result.snapshots else 0
    too_big = size > MOST_JSON_BYTES
    room = (_MOST_REPLY_BYTES - 2.2 * (30_000 if too_big else size)) * 3 / 4
    images: list[bytes] = []
    for snapshot in result.snapshots:
        png = pictures.get(id(snapshot))
        if png and len(images) < MOST_INLINE_PICTURES and len(png) <= room:
            assert isinstance(snapshot, ScreenImageResult | SheetResult)
            snapshot.inline, room = True, room - len(png)
            images.append(png)
    if len(images) < len(pictures):
        message = (
            f"{len(images)} of {len(pictures)} pictures are inline: a reply holds 12, "
            "and 1 MB. The rest are at their `path`; a `sheet` shows many frames in one."
        )
        result.warnings.append(GameWarning(kind="cut", message=message))
    if too_big:
        _move_to_file(result, scratch)
    return images


def _move_to_file(result: RunResult, scratch: Scratch) -> None:
    count, rest = len(result.snapshots), "all are in the file `result_path`."
    try:
        result.result_path = result.write_whole(scratch, "result")
    except PixelwrightError as error:
        rest = f"the rest could not be kept. {error}"
    ends = sorted({*range(min(count, 5)), *range(max(0, count - 20), count)}, reverse=True)
    kept, room = [], _EXCERPT_BYTES
    for index in ends:
        if (size := len(result.snapshots[index].model_dump_json())) <= room:
            kept.append(result.snapshots[index])
            room -= size
    result.snapshots = kept[::-1]
    message = f"{len(kept)} of {count} snapshots are here; {rest}"
    result.warnings.append(GameWarning(kind="cut", message=message))
    where = "is whole only in `result_path`" if result.result_path else "was cut"
    result.add(f"The result was too big, and {where}.")


def _is_light(snapshots: Sequence[Snapshot], outcome: PlayOutcome) -> bool:
    """Whether the result takes less time to make than a thread does to wake."""
    if sum(map(len, outcome.captured)) > _FEW_OBSERVATIONS:
        return False
    pixels = sum(
        len(seen.blob) * (getattr(snapshot, "scale", 1) or 1) ** 2
        for snapshot, captured in zip(snapshots, outcome.captured, strict=False)
        for seen in captured
    )
    return pixels <= _FEW_PIXELS and not any(s.kind in ("video", "sheet") for s in snapshots)


def _result(
    kind: type[ResultT],
    plan: Plan,
    outcome: PlayOutcome,
    writer: SnapshotWriter,
    late: Fault | None,
) -> ResultT:
    ending = outcome.ending
    errors = [*filter(None, [_fault_of(plan, outcome), late]), *writer.errors]
    status = _status(outcome, errors)
    result = kind(
        summary="",
        ok=status == "ok",
        exit_status=status,
        frame_count=outcome.frame - outcome.first_frame,
        errors=errors,
        checks=outcome.checks,
        warnings=[*outcome.warnings, *writer.warnings],
        until_met=outcome.until_met,
        ended=f"{ending.reason}." if ending and ending.reason else None,
        exit_code=ending.exit_code if ending else None,
        elapsed_seconds=round(outcome.seconds, 4),
        files_written=outcome.files_written[:_MOST_FILES_NAMED] or None,
        log=outcome.log,
    )
    result.summary = _finding(plan, outcome, result)
    if written := outcome.files_written:
        more = f" and {len(written) - 1} more" if len(written) > 1 else ""
        name = PurePath(written[0]).name
        result.add(f"It changed {name}{more} on the disk; `keep_files: false` prevents that.")
    if warnings := result.warnings:
        others = f" (1 of {len(warnings)})" if len(warnings) > 1 else ""
        result.quote(f"{result.summary} Warning{others}: {warnings[0].message}".lstrip())
    return result


def _fault_of(plan: Plan, outcome: PlayOutcome) -> Fault | None:
    if outcome.ending and outcome.ending.fault:
        return outcome.ending.fault
    if outcome.fault:
        return outcome.fault
    if outcome.stopped == "set":
        return Fault(phase="validation", message=outcome.problem or "", hint="Nothing was set.")
    if outcome.stopped == "until_error":
        message = f"until `{plan.until}` raised {outcome.problem}"
        return Fault(phase="until", message=message, frame=outcome.frame - 1)
    if outcome.stopped == "timeout":
        played = outcome.frame - outcome.first_frame
        return Fault(
            phase="game_loop",
            message=f"{plan.timeout:g} s ran out after {played} of {plan.frames} frames.",
            frame=outcome.frame,
            hint="The game was still going. Raise `timeout`, or ask for fewer frames.",
        )
    return None


def _status(outcome: PlayOutcome, errors: list[Fault]) -> ExitStatus:
    if outcome.stopped == "timeout" or (outcome.ending and outcome.ending.kind == "hang"):
        return "timeout"
    if errors:
        return "invalid" if errors[0].phase in ("validation", "policy") else "crashed"
    if outcome.stopped == "stalled":
        return "stalled"
    return "ok" if all(check.passed for check in outcome.checks) else "failed"


def _finding(plan: Plan, outcome: PlayOutcome, result: RunResult) -> str:
    last = outcome.frame - 1
    if outcome.stopped == "timeout":
        return result.errors[0].message
    if result.errors:
        return describe_fault(result.errors[0], hang=result.exit_status == "timeout")
    if outcome.stopped == "stalled":
        return f"Stalled on frame {last}: {plan.stall_window} captures in a row were equal."
    for check in outcome.failed_checks[:1]:
        why = check.error or f"{_briefly(check.values) or 'it is false'}."
        return f"Check `{check.expr[:200]}` failed on frame {check.frame}: {why}"
    played = f"Played {counted(result.frame_count, 'frame')}"
    passed = f"; {counted(len(result.checks), 'check')} passed" if result.checks else ""
    if outcome.ending:
        return f"{outcome.ending.reason} on frame {outcome.frame}{passed}."
    if outcome.until_met:
        return f"`{plan.until}` held on frame {last}{passed}."
    never = f", and `{plan.until}` never held" if plan.until and result.frame_count else ""
    last_values = f" (at the end, {_briefly(outcome.until_values)})" if outcome.until_values else ""
    if isinstance(result, PlayResult) and not (result.frame_count or last_values or passed):
        # A live game may be only looked at.
        return ""
    return f"{played}{never}{last_values}{passed}."


def _briefly(values: Json) -> str:
    text = listed(values)
    return text[:200] + "…" * (len(text) > 200)
