"""pixoo_compose_scene as a client and a panel see it."""

import asyncio
import hashlib
import json
import subprocess
import threading
import tracemalloc

import numpy as np
import pytest
from PIL import Image

from benchmarks.panel_scene import mixed_scene
from pixelwright.progress import Work
from pixelwright.scene.elements.rect import RectElement
from tests.emulated import connect_to, emulator
from tests.pixels.making import picture, save
from tests.scene.drawing import DOT, call, refused
from tests.support import (
    COMMAND,
    REPO,
    connect,
    decode,
    environment,
    error_of,
    fields_of,
    pictures_of,
    text_of,
)

TOOL = "pixoo_compose_scene"
# With the start of the SHA-256 of each one's frames, as commit 91a56d1 drew them.
SHIPPED = {
    "src/pixelwright/cli/demo_dashboard.json": "085a9539e14cdbd3",
    "examples/scenes/night-train.json": "a0a7d4f9839121d2",
    "examples/scenes/solar.json": "f8b940a8a040e397",
    "examples/scenes/sunset-drive.json": "4fede37075985a1b",
}


@pytest.mark.parametrize("size", [16, 32, 64])
async def test_the_panel_shows_the_preview(size):
    with emulator(size=size) as panel:
        async with connect_to(panel) as client:
            result = await client.call_tool(TOOL, {**mixed_scene(1), "push": True})
        assert np.array_equal(pictures_of(result)[0][::8, ::8], panel.device.clip.frames[0])
    fields = fields_of(result)
    assert (fields["pushed"], fields["frames"], len(fields["layout"])) == (True, 1, 50)
    assert fields["layout"][0] == {
        "path": "0",
        "element": 0,
        "type": "rect",
        "box": {"x": 0, "y": 0, "w": 16, "h": 8},
        "fits": True,
        "action": "none",
    }
    assert (fields["layout"][2]["font"], fields["layout"][2]["scale"]) == ("standard", 1)
    assert "|0|rect|16×8 at 0,0|yes|" in text_of(result)


@pytest.mark.parametrize("frames", [40, 41])
async def test_an_animation_reaches_the_panel_frame_for_frame(frames, tmp_path):
    moving = {**DOT, "effect": {"name": "scroll-right", "amplitude": 0.5}}
    scene = {"background": "black", "elements": [moving], "frames": frames, "speed": 50}
    with emulator() as panel:
        async with connect_to(panel) as client:
            result = await client.call_tool(TOOL, {**scene, "output": str(tmp_path / "first.png")})
        clip = panel.device.clip
    assert clip.delay_ms == 50
    assert clip.frames[:, 0, :, 0].argmax(axis=1).tolist() == list(range(frames))
    assert fields_of(result)["outputFiles"] == [str(tmp_path / "first.png")]
    assert np.array_equal(decode((tmp_path / "first.png").read_bytes())[::8, ::8], clip.frames[0])


async def test_arguments_are_repaired_at_any_depth():
    element = {"type": "text", "text": 42, "x": "3", "color": None, "style": '{"scale": "2"}'}
    arguments = {
        "background": '{"theme": "ice"}',
        "elements": json.dumps([element]),
        "push": "false",
    }
    async with connect() as client:
        fields = fields_of(await client.call_tool(TOOL, arguments))
    assert fields["layout"][0]["box"] == {"x": 3, "y": 0, "w": 22, "h": 14}


async def test_a_failure_has_its_code_and_no_picture(tmp_path):
    missing = str(tmp_path / "none.png")
    scene = {"background": "red", "elements": [{"type": "image", "source": missing}]}
    async with connect() as client:
        result = await client.call_tool(TOOL, scene)
    assert (error_of(result)["code"], error_of(result)["data"]["path"]) == (-32001, missing)
    assert not pictures_of(result)


