"""`run`"""

from pixelwright.game.contract.requests import RunRequest
from pixelwright.game.contract.results import RunResult
from pixelwright.tools.declaration import Call, Reply, Tool


async def run(request: RunRequest, call: Call) -> Reply[RunResult]:
    from pixelwright.game.play.run import run_game
    from pixelwright.tools.game.save_as import played_and_saved
    from pixelwright.tools.game.watch import show_play

    games = call.services.games
    report = await played_and_saved(
        RunResult,
        request,
        games,
        lambda asked, changes: run_game(asked, games, changes=changes, progress=call.progress),
    )
    show_play(report, call, watch=bool(request.watch))
    if report.history and (handover := call.services.handover_for(call.owner)):
        handover.mention(report.result, report.history.launch.script)
    return Reply.of_json(report.result, report.images)


RUN = Tool(
    name="run",
    title="Run a Pyxel game",
    description=(
        "Play a Pyxel game from its start, without a window and far faster than real time, with "
        "scheduled input, and report what happened. A crash or hang is a result with its frame, "
        "line and locals. A good first call: frames 60 and snapshots "
        '[{"kind":"screen_image","frame":"end","inline":true,"scale":3},'
        '{"kind":"state","frame":"end"}].\n'
        "Snapshots taken at `frame` or `frames`: state (attrs), screen_image, screen_grid (palette "
        "indices), text (what pyxel.text drew), draws (which lines drew `bbox`). Of the whole "
        "run: sheet (frames in one picture), trace (changes of attrs), sounds, profile, video "
        "(start_frame, end_frame, output, fps, speed).\n"
        "attrs, until, expect and invariants are Python expressions over the App's attributes, the "
        "game's variables and modules, pyxel, frame, screen_text and visible_text (what can be "
        "read): `player.x > 100`, `len(enemies)`, `'GAME OVER' in visible_text`.\n"
        "A `policy` file's act(game) is called before each frame, reads any such name as "
        "game.NAME, and returns (or yields) one input event without `frame`, or None. "
        "`trials` counts the plays in which the checks hold and `until` is met, and gives the "
        "spread of the state attrs.\n"
        "Clocks and sound follow game time; the same seed and input give the same frames. Use "
        "`play` to go step by step."
    ),
    request=RunRequest,
    result=RunResult,
    handler=run,
    returns_pictures=True,
)
