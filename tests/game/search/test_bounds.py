"""A search tells its progress, ends when it is cancelled, and leaves files alone."""

import asyncio
import contextlib
import json
import re
import shutil
import subprocess

import psutil
import pytest

from tests.game.engine_support import is_gone, write_game
from tests.game.search.searching import GAMES, Explorer
from tests.support import COMMAND, connect, environment, wait_until


def processes_in(folder):
    found = []
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            found += [child.pid] * (child.cwd() == str(folder))
    return found


async def test_it_tells_its_progress_and_ends_on_cancel(tmp_path):
    (folder := tmp_path / "game").mkdir()
    script = write_game(folder, "g.x += pyxel.btn(pyxel.KEY_D)", setup="g.x = 0")
    told = asyncio.Event()

    async def note(done, total, message):
        if re.match(r"searching: \d+ frames, \d+ states, best \d+", message):
            told.set()

    async with connect({"PIXELWRIGHT_GAME_WORKERS": 1}) as client:
        request = {"script": str(script), "maximize": "g.x", "seconds": 3600}
        search = asyncio.create_task(client.call_tool("explore", request, progress_callback=note))
        await asyncio.wait_for(told.wait(), 120)
        [searching] = processes_in(folder)
        search.cancel()
        await asyncio.to_thread(wait_until, lambda: is_gone(searching))
        assert (await Explorer(client).run(script))["ok"]


@pytest.mark.parametrize("args", [[], ["thread"]], ids=["fork", "threaded"])
async def test_save_files_are_read_and_never_touched(explorer, args, tmp_path):
    script = shutil.copy(GAMES / "saver.py", tmp_path)
    (save := tmp_path / "save.txt").write_text("5", encoding="ascii")
    for goal in ("saved == 7", "saved == 0"):
        await explorer.solves(script, goal, args=args, keep_files=True)
    assert save.read_text(encoding="ascii") == "5"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["save.txt", "saver.py"]


@pytest.mark.parametrize(
    ("options", "status"),
    [
        (["--goal", "x == 3"], 0),
        (["--goal", "x == 10", "--button", "left", "--button", "right"], 1),
        (["--goal", "x == 3", "--invariant", "x < 2"], 1),
    ],
)
def test_the_command_fails_for_a_missed_goal_or_a_fault(options, status):
    command = [*COMMAND, "game", "explore", str(GAMES / "faulty.py"), "--json", *options]
    command += ["--budget", "1000", "--seconds", "600"]
    ran = subprocess.run(command, env=environment(), capture_output=True, text=True)
    assert ran.returncode == status, ran.stderr
    assert json.loads(ran.stdout)["buttons"] == ["KEY_LEFT", "KEY_RIGHT"]
