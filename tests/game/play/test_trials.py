"""`trials` and `jitter`."""

import json
import random

from hypothesis import given, settings
from hypothesis import strategies as st

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.play.trials import jittered
from tests.game.engine_support import CASES, PICTURE, line_of, state, values_of, write_game
from tests.support import REPO, error_of, fields_of

SOLITAIRE = REPO / "tests" / "game" / "search" / "games" / "solitaire.py"


async def test_deals_are_played_by_a_policy_and_any_one_replays(games):
    request = {
        "policy": str(CASES / "golf_policy.py"),
        "until": "stuck or left == 0",
        "expect": ["left <= 3"],
        "snapshots": [state("left", "stuck")],
    }
    result = await games.run(SOLITAIRE, 500, trials=6, random_seed=1, **request)
    trials, left = result["trials"], result["trials"]["state"]["left"]
    assert result["summary"].startswith("4 of 6 trials passed. Trial 3 (seed 4): Check `left <= 3`")
    assert (result["exit_status"], result["seed"], trials["shown"]) == ("failed", 1, 3)
    assert [(each["seed"], each["values"]["left"]) for each in trials["failed"]] == [(4, 5), (5, 5)]
    assert sum(trials["state"]["stuck"]["counts"].values()) == 6
    failed = await games.run(SOLITAIRE, 500, random_seed=5, **request)
    assert failed["summary"].startswith(trials["failed"][1]["why"])
    best = await games.run(SOLITAIRE, 500, random_seed=1, trial=left["min_trial"], **request)
    assert values_of(best)[0] == left["min"] == 0


async def test_trials_tell_each_way_of_failing_and_show_the_first(games, tmp_path):
    update = """
        if f == 2 and g.lot == 1: raise KeyError("one")
        if f == 3 and g.lot == 2: pyxel.quit()
        g.won = f > 4 and g.lot == 0
        open("save.txt", "x" if f == 0 else "a").close()
    """
    script = write_game(tmp_path, update, setup="import random; g.lot = random.randrange(4)")
    lots = [random.Random(seed).randrange(4) for seed in range(2, 10)]
    assert {*lots} == {0, 1, 2, 3}
    request = {"until": "g.won", "random_seed": 2, "snapshots": [state("g"), PICTURE]}
    reply = await games.call("run", script=script, frames=9, trials=8, **request)
    result = fields_of(reply)
    ends = {1: (2, "KeyError"), 2: (3, "pyxel.quit()"), 3: (8, "never held")}
    failing = [(trial, lot) for trial, lot in enumerate(lots) if lot]
    for failure, (trial, lot) in zip(result["trials"]["failed"], failing, strict=True):
        assert (failure["trial"], failure["frame"]) == (trial, ends[lot][0])
        assert ends[lot][1] in failure["why"]
    assert (values_of(result)[0]["lot"], reply.content[-1].type) == (failing[0][1], "image")
    assert result["errors"][0]["line"] == line_of(script, "KeyError")
    assert result["trials"]["state"]["g.lot"]["mean"] == sum(lots) / 8
    assert not (tmp_path / "save.txt").exists()

    mistaken = await games.run(script, trials=500, call=["nothing()"])
    assert mistaken["exit_status"] == "invalid"
    assert mistaken["trials"]["count"] < 500
    hurried = await games.run(script, 1, trials=10_000, timeout=0.05)
    assert (hurried["exit_status"], hurried["ok"]) == ("timeout", False)
    assert "still to play" in hurried["summary"]
    assert "there are none" in (await games.run(script, trials=2, jitter=1))["summary"]
    assert "needs `random_seed`" in (await games.run(script, trial=2))["summary"]
    assert "needs `trials`" in str(
        error_of(await games.call("run", script=script, frames=1, jitter=1))
    )


async def test_jitter_shows_how_forgiving_a_press_is(games, tmp_path):
    script = write_game(tmp_path, "if pyxel.btnp(pyxel.KEY_A): g.at = f")
    request = {
        "inputs": [{"frame": 10, "tap": ["KEY_A"]}],
        "expect": ["9 <= g.at <= 11"],
        "snapshots": [state("g.at")],
        "random_seed": 7,
    }
    assert (await games.run(script, 20, trials=4, jitter=1, **request))["ok"]
    test = tmp_path / "late.playtest.json"
    result = await games.run(script, 20, trials=8, jitter=3, save_as=str(test), **request)
    trials = result["trials"]
    assert 0 < trials["passed"] < 8
    assert json.loads(test.read_text())["inputs"] == trials["failed"][0]["inputs"]
    failure = trials["failed"][-1]
    assert (failure["seed"], failure["inputs"][0]["frame"]) == (7, failure["values"]["g.at"])
    again = await games.run(script, 20, jitter=3, trial=failure["trial"], **request)
    assert again["summary"] == failure["why"]


@settings(max_examples=100, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, 30), max_size=12), st.integers(0, 6), st.randoms())
def test_jitter_is_bounded_and_keeps_the_order(frames, jitter, lots):
    events = jittered([InputEvent(frame=frame) for frame in frames], jitter, lots)
    pairs = list(zip(frames, (event.frame for event in events), strict=True))
    assert all(new >= 0 and abs(new - old) <= jitter for old, new in pairs)
    assert all((a < b) == (c < d) for a, c in pairs for b, d in pairs)
