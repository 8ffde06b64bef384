"""`pixelwright game explore`"""

import json as json_module
import sys
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from pixelwright.cli.options import JsonFlag, absolute

if TYPE_CHECKING:
    from pixelwright.game.search.contract import ExploreResult
    from pixelwright.tools.declaration import Reply

Several = Annotated[list[str] | None, Parameter(negative=())]


def explore(
    script: str,
    /,
    *args: str,
    goal: str | None = None,
    maximize: str | None = None,
    avoid: str | None = None,
    invariant: Several = None,
    button: Several = None,
    seconds: float = 20,
    seed: int | None = None,
    python: str | None = None,
    save_as: str | None = None,
    json: JsonFlag = False,
) -> None:
    """Search for input that reaches a goal, or that crashes, hangs or breaks a game.

    Exits with status 1 if it finds a fault, or does not reach the goal.

    Parameters
    ----------
    script
        A .py file, a .pyxapp or a package's folder.
    args
        The game's own arguments, after --.
    goal
        An expression to make true, such as "player.x >= 2000".
    maximize
        A number that measures progress.
    avoid
        Abandon any line of play where this holds.
    invariant
        An expression to try to break.
    button
        Use only the buttons given, such as right or KEY_RIGHT.
    seconds
        How long to search.
    seed
        The game's random seed.
    python
        The game's own interpreter.
    save_as
        Keep the route, or else the first fault, as a *.playtest.json file.
    """
    from pixelwright.cli.invoke import command_settings, invoke
    from pixelwright.game.play.validation import button_for

    arguments = {
        "script": absolute(script),
        "args": list(args),
        "goal": goal,
        "maximize": maximize,
        "avoid": avoid,
        "invariants": invariant,
        "buttons": button and [button_for(name) or name for name in button],
        "seconds": seconds,
        "random_seed": seed,
        "python": python,
        "save_as": save_as and absolute(save_as),
    }
    reply = invoke(command_settings("game"), "explore", arguments, json=json, show=_print)
    if goal and not reply.to_json()["found"]:
        sys.exit(1)


def _print(reply: "Reply[ExploreResult]") -> None:
    from pixelwright.cli.output import say

    result = reply.result
    lines = [result.summary]
    for fault in result.errors:
        lines += [detail.rstrip("\n") for detail in (fault.traceback, fault.hint) if detail]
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
    say("\n".join(lines))


def _replay(result: "ExploreResult", inputs: object, frames: int | None) -> str:
    import shlex

    events = shlex.quote(json_module.dumps(inputs, separators=(",", ":")))
    return f"Replay with `game run` and: --seed {result.seed} --frames {frames} --inputs {events}"
