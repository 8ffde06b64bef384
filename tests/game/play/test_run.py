"""`run`: its requests, snapshots, checks and limits."""

import json
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageSequence

from pixelwright.game.report import video
from tests.game.engine_support import CASES, PICTURE, Player, state, values_of, write_game
from tests.support import connect, decode, error_of, fields_of, link, pictures_of, require, text_of

COUNTER = "escape_quits.py"


async def test_the_reply_leads_with_its_summary(games):
    reply = await games.call("run", script=COUNTER, frames=3, random_seed=7)
    result = json.loads(text_of(reply))
    assert result == reply.structured_content
    assert next(iter(result)) == "summary"
    assert result["summary"].startswith("Played 3 frames.")
    assert (result["seed"], result["seeded"], result["until_met"]) == (7, True, None)


async def test_snapshots_come_in_frame_order_then_the_end_then_videos(games, tmp_path):
    film = {"kind": "video", "start_frame": 0, "end_frame": 2, "output": str(tmp_path / "a.gif")}
    grid = {"kind": "screen_grid", "frames": "1:6:2", "bbox": [60, 62, 9, 9]}
    snapshots = [film, state("n"), state("n", frames=[5, 0, 5]), grid]
    result = await games.run(COUNTER, 6, snapshots=snapshots)
    order = [f"{snapshot['kind']} {snapshot.get('frame')}" for snapshot in result["snapshots"]]
    assert order == [
        *("state 0", "screen_grid 1", "screen_grid 3", "state 5", "screen_grid 5"),
        *("state 5", "video None"),
    ]
    cut = result["snapshots"][1]
    assert (cut["region"], cut["grid"]) == ({"x": 60, "y": 62, "w": 4, "h": 2}, [[1] * 4] * 2)
    assert len(cut["warnings"]) == 1


async def test_pictures_go_to_files_and_twelve_go_inline(games, tmp_path):
    script = write_game(tmp_path, draw="pyxel.cls(f); pyxel.colors[3] = 0x123456")
    pattern = str(tmp_path / "new folder" / "{frame}.png")
    shots = {"kind": "screen_image", "frames": "all", "output_pattern": pattern, "scale": 2}
    reply = await games.call("run", script=script, frames=14, snapshots=[{**shots, "inline": True}])
    result = fields_of(reply)
    assert [snapshot["inline"] for snapshot in result["snapshots"]] == [True] * 12 + [False] * 2
    assert "12 of 14" in result["warnings"][-1]["message"]
    saved = decode((tmp_path / "new folder" / "00003.png").read_bytes())
    assert saved.shape == (48, 64, 3)
    assert (saved == [0x12, 0x34, 0x56]).all()
    assert np.array_equal(pictures_of(reply)[3], saved)


async def test_a_gif_keeps_its_length_and_its_changing_palette(games, tmp_path):
    script = write_game(tmp_path, draw="pyxel.cls(1); pyxel.colors[1] = f * 8")
    film = {"kind": "video", "start_frame": 1, "end_frame": 31, "output": str(tmp_path / "a.gif")}
    [result] = (await games.run(script, 31, snapshots=[film]))["snapshots"]
    assert (result["frames_encoded"], result["duration_seconds"]) == (30, 1)
    with Image.open(result["path"]) as gif:
        frames = [(f.info["duration"], f.convert("RGB")) for f in ImageSequence.Iterator(gif)]
    assert sum(duration for duration, _ in frames) == 1000
    assert [picture.getpixel((0, 0)) for _, picture in frames] == [
        (0, 0, 8 * f) for f in range(1, 31)
    ]


async def test_an_mp4_pads_odd_sizes_or_falls_back_to_gif(games, tmp_path, monkeypatch):
    require(shutil.which("ffmpeg"), "ffmpeg is not installed")
    script = write_game(tmp_path, setup="pyxel.resize(31, 21)")
    film = {"kind": "video", "start_frame": 0, "end_frame": 5, "output": str(tmp_path / "a.mp4")}
    [made] = (await games.run(script, snapshots=[film]))["snapshots"]
    assert (made["format"], Path(made["path"]).read_bytes()[4:8]) == ("mp4", b"ftyp")
    monkeypatch.setattr(video, "find_ffmpeg", lambda: None)
    [made] = (await games.run(script, snapshots=[film]))["snapshots"]
    assert (made["format"], made["path"]) == ("gif", str(tmp_path / "a.gif"))
    assert "ffmpeg" in made["warnings"][0]


