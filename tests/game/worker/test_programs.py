"""Any Pyxel program runs as `python` would run it, in game time, with its own files."""

import os
import re
import sys
import venv
import zipfile
from pathlib import Path

import pytest

from tests.game.engine_support import EXAMPLES, PICTURE, Player, state, values_of, write_game
from tests.support import connect, connect_stdio, fields_of, pictures_of, require

OFFLINE = [path for path in sorted(EXAMPLES.glob("*.py")) if "launcher" not in path.name]
APPS = sorted(EXAMPLES.glob("apps/*.pyxapp"))
NO_STATE = ("01_hello_pyxel", "04_sound_api", "12_perlin_noise", "16_transform")
MASHING = [
    {"frame": 5, "tap": ["KEY_RETURN"], "every": 25},
    {"frame": 9, "tap": ["KEY_SPACE", "KEY_Z"], "every": 14},
    {"frame": 20, "buttons": ["KEY_RIGHT"], "mouse_pos": [40, 40]},
]
SCREEN = "__import__('zlib').crc32(pyxel.screen.data_ptr())"


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder / next(iter(files))


@pytest.mark.parametrize("script", OFFLINE + APPS, ids=lambda path: path.stem)
async def test_bundled_games_run_and_repeat(games, script):
    assert len(APPS) == 7
    frames = 200 if script in APPS else 40
    request = {"inputs": MASHING, "snapshots": [state(SCREEN, frames="all"), state()]}
    first = await games.run(script, frames, **request)
    again = await games.run(script, frames, random_seed=first["seed"], **request)
    assert (first["ok"], first["frame_count"]) == (True, frames), first["summary"]
    assert first["snapshots"] == again["snapshots"]
    overview = first["snapshots"][-1]
    assert overview["values"] or overview["names"] or script.stem in NO_STATE


async def test_vortexion_leaves_game_over_when_its_tune_ends(games):
    start = [{"frame": 5, "tap": ["KEY_Z"], "every": 10, "times": 3}]
    phase = "getattr(game.state, 'state', 'TITLE')"
    trace = {"kind": "trace", "attrs": [phase]}
    script = EXAMPLES / "apps" / "vortexion.pyxapp"
    result = await games.run(script, 6000, inputs=start, snapshots=[trace], random_seed=1)
    changes = {name: frame for frame, name in values_of(result)[0]["changes"]}
    assert 60 < changes["TITLE"] - changes["GAME_OVER"] < 3000


@pytest.mark.parametrize(
    ("script", "fact"),
    [("bansoko", "len(controllers_stack)"), ("pyxel-lander", "lunar_module is not None")],
)
async def test_installed_games_run_under_their_own_python(games, script, fact):
    name = "PIXELWRIGHT_TEST_GAMES_PYTHON"
    python = require(os.environ.get(name), f"{name} names no environment with these games")
    inputs = [{"frame": 5, "tap": ["KEY_RETURN"]}, {"frame": 9, "tap": ["KEY_S"]}]
    options = {"python": python, "keep_files": False, "inputs": inputs}
    assert await games.values(Path(python).with_name(script), f"bool({fact})", **options) == [True]


async def test_an_interpreter_without_pyxel_is_named(games_both_ways, tmp_path):
    venv.create(tmp_path / "bare", symlinks=sys.platform != "win32")
    result = await games_both_ways.run("reset.py", python=str(tmp_path / "bare"))
    assert result["exit_status"] == "invalid"
    assert "Pyxel 2.9.9 or later is not installed" in result["summary"]
    assert re.search(r"bare.\w+.python(\.exe)? -m pip install", result["errors"][0]["hint"])


async def test_a_script_runs_as_python_would_run_it(games, tmp_path):
    source = (
        "# coding: cp932\r\nimport sys, pyxel, select, signal\r\nname = 'ゲーム'\r\n"
        "asset = open('data/a.txt').read()\r\n"
        "if __name__ == '__main__':\r\n  pyxel.init(8, 8)\r\n  pyxel.show()\r\n"
    )
    files = {"my game.py": source.encode("cp932"), "data/a.txt": "hi"}
    own_modules = {"select.py": "\ufeffmine = 1", "signal/__init__.py": "mine = 2"}
    script = write(tmp_path / "ゲーム 1", {**files, **own_modules})
    attrs = ("name", "asset", "sys.argv", "select.mine", "signal.mine")
    values = await games.values(script, *attrs, args=["--level", "2"])
    assert values == ["ゲーム", "hi", [str(script), "--level", "2"], 1, 2]
    assert not list(script.parent.rglob("__pycache__"))


