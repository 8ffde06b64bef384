"""What runs and what is saved when a game ends, held against real Pyxel."""

import asyncio
import subprocess
import sys

import pytest

from tests.game.engine_support import state, values_of, write_game
from tests.support import environment

GAME = """
import atexit, contextlib, os, sys, threading, time, pyxel
def note(word, open=open): open(word + ".note", "w").close()
class Saver:
    def __init__(self, word): self.word = word
    def __del__(self, note=note): note(self.word)
@contextlib.contextmanager
def block():
    try: yield
    finally: note("with")
pyxel.init(8, 8, fps=200, headless=True)
if os.path.exists("began.note"): os._exit(0)
note("began")
atexit.register(note, "atexit")
saver, unflushed = Saver("del"), open("unflushed.note", "w")
unflushed.write("x")
def update():
    try:
        if pyxel.frame_count == 2: {ending}
    finally:
        if pyxel.frame_count == 2: note("inner")
def main():
    local = Saver("local")
    try:
        with block():
            {loop}
    finally: note("finally")
main()
"""
LOOPS = {
    "run": "pyxel.run(update, lambda: None)",
    "flip": "for _ in range(4): update(); pyxel.flip()",
}
ENDINGS = ["pyxel.quit()", "sys.exit()", "sys.exit(3)", "1 / 0", "os._exit(0)"]


def notes(folder):
    return {path.stem: path.read_text() for path in folder.glob("*.note")}


def make(folder, loop, ending):
    folder.mkdir()
    (folder / "game.py").write_text(GAME.format(loop=LOOPS[loop], ending=ending))
    return folder / "game.py"


async def under_real_pyxel(script):
    quiet = {"env": environment({"SDL_AUDIODRIVER": "none"}), "capture_output": True}
    await asyncio.to_thread(subprocess.run, [sys.executable, script], check=False, **quiet)
    return notes(script.parent)


@pytest.mark.parametrize(
    ("loop", "ending"),
    [
        *((loop, end) for loop in LOOPS for end in ENDINGS),
        ("flip", "pass"),
        ("run", "pyxel.reset()"),
    ],
)
async def test_an_ending_saves_what_it_does_under_real_pyxel(games, tmp_path, loop, ending):
    await games.run(make(tmp_path / "ours", loop, ending))
    ours, real = (
        notes(tmp_path / "ours"),
        await under_real_pyxel(make(tmp_path / "real", loop, ending)),
    )
    if ending == "pyxel.reset()":
        # The old game's objects are not finalized here.
        ours, real = (found.keys() - {"del"} for found in (ours, real))
    assert ours == real


@pytest.mark.parametrize("loop", LOOPS)
@pytest.mark.parametrize("inputs", [[], [{"frame": 1, "tap": ["KEY_ESCAPE"]}]])
async def test_the_quit_key_and_the_last_frame_end_it_as_quit_does(games, tmp_path, loop, inputs):
    assert (await games.run(make(tmp_path / "ours", loop, "pass"), 2, inputs=inputs))["ok"]
    assert notes(tmp_path / "ours") == {"began": "", "atexit": "", "unflushed": ""}


async def test_a_save_in_finally_never_happens(games):
    result = await games.run("saves_in_finally.py")
    assert (result["ok"], result["log"]) == (True, "")


async def test_an_exception_at_exit_is_a_fault(games, tmp_path):
    result = await games.run(
        write_game(tmp_path, setup="import atexit\natexit.register(lambda: 1 / 0)")
    )
    assert [(error["phase"], error["line"]) for error in result["errors"]] == [("script_exit", 5)]


async def test_an_exception_in_a_thread_is_a_crash(games_both_ways):
    result = await games_both_ways.run(
        "thread_crash.py", inputs=[{"frame": 4, "tap": ["KEY_SPACE"]}]
    )
    assert result["summary"] == (
        "Crashed on frame 4 at thread_crash.py:10: In a thread, IndexError: pop from empty list."
    )


@pytest.mark.parametrize(
    ("setup", "ok"),
    [
        ("threading.Timer(0.1, lambda: 1 / 0).start()", False),
        ("threading.Timer(0.1, sys.exit).start()", True),
        ("threading.excepthook = print; threading.Timer(0.1, lambda: 1 / 0).start()", True),
    ],
)
async def test_only_a_threads_unhandled_exception_counts(games, tmp_path, setup, ok):
    update = "if f == 5: [t.join() for t in threading.enumerate()[1:]]"
    script = write_game(tmp_path, update, setup=f"import sys, threading\n{setup}")
    assert (await games.run(script))["ok"] is ok


async def test_a_sleep_is_part_of_its_frame(games):
    assert await games.values("sleep_within_frame.py", "round(took, 6)", frames=31) == [1]


@pytest.mark.parametrize(
    ("update", "thirtieths"),
    [
        ("time.sleep(0.025)", [0, 1, 2, 3, 4]),
        # `run` catches up after a short delay, and not after a long one.
        ("if f == 1: time.sleep(0.05)", [0, 1, 3, 3, 4]),
        ("if f == 1: time.sleep(0.21)", [0, 1, 8, 9, 10]),
    ],
)
async def test_late_frames_fall_where_pyxel_puts_them(games, tmp_path, update, thirtieths):
    setup = "import time\nbegan, seen = time.monotonic(), []"
    script = write_game(
        tmp_path, f"seen.append(round((time.monotonic() - began) * 30, 4))\n{update}", setup=setup
    )
    assert values_of(await games.run(script, 5, snapshots=[state("seen")])) == [thirtieths]
