"""`save_as`, and what becomes of the file when the game changes."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pixelwright.game.installation import pyxel_folder
from pixelwright.game.playtests.replay import run_playtest
from pixelwright.game.process.pool import Games
from tests.game.engine_support import WAYS
from tests.support import connect, decode, fields_of, pictures_of, settings_for

FROZEN = Path(__file__).with_name("frozen")
RIGHT = [{"frame": 0, "buttons": ["KEY_RIGHT"]}]


@pytest.fixture(scope="module")
async def client():
    async with connect() as client:
        yield client


@pytest.fixture(scope="module")
async def games():
    games = Games(settings_for())
    yield games
    await games.aclose()


@pytest.fixture
def game(tmp_path):
    (tmp_path / "my game").mkdir()
    return Path(shutil.copy(FROZEN / "hopper.py", tmp_path / "my game"))


@pytest.fixture
def file(game):
    return game.parent / "tests" / "歩く.playtest.json"


@pytest.fixture
def record(client, game, file):
    async def record(**arguments):
        usual = {"script": str(game), "frames": 10, "inputs": RIGHT, "save_as": str(file)}
        return fields_of(await client.call_tool("run", usual | arguments))

    return record


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")


def fields_in(file):
    return json.loads(file.read_text(encoding="utf-8"))


async def test_a_run_becomes_a_test_that_shows_values_when_it_fails(record, game, file, games):
    result = await record(frames=99, until="x == 5", invariants=["hops == 0"])
    assert result["playtest"] == str(file)
    assert result["summary"].endswith("It passes.")
    assert fields_in(file) == {
        "format": 1,
        "script": "../hopper.py",
        "seed": result["seed"],
        "frames": 5,
        "expect": ["x == 5"],
        "invariants": ["hops == 0"],
        "inputs": RIGHT,
    }
    assert (await run_playtest(file, games)).passed

    edit(game, "self.x += ", "self.x += 2 * ")
    verdict = await run_playtest(file, games)
    assert verdict.problems == ["`x == 5` failed on frame 4: x = 10."]
    assert decode(verdict.picture.read_bytes()).shape == (192, 384, 3)


async def test_a_golden_picture_shows_the_difference_and_is_renewed(record, game, file, games):
    await record()
    golden = file.with_name(fields_in(file)["golden"])
    before = golden.read_bytes()
    assert not (await run_playtest(file, games, update=True)).updated

    edit(game, "else 8", "else 9")
    verdict = await run_playtest(file, games)
    assert "9 pixels differ from 歩く.playtest.png, within 3x3 at 10,12" in verdict.problems[0]
    assert (decode(verdict.picture.read_bytes()) == (255, 0, 255)).all(axis=2).sum() == 9 * 12**2
    assert golden.read_bytes() == before

    assert (await run_playtest(file, games, update=True)).updated
    assert (await run_playtest(file, games)).passed
    golden.unlink()
    assert "no file" in (await run_playtest(file, games)).problems[0]


async def test_a_failing_game_does_not_renew_its_picture(record, game, file, games):
    await record(expect=["x == 10"], golden=True)
    golden = file.with_name(fields_in(file)["golden"])
    before = golden.read_bytes()
    edit(game, "self.x += ", "self.x -= ")
    assert not (await run_playtest(file, games, update=True)).passed
    assert golden.read_bytes() == before


async def test_a_crash_is_kept_until_it_is_mended(record, game, file, games):
    edit(game, "self.typed += ", "1 / (7 - self.x); self.typed += ")
    assert "fails until the game is mended" in (await record())["summary"]
    explanation = (await run_playtest(file, games)).explanation()
    assert explanation.startswith("Crashed on frame 6 at hopper.py:20: ZeroDivisionError")
    edit(game, "1 / (7 - self.x); ", "")
    assert (await run_playtest(file, games)).passed


async def test_only_the_recorded_quit_passes(record, game, file, games):
    await record(inputs=[*RIGHT, {"frame": 6, "tap": ["KEY_ESCAPE"]}])
    assert (await run_playtest(file, games)).passed
    edit(game, "self.typed += ", "self.x == 3 and pyxel.quit(); self.typed += ")
    assert "pyxel.quit() on frame 2, of 7" in (await run_playtest(file, games)).problems[0]


async def test_a_replay_that_fails_is_told_at_once(record, game):
    edit(game, "self.typed, self.dropped = ", "open('a.png', 'x'); self.typed, self.dropped = ")
    result = await record(expect=["x == 10"])
    assert "Replayed, it fails" in result["summary"]
    assert "FileExistsError" in result["summary"]


async def test_a_project_can_move(record, game, file, games, tmp_path):
    drop = [{"frame": 1, "drop": [str(game)]}]
    await record(inputs=drop, args=["3"], expect=["dropped == '# The'", "color == 3"], golden=True)
    moved = tmp_path / "elsewhere" / "deeper"
    shutil.move(game.parent, moved)
    assert (await run_playtest(moved / "tests" / file.name, games)).passed


async def test_a_test_of_a_bundled_game_can_move(record, file, games, tmp_path):
    await record(script=str(pyxel_folder() / "examples" / "02_jump_game.py"))
    moved = shutil.move(file.parent, tmp_path / "a" / "b" / "c" / "d")
    assert (await run_playtest(moved / file.name, games)).passed


@pytest.mark.parametrize(
    "text", ["my notes", '{"format": 1}', '{"format": 3, "script": "a.py", "frames": 1}']
)
async def test_only_a_playtest_is_replaced(record, file, text):
    await record()
    assert (await record(frames=3))["ok"]
    assert fields_in(file)["frames"] == 3
    file.write_text(text, encoding="utf-8")
    result = await record()
    assert (result["exit_status"], result["frame_count"]) == ("invalid", 0)
    assert file.read_text(encoding="utf-8") == text


async def test_a_wrong_path_is_explained(record, game):
    assert "hopper.playtest.json" in (await record(save_as=str(game)))["summary"]
    assert "absolute" in (await record(save_as="a.playtest.json"))["summary"]
    unwritable = await record(save_as=str(game / "a.playtest.json"))
    assert (unwritable["errors"][0]["phase"], unwritable["frame_count"]) == ("artifact", 10)


KEYS = st.lists(st.sampled_from(["KEY_RIGHT", "KEY_SPACE"]), unique=True)
EVENTS = st.fixed_dictionaries(
    {"frame": st.integers(0, 5), "buttons": KEYS}
) | st.fixed_dictionaries(
    {"frame": st.integers(0, 5), "tap": st.just(["KEY_SPACE"]), "every": st.integers(2, 3)}
)
STEPS = st.fixed_dictionaries(
    {"frames": st.integers(0, 6), "inputs": st.lists(EVENTS, max_size=2)},
    optional={
        "set": st.fixed_dictionaries({"x": st.integers(0, 20)}),
        "restore": st.just("mark"),
        "save": st.just("mark"),
    },
)


@pytest.fixture(scope="module", params=list(WAYS))
async def either_client(request):
    async with connect(WAYS[request.param]) as client:
        yield client


@settings(max_examples=6)
@given(steps=st.lists(STEPS, min_size=2, max_size=4))
async def test_a_live_games_history_replays_to_the_same_frame(either_client, game, file, steps):
    async def play(**arguments):
        reply = await either_client.call_tool("play", arguments)
        assert fields_of(reply)["ok"], fields_of(reply)
        return reply

    handle = fields_of(await play(script=str(game), frames=1, save="mark"))["game"]
    for step in steps:
        await play(game=handle, **step)
    looks = [{"kind": "screen_image", "frame": "end", "inline": True}]
    last = await play(game=handle, snapshots=looks, save_as=str(file), close=True)

    # The golden picture comes from a replay of the file.
    assert fields_in(file)["frames"] == fields_of(last)["frame"]
    golden = decode(file.with_name(fields_in(file)["golden"]).read_bytes())
    assert np.array_equal(golden, pictures_of(last)[0])
