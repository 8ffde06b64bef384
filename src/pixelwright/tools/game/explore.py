"""`explore`"""

from contextlib import suppress

from pixelwright.game.contract.results import GameFailure
from pixelwright.game.search.contract import ExploreRequest, ExploreResult
from pixelwright.tools.declaration import Call, Reply, Tool


async def explore(request: ExploreRequest, call: Call) -> Reply[ExploreResult]:
    from pixelwright.game.search.explore import explore_game
    from pixelwright.tools.game.watch import show_search

    if request.game and (handover := call.services.handover_for(call.owner)):
        # If that fails, the search says why.
        with suppress(GameFailure):
            await handover.take_up(request.game)
    answer = await explore_game(request, call.services.live_games, call.owner, call.progress)
    if request.watch:
        show_search(answer, call)
    return Reply.of_json(answer.result, answer.images)


EXPLORE = Tool(
    name="explore",
    title="Search a Pyxel game for a route or a fault",
    description=(
        "Let the tool play a Pyxel game: can this level be finished, can this game be crashed? "
        "Use it instead of guessing input. It learns the controls, passes title screens and tries "
        "new states until `goal` holds or `seconds` pass; `maximize` speeds up long levels. "
        "Crashes and hangs are always hunted. Expressions are as in `run`: goal `player.x >= "
        "2000`, maximize `player.x`, avoid `lives < 3`. Returns short, verified `inputs`, `frames` "
        "and `seed` for `run` (from a live game also `from_here`, for `play`), findings and a map. "
        "`verdict` is reached, impossible (proved) or unknown."
    ),
    request=ExploreRequest,
    result=ExploreResult,
    handler=explore,
    returns_pictures=True,
)