async def test_a_game_that_swallows_everything_still_ends(games, tmp_path):
    source = "import pyxel\npyxel.init(8, 8)\nwhile True:\n try: pyxel.flip()\n except: pass"
    result = await games.run(write(tmp_path, {"a.py": source}))
    assert (result["ok"], result["frame_count"]) == (True, 10)


@pytest.mark.parametrize(
    ("source", "phase", "words"),
    [
        ("def (", "script_import", "SyntaxError"),
        ("import pyxel".encode("utf-16"), "script_import", "Save the file in that encoding"),
        ("import no_such_thing", "script_import", sys.executable),
        ("import pyxel", "script_import", "without calling pyxel.run()"),
        ("raise SystemExit('no level')", "script_import", "no level"),
        ("import pyxel; pyxel.init(8, 8); pyxel.load('a.pyxres')", "asset_load", "a.pyxres"),
        ("import pyxel; pyxel.init(8, 8); pyxel.btn(pyxel.MOUSE_POS_X)", "script_import", "analog"),
        ("import pyxel; pyxel.init(8, 8); pyxel.play(4, 0)", "script_import", "channel"),
        ("def f(): f()\nf()", "script_import", "RecursionError"),
    ],
)
async def test_failures_at_the_start(games, tmp_path, source, phase, words):
    [error] = (await games.run(write(tmp_path, {"a.py": source})))["errors"]
    assert (error["phase"], error["frame"], error["path"]) == (phase, None, str(tmp_path / "a.py"))
    assert words in error["message"] + error.get("hint", "")
    assert len(error["traceback"] or "") < 2500


async def test_an_app_names_its_own_files(games, tmp_path):
    app = tmp_path / "Game.PYXAPP"
    with zipfile.ZipFile(app, "w") as archive:
        archive.writestr("game/.pyxapp_startup_script", "main.py")
        archive.writestr("game/main.py", "import pyxel\n1 / 0")
    [error] = (await games.run(app))["errors"]
    assert (error["path"], error["line"]) == (str(app / "game" / "main.py"), 2)
    app.write_bytes(app.read_bytes()[:40])
    assert "not a whole Pyxel app" in (await games.run(app))["summary"]


async def test_reset_leaves_nothing_behind(games, tmp_path):
    setup = """
        import helper
        found = (helper.n, pyxel.images[0].pget(0, 0), pyxel.colors[1], [*pyxel.sounds[0].notes])
    """
    update = """
        helper.n = 1; pyxel.images[0].cls(3); pyxel.colors[1] = 0; pyxel.sounds[0].set_notes("c1")
        if pyxel.btnp(pyxel.KEY_R): pyxel.reset()
    """
    write(tmp_path, {"helper.py": "n = 0"})
    script, inputs = write_game(tmp_path, update, setup=setup), [{"frame": 4, "tap": ["KEY_R"]}]
    values = await games.values(script, "found", "pyxel.frame_count", inputs=inputs)
    assert values == [[0, 0, 0x2B335F, []], 5]


async def test_every_clock_keeps_game_time(games, tmp_path):
    setup = """
        import datetime, threading, time
        from time import perf_counter
        def clocks():
            return [time.time(), time.monotonic(), perf_counter(), time.time_ns() / 1e9,
                    datetime.datetime.now().timestamp(), time.mktime(time.localtime())]
        first, g.ticks = clocks(), []
        def tick():
            while True:
                time.sleep(100)
                g.ticks.append(pyxel.frame_count)
        threading.Thread(target=tick, daemon=True).start()
    """
    script = write_game(tmp_path, setup=setup)
    moved = "[round(b - a, 3) for a, b in zip(first, clocks())]"
    today = "str(datetime.datetime.now(datetime.UTC))"
    values = await games.values(script, moved, "len(g.ticks)", today, frames=7501, random_seed=1)
    assert values == [[250] * 6, 2, "2025-01-01 12:04:10+00:00"]