async def test_a_file_of_another_kind_is_not_replaced(games, tmp_path):
    (notes := tmp_path / "notes.png").write_text("mine", encoding="utf-8")
    shot = {"kind": "screen_image", "frame": 2, "output": str(notes)}
    result = await games.run(COUNTER, snapshots=[shot, state("n")])
    [error] = result["errors"]
    assert (error["phase"], error["path"], error["frame"]) == ("artifact", str(notes), 2)
    assert (notes.read_text(encoding="utf-8"), values_of(result)) == ("mine", [10])


async def test_a_sheet_shows_the_frames_side_by_side(games, tmp_path):
    script = write_game(tmp_path, draw="pyxel.cls(1); pyxel.colors[1] = 0xFF0000 + f")
    sheet = {"kind": "sheet", "frames": [2, 5, 7], "scale": 1}
    reply = await games.call("run", script=script, frames=9, snapshots=[sheet])
    [picture] = pictures_of(reply)
    assert fields_of(reply)["snapshots"][0]["frames"] == [2, 5, 7]
    assert [(picture == [255, 0, f]).all(axis=2).sum() for f in (2, 5, 7)] == [32 * 24] * 3
    kept = {**sheet, "inline": False, "output": str(tmp_path / "sheet.png")}
    assert not pictures_of(await games.call("run", script=script, frames=9, snapshots=[kept]))
    assert np.array_equal(np.asarray(Image.open(kept["output"]).convert("RGB")), picture)
    whole = await games.run(script, 111, snapshots=[{"kind": "sheet", "inline": True}])
    assert whole["snapshots"][0]["frames"] == list(range(0, 111, 10))
    early = await games.run(script, 10**6, until="frame == 110", snapshots=[{"kind": "sheet"}])
    tiles = early["snapshots"][0]["frames"]
    assert (tiles[0], tiles[-1], max(np.diff(tiles)) <= 20) == (0, 110, True)


async def test_a_trace_lists_changes_and_bounds(games):
    trace = {"kind": "trace", "attrs": ["min(n, 4) // 2", "-n"]}
    [result] = (await games.run(COUNTER, 1500, snapshots=[trace]))["snapshots"]
    steps, falling = result["values"].values()
    assert steps == {"changes": [[0, 0], [1, 1], [3, 2]], "min": 0, "max": 2}
    assert (len(falling["changes"]), falling["changes"][-1]) == (1000, [1499, -1500])
    assert (falling["min"], falling["max"]) == (-1500, -1)
    assert "1500 times" in result["warnings"][0]


async def test_text_is_placed_on_the_screen_and_judged(games, tmp_path):
    draw = """
        pyxel.cls(0); pyxel.camera(100, 0)
        pyxel.text(101, 2, "ok\\nfine", 7)
        pyxel.screen.camera()
        pyxel.screen.text(25, 19, "AB", 7)
        pyxel.text(26, 0, "AB", 7)
        pyxel.text(40 - f, 9, "marquee", 7)
        pyxel.text(0, 0, "né", 7)
        pyxel.images[0].text(250, 0, "elsewhere", 7)
    """
    script = write_game(tmp_path, draw=draw)
    snapshots = [{"kind": "text", "frame": 0}, state("screen_text")]
    result = await games.run(script, 30, snapshots=snapshots)
    assert [list(item.values()) for item in result["snapshots"][0]["items"]] == [
        ["ok\nfine", 1, 2, 16, 12, False, 0.976],
        ["AB", 25, 19, 8, 6, False, 1.0],
        ["AB", 26, 0, 8, 6, True, 0.9],
        ["marquee", 40, 9, 28, 6, True, 0.0],
        ["né", 0, 0, 4, 6, False, 0.875],
    ]
    assert values_of(result, 1) == ["ok\nfine\nAB\nAB\nmarquee\nné"]
    warnings = [(w["kind"], w["line"]) for w in result["warnings"] if w["kind"] != "slow_frame"]
    assert warnings == [("text_cut", 14), ("missing_characters", 16)]


