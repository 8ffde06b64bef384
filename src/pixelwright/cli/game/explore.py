"""`pixelwright game explore`"""

import sys
from pathlib import Path

from pixelwright.cli.game.run import Several
from pixelwright.cli.options import JsonFlag, absolute, json_argument
from pixelwright.cli.output import say
from pixelwright.files import check_replaceable, write_output


def explore(
    script: str,
    /,
    *args: str,
    goal: str | None = None,
    maximize: str | None = None,
    avoid: str | None = None,
    invariant: Several = None,
    button: Several = None,
    waypoint: Several = None,
    move: Several = None,
    shortest: bool = False,
    soft_locks: bool = False,
    map: tuple[str, str] | None = None,
    save_map: str | None = None,
    seconds: float = 20,
    budget: int | None = None,
    seed: int | None = None,
    python: str | None = None,
    files: str | None = None,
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
    waypoint
        An expression to make true on the way to the goal. Several are taken in order.
    move
        Try only the moves given. Each is a JSON list of input events, or a file that holds one.
    shortest
        Find the route with the fewest moves, in a game that waits for the player.
    soft_locks
        Also look for places from which the goal can no longer be reached.
    map
        The two expressions that the map plots, such as player.x player.y.
    save_map
        Write the map to this PNG file.
    seconds
        How long to search.
    budget
        How many frames to simulate. With --seed, the result is the same on any machine.
    seed
        The game's random seed.
    python
        The game's own interpreter.
    files
        The game's save files, as JSON of the form {path: text} or a file that holds it.
    save_as
        Keep the route, or else the first fault, as a *.playtest.json file.
    """
    from pixelwright.cli.game.printing import print_search
    from pixelwright.cli.invoke import command_settings, invoke
    from pixelwright.game.play.validation import button_for
    from pixelwright.game.search.contract import ExploreResult
    from pixelwright.tools.declaration import Reply

    map_path = Path(absolute(save_map)) if save_map else None
    if map_path:
        check_replaceable(map_path, "png")

    def keep_map(reply: Reply[ExploreResult]) -> None:
        result = reply.result
        if map_path and result.map:
            write_output(map_path, Path(result.map).read_bytes(), "png")
            result.map = str(map_path)
        elif map_path and not result.errors:
            say("No map was drawn. Name the player's position with --map X Y.", sys.stderr)

    arguments = {
        "script": absolute(script),
        "args": list(args),
        "goal": goal,
        "maximize": maximize,
        "avoid": avoid,
        "invariants": invariant,
        "buttons": button and [button_for(name) or name for name in button],
        "waypoints": waypoint,
        "moves": move and [json_argument(each, "--move") for each in move],
        "shortest": shortest or None,
        "soft_locks": soft_locks or None,
        "map": map and list(map),
        "seconds": seconds,
        "budget": budget,
        "random_seed": seed,
        "python": python,
        "files": files and json_argument(files, "--files"),
        "save_as": save_as and absolute(save_as),
    }
    settings = command_settings("game")
    reply = invoke(settings, "explore", arguments, json=json, show=print_search, first=keep_map)
    if goal and not reply.to_json()["found"]:
        sys.exit(1)
