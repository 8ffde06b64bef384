"""The `playtest` tool, and mending playtests after the game has changed."""

import asyncio
import json

import pytest

from pixelwright.game.playtests.replay import run_playtest
from pixelwright.game.process.pool import Games
from pixelwright.game.suite import repair
from tests.support import connect, fields_of, pictures_of, settings_for

GAME = """
import pyxel

SPEED, JUMP, PIT = 2, 10, (40, 54)


class App:
    def __init__(self):
        pyxel.init(128, 16)
        self.x = self.air = self.falls = self.coins = 0
        pyxel.run(self.update, self.draw)

    def update(self):
        self.x = max(0, self.x + SPEED * (pyxel.btn(pyxel.KEY_RIGHT) - pyxel.btn(pyxel.KEY_LEFT)))
        self.air = max(0, self.air - 1)
        if PIT[0] < self.x < PIT[1] and not self.air:
            self.x, self.falls = 0, self.falls + 1
        if not self.air and pyxel.btnp(pyxel.KEY_SPACE):
            self.air = JUMP
        self.x = min(self.x, 120)

    def draw(self):
        pyxel.cls(0)
        pyxel.pset(self.x, 8 - bool(self.air), 7)


App()
"""
RIGHT = {"frame": 0, "buttons": ["KEY_RIGHT"]}
LEAP = {"frames": 40, "inputs": [RIGHT, {"frame": 18, "tap": ["KEY_SPACE"]}]}
SAFE = {"invariants": ["falls == 0"]}
# Any machine reaches it; time is only there to be far too long.
LIMITS = {"seconds": 150, "budget": 20_000}


@pytest.fixture(scope="module")
async def games():
    games = Games(settings_for())
    yield games
    await games.aclose()


@pytest.fixture
def write(tmp_path):
    def write(name, change=("", ""), **fields):
        (tmp_path / "game.py").write_text(GAME.replace(*change), encoding="utf-8")
        path = tmp_path / f"{name}.playtest.json"
        path.write_text(json.dumps({"format": 1, "script": "game.py", **fields}), encoding="utf-8")
        return path

    return write


async def mended(path, games):
    failed = await run_playtest(path, games)
    assert not failed.passed
    return await repair.repair_playtest(failed, games, **LIMITS)


def content(path):
    return json.loads(path.read_text(encoding="utf-8"))


async def test_the_tool_runs_a_folder_and_mends_what_a_slower_walk_broke(write, tmp_path):
    leap = write("leap", **LEAP, **SAFE, expect=["x >= 80"])
    walk = write("walk", frames=10, inputs=[RIGHT], expect=["x >= 20"])
    write("wait", frames=10, expect=["x == 0"])
    async with connect() as client:

        async def call(**arguments):
            return await client.call_tool("playtest", {"path": str(tmp_path), **arguments})

        assert fields_of(await call())["summary"] == "3 passed, 0 failed."
        write("wait", ("2, 10", "1.5, 12"), frames=10, expect=["x == 0"])
        reply = await call()
        result = fields_of(reply)
        assert not result["ok"]
        assert result["summary"].startswith("1 passed, 2 failed. leap.playtest.json: `falls == 0`")
        assert "`repair`" in result["summary"]
        assert len(pictures_of(reply)) == 2
        result = fields_of(await call(action="repair", seconds=150))
        assert [test["status"] for test in result["tests"]] == ["repaired", "repaired", "passed"]
        assert fields_of(await call())["ok"]
        missing = fields_of(await call(path=str(tmp_path / "none")))
    assert missing["summary"].startswith("path: There is no")
    assert (content(leap)["expect"], content(leap)["invariants"]) == (["x >= 80"], ["falls == 0"])
    assert (content(walk)["inputs"], content(walk)["frames"]) == ([RIGHT], 14)


@pytest.mark.parametrize(
    ("change", "fields", "words"),
    [
        (("54)", "70)"), {"expect": ["x >= 80"]}, "`x >= 80`"),
        (("54)", "70)"), {}, "no `expect` or `until`"),
        (("= JUMP", "= JUMPS"), {"expect": ["x >= 80"]}, "NameError"),
        (("2, 10", "3, 10"), {"expect": ["x > 99"], "golden": "none.png"}, "another picture"),
    ],
)
async def test_what_cannot_be_mended_stays_as_it_was(change, fields, words, write, games):
    path = write("leap", change, **LEAP, **SAFE, **fields)
    before = path.read_bytes()
    verdict = await mended(path, games)
    assert verdict.status == "failed"
    assert words in verdict.problems[-1]
    assert path.read_bytes() == before
    assert not path.with_name("none.png").exists()


async def test_a_test_of_lasting_is_not_mended_by_ending_it_early(write, games):
    path = write("last", ("2, 10", "3, 10"), **LEAP, expect=["falls == 0"])
    assert (await mended(path, games)).repaired
    assert content(path)["frames"] >= LEAP["frames"]


async def test_assignments_and_statements_stay_where_they_were(write, games):
    kept = {
        "format": 2,
        "set": [{"frame": 2, "target": "coins", "value": 5}],
        "call": [{"frame": 4, "statement": "self.coins += 1"}],
    }
    path = write(
        "rich", ("2, 10", "3, 10"), **LEAP, **SAFE, **kept, expect=["x > 80 and coins == 6"]
    )
    assert (await mended(path, games)).repaired
    assert content(path).items() >= kept.items()


@pytest.mark.parametrize("cancels", [True, False])
async def test_neither_a_cancel_nor_an_edit_meanwhile_loses_anything(
    cancels, write, games, monkeypatch
):
    path = write("leap", ("2, 10", "3, 10"), **LEAP, **SAFE, expect=["x >= 80"])
    edited = path.read_bytes().replace(b"80", b"80" if cancels else b"90")

    async def interrupted(*arguments, **options):
        path.write_bytes(edited)
        if cancels:
            task.cancel()
        return await run_playtest(*arguments, **options)

    monkeypatch.setattr(repair, "run_playtest", interrupted)
    await asyncio.wait([task := asyncio.create_task(mended(path, games))])
    assert task.cancelled() if cancels else "edited meanwhile" in task.result().problems[-1]
    assert path.read_bytes() == edited
    assert sorted(each.name for each in path.parent.glob("*[!_]")) == ["game.py", path.name]
