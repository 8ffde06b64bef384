"""`validate`"""

from collections import Counter
from pathlib import PurePath
from typing import Literal

from pydantic import Field

from pixelwright.files import Scratch
from pixelwright.game.contract.requests import ScriptRequest
from pixelwright.game.contract.results import GameFailure, Observed, optional
from pixelwright.models import Result
from pixelwright.settings import Settings
from pixelwright.tools.declaration import Call, Reply, Tool
from pixelwright.wording import counted

_ISSUE_BYTES = 9000
_SEVERITIES = ("error", "warning", "info")


class ValidateRequest(ScriptRequest):
    pass


class ValidationIssue(Result):
    severity: Literal["error", "warning", "info"]
    line: int
    col: int | None
    category: str
    message: str
    path: str


class ValidateResult(Observed):
    issues: list[ValidationIssue] = Field(default_factory=list)
    # Holds the whole result when `issues` had to be cut.
    result_path: str | None = optional()


async def validate(request: ValidateRequest, call: Call) -> Reply[ValidateResult]:
    result = await check_game(request.script, call.settings)
    _fit(result, call.services.scratch)
    return Reply.of_json(result)


async def check_game(script: str, settings: Settings) -> ValidateResult:
    """With more issues than a reply has room for."""
    from pixelwright.game.check import separate
    from pixelwright.game.check.project import MAX_FILES
    from pixelwright.game.process.launch import find_script

    try:
        review = await separate.review(find_script(script, settings), settings)
    except GameFailure as failure:
        return ValidateResult.failed(failure.fault)
    issues = [ValidationIssue(**{**vars(each), "path": str(each.path)}) for each in review.issues]
    files = f"the first {MAX_FILES} files" if review.cut_short else counted(review.files, "file")
    if not issues:
        return ValidateResult(summary=f"No issues in {files}.")
    counts = Counter(issue.severity for issue in sorted(issues, key=_gravity))
    tally = ", ".join(counted(n, "note" if kind == "info" else kind) for kind, n in counts.items())
    result = ValidateResult(summary=f"{tally} in {files}.", ok="error" not in counts, issues=issues)
    worst = min(issues, key=_gravity)
    result.quote(f"{tally} in {files}; {PurePath(worst.path).name}:{worst.line}: {worst.message}")
    if review.left_out:
        result.add(f"{review.left_out} more are left out.")
    return result


def _gravity(issue: ValidationIssue) -> int:
    return _SEVERITIES.index(issue.severity)


def _fit(result: ValidateResult, scratch: Scratch) -> None:
    """Keep the gravest issues that fit a reply, in their order."""
    room = _ISSUE_BYTES
    kept: set[int] = set()
    for issue in sorted(result.issues, key=_gravity):
        room -= len(issue.model_dump_json().encode()) + 1
        if room < 0:
            result.result_path = result.write_whole(scratch, "issues")
            result.add(f"{len(kept)} are listed here, and all in `result_path`.")
            result.issues = [each for each in result.issues if id(each) in kept]
            return
        kept.add(id(issue))


VALIDATE = Tool(
    name="validate",
    title="Check a Pyxel game's source",
    description=(
        "Check a Pyxel game and its imports without running them: syntax, Pyxel names, arguments "
        "and ranges, missing assets and common traps. Call it after each edit."
    ),
    request=ValidateRequest,
    result=ValidateResult,
    handler=validate,
    read_only=True,
)
