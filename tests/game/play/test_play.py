"""`play`: live games, `set` and save states, by fork and by replay."""

import asyncio
import os
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pixelwright.game.contract.requests import PlayRequest
from pixelwright.game.play import live_games as live
from pixelwright.game.play.live_steps import play_game
from pixelwright.game.process.plan import Capture
from pixelwright.game.process.pool import Games
from pixelwright.schema.repair import parse_arguments
from pixelwright.tools.toolbox import Toolbox
from tests.game.engine_support import (
    CASES,
    PATIENT,
    WAYS,
    WITHOUT_FORK,
    Player,
    is_gone,
    needs_fork,
    state,
    values_of,
    write_game,
)
from tests.support import connect, error_of, settings_for, wait_until

COUNTER = "escape_quits.py"
PID = "__import__('os').getpid()"

# Everything that a save state must hold ends up on the screen, or in `trail`.
SETUP = """
    import os, random, time
    g.x, g.trail = 0, 0
    journal = open("journal.txt", "w+")
    source = open(__file__, "rb", buffering=0)
    pyxel.sounds[0].set("c3e3", "p", "5", "n", 20)
"""
UPDATE = """
    g.x += pyxel.btn(pyxel.KEY_RIGHT) + 3 * pyxel.btnp(pyxel.KEY_A, 2, 2) - pyxel.btnr(pyxel.KEY_A)
    if pyxel.btnp(pyxel.KEY_B):
        pyxel.play(0, 0)
        time.sleep(random.random())
        with open("save.txt", "a") as file: file.write("b")
    journal.write("x" * (g.x % 3)); journal.flush()
    pyxel.images[0].pset(random.randrange(32), pyxel.rndi(0, 23), g.x % 16)
    files = [os.path.getsize(name) for name in ("journal.txt", "save.txt") if os.path.exists(name)]
    seen = [time.time(), pyxel.play_pos(0), pyxel.mouse_x, files, source.read(1)]
    seen.append(random.Random().random())
    g.trail = hash((g.trail, g.x, str(seen))) % 10**9
"""
DRAW = "pyxel.blt(0, 0, 0, 0, 0, 32, 24)"
EVERY_FRAME = [state("g.trail", frames="all"), {"kind": "screen_grid", "frames": "all"}]

button = st.sampled_from(["KEY_RIGHT", "KEY_A", "KEY_B"])
events = st.one_of(
    st.fixed_dictionaries({"frame": st.integers(0, 12), "buttons": st.lists(button)}),
    st.fixed_dictionaries({"frame": st.integers(0, 12), "mouse_pos": st.just([3, 4])}),
    st.fixed_dictionaries(
        {"frame": st.integers(0, 12), "tap": button.map(lambda name: [name])},
        optional={"every": st.integers(1, 4)},
    ),
)
stretches = st.fixed_dictionaries(
    {"frames": st.integers(1, 12), "inputs": st.lists(events, min_size=1, max_size=4)},
    optional={
        "set": st.fixed_dictionaries({"g.x": st.integers(0, 99)}),
        "until": st.just("g.x % 7 == 6"),
    },
)


@pytest.fixture(scope="module")
def busy_game(tmp_path_factory):
    return write_game(tmp_path_factory.mktemp("busy"), UPDATE, draw=DRAW, setup=SETUP)


@pytest.fixture(scope="module", params=list(WAYS))
async def live_games(request, anyio_backend):
    games = Games(settings_for(WAYS[request.param]))
    yield (made := live.LiveGames(games))
    await made.aclose()
    await games.aclose()


