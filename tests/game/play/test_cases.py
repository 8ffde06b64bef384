"""Each game in tests/games gives the outcome that its header states."""

import json
import os
import shutil
import sys

import pytest
import pyxel

from tests.game.engine_support import CASES, PICTURE, WAYS, is_gone, line_of, state, values_of
from tests.support import fields_of, pictures_of, text_of, wait_until

BAD_ADDRESS = "an access violation" if sys.platform == "win32" else "SIGSEGV"
PRINTS = "".join(f"frame {n}\n" for n in range(6))


def hold(frame, *buttons):
    return {"frame": frame, "buttons": list(buttons)}


def tap(frame, *buttons):
    return {"frame": frame, "tap": list(buttons)}


@pytest.mark.parametrize(
    ("script", "frames", "inputs", "expected"),
    [
        ("background_thread.py", 10, [], {"n": 10}),
        (
            "btn_edges.py",
            30,
            [hold(2, "KEY_SPACE"), hold(20), hold(22, "KEY_LSHIFT"), hold(24)],
            {"p": [2], "rep": [2, 7, 10, 13, 16, 19], "r": [20], "shift": [22, 23]},
        ),
        ("dropped_file.py", 5, [{"frame": 2, "drop": [str(CASES)]}], {"files": [str(CASES)]}),
        ("flip_intro.py", 25, [], {"first": 20}),
        ("flip_loop.py", 10, [hold(0, "KEY_RIGHT")], {"x": 10}),
        ("flip_wait_key.py", 10, [], {"passed": False}),
        ("flip_wait_key.py", 11, [tap(10, "KEY_SPACE")], {"passed": True}),
        ("lambda_callbacks.py", 10, [], {"game.score": 10}),
        ("module_globals.py", 10, [], {"score": 10, 'player["x"]': 11, "grid[1][0]": 2}),
        (
            "mouse_wheel.py",
            10,
            [{"frame": 1, "wheel": 1}, {**tap(4, "MOUSE_BUTTON_LEFT"), "mouse_pos": [10, 20]}],
            {"zoom": 1, "clicks": [[10, 20]]},
        ),
        ("multi/main.py", 10, [], {"world.score": 10, "score": 10}),
        (
            "odd_state.py",
            1,
            [],
            {
                "best": "inf",
                "-best": "-inf",
                "vx": "nan",
                "scene": "TITLE",
                "seen": [1, 2],
                "body": [[1, 2], [3, 4]],
                "inv": {"key": 1, "pos": [1, 2]},
                "hero": {"x": 1, "y": 2},
                "foes": [{"x": 5}, {"x": 5}],
            },
        ),
        ("relimport", 10, [], {"n": 10, "logic.n": 10}),
        ("relimport/__main__.py", 10, [], {"n": 10}),
        ("sleep_in_update.py", 6000, [], {"n": 6000}),
        (
            "text_entry.py",
            5,
            [{"frame": 2, "text": "Ab1"}],
            {
                "name": "Ab1",
                "keys": [pyxel.KEY_LSHIFT, pyxel.KEY_SHIFT, pyxel.KEY_A, pyxel.KEY_B, pyxel.KEY_1],
            },
        ),
        ("wall_clock.py", 91, [], {"elapsed": 3.0, "state": "TIME UP"}),
    ],
)
async def test_values(games, script, frames, inputs, expected):
    values = await games.values(script, *expected, frames=frames, inputs=inputs)
    assert dict(zip(expected, values, strict=True)) == expected


@pytest.mark.parametrize(
    ("script", "frame", "words", "source"),
    [
        ("calls_input.py", 2, "input() cannot be used in a headless run", "input("),
        ("init_fps_zero.py", None, "ValueError: fps", "fps=0"),
        ("init_twice.py", None, "Pyxel already initialized", "128"),
        ("load_before_init.py", None, "pyxel.load() on this line ran before pyxel.init()", "load"),
    ],
)
async def test_errors(games, script, frame, words, source):
    result = await games.run(script)
    [error] = result["errors"]
    assert (result["ok"], result["exit_status"]) == (False, "crashed")
    assert words in error["message"]
    assert (error["frame"], error["path"]) == (frame, str(CASES / script))
    assert error["line"] == line_of(script, source)
    assert os.path.join("pixelwright", "game") not in error["traceback"]


