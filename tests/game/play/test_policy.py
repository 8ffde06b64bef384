"""`policy`: code that chooses the input."""

import json
import textwrap

from hypothesis import given, settings
from hypothesis import strategies as st

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.play.validation import check_inputs
from pixelwright.game.worker.loop.policy.events import Nonsense, to_event
from tests.game.engine_support import state, values_of, write_game
from tests.support import settings_for

SETUP = """
    import random, time
    g.x, g.trail = 0, []
    def where(): return g.x
    def broken(): return 1 / 0
"""
UPDATE = """
    g.x += pyxel.btn(pyxel.KEY_RIGHT) + 10 * pyxel.btnp(pyxel.KEY_A)
    g.trail.append([random.random(), pyxel.rndi(0, 999), random.Random().random(), time.time()])
"""
SEEN = [state("g.x", "g.trail", "pyxel.mouse_x")]


def write_policy(folder, source):
    (folder / "bot.py").write_text(textwrap.dedent(source).lstrip("\n"))
    return str(folder / "bot.py")


async def test_a_policy_leaves_the_game_alone_and_is_saved_as_plain_input(games, tmp_path):
    script = write_game(tmp_path, UPDATE, setup=SETUP)
    (tmp_path / "tactics.py").write_text("GOAL = 25")
    source = """
        import random, time, pyxel, tactics
        random.seed()
        def act(game):
            time.sleep(0.1)
            print(game.frame, pyxel.rndi(0, 9), random.Random().random())
            if random.random() < 0.2:
                return {"tap": pyxel.KEY_A, "mouse_pos": (game.frame + 0.6, 2)}
            return {"buttons": ["KEY_RIGHT"] * (game.where() < tactics.GOAL)}
    """
    request = {"policy": write_policy(tmp_path, source), "random_seed": 3, "snapshots": SEEN}
    test = tmp_path / "bot.playtest.json"
    first = await games.run(script, 40, save_as=str(test), **request)
    assert first["summary"].endswith("It passes."), first
    assert [line.split()[0] for line in first["log"].splitlines()] == [*map(str, range(40))]
    assert (await games.run(script, 40, **request))["log"] == first["log"]
    inputs = json.loads(test.read_text())["inputs"]
    assert [event["buttons"] for event in inputs if "buttons" in event] == [["KEY_RIGHT"], []]
    plain = await games.run(script, 40, inputs=inputs, random_seed=3, snapshots=SEEN)
    assert values_of(plain) == values_of(first)
    assert values_of(first)[0] >= 25
    assert not first["warnings"]

    cheat = write_policy(tmp_path, "def act(game): game.g.x = 99")
    [warning] = (await games.run(script, policy=cheat))["warnings"]
    assert (warning["kind"], "(`g`)" in warning["message"]) == ("policy_changes_game", True)


async def test_a_faulty_policy_names_its_line_and_the_game_goes_on(games_both_ways, tmp_path):
    play = games_both_ways.play
    script = write_game(tmp_path, UPDATE, setup=SETUP)
    game, frame = (await play(script=script, frames=1))["game"], 1
    start = "def act(game):\n    yield {'tap': ['KEY_A']}\n    yield\n    "
    for source, played, line, words in [
        (start + "[][0]", 2, 4, "IndexError"),
        (start + "game.broken()", 2, 4, "ZeroDivisionError"),
        (start + "game.gg", 2, 4, "Did you mean `g`"),
        (start + "game.g = 1", 2, 4, "only reads"),
        (start + "yield {'tap': ['KEY_RIHGT']}", 2, 4, "Did you mean `KEY_RIGHT`?"),
        ("def act(game):\n    while True: pass", 0, 2, "hung"),
        (start + "__import__('ctypes').string_at(0)", 2, 4, "The game process died"),
        ("def act(game):\n    if game.frame:\n        return 7\n    return {}", 0, 3, "gave 7."),
        ("def act(game):\n    return {'frame': 1}", 0, 2, "Leave out `frame`"),
        ("\nimport no_such_module", 0, 2, "ModuleNotFoundError"),
        ("def act(game):\n    return )", 0, 2, "is not Python"),
        ("def play(game): pass", 0, None, "should define `act(game)`"),
    ]:
        (policy := tmp_path / "bot.py").write_text(source)
        timeout = 0.3 if words == "hung" else 60
        result = await play(game=game, policy=str(policy), frames=5, timeout=timeout)
        [error], frame = result["errors"], frame + played
        assert (error["path"], error.get("line"), result["frame"]) == (str(policy), line, frame)
        assert result["exit_status"] == ("timeout" if words == "hung" else "invalid")
        assert words in result["summary"]
    # A generator that ends gives no more input.
    policy.write_text(start + "return")
    assert values_of(await play(game=game, policy=str(policy), frames=5, snapshots=SEEN))[0] == 70
    assert (await play(game=game, reload=True, close=True))["reloaded"]["same"]


PARTS = st.one_of(
    st.sampled_from(["KEY_A", "MOUSE_BUTTON_LEFT", "GAMEPAD1_AXIS_LEFTX", "", "\ud800", None]),
    st.integers(-2, 99) | st.floats() | st.booleans(),
)
VALUES = PARTS | st.lists(PARTS, max_size=2) | st.dictionaries(PARTS, PARTS, max_size=1)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.dictionaries(st.sampled_from([*InputEvent.model_fields]), VALUES, max_size=2))
def test_what_a_policy_may_return_is_input_that_a_request_may_hold(value):
    try:
        event = to_event(value)
    except Nonsense:
        return
    checked = InputEvent.model_validate_json(json.dumps({**event, "frame": 0}))
    assert check_inputs([checked], settings_for()) == [checked]
