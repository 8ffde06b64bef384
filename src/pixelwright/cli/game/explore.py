"""`pixelwright game explore`"""

import sys

from pixelwright.cli.game.run import Several
from pixelwright.cli.options import JsonFlag, absolute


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
    from pixelwright.cli.game.printing import print_search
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
    reply = invoke(command_settings("game"), "explore", arguments, json=json, show=print_search)
    if goal and not reply.to_json()["found"]:
        sys.exit(1)
