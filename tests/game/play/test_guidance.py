"""What a first-time author gets wrong, and what the reply tells them."""

import os

import pytest

from tests.game.engine_support import state, values_of, write_game

SCENES = """
    import enum
    Scene = enum.Enum("Scene", "TITLE PLAY")
    Mode = enum.StrEnum("Mode", "EASY")
    scene, mode, place, g.lives = Scene.PLAY, Mode.EASY, (1, 2), 3
"""


async def test_a_value_equals_what_a_result_shows_for_it(games, tmp_path):
    expected = {
        "scene == 'PLAY' and 'PLAY' == scene and scene == Scene.PLAY": True,
        "scene != 'PLAY' or scene == 'TITLE' or scene not in ('TITLE', 'PLAY')": False,
        "[each.name for each in Scene if each in {'TITLE', Scene.PLAY}]": ["TITLE", "PLAY"],
        "mode == 'EASY' and mode == 'easy'": True,
        "place == [1, 2] and place == (1, 2) and place in [[0, 0], [1, 2]]": True,
        "place == [2, 1] or g.lives == '3'": False,
    }
    values = await games.values(write_game(tmp_path, setup=SCENES), *expected)
    assert values == list(expected.values())


async def test_an_until_that_does_not_hold_says_why(games, tmp_path):
    script = write_game(tmp_path, setup=SCENES)
    result = await games.run(script, until="g.lives == 0")
    assert result["summary"].endswith("never held (at the end, g.lives = 3).")
    assert "Did you mean `True`?" in (await games.run(script, until="g.lives == true"))["summary"]
    result = await games.play(script=script, until="g.lives == 0", close=True)
    assert [warning["kind"] for warning in result["warnings"]] == ["no_frames"]


@pytest.mark.parametrize(
    ("slip", "hint"),
    [
        ("g.live", "Did you mean `lives`?"),
        ("scen", "Did you mean `scene`?"),
        ("self = g; lives", "Did you mean `self.lives`?"),
        ("pyxel.KEY_ENTER", "This is written for Pyxel before 1.5. Use pyxel.KEY_RETURN."),
    ],
)
async def test_a_crash_on_a_name_offers_the_right_one(games, tmp_path, slip, hint):
    [error] = (await games.run(write_game(tmp_path, slip, setup=SCENES)))["errors"]
    assert error["hint"].startswith(hint)


async def test_set_does_not_turn_an_object_into_a_dict(games, tmp_path):
    request = {"set": {"g": {"lives": 1}}, "snapshots": [state("g.lives")], "close": True}
    result = await games.play(script=write_game(tmp_path, setup=SCENES), **request)
    assert ("each of its fields" in result["summary"], values_of(result)) == (True, [3])


async def test_a_live_game_says_that_its_source_was_edited(games, tmp_path):
    (rules := tmp_path / "rules.py").write_text("SPEED = 1", encoding="utf-8")
    script = write_game(tmp_path, setup="import rules")
    game = (await games.play(script=script, frames=1, save="s"))["game"]
    assert not (await games.play(game=game, frames=1))["warnings"]
    os.utime(rules, (0, 0))
    for step in ({"frames": 1}, {"restore": "s", "close": True}):
        [warning] = (await games.play(game=game, **step))["warnings"]
        assert warning["message"].startswith("rules.py was edited")
