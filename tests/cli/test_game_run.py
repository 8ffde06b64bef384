"""`pixelwright game run`"""

import json
import shutil
import subprocess

from tests.game.engine_support import CASES, write_game
from tests.support import COMMAND, decode, environment


def run(*arguments):
    command = [*COMMAND, "game", "run", *map(str, arguments)]
    return subprocess.run(command, env=environment(), capture_output=True, encoding="utf-8")


def test_it_takes_relative_paths_loose_buttons_and_the_games_arguments(tmp_path):
    update = "g.x += pyxel.btn(pyxel.KEY_RIGHT) + 100 * pyxel.btnp(pyxel.KEY_SPACE)"
    write_game(tmp_path, update, setup="import sys; g.x = 0")
    options = "--frames 10 --hold right --tap space@2/5 --show g.x --show sys.argv[1:] --json"
    done = run("game.py", *options.split(), "--screenshot", "a.png", "--", "--hard")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["snapshots"][0]["values"] == {
        "g.x": 210,
        "sys.argv[1:]": ["--hard"],
    }
    assert decode((tmp_path / "a.png").read_bytes()).shape == (24, 32, 3)


def test_a_crash_is_shown_and_fails_the_command(tmp_path):
    done = run(shutil.copy(CASES / "buggy_shooter.py", tmp_path), "--tap", "b@0")
    assert done.returncode == 1
    assert done.stdout.startswith("Crashed on frame 0 at buggy_shooter.py:30: ZeroDivisionError")
    assert "Replay it with --seed" in done.stdout


def test_a_mistake_gets_no_traceback():
    done = run("game.py", "--tap", "space")
    assert (done.returncode, "BUTTON@FRAME" in done.stderr) == (1, True)
    assert "Traceback" not in done.stderr


def test_the_summary_is_whole_and_a_warning_is_told_once(tmp_path):
    script = write_game(tmp_path, draw="pyxel.cls(0); pyxel.text(0, 0, 'Low Warning', 7)")
    until, path = "'Low Warning' in screen_text", tmp_path / "low.playtest.json"
    done = run(script, "--until", until, "--save-as", path)
    summary, warning, *_ = done.stdout.splitlines()
    assert summary == f"`{until}` held on frame 0. Saved low.playtest.json. It passes."
    assert warning.startswith("Warning: The text 'Low Warning' runs 11 px past")
    assert done.stdout.count("11 px") == 1


def test_it_changes_the_game_and_plays_trials_with_a_policy(tmp_path):
    setup = "g.x, g.name, g.best = 0, '', open('best.txt').read()"
    write_game(tmp_path, "g.x += pyxel.btn(pyxel.KEY_RIGHT)", setup=setup)
    (tmp_path / "bot.py").write_text("def act(game): return {'buttons': ['KEY_RIGHT']}")
    options = (
        "--frames 5 --policy bot.py --set g.x=10 --set g.name=Ann --trials 2 --seed 8 --show g"
    )
    done = run("game.py", *options.split(), "--call", "g.x *= 2", "--files", '{"best.txt": "B"}')
    assert done.stdout.startswith("2 of 2 trials passed. Trial 0 (seed 8)"), done
    assert "g.x: 25 (trial 0) to 25 (trial 0), median 25" in done.stdout
    assert "g.name: Ann in 2\n  g.best: B in 2" in done.stdout