@pytest.mark.parametrize(
    ("script", "status", "words", "source", "lives"),
    [
        ("infinite_loop.py", "timeout", "still running", "while", True),
        ("os_exit.py", "crashed", "exited with code 0", "os._exit", True),
        ("rust_panic.py", "crashed", "Pyxel panicked", "bltm", True),
        ("segfault.py", "crashed", BAD_ADDRESS, "from_address", False),
    ],
)
async def test_evidence_survives(games_both_ways, script, status, words, source, lives):
    snapshots = [state("n", frames="all"), {"kind": "trace", "attrs": ["n"]}, state("n"), PICTURE]
    limit = {"timeout": 2} if status == "timeout" else {}
    reply = await games_both_ways.call("run", script=script, frames=9, snapshots=snapshots, **limit)
    result = fields_of(reply)
    [error] = result["errors"]
    assert (result["exit_status"], result["frame_count"], error["frame"]) == (status, 5, 5)
    assert words in error["message"]
    # The loop has two lines.
    assert error["line"] - line_of(script, source) in ((0, 1) if source == "while" else (0,))
    assert result["log"].startswith(PRINTS)
    states = [(s["frame"], s["values"]["n"]) for s in result["snapshots"] if s["kind"] == "state"]
    assert states == [(n, n + 1) for n in range(5)] + [(4, 5)] * lives
    assert result["snapshots"][-1]["values"]["n"]["max"] == 5
    assert len(pictures_of(reply)) == lives
    assert error.get("locals") == ({"self": {"n": 6}} if lives else None)


async def test_sys_exit_is_a_clean_end(games):
    result = await games.run("sys_exit.py", snapshots=[state("n", frame=1), state("n")])
    assert (result["ok"], result["frame_count"], result["exit_code"]) == (True, 5, 0)
    assert result["log"] == PRINTS
    assert [values_of(result, 0), values_of(result, 1)] == [[2], [5]]


async def test_the_quit_key_quits(games):
    result = await games.run("escape_quits.py", inputs=[tap(3, "KEY_ESCAPE")], snapshots=[state()])
    assert (result["ok"], result["frame_count"]) == (True, 3)
    assert "KEY_ESCAPE" in result["summary"]
    assert result["snapshots"][0]["values"] == {"n": 3, "paused": False}


async def test_reset_restarts_the_game(games):
    snapshots = [state("n", "pyxel.frame_count", frames="all")]
    result = await games.run("reset.py", 9, inputs=[hold(5, "KEY_R")], snapshots=snapshots)
    seen = [values_of(result, n) for n in range(9)]
    assert seen == [[n + 1, n] for n in (*range(5), *range(4))]


async def test_a_child_process_ends_with_the_run(games_both_ways):
    [child] = await games_both_ways.values("child_process.py", "child")
    wait_until(lambda: is_gone(child), 10)


async def test_a_colour_outside_the_palette(games):
    script = "colour_out_of_range.py"
    reply = await games.call("run", script=script, frames=5, snapshots=[PICTURE])
    [warning] = [w for w in fields_of(reply)["warnings"] if w["kind"] != "slow_frame"]
    assert "Colour 20" in warning["message"]
    assert "16-colour" in warning["message"]
    assert (warning["frame"], warning["line"]) == (0, line_of(script, "20"))
    assert pictures_of(reply)[0][10, 10].tolist() == [0x2B, 0x33, 0x5F]


async def test_a_slow_frame(games):
    slow = [w for w in (await games.run("slow_frame.py"))["warnings"] if w["kind"] == "slow_frame"]
    assert [warning["frame"] for warning in slow] == [5]
    # Only a forked game is sampled.
    assert slow[0].get("line") == (line_of("slow_frame.py", "sum(") if "fork" in WAYS else None)
    assert "budget of 16.7 ms" in slow[0]["message"]


async def test_a_flood_of_prints(games_both_ways):
    reply = await games_both_ways.call("run", script="huge_print.py", frames=600)
    log = fields_of(reply)["log"]
    assert len(text_of(reply)) < 7000
    assert log.startswith("debug 0 xxx")
    assert "debug 599 xxx" in log
    assert f"[{600 - log.count('debug')} lines dropped]" in log


