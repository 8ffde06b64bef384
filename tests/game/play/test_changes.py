"""`set`, `call` and `files`, and expressions that change the game."""

import pytest

from tests.game.engine_support import line_of, state, values_of, write_game
from tests.support import error_of, fields_of

LEVELS = """\
import ctypes, random, pyxel
score = 0
class App:
    def __init__(self):
        pyxel.init(32, 24)
        self.x, self.max, self.level, self.foes = 0, 9, 0, [1, 2, 3]
        pyxel.run(self.update, self.draw)
    def load(self, level):
        self.level = level
        self.foes = [[1], [2, 2], [3, 3, 3]][level]
    def count(self):
        return len(self.foes)
    def die(self):
        ctypes.string_at(0)
    def update(self):
        self.x += self.level
    def draw(self):
        pyxel.cls(self.x % 16)
App()
"""
SEEN = [state("x", "level", "foes", "score")]


@pytest.fixture(scope="module")
def levels(tmp_path_factory):
    path = tmp_path_factory.mktemp("levels") / "levels.py"
    path.write_text(LEVELS)
    return path


async def test_run_sets_and_then_calls(games, levels):
    call = [
        "self.load(x // 50)",
        "import math as m\nlast = foes[-1]",
        "for x in range(2):\n    foes.append(max(x, last) + m.floor(0.5))",
        "score += sum(n for n in foes if n == last)",
    ]
    result = await games.run(levels, 5, set={"x": 100}, call=call, snapshots=SEEN)
    assert values_of(result) == [110, 2, [3] * 5, 15]
    assert not result["warnings"]


async def test_a_failed_call_names_its_line_and_changes_nothing(games_both_ways, levels):
    games = games_both_ways
    first = await games.play(script=levels, call=["self.load(7)"], frames=3)
    game, [error] = first["game"], first["errors"]
    assert (error["path"], error["line"]) == (str(levels), line_of(levels, "[[1], [2, 2]"))
    assert "`self.load(7)` failed at levels.py:10: IndexError" in first["summary"]
    await games.play(game=game, call=["self.load(1)"], frames=4, save="four")
    for statement, words, line in [
        ("x = 1\nself.lod(2)", "Did you mean `load`?", 2),
        ("scroe = 5", "Did you mean `score`?", 1),
        ("x = 1\nif x", "is not a statement", 2),
        ("pyxel.reset()", "only the game itself can", 1),
        ("while True: pass", "time limit", 1),
        ("self.die()", "call `self.die()` failed: The game process died", 14),
    ]:
        timeout = 0.05 if "while" in statement else 60
        step = {"set": {"x": 50}, "call": ["self.load(2)", statement], "timeout": timeout}
        result = await games.play(game=game, frames=2, **step)
        assert (result["exit_status"], result["frame"]) == ("invalid", 4), result
        assert words in result["summary"]
        assert result["errors"][0]["line"] == line
    assert values_of(await games.play(game=game, frames=1, snapshots=SEEN)) == [5, 1, [2, 2], 0]
    # Without fork this replays the history, which must hold the one call that worked.
    back = await games.play(game=game, restore="four", snapshots=SEEN, close=True)
    assert (values_of(back), back["warnings"]) == ([4, 1, [2, 2], 0], [])


async def test_an_expression_that_changes_the_game_is_told_of_call(games, levels):
    changing = {
        "frame > 6 and load(1)": "`level`, `foes`",
        "foes.append(0)": "`foes`",
        "random.randrange(9) < 0": "its random numbers",
        "pyxel.rndi(0, 1) < 0": "its random numbers",
    }
    harmless = ["count()", "sorted(foes).pop()", "screen_text.split()", "pyxel.pget(0, 0)"]
    result = await games.run(levels, snapshots=[state(*changing, *harmless, frames="all")])
    told = {w["message"].split("` ")[0][1:]: w for w in result["warnings"]}
    assert told.keys() == changing.keys()
    for source, what in changing.items():
        assert told[source]["kind"] == "expression_changes_game"
        assert f"({what})" in told[source]["message"]
        assert "`call`" in told[source]["message"]


async def test_input_past_the_limit_is_refused(games, levels):
    async def refusal(events):
        return str(error_of(await games.call("run", script=levels, frames=1, inputs=events)))

    assert "at most 100000 items" in await refusal([{}] * 100_001)
    assert "400,000 numbers and names" in await refusal([{"frame": 0, "tap": ["A"] * 400_000}])
    # Enough to be read in a thread.
    taps = [{"frame": frame, "wheel": frame} for frame in range(1500)]
    assert await games.values(levels, "pyxel.mouse_wheel", frames=1500, inputs=taps) == [1499]


async def test_files_are_given_and_hidden_and_never_reach_the_disk(games, tmp_path):
    setup = """
        import os, pathlib
        g.best = int(pathlib.Path("saves/best.txt").read_text())
        g.name = pathlib.Path("~/.no-such-game/name").expanduser().read_text("utf-8")
        g.old = os.path.exists("old.txt")
        pathlib.Path("saves/best.txt").write_text("99")
    """
    script = write_game(tmp_path, "g.best += pyxel.btnp(pyxel.KEY_A)", setup=setup)
    (tmp_path / "old.txt").write_text("mine")
    files = {"saves/best.txt": "7", "~/.no-such-game/name": "Zoë", "old.txt": None}
    seen = [state("g.best", "g.name", "g.old")]
    assert values_of(await games.run(script, files=files, snapshots=seen)) == [7, "Zoë", False]
    live = await games.play(script=script, files=files, snapshots=seen)
    assert values_of(live) == [7, "Zoë", False]
    search = {"script": str(script), "files": files, "goal": "g.best == 8", "seconds": 60}
    assert fields_of(await games.client.call_tool("explore", search))["inputs"]
    assert sorted(path.name for path in tmp_path.iterdir()) == ["game.py", "old.txt"]
    for wrong, words in [
        ({"/etc/save": "1"}, "relative to the game"),
        ({"C:\\save": "1"}, "relative to the game"),
        ({"saves/": "1"}, "not the path of a file"),
        ({"save.json": {"best": 1}}, "as one string"),
    ]:
        assert words in str(error_of(await games.call("run", script=script, frames=1, files=wrong)))
    late = await games.call("play", game=live["game"], files=files)
    assert "for starting a game" in str(error_of(late))