@settings(max_examples=8)
@given(before=stretches, after=stretches, detour=stretches, seed=st.integers(0, 99))
async def test_a_restored_game_and_its_history_play_the_same(
    live_games, busy_game, before, after, detour, seed
):
    async def play(**arguments):
        request = parse_arguments(PlayRequest, {"timeout": PATIENT, **arguments})
        report = await play_game(request, live_games, None, extra=[ending])
        assert report.result.ok, report.result.summary
        assert "replay_differs" not in [warning.kind for warning in report.result.warnings]
        return report

    ending = Capture(
        "state", end=True, attrs=["g.trail", "frame", "hash(bytes(pyxel.screen.data_ptr()))"]
    )
    game = (await play(script=str(busy_game), random_seed=seed, save="s", **before)).result.game
    first = await play(game=game, snapshots=EVERY_FRAME, **after)
    await play(game=game, restore="s", **detour)
    again = await play(game=game, restore="s", snapshots=EVERY_FRAME, **after)
    assert first.result.snapshots == again.result.snapshots != []

    last = await play(game=game, close=True, **detour)
    async with live_games.games.open(last.history.launch) as session:
        replayed = await session.advance(replace(last.history.plan(), captures=[ending]))
    assert replayed.values(0) == last.outcome.values(-1)
    assert [path.name for path in busy_game.parent.iterdir()] == ["game.py"]


async def test_a_game_moves_only_when_asked(games):
    started = await games.play(script="btn_edges.py", snapshots=[state("n")])
    assert (started["frame"], values_of(started), started["saves"]) == (0, [0], [])
    game = started["game"]
    await games.play(game=game, frames=4, inputs=[{"frame": 2, "buttons": ["KEY_SPACE"]}])
    inputs, snapshots = [{"frame": 5, "buttons": []}], [state("n", frame=0), state("rep", "r")]
    result = await games.play(game=game, frames=6, inputs=inputs, snapshots=snapshots)
    assert (result["frame_count"], result["frame"], result["snapshots"][0]["frame"]) == (6, 10, 4)
    assert values_of(result, 1) == [[2, 7], [9]]
    assert (await games.play(game=game, close=True))["ok"]
    assert "was closed" in (await games.play(game=game))["summary"]


async def test_set_reaches_every_kind_of_place(games):
    changes = {"scene": "PLAY", "hero.x": 9, "inv['gem']": 2, "seen": [7], "body": [[5, 6]]}
    types = "[type(each).__name__ for each in (scene, seen, body, body[0])]"
    result = await games.play(
        script="odd_state.py", set=changes, snapshots=[state(*changes, types)]
    )
    assert values_of(result) == [*changes.values(), ["Scene", "set", "deque", "tuple"]]
    for script, name in (("multi", "score"), ("module_globals.py", "score"), ("flip_loop.py", "x")):
        holding = [{"frame": 0, "buttons": ["KEY_RIGHT"]}]
        step = {"set": {name: 40}, "frames": 2, "inputs": holding, "snapshots": [state(name)]}
        assert values_of(await games.play(script=script, **step)) == [42]


async def test_set_reaches_a_functions_own_variable(games, tmp_path):
    source = """import pyxel
def main():
    pyxel.init(8, 8); x = 0
    while True: x += 1; pyxel.flip()
main()"""
    (script := tmp_path / "a.py").write_text(source, encoding="utf-8")
    result = await games.play(script=script, set={"x": 40}, frames=2, snapshots=[state("x")])
    assert values_of(result) == [42]


async def test_a_misspelt_set_changes_nothing(games):
    game = (await games.play(script="odd_state.py"))["game"]
    result = await games.play(game=game, set={"n": 5, "hero.xx": 1}, frames=3, save="s")
    assert (result["exit_status"], result["frame"], result["saves"]) == ("invalid", 0, [])
    assert "Did you mean `x`?" in result["summary"]
    assert values_of(await games.play(game=game, snapshots=[state("n")])) == [0]
    assert "cannot be assigned" in (await games.play(game=game, set={"n + 1": 5}))["summary"]


@pytest.mark.parametrize("script", ["calls_input.py", "segfault.py", "infinite_loop.py"])
async def test_restore_works_after_a_crash(games_both_ways, script):
    play = games_both_ways.play
    game = (await play(script=script, frames=2, save="safe"))["game"]
    crashed = await play(game=game, frames=9, timeout=0.5 if "loop" in script else PATIENT)
    assert (crashed["ok"], crashed["saves"]) == (False, ["safe"])
    refused = await play(game=game, frames=1)
    assert refused["summary"].startswith("The game is over.")
    assert "safe" in refused["errors"][0]["hint"]
    back = await play(game=game, restore="safe", snapshots=[state("n")], close=True)
    assert (back["ok"], back["frame"], values_of(back)) == (True, 2, [2])


