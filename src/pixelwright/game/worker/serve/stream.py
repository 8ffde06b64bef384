"""The command behind the studio: play recorded input, and show frames as they are played."""

import zlib
from contextlib import suppress

import pyxel

from ..inspect.expressions import Expression
from ..inspect.values import to_tree
from ..isolation.clock import real_seconds
from ..loop.changes import make_changes
from ..loop.game import Game, GameOver, Steps
from ..loop.schedule import Schedule
from ..wire import Json
from .sound import sounding

_BUTTONS = {
    code: name
    for name, code in vars(pyxel).items()
    if name.startswith("KEY_") or (name.isupper() and "_BUTTON_" in name)
}


def play(game: Game, request: Json) -> Steps[Json]:
    """Play until `stop` frames are complete or `seconds` have passed, and at least one if any.

    Frames count from the game's start. A `shot` is sent at `stop` or where the game ends, or with
    `every` after each frame.
    """
    expressions = [game.expression(source) for source in request["attrs"]]
    schedule, stop, problem = Schedule(request["inputs"]), request["stop"], None
    changes: dict[int, list[Json]] = {}
    for change in request["changes"]:
        changes.setdefault(change["frame"], []).append(change)
    until = real_seconds() + request["seconds"]
    try:
        if 0 in changes:
            yield from game.load()
        while game.frame < stop and not game.ending:
            if request["every"] and game.frame:
                _send_shot(game, expressions, sound=False)
            if game.frame in changes and (failed := make_changes(game, changes[game.frame])):
                problem = failed.get("problem") or failed["fault"]["message"]
            yield schedule.at(game.frame)
            if real_seconds() > until:
                break
    except GameOver:
        pass
    if request["every"] or game.ending or game.frame >= stop:
        _send_shot(game, expressions, sound=request["sound"])
    controls = game.controls
    reads = [_BUTTONS[code] for code in sorted(controls.polled) if code in _BUTTONS]
    reads += sorted(controls.polled_variables)
    if game.display.cursor_visible or {pyxel.MOUSE_POS_X, pyxel.MOUSE_POS_Y} & controls.polled_axes:
        reads.append("mouse_x")
    return {"reads": reads, "problem": problem, "loaded": game.loaded}


def sources(game: Game, request: Json) -> list[str]:
    """The game's own modules. An app's are copies, and are left out."""
    game.program.note_sources()
    return [path for path in game.program.versions if game.program.shown(path) == path]


def _send_shot(game: Game, expressions: list[Expression], *, sound: bool) -> None:
    values = {}
    for expression in expressions:
        with suppress(BaseException):
            values[expression.source] = to_tree(expression.evaluate(), nodes=40, text=200)
    screen = game.display.capture()
    game.send(
        "shot",
        zlib.compress(screen.pixels, 1),
        # The frame that ended the game is one of its frames.
        frame=game.frame - (game.ending is None),
        size=[screen.width, screen.height],
        palette="".join(f"{color & 0xFFFFFF:06x}" for color in screen.palette[:256]),
        held=[_BUTTONS[code] for code in game.controls.down() if code in _BUTTONS],
        values=values,
        sound=sounding(game) if sound and not game.ending else None,
    )