@pytest.mark.parametrize(
    "waiting",
    [
        "end = time.time() + 0.5\nwhile time.time() < end: pass",
        "import sys; subprocess.run([sys.executable, '-c', 'sum(range(10**6))'], timeout=60)",
        "with contextlib.suppress(queue.Empty): queue.Queue().get(timeout=0.01)",
        "asyncio.run(asyncio.sleep(500))",
        "thread = threading.Thread(target=time.sleep, args=[0.01]); thread.start(); thread.join()",
    ],
)
async def test_waiting_for_the_clock_does_not_hang(games, tmp_path, waiting):
    script = write_game(
        tmp_path, waiting, setup="import asyncio, contextlib, queue, subprocess, threading, time"
    )
    assert (await games.run(script, 3, timeout=30))["exit_status"] == "ok"


async def test_sets_of_objects_keep_their_order(games, tmp_path):
    setup = """
        import dataclasses, sys
        class Foe:
            def __init__(self, n): self.n = n
        @dataclasses.dataclass(frozen=True)
        class Cell: x: int
        class Pair(Foe, tuple): pass
        shift_addresses = [Foe(0) for _ in range(int(sys.argv[1]))]
        foes = {Foe(n) for n in range(50)}
    """
    script = write_game(tmp_path, setup=setup)
    attrs = ("[foe.n for foe in foes]", "len({Cell(1), Cell(1), Pair([1]), Pair([1])})")
    first, second = [await games.values(script, *attrs, args=[n]) for n in ("0", "77")]
    assert first == second
    assert first[1] == 2


async def test_unkept_files_are_real_to_the_game_alone(games, tmp_path):
    setup = """
        import glob, os, pathlib, shutil, sqlite3, tempfile
        with open("save.txt", "a") as file: file.write(" more")
        os.makedirs("slots/1"); pathlib.Path("slots/1/a.tmp").write_text("new")
        os.replace("slots/1/a.tmp", "slots/1/a.txt"); os.rename("slots", "moved")
        shutil.copy2("save.txt", "copy.txt"); shutil.rmtree("old"); os.remove("gone.txt")
        with tempfile.NamedTemporaryFile(dir=".", delete=False) as file: file.write(b"t")
        os.replace(file.name, "atomic.txt")
        db = sqlite3.connect("s.db"); db.execute("create table t(a)"); db.commit()
        pyxel.images[0].cls(5); pyxel.save("art.pyxres"); pyxel.images[0].save("shot", 1)
        pyxel.images[0].cls(0); pyxel.load("art.pyxres"); pyxel.screenshot()
        home = pyxel.user_data_dir("Some One", "Game"); open(home + "best", "w").write("9")
    """
    folder, home = tmp_path / "game", tmp_path / "home"
    write(folder, {"save.txt": "mine", "gone.txt": "", "old/deep/a.txt": "a"})
    home.mkdir()
    script = write_game(
        folder, setup=f"import os; os.environ['HOME'] = {str(home)!r}\n" + _flat(setup)
    )
    before = _contents(tmp_path)
    attrs = (
        "sorted(glob.glob('**/*.*', recursive=True))",
        "[open(path).read() for path in ('copy.txt', 'moved/1/a.txt', home + 'best')]",
        "os.path.exists('old') or os.path.exists('gone.txt')",
        "pyxel.images[0].pget(0, 0)",
    )
    names = "art.pyxres atomic.txt copy.txt game.py moved/1/a.txt s.db save.txt shot.png"
    values = await games.values(script, *attrs, keep_files=False)
    assert values == [names.replace("/", os.sep).split(), ["mine more", "new", "9"], False, 5]
    assert _contents(tmp_path) == before


def _flat(code):
    return "\n".join(line.strip() for line in code.splitlines())


def _contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


async def test_the_servers_secrets_stay_out(monkeypatch, tmp_path):
    secrets = ("MCP_AUTH_SECRET_KEY", "PIXOO_SECRET_HA", "AWS_SECRET_ACCESS_KEY")
    for name in (*secrets, "SUPABASE_SERVICE_ROLE_KEY", "LEVEL"):
        monkeypatch.setenv(name, "hush")
    script = write_game(tmp_path, setup="import os")
    async with connect() as client:
        seen = "[name for name, value in os.environ.items() if value == 'hush']"
        assert await Player(client).values(script, seen) == [["LEVEL"]]