async def test_until_waits_for_names_and_stops_on_its_frame(games, tmp_path):
    script = write_game(tmp_path, "if f >= 3: g.level = f")
    result = await games.run(script, until="g.level >= 5", snapshots=[state("frame")])
    assert (result["until_met"], result["frame_count"], values_of(result)) == (True, 6, [5])
    result = await games.run(script, until="g.levle > 1")
    assert (result["ok"], result["until_met"]) == (True, False)
    assert "Did you mean `level`?" in result["warnings"][-1]["message"]
    result = await games.run(script, until="1 / (frame - 2) > 0")
    assert [(error["phase"], error["frame"]) for error in result["errors"]] == [("until", 2)]


async def test_checks(games):
    checks = {"expect": ["n == 10", "n < 5 or paused", "scoer"], "invariants": ["n == frame + 1"]}
    result = await games.run(COUNTER, **checks)
    assert (result["ok"], result["exit_status"]) == (False, "failed")
    assert [(check["passed"], check["frame"], check["values"]) for check in result["checks"]] == [
        (True, 9, {"n": 10}),
        (False, 9, {"n": 10, "paused": False}),
        (False, 9, {}),
        (True, 9, {"n": 10, "frame": 9}),
    ]
    assert result["summary"].startswith("Check `n < 5 or paused` failed on frame 9: n = 10")
    for invariant, frames in (("nothing > 0", 10), ("[0, 1][n] >= 0", 2)):
        result = await games.run(COUNTER, invariants=[invariant])
        assert (result["exit_status"], result["frame_count"]) == ("failed", frames)
        assert "Error" in result["checks"][0]["error"]


async def test_a_stall(games):
    watch = [state("min(n, 4)", frames="all")]
    result = await games.run(COUNTER, 50, snapshots=watch, stall_window_frames=3)
    assert (result["ok"], result["exit_status"], result["frame_count"]) == (False, "stalled", 6)


async def test_a_long_run_returns_what_it_has(games_both_ways):
    result = await games_both_ways.run(COUNTER, 10**9, timeout=1, snapshots=[state("n")])
    assert result["exit_status"] == "timeout"
    assert values_of(result) == [result["frame_count"]]


async def test_the_end_is_the_last_whole_frame(games, tmp_path):
    update = "g.seen.append(f); pyxel.cls(9); f == 4 and pyxel.quit()"
    script = write_game(tmp_path, update, setup="g.seen = []", draw="pyxel.cls(f)")
    grid = {"kind": "screen_grid", "frame": "end", "bbox": [0, 0, 1, 1]}
    result = await games.run(script, snapshots=[state("g.seen"), grid])
    assert (result["ok"], result["frame_count"]) == (True, 4)
    assert (values_of(result), result["snapshots"][1]["grid"]) == ([[0, 1, 2, 3]], [[3]])


async def test_a_result_too_big_goes_to_a_file(games):
    grids = [{"kind": "screen_grid", "frames": "all"}, state("n"), PICTURE]
    reply = await games.call("run", script=COUNTER, frames=100, snapshots=grids)
    result = fields_of(reply)
    assert len(text_of(reply)) < 10_000
    assert (values_of(result, -2), len(pictures_of(reply))) == ([100], 1)
    assert len(json.loads(Path(result["result_path"]).read_bytes())["snapshots"]) == 102


