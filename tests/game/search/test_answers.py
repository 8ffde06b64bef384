"""Small games whose right answers are known: proofs, shortest routes, soft-locks and misses."""

import pytest

from tests.support import REPO, fields_of, pictures_of

pytestmark = pytest.mark.slow

KEEP = REPO / "examples" / "games" / "keep.py"


@pytest.mark.parametrize(
    ("script", "goal"),
    [
        ("lights.py", "scene == 'clear'"),
        ("patient_door.py", "inside"),
        ("precision.py", "won"),
        ("sokoban3.py", "won"),
    ],
)
async def test_a_winnable_game_is_won(explorer, script, goal):
    assert (await explorer.solves(script, goal))["verdict"] == "reached"


async def test_cards_are_dragged_and_a_crash_is_found_on_the_way(explorer):
    result = await explorer.solves("solitaire.py", "left <= 24", random_seed=3)
    assert ["pop from empty list" in each["message"] for each in result["findings"]] == [True]


async def test_an_unwinnable_level_is_proved_so(explorer):
    result = await explorer.explore("unwinnable.py", goal="won")
    assert (result["verdict"], result["found"]) == ("impossible", False)
    assert result["proof"]["states"] == 1213
    assert all(word in result["proof"]["covers"] for word in ("Seed 1", "KEY_LEFT", "waiting"))


async def test_the_dungeons_shortest_route_and_nearest_soft_lock(explorer):
    result = await explorer.solves("dungeon.py", "escaped", shortest=True, soft_locks=True)
    assert (result["proof"]["shortest"], result["proof"]["moves"]) == (True, 40)
    [lock] = result["findings"]
    assert (lock["kind"], lock["proved"], lock["frames"]) == ("soft_lock", True, 11)
    assert "362 states" in lock["message"]


async def test_a_pit_with_a_floor_is_a_soft_lock(explorer):
    result = await explorer.solves("pit.py", "x >= 300", soft_locks=True, map=["x", "y"])
    [lock] = result["findings"]
    stuck = await explorer.replay("pit.py", result, lock, expect=["180 < x < 204 and y > 60"])
    assert (lock["kind"], stuck["ok"]) == ("soft_lock", True)


async def test_a_missed_number_comes_with_the_best_one_and_its_route(explorer):
    result = await explorer.explore("missed_goal_no_best.py", goal="berries >= 10")
    assert (result["verdict"], result["best"]) == ("impossible", 3)
    replayed = await explorer.replay("missed_goal_no_best.py", result, expect=["berries == 3"])
    assert replayed["ok"]


async def test_a_best_route_that_shortening_betters_is_kept(explorer):
    result = await explorer.explore("maximize_route_dropped.py", maximize="score", budget=10_000)
    expect = [f"score == {result['best']} > 0"]
    assert (await explorer.replay("maximize_route_dropped.py", result, expect=expect))["ok"]


async def test_a_slow_frame_hides_no_crash(explorer):
    result = await explorer.explore("slow_level_hides_crash.py", budget=100)
    assert [each["kind"] for each in result["findings"]] == ["crash"]


async def test_lines_run_on_import_are_no_coverage(explorer):
    result = await explorer.explore("title_coverage.py", buttons=["KEY_A"], budget=600)
    assert (result["coverage"]["lines_run"], result["coverage"]["lines"]) == (3, 7)


async def test_too_little_searched_is_a_warning(explorer):
    result = await explorer.explore("too_few_frames_still_ok.py", budget=2)
    assert [each["kind"] for each in result["warnings"]] == ["too_little_searched"]
    assert "too few" in result["summary"]


async def test_a_jump_that_is_too_wide_is_named_and_mapped(explorer):
    request = {"script": str(KEEP), "args": ["wide"], "goal": "level == 1"}
    limits = {"random_seed": 1, "budget": 40_000, "seconds": 600}
    reply = await explorer.client.call_tool("explore", request | limits)
    result = fields_of(reply)
    assert result["summary"].startswith("`has_key` was never true.")
    assert "farthest was lost at `player.x` = 3" in result["summary"]
    # The gap is from 296 to 336.
    assert 296 < result["reached"]["player.x"][1] < 336
    assert (result["verdict"], len(pictures_of(reply)), "sheet" in result) == ("unknown", 1, False)