@needs_fork
async def test_a_restore_is_a_fork_unless_the_game_has_threads(games):
    for script, forked in ((COUNTER, True), ("background_thread.py", False)):
        where = state("__import__('os').getppid()", "n")
        first = await games.play(script=script, frames=3, save="s", snapshots=[where])
        again = await games.play(game=first["game"], restore="s", snapshots=[where], close=True)
        assert (values_of(first) == values_of(again), values_of(again)[1]) == (forked, 3)


async def test_old_saves_give_up_their_process_and_still_restore(games, monkeypatch):
    monkeypatch.setattr(live, "FORKED_SAVES", 2)
    monkeypatch.setattr(live, "MOST_SAVES", 4)
    game = (await games.play(script=COUNTER))["game"]
    for name in "abcd":
        await games.play(game=game, frames=1, save=name)
    assert "Reuse a name" in (await games.play(game=game, save="e"))["errors"][0]["hint"]
    for frame, name in ((1, "a"), (4, "d"), (2, "b"), (3, "c")):
        assert values_of(await games.play(game=game, restore=name, snapshots=[state("n")])) == [
            frame
        ]
    assert "no save state `z`" in (await games.play(game=game, restore="z"))["summary"]


async def test_a_replay_that_goes_another_way_says_so(tmp_path):
    async with connect(WITHOUT_FORK) as client:
        play = Player(client).play
        game = (await play(script=write_game(tmp_path), frames=2, save="s"))["game"]
        write_game(tmp_path, draw="pyxel.cls(2)")
        result = await play(game=game, restore="s")
    assert [warning["kind"] for warning in result["warnings"]] == [
        "source_changed",
        "replay_differs",
    ]


async def test_an_idle_game_expires():
    async with connect({"PIXELWRIGHT_GAME_IDLE_SECONDS": 0.05}) as client:
        started = await Player(client).play(script=COUNTER, snapshots=[state(PID)])
        await asyncio.to_thread(wait_until, lambda: is_gone(values_of(started)[0]))
        assert "expired" in (await Player(client).play(game=started["game"]))["summary"]


async def test_games_are_capped_and_belong_to_their_owner(monkeypatch):
    monkeypatch.setattr(live, "GAMES_FOR_EACH_OWNER", 2)
    async with Toolbox(settings_for()) as toolbox:

        async def play(owner, **arguments):
            return (await toolbox.call("play", arguments, owner=owner)).result

        start = {"script": str(CASES / COUNTER)}
        theirs, used, unused = [(await play(owner, **start)).game for owner in ("b", "a", "a")]
        await play("a", game=used)
        await play("a", **start)
        assert "expired" in (await play("a", game=unused)).summary
        assert [(await play("a", game=used)).ok, (await play("b", game=theirs)).ok] == [True, True]
        stranger = await play("b", game=used)
        assert "no live game" in stranger.summary
        assert used not in stranger.errors[0].hint


async def test_calls_on_one_game_take_turns(games):
    game = (await games.play(script=COUNTER))["game"]
    results = await asyncio.gather(*(games.play(game=game, frames=5) for _ in range(6)))
    assert sorted(result["frame"] for result in results) == [5, 10, 15, 20, 25, 30]


async def test_a_game_that_cannot_start_leaves_no_handle(games):
    result = await games.play(script="init_twice.py")
    assert (result["exit_status"], result["game"]) == ("crashed", None)
    for arguments in ({}, {"script": COUNTER, "game": "g"}, {"game": "g", "random_seed": 1}):
        assert "`script`" in error_of(await games.call("play", **arguments))["message"]


async def test_a_restore_by_replay_says_that_it_ran_edited_code(tmp_path):
    script = write_game(tmp_path, setup="g.speed = 1")
    async with connect(WITHOUT_FORK) as client:
        games = Player(client)
        game = (await games.play(script=script, frames=1, save="s"))["game"]
        os.utime(write_game(tmp_path, setup="g.speed = 22"), (0, 0))
        result = await games.play(game=game, restore="s", snapshots=[state("g.speed")])
    [warning] = result["warnings"]
    assert (warning["kind"], values_of(result)) == ("source_changed", [22])
    assert "game.py was edited, and `s` was restored by replaying" in warning["message"]