async def test_a_long_render_reports_progress_and_stops_when_cancelled(monkeypatch):
    stopped, drawn, heard = threading.Event(), [], asyncio.Event()
    real_draw, real_stop = RectElement.draw, Work.stop

    def held_draw(element, surface):
        drawn.append(element)
        assert stopped.wait(30)
        return real_draw(element, surface)

    async def hear(done, total, message):
        if total == 50:
            heard.set()

    monkeypatch.setattr(RectElement, "draw", held_draw)
    monkeypatch.setattr(Work, "stop", lambda work: (real_stop(work), stopped.set()))
    scene = {"background": "red", "elements": [DOT] * 50, "push": False}
    async with connect() as client, asyncio.timeout(30):
        calling = asyncio.create_task(client.call_tool(TOOL, scene, progress_callback=hear))
        await heard.wait()
        assert (await client.list_tools()).tools
        calling.cancel()
        assert await asyncio.to_thread(stopped.wait, 30)
    loop = asyncio.get_running_loop()
    threads, loop._default_executor = loop._default_executor, None
    threads.shutdown()
    assert len(drawn) == 1


@pytest.mark.parametrize(
    ("elements", "fields", "named"),
    [
        ([DOT] * 51, {}, "elements"),
        ([], {"frames": 801}, "frames"),
        ([], {"speed": 9}, "speed"),
        ([{**DOT, "x": 10**30}], {}, "elements.0.x"),
        ([{**DOT, "borderColor": "red", "strokeWidth": 100_001}], {}, "elements.0.strokeWidth"),
        (
            [{**DOT, "effect": {"name": "float", "amplitude": 1e300}}],
            {},
            "elements.0.effect.amplitude",
        ),
        ([{**DOT, "animate": {"dx": [[0, 0]] * 1601}}], {}, "elements.0.animate.dx"),
        (
            [{**DOT, "type": "sparkline", "w": 9, "h": 9, "data": [1] * 10_001}],
            {},
            "elements.0.data",
        ),
        (
            [{"type": "pixels", "data": [{"x": 0, "y": 0, "color": "red"}] * 16_385}],
            {},
            "elements.0.data",
        ),
        (
            [{"type": "bitmap", "x": 0, "y": 0, "palette": [], "rows": ["0" * 2049]}],
            {},
            "elements.0.rows.0",
        ),
        (
            [{"type": "bitmap", "x": 0, "y": 0, "palette": [], "rows": [""] * 1025}],
            {},
            "elements.0.rows",
        ),
    ],
)
def test_each_limit_is_refused_by_name(elements, fields, named):
    error = refused(*elements, **fields)
    assert error.reason == "invalid_arguments"
    assert error.message.startswith(f"{named}: ")


async def test_a_list_far_too_long_is_refused_before_any_item_is_validated():
    chart = {"type": "sparkline", "data": [1] * 10_001}
    async with connect() as client:
        scene = await client.call_tool(TOOL, {"elements": [{"type": "nonsense"}, chart]})
        turns = await client.call_tool("pixoo_playlist", {"action": "go", "screens": [0] * 1001})
    assert error_of(scene)["data"]["issues"] == [
        {"path": "elements.1.data", "message": "List should have at most 10000 items, not 10001."}
    ]
    assert error_of(turns)["message"] == "screens: List should have at most 100 items, not 1001."


def test_the_longest_scene_needs_little_memory():
    tracemalloc.start()
    try:
        assert len(call(TOOL, mixed_scene(800), size=64).clip) == 800
        assert tracemalloc.get_traced_memory()[1] < 150e6
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("path", SHIPPED)
def test_released_scenes_draw_the_same_pixels_without_a_notice(path):
    reply = call(TOOL, json.loads((REPO / path).read_bytes()), size=64)
    assert hashlib.sha256(reply.clip.frames.tobytes()).hexdigest().startswith(SHIPPED[path])
    assert not reply.notices


def test_the_command_finds_pictures_beside_a_scene_file_as_notepad_saves_it(tmp_path):
    folder = tmp_path / "my scènes"
    folder.mkdir()
    save(picture("R"), folder / "red.png")
    scene = {
        "background": "blue",
        "elements": [{"type": "image", "source": "red.png", "w": 1, "h": 1}],
    }
    (folder / "a.json").write_bytes(
        json.dumps(scene, indent=1).replace("\n", "\r\n").encode("utf-16")
    )
    command = [*COMMAND, "panel", "scene", "my scènes/a.json", "--frames", "3", "-o", "out.gif"]
    subprocess.run(command, env=environment(), check=True, capture_output=True)
    with Image.open("out.gif") as saved:
        assert saved.n_frames == 3
        assert np.asarray(saved.convert("RGB"))[0, [0, 8]].tolist() == [[255, 0, 0], [0, 0, 255]]