async def test_names_are_found_in_order(games, tmp_path):
    source = """import pyxel, one, two
a = b = c = d = "global"
class App:
    a, max = "app", 3
    def draw(self): pass
def main(b, c):
    def make(b): return lambda: b
    pyxel.init(8, 8)
    pyxel.run(make("closure"), App().draw)
main("caller", "caller")
"""
    script = write(tmp_path, {"a.py": source, "one.py": "e = both = 1", "two.py": "both = 2"})
    attrs = ["[a, b, c, d, e]", "max(max, 2)", "two.both", "[x + e for x in (1, 2)]", "both", "1 +"]
    [snapshot] = (await games.run(script, snapshots=[state(*attrs)]))["snapshots"]
    found = [["app", "closure", "caller", "global", 1], 3, 2, [2, 3]]
    assert list(snapshot["values"].values()) == found
    assert "one.both or two.both" in snapshot["warnings"][0]
    assert "SyntaxError" in snapshot["warnings"][1]


async def test_values_are_bounded_and_hold_no_address(games, tmp_path):
    setup = """
        import numpy
        class Slotted:
            __slots__ = ("x", "unset")
        slotted = Slotted(); slotted.x = 1
        loop = [1]; loop.append(loop)
    """
    expected = {
        "slotted": {"x": 1},
        "loop": [1, "<list>"],
        "[object(), update, pyxel.images[0]]": [
            *("<object object>", "<function update>", "<Image 256x256>")
        ],
        "{(1, 2): numpy.eye(2, dtype=int), 3: numpy.float32(0.5)}": {
            "(1, 2)": [[1, 0], [0, 1]],
            "3": 0.5,
        },
        "pyxel.colors[:2], chr(0xD800), 10**5000": [[0, 0x2B335F], "\\ud800", "<16610-bit int>"],
    }
    *values, long = await games.values(write_game(tmp_path, setup=setup), *expected, "range(10**8)")
    assert values == list(expected.values())
    assert (len(long), long[-1]) == (5000, "… 99995001 more")


async def test_the_platformer_is_played_over_stdio():
    inputs = [
        {"frame": 0, "buttons": ["KEY_RIGHT"]},
        {"frame": 10, "tap": ["KEY_SPACE"], "every": 20},
    ]
    async with connect_stdio() as client:
        reply = await Player(client).call(
            "run",
            script=EXAMPLES / "10_platformer.py",
            frames=60,
            inputs=inputs,
            snapshots=[state("player.x"), PICTURE],
        )
    assert values_of(fields_of(reply))[0] > 50
    assert pictures_of(reply)[0].shape == (128, 128, 3)


@pytest.mark.parametrize(
    ("call", "words"),
    [
        ("pyxel.run(lambda self: 0, print)", "missing 1 required positional argument: 'self'"),
        ("pyxel.text(0, 0, 'a')", "TypeError: text() missing 1 required"),
        ("pyxel.play(0, 0, repeat=1)", "TypeError: play() got an unexpected keyword"),
        ("from pyxel import *; frame_count", "NameError"),
    ],
)
async def test_a_wrong_call_fails_on_the_games_line(games, tmp_path, call, words):
    script = write(tmp_path, {"a.py": f"import pyxel\npyxel.init(8, 8)\n{call}"})
    [error] = (await games.run(script))["errors"]
    assert (error["line"], words in error["message"]) == (3, True), error


GLOBALS = "x = 0\ndef update():\n    global x; x += 1\n"
SHAPES = {
    "a star import": f"from pyxel import *\n{GLOBALS}init(8, 8); run(update, int)",
    "a launcher that imports": "import plain",
    "a launcher that runs a path": "import runpy; runpy.run_path('plain.py', run_name='__main__')",
    "class methods": """import pyxel
class Game:
    x = 0
    @classmethod
    def update(cls): cls.x += 1
pyxel.init(8, 8); pyxel.run(Game.update, int)""",
    "a decorated callback": """import functools, pyxel
class App:
    def __init__(self): self.x = 0
    def update(self): self.x += 1
def timed(function): return functools.wraps(function)(lambda: function())
pyxel.init(8, 8); pyxel.run(timed(App().update), int)""",
    "a built-in method": f"import pyxel\n{GLOBALS}pyxel.init(8, 8); pyxel.run(update, [].clear)",
}


