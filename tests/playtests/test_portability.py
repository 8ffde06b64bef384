"""Playtests that carry save files and statements, and playtests given as `script`."""

import json
import shutil
from pathlib import Path

import pytest

from tests.support import connect, error_of, fields_of

FROZEN = Path(__file__).with_name("frozen")
SAMPLE = str(FROZEN / "format1.playtest.json")
GAME = """
from pathlib import Path

import pyxel


def read(path):
    return path.read_bytes() if path.exists() else None


class App:
    def __init__(self):
        pyxel.init(16, 16)
        self.slot = Path({slot!r}).expanduser()
        self.saved, self.level = read(self.slot), read(Path("../levels/1.txt"))
        pyxel.run(self.update, lambda: None)

    def update(self):
        if pyxel.btnp(pyxel.KEY_S):
            self.slot.write_bytes(b"new")


App()
"""


@pytest.fixture
def home(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


@pytest.mark.parametrize(
    ("slot", "first", "writes"),
    [
        ("~/.slot", b"\xff\x00old", False),
        ("~/.slot", None, False),
        ("highscore.txt", b"9\r\n", False),
        ("data.json", b"{}", True),
        ("data.json", None, True),
    ],
)
async def test_saves_are_carried_and_the_games_own_files_are_not(slot, first, writes, home):
    source, levels = home / "project" / "source", home / "project" / "levels"
    source.mkdir(parents=True)
    levels.mkdir()
    (levels / "1.txt").write_bytes(b"one")
    (source / "game.py").write_text(GAME.format(slot=slot), encoding="utf-8")
    save, test = source / Path(slot).expanduser(), source / "a.playtest.json"
    if first:
        save.write_bytes(first)
    request = {
        "script": str(source / "game.py"),
        "frames": 2,
        "inputs": [{"frame": 0, "tap": ["KEY_S"]}] * writes,
        "expect": [f"saved == {first!r}", "level == b'one'"],
        "save_as": str(test),
    }
    async with connect() as client:

        async def passes():
            return fields_of(await client.call_tool("playtest", {"path": str(test)}))["ok"]

        assert "It passes" in fields_of(await client.call_tool("run", request))["summary"]
        assert [*json.loads(test.read_bytes())["files"]] == [slot]
        save.write_bytes(b"another player's")
        assert await passes()
        assert save.read_bytes() == b"another player's"
        save.unlink()
        assert await passes()
        (levels / "1.txt").write_bytes(b"edited")
        assert not await passes()


async def test_sets_and_calls_of_one_frame_keep_their_order(tmp_path):
    game, test = shutil.copy(FROZEN / "hopper.py", tmp_path), tmp_path / "a.playtest.json"
    async with connect() as client:

        async def play(**arguments):
            return fields_of(await client.call_tool("play", arguments))

        handle = (await play(script=game, frames=2, set={"x": 1}, save_as=str(test)))["game"]
        assert json.loads(test.read_bytes())["format"] == 1
        await play(game=handle, set={"x": 3}, call=["self.hops = x * 2"])
        checks = {"expect": ["(x, hops) == (9, 6)"], "save_as": str(test)}
        assert "It passes" in (await play(game=handle, set={"x": 9}, frames=1, **checks))["summary"]
    assert json.loads(test.read_bytes())["format"] == 2


async def test_a_playtest_stands_for_its_game_seed_and_input():
    state = [{"kind": "state", "frame": "end", "attrs": ["x", "hops", "color"]}]
    async with connect({"PIXOO_SIZE": "32x16"}) as client:

        async def call(tool, script=SAMPLE, **arguments):
            return fields_of(await client.call_tool(tool, {"script": script, **arguments}))

        async def seen(tool, **arguments):
            result = await call(tool, snapshots=state, **arguments)
            assert result["seed"] == 7
            assert not result["warnings"]
            return result["frame_count"], *result["snapshots"][0]["values"].values()

        assert await seen("run") == await seen("play") == (12, 24, 3, 11)
        assert await seen("run", frames=4) == await seen("play", frames=4) == (4, 4, 1, 11)
        more = [{"frame": 12, "tap": ["KEY_SPACE"]}]
        assert await seen("run", frames=14, inputs=more, args=["2"]) == (14, 26, 4, 2)
        assert (await call("run", str(FROZEN / "format2.playtest.json"), expect=["level == 7"]))[
            "ok"
        ]

        found = await call("explore", goal="hops == 4 and x >= 24", budget=5000, seconds=150)
        assert found["found"]
        assert 12 < found["frames"] < 16

        shown = await call("pixoo_show_game", push=False, startFrame=11, saveAs="hop")
        assert shown["frameCount"] == 12
        assert "none.playtest.json" in (await call("run", "none.playtest.json"))["summary"]
        unbounded = await client.call_tool("run", {"script": str(FROZEN / "hopper.py")})
        assert "`frames` is required" in error_of(unbounded)["message"]