async def test_input_past_the_end_is_pointed_out(games):
    result = await games.run(COUNTER, inputs=[{"frame": 10, "tap": ["KEY_A"]}])
    assert ("input_past_end", 10) in [(w["kind"], w["frame"]) for w in result["warnings"]]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"script": "flip_lop.py"}, "Did you mean `flip_loop.py`?"),
        ({"script": "import pyxel\npyxel.init(8, 8)"}, "not source code"),
        ({"script": "."}, "has no __main__.py"),
        ({"python": "/nowhere/python"}, "no interpreter"),
        ({"inputs": [{"frame": 0, "buttons": ["KEY_ENTER"]}]}, "Did you mean `KEY_RETURN`?"),
        ({"inputs": [{"frame": 0, "tap": ["left"]}]}, "Did you mean `KEY_LEFT`?"),
        ({"inputs": [{"frame": 0, "tap": ["MOUSE_LEFT_BUTTON"]}]}, "`MOUSE_BUTTON_LEFT`"),
        ({"inputs": [{"frame": 0, "tap": ["KEY_SPACEE"]}]}, "`KEY_SPACE`"),
        ({"inputs": [{"frame": 0, "axes": {"GAMEPAD1_LEFTX": 1}}]}, "`GAMEPAD1_AXIS_LEFTX`"),
        ({"until": "n = 3"}, "not an expression"),
        ({"snapshots": [state(frame=10)]}, "frame 10 is never played"),
        ({"snapshots": [state(frames="0:11")]}, "frame 10 is never played"),
        ({"snapshots": [state(frames="0:5:0")]}, "not a range"),
        ({"snapshots": [{**PICTURE, "output": "a.png"}]}, "absolute"),
    ],
)
async def test_a_request_that_cannot_be_played_is_invalid(games, arguments, words):
    result = await games.run(**{"script": COUNTER, **arguments})
    assert (result["ok"], result["exit_status"]) == (False, "invalid")
    assert result["errors"][0]["phase"] == "validation"
    assert words in result["summary"]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ({"frames": 0}, "frames"),
        ({"snapshot": []}, "`snapshots`"),
        ({"snapshots": [{"kind": "state"}]}, "exactly one"),
        ({"snapshots": [{"kind": "screen_image", "frame": 0}]}, "inline"),
        ({"inputs": [{"frame": 0, "tap": ["KEY_A"], "times": 3}]}, "`every`"),
    ],
)
async def test_arguments_that_break_the_schema_are_errors(games, arguments, words):
    reply = await games.call("run", **{"script": COUNTER, "frames": 1, **arguments})
    assert words in error_of(reply)["message"]


async def test_every_path_is_confined_to_the_roots(tmp_path):
    (inside := tmp_path / "inside").mkdir()
    script, outside = write_game(inside), str(tmp_path / "a.png")
    async with connect({"PIXELWRIGHT_ROOTS": inside}) as client:
        for arguments in (
            {"script": CASES / COUNTER},
            {"script": script, "python": sys.executable},
            {"script": script, "snapshots": [{**PICTURE, "output": outside}]},
            {"script": script, "inputs": [{"frame": 0, "drop": [outside]}]},
        ):
            reply = await Player(client).call("run", frames=1, **arguments)
            assert error_of(reply)["data"]["reason"] == "path_outside_roots"
        assert (await Player(client).run(script, snapshots=[PICTURE]))["ok"]
        link(inside / "link.py", CASES / COUNTER)
        reply = await Player(client).call("run", script=inside / "link.py", frames=1)
        assert error_of(reply)["data"]["reason"] == "path_outside_roots"


async def test_a_costly_end_snapshot_is_not_taken_on_every_frame(games, tmp_path):
    setup = "g.reads = 0\ndef costly(): g.reads += 1; sum(range(10**6)); return g.reads"
    script = write_game(tmp_path, "assert f < 500", setup=setup)
    [snapshot] = (await games.run(script, 999, snapshots=[state("costly()")]))["snapshots"]
    assert snapshot["values"]["costly()"] < 100
    # Read in the frame that failed, and labelled so.
    assert snapshot["frame"] == 500


async def test_a_colour_that_came_through_pal_is_noticed_in_the_picture(games, tmp_path):
    script = write_game(tmp_path, draw="pyxel.pal(30, 1); pyxel.pal(2, 40); pyxel.cls(30)")
    assert "palette" not in json.dumps(await games.run(script, snapshots=[PICTURE]))
    script = write_game(tmp_path, draw="pyxel.pal(2, 40); pyxel.pset(0, 0, 2)")
    assert "Colour 40" in json.dumps(await games.run(script, snapshots=[PICTURE]))
