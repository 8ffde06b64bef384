"""`playtest`"""

from pixelwright.game.suite.contract import PlaytestRequest, PlaytestResult
from pixelwright.tools.declaration import Call, Reply, Tool


async def playtest(request: PlaytestRequest, call: Call) -> Reply[PlaytestResult]:
    from pixelwright.game.suite.answer import answer_playtests

    result, pictures = await answer_playtests(request, call.services.games, call.progress)
    return Reply.of_json(result, pictures)


PLAYTEST = Tool(
    name="playtest",
    title="Run or repair playtests",
    description=(
        "Replay the *.playtest.json tests that `save_as` wrote; do so after each edit. action "
        "update renews golden pictures. repair finds new input for tests that an edit has made "
        "stale, never loosening a check; one that it cannot mend may mean a broken level. A "
        "playtest also serves as `script`."
    ),
    request=PlaytestRequest,
    result=PlaytestResult,
    handler=playtest,
    returns_pictures=True,
)
