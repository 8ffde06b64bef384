"""Goals are reached in games of many kinds, and `run` replays each route."""

import json
from pathlib import Path

import pytest

from tests.game.engine_support import EXAMPLES, WITHOUT_FORK, write_game
from tests.game.search.searching import GAMES, Explorer
from tests.support import connect, error_of, pictures_of


@pytest.mark.parametrize(
    ("script", "goal"),
    [
        ("clicks.py", "'DONE' in screen_text"),
        ("dials.py", "'OPEN' in screen_text"),
        ("dig.py", "'FREE' in screen_text"),
        ("flappy.py", "score >= 4"),
        ("gadgets.py", "stage == 3"),
        ("lock.py", "'OPEN' in screen_text"),
        ("quest/main.py", "'crown' in Hero.bag"),
        ("sokoban.py", "solved"),
    ],
)
@pytest.mark.slow
async def test_a_goal_alone_is_enough(explorer, script, goal):
    await explorer.solves(script, goal)


async def test_it_passes_a_title_screen_a_switch_and_a_gate(explorer):
    result = await explorer.solves("gate.py", "scene == 'won'")
    assert {"KEY_RETURN", "KEY_LEFT", "KEY_RIGHT", "KEY_UP", "KEY_DOWN"} <= set(result["buttons"])
    assert result["coverage"]["never_entered"] == ["App.cheat (gate.py:73)"]
    assert 0.9 < result["coverage"]["share"] < 1


@pytest.mark.parametrize(
    ("script", "goal"),
    [("09_shooter.py", "score >= 100"), ("apps/mega_wing.pyxapp", "score >= 20")],
)
async def test_it_starts_and_scores_in_bundled_games(explorer, script, goal):
    await explorer.solves(EXAMPLES / script, goal)


async def test_maximize_alone_gives_the_best_route(explorer, tmp_path):
    script = write_game(tmp_path, "g.x = min(40, g.x + pyxel.btn(pyxel.KEY_D))", setup="g.x = 0")
    result = await explorer.explore(script, maximize="g.x", budget=2000)
    assert result["best"] == 40
    assert (await explorer.replay(script, result, expect=["g.x == 40"]))["ok"]


TWO_ROADS = """
    g.x += pyxel.btnp(pyxel.KEY_A) + 5 * pyxel.btnp(pyxel.KEY_B)
    g.hurt = g.hurt or pyxel.btnp(pyxel.KEY_B)
"""


@pytest.mark.parametrize("limit", [{"avoid": "g.hurt"}, {"buttons": ["KEY_A"]}], ids=str)
async def test_avoid_and_buttons_close_the_short_road(explorer, limit, tmp_path):
    script = write_game(tmp_path, TWO_ROADS, setup="g.x, g.hurt = 0, False")
    result = await explorer.solves(script, "g.x >= 5", **limit)
    assert (await explorer.replay(script, result, invariants=["not g.hurt"]))["ok"]


async def test_an_unreachable_goal_is_not_found_and_nothing_is_saved(explorer, tmp_path):
    path = tmp_path / "never.playtest.json"
    result = await explorer.explore("faulty.py", goal="x == 10", budget=1000, save_as=str(path))
    assert (result["ok"], result["found"], result["verdict"]) == (True, False, "unknown")
    assert "not reached in 1,000 frames" in result["summary"]
    assert not path.exists()


async def test_a_misspelt_name_ends_the_search_with_the_right_one(explorer):
    result = await explorer.explore("gate.py", goal="opend")
    assert (result["ok"], result["found"]) == (False, False)
    assert "`opened`" in result["summary"]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"goal": "x >"}, "goal"),
        ({"buttons": ["KEY_RIHGT"]}, "KEY_RIGHT"),
        ({"goal": "x == 9", "waypoints": ["x == 1", "x ="]}, "waypoints"),
        ({"goal": "x == 9", "waypoints": ["itmes"]}, "`items`"),
        ({"map": ["x", "why"]}, "map"),
        ({"moves": [[{"frame": 0, "tap": ["KEY_RIHGT"]}]]}, "moves[0]"),
        ({"moves": [[{"frame": 0, "tap": ["KEY_A"], "every": 2}]]}, "`times`"),
    ],
)
async def test_a_bad_request_names_the_field_or_the_remedy(explorer, arguments, said):
    result = await explorer.explore("faulty.py", **arguments)
    assert result["errors"][0]["phase"] == "validation"
    assert said in result["summary"]


