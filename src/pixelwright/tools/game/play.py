"""`play`"""

from functools import partial

from pixelwright.game.contract.requests import PlayRequest
from pixelwright.game.contract.results import PlayResult
from pixelwright.tools.declaration import Call, Reply, Tool


async def play(request: PlayRequest, call: Call) -> Reply[PlayResult]:
    from pixelwright.game.play.live_steps import play_game
    from pixelwright.tools.game.save_as import played_and_saved
    from pixelwright.tools.game.watch import show_play

    live = call.services.live_games
    steps = partial(
        played_and_saved,
        PlayResult,
        request,
        live.games,
        lambda asked, changes: play_game(
            asked, live, call.owner, changes=changes, progress=call.progress
        ),
    )
    handover = call.services.handover_for(call.owner)
    report = await (handover.play(request, steps) if handover else steps())
    show_play(report, call, watch=bool(request.watch))
    return Reply.of_json(report.result, report.images)


PLAY = Tool(
    name="play",
    title="Play a live Pyxel game",
    description=(
        "Keep a Pyxel game alive between calls; its time moves only when asked. Start with "
        "`script`, then pass the returned `game`. Each call does, in order: restore, reload, set, "
        "call, frames (inputs, policy, snapshots and expressions as in `run`), save, save_as, "
        "close. Frames in the request count from this call, and in the result from the game's "
        "start. Buttons stay held between calls. Save before a risk: restore works even after a "
        "crash. After an edit, reload tells from which frame play differs. The game's "
        "files are not kept unless keep_files is true."
    ),
    request=PlayRequest,
    result=PlayResult,
    handler=play,
    returns_pictures=True,
)