async def test_the_default_state_names_the_rest(games):
    [snapshot] = (await games.run("module_globals.py", snapshots=[state()]))["snapshots"]
    assert snapshot["values"] == {
        "score": 10,
        "player": {"x": 11, "y": 2},
        "grid": [[0, 1], [2, 3]],
    }
    assert snapshot["names"] == {"player": "dict(x, y)", "grid": "list[2] of list"}


async def test_the_mouse_cursor_is_in_the_picture(games):
    grid = {"kind": "screen_grid", "frame": "end", "bbox": [20, 21, 6, 1]}
    inputs = [{"frame": 0, "mouse_pos": [20, 20]}]
    result = await games.run("mouse_cursor.py", inputs=inputs, snapshots=[grid])
    assert result["snapshots"][0]["grid"] == [[1, 7, 7, 7, 6, 1]]


async def test_show_gives_a_still(games):
    reply = await games.call("run", script="show_still.py", frames=3, snapshots=[PICTURE])
    assert pictures_of(reply)[0][32, 32].tolist() == [0xD4, 0x18, 0x6C]


async def test_flips_of_an_intro_are_frames(games):
    grid = {"kind": "screen_grid", "frames": [3, 19, 20], "bbox": [0, 0, 1, 1]}
    result = await games.run("flip_intro.py", 21, snapshots=[grid])
    assert [snapshot["grid"] for snapshot in result["snapshots"]] == [[[3]], [[3]], [[0]]]


async def test_sound_follows_game_time(games):
    result = await games.run(
        "sound_timing.py", 30, snapshots=[state("done_at"), {"kind": "sounds"}]
    )
    assert values_of(result) == [18]
    assert result["snapshots"][1]["events"] == [
        {"frame": 3, "action": "play", "channel": 0, "sound": 0}
    ]


async def test_one_seed_covers_everything(games_both_ways):
    async def draw(**seed):
        result = await games_both_ways.run("nondeterminism.py", 1, snapshots=[state()], **seed)
        return result["seed"], result["snapshots"][0]["values"]

    seed, first = await draw()
    assert await draw(random_seed=seed) == (seed, first)
    _, other = await draw(random_seed=5)
    assert {name for name in first if first[name] == other[name]} <= {"n", "order", "noise"}


async def test_files_vanish_unless_kept(games, tmp_path):
    script = shutil.copy(CASES / "writes_save.py", tmp_path)
    for _ in range(2):
        assert await games.values(script, "best", keep_files=False) == [1]
    assert [path.name for path in tmp_path.iterdir()] == ["writes_save.py"]
    assert [await games.values(script, "best") for _ in range(2)] == [[1], [2]]


async def test_the_planted_bugs_show(games):
    script = "buggy_shooter.py"
    result = await games.run(script, 99, inputs=[hold(0, "KEY_LEFT")], invariants=["0 <= x <= 112"])
    assert (result["exit_status"], result["frame_count"]) == ("failed", 29)
    assert result["checks"] == [
        {"expr": "0 <= x <= 112", "passed": False, "frame": 28, "values": {"x": -2}}
    ]
    [cut] = [warning for warning in result["warnings"] if warning["kind"] == "text_cut"]
    assert (cut["line"], "right edge" in cut["message"]) == (line_of(script, "HISCORE"), True)

    firing = {"inputs": [hold(0, "KEY_SPACE")], "invariants": ["len(bullets) < 50"]}
    assert (await games.run(script, 999, **firing))["checks"][0]["values"]["len(bullets)"] == 50

    bombs = {"inputs": [tap(2, "KEY_B"), tap(3, "KEY_B")], "snapshots": [state("score"), PICTURE]}
    result = await games.run(script, **bombs)
    [error] = result["errors"]
    assert (error["frame"], error["line"]) == (3, line_of(script, "10 //"))
    assert error["locals"]["self"]["enemies"] == []
    assert values_of(result) == [10]
    assert result["summary"].startswith("Crashed on frame 3 at buggy_shooter.py:")
    assert "ZeroDivisionError" in json.dumps(error)