async def test_it_needs_one_game(explorer):
    assert "exactly one" in error_of(await explorer.client.call_tool("explore", {}))["message"]


async def test_a_hunts_reply_has_a_contact_sheet(explorer):
    request = {"script": str(GAMES / "faulty.py"), "budget": 100}
    assert len(pictures_of(await explorer.client.call_tool("explore", request))) == 1


async def test_from_a_live_game_the_route_continues_it_and_leaves_it_alone(explorer):
    held = [{"frame": 0, "buttons": ["KEY_LEFT"]}]
    live = await explorer.play(script=GAMES / "faulty.py", frames=5, inputs=held, set={"x": 6})
    result = await explorer.explore(game=live["game"], goal="x == 9")
    onward = await explorer.play(
        game=live["game"], expect=["x == 9"], close=True, **result["from_here"]
    )
    assert onward["ok"], onward["summary"]
    assert onward["frame"] == 5 + result["from_here"]["frames"]


async def test_the_route_is_saved_as_a_playtest(explorer, tmp_path):
    path = tmp_path / "nine.playtest.json"
    result = await explorer.explore("faulty.py", goal="x == 9", avoid="x < 0", save_as=str(path))
    saved = json.loads(path.read_bytes())
    assert (saved["expect"], saved["frames"]) == (["x == 9"], result["frames"])
    assert saved["invariants"] == ["not (x < 0)"]


@pytest.mark.parametrize("goal", ["frame >= 90 and g.x == 2", "pyxel.frame_count == 90 + g.x"])
async def test_a_goal_may_ask_for_a_later_frame(explorer, goal, tmp_path):
    setup = "g.x = 0\ndef sprite(frame):\n    return frame"
    script = write_game(tmp_path, "g.x = min(2, g.x + pyxel.btnp(pyxel.KEY_D))", setup=setup)
    assert (await explorer.solves(script, goal))["frames"] > 90


async def test_waypoints_are_passed_in_order(explorer):
    result = await explorer.solves("faulty.py", "x == 1", waypoints=["x == 4", "x == 0"])
    values = await explorer.replay("faulty.py", result, until="x == 4")
    assert values["until_met"]
    missed = await explorer.explore("faulty.py", goal="x == 1", waypoints=["x == 12"], budget=600)
    assert missed["summary"].startswith("Waypoint 1, `x == 12`, was never met.")


async def test_only_the_callers_moves_are_tried(explorer, tmp_path):
    script = write_game(tmp_path, "g.x = min(9, g.x + pyxel.btn(pyxel.KEY_D))", setup="g.x = 0")
    stride = [{"frame": 0, "buttons": ["KEY_D"]}, {"frame": 3, "buttons": []}]
    result = await explorer.solves(script, "g.x == 9", moves=[stride], shortest=True)
    assert result["proof"]["moves"] == 3


async def test_a_seed_and_a_budget_give_one_result_with_fork_and_without(explorer):
    question = {"maximize": "score", "budget": 4000, "random_seed": 5}
    script = EXAMPLES / "09_shooter.py"
    async with connect(WITHOUT_FORK) as client:
        results = [await each.explore(script, **question) for each in (explorer, Explorer(client))]
    for result in results:
        pictures = [
            Path(result.pop(name)).read_bytes() for name in ("sheet", "map") if name in result
        ]
        result.update(elapsed_seconds=0, pictures=pictures)
    assert results[0] == results[1]
    assert results[0]["best"] > 0
    assert results[0]["pictures"]
