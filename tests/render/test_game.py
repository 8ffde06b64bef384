from pathlib import Path

import numpy as np
import pytest
import pyxel
from hypothesis import given
from hypothesis import strategies as st

from pixelwright.pixels.size import Size
from pixelwright.render.game.camera import Camera, shrink
from pixelwright.render.game.recording import sample
from tests.screens.schedule.manual_clock import serve
from tests.support import decode, error_of, fields_of

PLATFORMER = str(Path(pyxel.__file__).parent / "examples" / "10_platformer.py")
RUN_AND_JUMP = [{"frame": 0, "buttons": ["KEY_RIGHT"]}, {"frame": 10, "tap": ["KEY_SPACE"]}]
# A white dot that is at x = the frame's number.
DOT = """
import pyxel
pyxel.init(64, 64, fps={fps})
def draw():
    pyxel.cls(0)
    pyxel.pset(pyxel.frame_count, 0, 7)
    {more}
pyxel.run(lambda: None, draw)
"""


def dot_game(fps=30, more="pass"):
    Path("dot.py").write_text(DOT.format(fps=fps, more=more))
    return "dot.py"


def dots(clip):
    return [int(frame[0, :, 0].argmax()) for frame in clip.frames]


@pytest.mark.parametrize("fit", ["contain", "cover", "follow"])
async def test_the_platformer_is_recognisable_on_the_panel(panel, tmp_path, fit):
    play = {"script": PLATFORMER, "frames": 61, "inputs": RUN_AND_JUMP, "random_seed": 1}
    follow = {"followX": "player.x - scroll_x", "followY": "player.y"} if fit == "follow" else {}
    snapshots = [
        {"kind": "screen_image", "frame": 60, "output": str(tmp_path / "true.png")},
        {"kind": "state", "frame": 60, "attrs": ["player.x - scroll_x", "player.y"]},
    ]
    async with serve(panel) as server:
        result = fields_of(await server.call("show_game", fit=fit, **play, **follow))
        run = fields_of(await server.client.call_tool("run", {**play, "snapshots": snapshots}))
    assert (result["frames"], result["speed"], panel.device.clip.delay_ms) == (21, 100, 100)
    shown, true = panel.device.clip.frames[-1], decode((tmp_path / "true.png").read_bytes())
    x, y = map(int, run["snapshots"][1]["values"].values())
    if fit == "follow":
        left, top = (min(max(middle - 32, 0), 64) for middle in (x, y))
        assert np.array_equal(shown, true[top : top + 64, left : left + 64])
    else:
        average = true.reshape(64, 2, 64, 2, 3).mean(axis=(1, 3))
        assert np.corrcoef(shown.ravel(), average.ravel())[0, 1] > 0.9
        # The player is a white bird.
        assert shown[y // 2 : y // 2 + 4, x // 2 : x // 2 + 4].min(axis=2).max() > 200


@pytest.mark.parametrize(
    ("fps", "arguments", "expected", "speed"),
    [
        (30, {"frames": 12}, [0, 3, 6, 9], 100),
        (60, {"frames": 30, "startFrame": 20}, [20, 25], 83),
        (10, {"frames": 3}, [0, 1, 2], 100),
        (30, {"frames": 60, "maxFrames": 3}, [0, 20, 40], 667),
        (30, {"frames": 100_000, "until": "frame >= 8"}, [0, 3, 6], 100),
    ],
)
async def test_the_loop_runs_at_the_games_true_speed(panel, fps, arguments, expected, speed):
    async with serve(panel) as server:
        result = fields_of(await server.call("show_game", script=dot_game(fps), **arguments))
    assert (dots(panel.device.clip), panel.device.clip.delay_ms) == (expected, speed)
    assert ("maxFrames" in result.get("notice", "")) == (speed > 500)


async def test_a_game_that_quits_shows_what_it_played_and_leaves_no_files(panel, tmp_path):
    script = dot_game(more="pyxel.frame_count == 7 and (open('save', 'w').close(), pyxel.quit())")
    async with serve(panel) as server:
        result = fields_of(await server.call("show_game", script=script, frames=9000))
    assert dots(panel.device.clip) == [0, 3, 6]
    assert "ended after 7 frames" in result["notice"]
    assert not (tmp_path / "save").exists()


@pytest.mark.parametrize(
    ("more", "arguments", "words"),
    [
        ("1 / (5 - pyxel.frame_count)", {}, "Crashed on frame 5 at dot.py:7: ZeroDivisionError"),
        ("(", {}, "SyntaxError"),
        ("pass", {"script": "dto.py"}, "Did you mean `dot.py`"),
        ("pass", {"inputs": [{"frame": 0, "tap": ["left"]}]}, "Did you mean `KEY_LEFT`"),
        ("pass", {"followX": "plyer.x"}, "cannot follow `plyer.x`"),
        ("pass", {"fit": "follow"}, "needs `followX`"),
        ("pass", {"fit": "cover", "followX": "1"}, "cannot follow"),
        ("pass", {"until": "True", "startFrame": 5}, "nothing to show"),
        ("pass", {"until": "1 / 0"}, "ZeroDivisionError"),
        ("pass", {"frames": 5, "startFrame": 5}, "`startFrame` should be below"),
    ],
)
async def test_a_failure_is_told_and_nothing_is_pushed(panel, more, arguments, words):
    async with serve(panel) as server:
        result = await server.call("show_game", **{"script": dot_game(more=more), **arguments})
    assert words in error_of(result)["message"]
    assert panel.device.pictures == 0


async def test_a_fetched_value_never_becomes_an_expression(web):
    web.body = "open('ran', 'w')"
    async with serve(None) as server:
        arguments = {"script": dot_game(), "keep_files": True, "data": {"d": web.url}}
        await server.call("show_game", until="{{ d }}", push=False, **arguments)
    assert not Path("ran").exists()


async def test_without_the_game_tools_not_even_a_saved_game_runs(panel, tmp_path):
    script = dot_game(more="open('ran', 'w').close()")
    async with serve(panel) as server:
        arguments = {"script": script, "frames": 3, "keep_files": True, "push": False}
        fields_of(await server.call("show_game", saveAs="dot", **arguments))
        Path("ran").unlink()
        assert (await server.playlist("start", name="dot"))["showing"] == "playlist"
    Path("ran").unlink()
    for env in ({"PIXELWRIGHT_TOOLS": "panel"}, {"MCP_TRANSPORT_TYPE": "http"}):
        async with serve(panel, env) as server:
            listed = {tool.name for tool in (await server.client.list_tools()).tools}
            assert "pixoo_playlist" in listed
            assert "pixoo_show_game" not in listed
            for action in ("show", "start"):
                error = error_of(await server.call("playlist", action=action, name="dot"))
                assert error["data"]["reason"] == "invalid_screen"
    assert not Path("ran").exists()


@given(st.integers(65, 256), st.integers(0, 255), st.integers(0, 255), st.booleans())
def test_one_pixel_and_a_thin_line_survive_shrinking(side, x, y, inverted):
    dot, line = np.zeros((2, side, side, 3), np.uint8)
    dot[y % side, x % side] = line[y % side] = 255
    dot, line = (shrink(~p if inverted else p, 64, 64) ^ (255 * inverted) for p in (dot, line))
    assert dot.max() > 200
    assert np.count_nonzero(dot.any(axis=2)) == 1
    assert line.max(axis=0).min() > 200


@given(
    st.integers(1, 300),
    st.integers(1, 300),
    st.sampled_from([Size(16, 16), Size(64, 64), Size(32, 8), Size(128, 64), Size(8, 32)]),
    st.sampled_from(["contain", "cover", "follow"]),
    st.floats(allow_nan=False),
)
def test_any_screen_fits_any_panel_and_keeps_a_flat_colour(width, height, size, fit, x):
    camera = Camera(fit, size, ("x", None))
    camera.aim({"x": x})
    picture = camera.shoot(np.full((height, width, 3), 77, np.uint8))
    assert picture.shape == (size.height, size.width, 3)
    assert set(np.unique(picture)) - {0} == {77}
    assert fit != "cover" or picture.all()


@given(st.integers(1, 10**6), st.integers(1, 240), st.integers(1, 800))
def test_samples_stay_within_the_count_and_the_panels_pace(length, fps, most):
    frames = sample(5, 5 + length, fps, most)
    assert 1 <= len(frames) <= most
    assert frames.step * 1000 / fps >= 80
