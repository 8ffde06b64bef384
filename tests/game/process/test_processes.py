"""No process outlives its call or its server, and none takes all the memory."""

import asyncio
import contextlib
import json
import subprocess
import sys

import psutil
import pytest

from pixelwright.game.worker.wire import FRAME_FILE, STACK_FILE
from tests.game.engine_support import (
    PATIENT,
    WAYS,
    WITHOUT_FORK,
    Player,
    is_gone,
    needs_fork,
    state,
    write_game,
)
from tests.support import COMMAND, connect, connect_stdio, environment, wait_until

BOTH_WAYS = pytest.mark.parametrize("env", WAYS.values(), ids=list(WAYS))
# It notes its own process and its child's, in a file named after it.
NOTING = """
    import itertools, json, os, subprocess, sys
    sleep = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
    child = subprocess.Popen(sleep, start_new_session="escape" in sys.argv)
    with open(f"{os.getpid()}.partial", "w") as file: json.dump([os.getpid(), child.pid], file)
    os.rename(file.name, f"{os.getpid()}.pids")
"""


def noted(folder):
    return [pid for path in folder.glob("*.pids") for pid in json.loads(path.read_bytes())]


async def eventually(condition):
    await asyncio.to_thread(wait_until, condition, 60)


@BOTH_WAYS
async def test_twenty_calls_at_once_leave_nothing(env, tmp_path):
    script = write_game(tmp_path, "while 'hang' in sys.argv: pass", setup=NOTING)
    before = set(psutil.Process().children(recursive=True))
    async with connect({**env, "PIXELWRIGHT_GAME_WORKERS": 4}) as client:
        games, hanging = Player(client), {"args": ["hang"], "timeout": 0.5}
        calls = [games.run(script, **(hanging if n % 10 == 0 else {})) for n in range(20)]
        statuses = [result["exit_status"] for result in await asyncio.gather(*calls)]
        assert statuses == (["timeout"] + ["ok"] * 9) * 2
        assert len(noted(tmp_path)) >= 36
        await eventually(lambda: all(map(is_gone, noted(tmp_path))))
        await games.play(script=script, frames=1, save="s")
    assert set(psutil.Process().children(recursive=True)) <= before
    await eventually(lambda: all(map(is_gone, noted(tmp_path))))


@BOTH_WAYS
async def test_cancelled_calls_end_their_games_and_free_their_turns(env, tmp_path):
    script = write_game(tmp_path, "while True: pass", setup=NOTING)
    async with connect({**env, "PIXELWRIGHT_GAME_WORKERS": 2}) as client:
        games = Player(client)
        calls = [
            games.run(script),
            games.play(script=script, frames=1, keep_files=True),
            games.run(script),
        ]
        tasks = [asyncio.create_task(call) for call in calls]
        await eventually(lambda: len(noted(tmp_path)) >= 4)
        assert len(noted(tmp_path)) == 4
        for task in tasks:
            task.cancel()
        await eventually(lambda: all(map(is_gone, noted(tmp_path))))
        assert (await games.run("reset.py"))["ok"]


async def test_a_cancelled_call_leaves_a_live_games_saves(games, tmp_path):
    script = write_game(tmp_path, "if f == 3: open('hung', 'w')\nwhile f == 3: pass")
    game = (await games.play(script=script, frames=2, save="s", keep_files=True))["game"]
    task = asyncio.create_task(games.play(game=game, frames=5))
    await eventually((tmp_path / "hung").exists)
    task.cancel()
    assert (await games.play(game=game, restore="s", frames=1, close=True))["frame"] == 3


@pytest.mark.parametrize(
    ("env", "hang", "arguments"),
    [
        pytest.param({}, "sum(itertools.count())", ["escape"], id="fork", marks=needs_fork),
        pytest.param(WITHOUT_FORK, "while True: pass", [], id="spawn"),
    ],
)
def test_killing_the_server_ends_everything(env, hang, arguments, tmp_path):
    script = write_game(tmp_path, hang, setup=NOTING)
    (temporary := tmp_path / "temporary").mkdir()
    request = {"script": str(script), "frames": 1, "args": arguments, "timeout": PATIENT}
    command = [*COMMAND, "call", "run", json.dumps(request)]
    with subprocess.Popen(command, env=environment({**env, "TMPDIR": temporary})) as server:
        wait_until(lambda: noted(tmp_path) or server.poll() is not None, 60)
        family = [child.pid for child in psutil.Process(server.pid).children(recursive=True)]
        server.kill()
    assert set(noted(tmp_path)) <= set(family)
    wait_until(lambda: all(map(is_gone, family)))
    left = [path.name for path in temporary.rglob("*") if path.is_file() or sys.platform != "win32"]
    # Windows does not let a process delete the files that it has open.
    assert set(left) <= ({FRAME_FILE, STACK_FILE} if sys.platform == "win32" else set())