@pytest.mark.parametrize("shape", SHAPES)
async def test_the_default_state_is_the_games_own_in_any_shape(games, tmp_path, shape):
    plain = f"import pyxel\n{GLOBALS}pyxel.init(8, 8); pyxel.run(update, int)"
    script = write(tmp_path, {"a.py": SHAPES[shape], "plain.py": plain})
    default, named = (await games.run(script, snapshots=[state(), state("x")]))["snapshots"]
    assert (default["values"], default["names"], named["values"]) == ({"x": 10}, {}, {"x": 10})


async def test_an_assigned_frame_count_stands_still_as_in_real_pyxel(games, tmp_path):
    script = write_game(tmp_path, "if f == 3: pyxel.frame_count = 1")
    result = await games.run(script, snapshots=[state("pyxel.frame_count", "frame")])
    [warning] = result["warnings"]
    assert (values_of(result), warning["frame"], warning["line"]) == ([1, 9], 3, 7)


async def test_timers_keep_game_time(games, tmp_path):
    setup = """
        from threading import Timer
        rang = []
        timers = [Timer(s, lambda: rang.append(pyxel.frame_count)) for s in (20, 30, 40)]
        for timer in timers: timer.start()
        timers[1].cancel(); timers[1].join()
        waited_for = Timer(0.01, rang.append, ["joined"]); waited_for.start(); waited_for.join()
    """
    script = write_game(tmp_path, setup=setup)
    assert await games.values(script, "rang", frames=1300) == [["joined", 600, 1200]]


async def test_a_thread_sleeps_on_while_a_live_game_waits(games, tmp_path):
    setup = "import threading, time\nnap = threading.Thread(target=time.sleep, args=[0.2])"
    # Unlike a sleep, a wait for an event runs in real time.
    setup += "\nlonger = threading.Thread(target=threading.Event().wait, args=[0.5])"
    script = write_game(tmp_path, "if f == 0: nap.start(); longer.start()", setup=setup)
    game = (await games.play(script=script, frames=1))["game"]
    await games.play(game=game, expect=["longer.join() is None"])
    asleep = [state("nap.is_alive()")]
    assert values_of(await games.play(game=game, snapshots=asleep)) == [True]
    assert values_of(await games.play(game=game, frames=9, snapshots=asleep, close=True)) == [False]


async def test_init_in_a_thread_is_explained(games, tmp_path):
    source = "import pyxel, threading\ndef main(): pyxel.init(8, 8)\n"
    source += "thread = threading.Thread(target=main); thread.start(); thread.join()"
    [error] = (await games.run(write(tmp_path, {"a.py": source})))["errors"]
    assert (error["line"], error["hint"]) == (2, "Call it in the main thread.")


@pytest.mark.parametrize(
    ("first_line", "beside", "package"),
    [
        ("from .rules import hp", "rules.py", "snake"),
        ("from snake.rules import hp", "rules.py", "snake"),
        ("from snake import hp", "snake.py", None),
        ("from rules import hp", "rules.py", None),
    ],
)
async def test_a_file_that_needs_its_package_gets_it(games, tmp_path, first_line, beside, package):
    source = f"{first_line}\nimport pyxel\npyxel.init(8, 8); pyxel.run(int, int)"
    script = write(tmp_path / "snake", {"game.py": source, "__init__.py": "", beside: "hp = 4"})
    assert await games.values(script, "hp", "__name__", "__package__") == [4, "__main__", package]
    assert "game.py" in (await games.run(script.parent))["errors"][0]["hint"]


async def test_waiting_for_a_sound_to_end_does_not_hang(games, tmp_path):
    script = write_game(tmp_path, "pyxel.play(0, 'T120 C4')\nwhile pyxel.play_pos(0): pass")
    assert (await games.run(script, 2, timeout=30))["exit_status"] == "ok"
