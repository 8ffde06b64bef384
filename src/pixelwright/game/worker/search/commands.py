"""What the server asks of a process that searches."""

import gc
import math
import os
import re
from itertools import islice
from pathlib import Path

from ..isolation.clock import real_seconds
from ..loop.game import Game, Steps
from ..wire import Json
from .engine import SearchEngine
from .play.simulator import Simulator
from .report import report

_TELL_EVERY_SECONDS = 0.4
_MOST_FILES = 300


def prepare(game: Game, request: Json) -> str:
    """Before the script runs. Gives the path of the journal."""
    simulator = vars(game)["simulator"] = Simulator(game)
    # Prints from thousands of tries would only keep the server busy.
    with open(os.devnull, "wb") as nothing:
        for descriptor in (1, 2):
            os.dup2(nothing.fileno(), descriptor)
    return simulator.journal.path


def search(game: Game, request: Json) -> Steps[Json]:
    """From where the game stands. It uses this process up."""
    simulator: Simulator = vars(game)["simulator"]
    channel, told = game.channel, real_seconds()
    engine = SearchEngine(simulator, request)
    if misspelt := _misspelt(engine):
        return {"misspelt": misspelt}

    def tell() -> None:
        nonlocal told
        if channel and real_seconds() > told + _TELL_EVERY_SECONDS:
            told, judge = real_seconds(), engine.judge
            states = max(len(engine.exact.states), len(engine.guided.frontier.kept))
            faults = len(judge.faults("crash", "hang", "invariant"))
            best = judge.best if judge.measured else None
            fields = {"frames": simulator.frames, "states": states, "best": best, "faults": faults}
            channel.send({"event": "progress", **fields})

    # The endings and warnings of single tries are not the server's business.
    game.channel, simulator.on_alarm = None, tell
    simulator.budget = request["budget"] or math.inf
    # The collector would go through the whole tree of play again and again.
    gc.freeze()
    gc.set_threshold(20_000, 10, 200)
    simulator.watchdog.start(request["seconds"])
    try:
        yield from engine.run()
        return (yield from report(engine))
    finally:
        simulator.watchdog.stop()
        game.channel = channel


def _misspelt(engine: SearchEngine) -> dict[str, str]:
    """The expressions with a name that is nowhere in the game's source, and why each fails."""
    game = engine.simulator.game
    problems = engine.judge.problems(now=True)
    for source in engine.question["map"]:
        try:
            game.expression(source).evaluate()
        except Exception as error:
            name = error.name if isinstance(error, NameError | AttributeError) else None
            problems[source] = (game.expression(source).why_not(error), name)
    known = engine.simulator.files.identifiers
    missing = {
        each: (why, name) for each, (why, name) in problems.items() if name and name not in known
    }
    if not missing or known & {"setattr", "__dict__", "globals", "__getattr__"}:
        return {}
    # It may be in a module that is imported later.
    for path in islice(Path(game.program.folder).glob("**/*.py"), _MOST_FILES):
        if game.program.owns(str(path)) and path.stem in known:
            known = known | set(re.findall(r"\w+", path.read_text("utf-8", "replace")))
    return {source: why for source, (why, name) in missing.items() if name not in known}
