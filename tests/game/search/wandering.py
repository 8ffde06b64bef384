"""A command for a worker: play a route as a search would, straying and going back at each move.

`test_restoring.py` puts it into the worker, so it has only the standard library to import.
"""

import random


def wander(game, request):
    search = game.program.import_ours
    engine = search("search.engine").SearchEngine(game.simulator, request)
    wire, simulator, chance = search("search.wire"), game.simulator, random.Random(1)
    route, moments = wire.route_of(request["route"]), [simulator.root]
    channel, game.channel = game.channel, None
    simulator.always_draws, simulator.watchdog.due = True, float("inf")
    for move in route:
        here = moments[-1]
        yield from simulator.keep(here)
        for start in (here, chance.choice(moments)):
            astray = yield from simulator.play(start, chance.choice(route))
            engine.observer.look(astray)
        moments.append((yield from simulator.play(here, move)))
    game.channel = channel
    return {"new_runs": simulator.runs, "stops": [each.stop for each in moments if each.stop]}