async def test_killing_a_stdio_server_ends_live_games_saves_and_hangs(tmp_path):
    script = write_game(tmp_path, "while f == 3: pass", setup=NOTING)
    before = set(psutil.Process().children())
    async with connect_stdio() as client:
        [server] = set(psutil.Process().children()) - before
        games = Player(client)
        await games.play(script=script, frames=2, save="s", keep_files=True)
        hanging = asyncio.create_task(games.run(script))
        await eventually(lambda: len(noted(tmp_path)) == 4)
        family = [child.pid for child in server.children(recursive=True)]
        server.kill()
        await asyncio.gather(hanging, return_exceptions=True)
        assert set(noted(tmp_path)) < set(family)
        await eventually(lambda: all(map(is_gone, family)))


@pytest.mark.parametrize(
    "stuck", ["sum(itertools.count())", "lock.acquire(); lock.acquire()", "re.match(*slow)"]
)
async def test_a_hang_inside_one_call_is_placed(games_both_ways, tmp_path, stuck):
    setup = "import itertools, re, threading; lock = threading.Lock(); slow = '(a*)*b', 'a' * 99"
    script = write_game(tmp_path, f"if f == 1: {stuck}", setup=setup)
    game = (await games_both_ways.play(script=script, frames=1))["game"]
    result = await games_both_ways.play(game=game, frames=1, timeout=0.2, close=True)
    [error] = result["errors"]
    assert (result["exit_status"], error["frame"]) == ("timeout", 1)
    assert (error["path"], error["line"]) == (str(script), 7)


async def test_an_expression_that_never_ends_is_stopped(games):
    endless = "any(False for _ in iter(int, 1))"
    game = (await games.play(script="reset.py"))["game"]
    result = await games.play(game=game, frames=5, until=endless, timeout=0.2)
    assert "time limit" in result["summary"]
    assert (await games.play(game=game, frames=1, close=True))["ok"]


@BOTH_WAYS
async def test_a_game_that_allocates_without_end_is_stopped(env, tmp_path):
    script = write_game(
        tmp_path, "while f == 2: hoard.append('x' * 9999 + str(f))", setup="hoard = []"
    )
    images = write_game(
        tmp_path,
        "hoard.append(pyxel.Image(999, 999)); hoard[-1].cls(1)",
        setup="hoard = []",
        name="b.py",
    )
    async with connect({**env, "PIXELWRIGHT_GAME_MEMORY_MB": 150}) as client:
        result = await Player(client).run(script, snapshots=[state("len(hoard)")])
        [error] = result["errors"]
        assert (error["frame"], error["line"]) == (2, 7)
        assert "memory limit of 150 MB" in result["summary"]
        assert "memory limit of 150 MB" in (await Player(client).run(images, 5000))["summary"]


async def test_the_next_call_works_after_the_warm_processes_are_killed():
    before = set(psutil.Process().children(recursive=True))
    async with connect() as client:
        await Player(client).run("reset.py")
        warm = set(psutil.Process().children(recursive=True)) - before
        for process in warm:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
        await eventually(lambda: all(is_gone(process.pid) for process in warm))
        assert (await Player(client).run("reset.py"))["ok"]


async def test_a_clean_up_that_never_ends_is_stopped(games, tmp_path):
    setup = "import atexit\ndef linger():\n    while True: pass\natexit.register(linger)"
    game = (await games.play(script=write_game(tmp_path, setup=setup), frames=1))["game"]
    [error] = (await games.play(game=game, close=True, timeout=0.2))["errors"]
    assert (error["phase"], error["line"]) == ("script_exit", 6)


@needs_fork
async def test_an_alarm_dumps_no_stack(games, tmp_path):
    """A dump in mid-instruction can crash the game, and a search rings ten times a second."""
    setup = f"""
        import glob, os, signal
        signal.raise_signal(signal.SIGALRM)
        files = [path for path in glob.glob("/proc/self/fd/*") if os.path.isfile(path)]
        g.sizes = [os.path.getsize(p) for p in files if os.readlink(p).endswith("/{STACK_FILE}")]
    """
    result = await games.run(write_game(tmp_path, setup=setup + "    print(g.sizes)"), 1)
    assert result["log"].split() == ["[0]"]
