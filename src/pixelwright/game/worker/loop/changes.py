"""`set` and `call`: changing the game between two frames."""

import os
import traceback

from ..inspect.expressions import FILENAME, assign
from ..inspect.statements import Statements
from ..inspect.values import clean_text
from ..wire import Json
from .game import Game


def make_changes(game: Game, changes: list[Json]) -> Json | None:
    """In order. If one fails, gives the stretch's result, with every `set` undone."""
    undo = []
    sources = [change["source"] for change in changes if "source" in change]
    statements = Statements(sources, game.scope)
    for change in changes:
        try:
            if "source" in change:
                # In case it ends the process.
                game.send("calling", source=change["source"])
                statements.run(change["source"])
                game.send("calling", source=None)
            else:
                undo.append(assign(change["target"], change["value"], game.scope))
        except BaseException as error:
            for step in reversed(undo):
                step()
            if "source" in change:
                return {"stopped": "call", "fault": _fault_of(game, change["source"], error)}
            why = game.expression(change["target"]).why_not(error)
            return {"stopped": "set", "problem": f"set `{change['target']}`: {why}"}
    return None


def _fault_of(game: Game, source: str, error: BaseException) -> Json:
    """At the game's line if it got that far, and otherwise at the statement's own."""
    places = [(f.f_code.co_filename, line) for f, line in traceback.walk_tb(error.__traceback__)]
    lines = source.split("\n")
    line = next((line for path, line in places if path == FILENAME and line <= len(lines)), 1)
    quoted = f"call `{clean_text(lines[line - 1].strip(), 100)}`"
    if any(game.program.owns(path) for path, _ in places):
        fault = game.faults.of_exception(error)
        place = f"{os.path.basename(fault['path'])}:{fault['line']}"
        message = f"{quoted} failed at {place}: {fault['message'].rstrip('.')}."
    else:
        fault = {"line": line}
        message = f"{quoted} failed: {game.expression('None').why_not(error)}"
    return {**fault, "phase": "validation", "message": message, "frame": game.frame}
