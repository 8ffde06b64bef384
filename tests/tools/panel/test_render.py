"""What every render tool does around its drawing, through MCP."""

import re
from dataclasses import replace
from pathlib import Path

import httpx2
import numpy as np
import pytest
from PIL import Image

from pixelwright.files import scratch_folder
from pixelwright.pixels.write.sheet import preview_png
from tests.emulated import QUICK, connect_to, emulator
from tests.panel.helpers import DROP, RESET, http, on, scripted
from tests.support import connect, decode, error_of, fields_of, free_port, pictures_of, text_of

TEXT, SCENE = "pixoo_display_text", "pixoo_compose_scene"


def colorful(frames=1, **more):
    """With motion, far more than 256 colours."""
    veil = {"type": "rect", "x": 0, "y": 0, "w": 64, "h": 64, "blend": "add"}
    veil["gradient"] = {"type": "h", "from": "black", "to": "lime"}
    if frames > 1:
        veil["effect"] = {"name": "pulse"}
    background = {"gradient": {"type": "v", "from": "red", "to": "blue"}}
    return {"background": background, "elements": [veil], "frames": frames, **more}


@pytest.mark.parametrize(("dialect", "size"), [("classic", 64), ("ii", 32), ("classic", 16)])
@pytest.mark.parametrize("frames", [1, 40, 45])
async def test_the_panel_shows_the_preview(dialect, size, frames):
    with emulator(size, dialect) as panel:
        async with connect_to(panel) as client:
            result = await client.call_tool(SCENE, colorful(frames, speed=125))
    fields, shown = fields_of(result), panel.device.clip
    assert (fields["pushed"], fields["frames"], len(shown)) == (True, frames, frames)
    assert np.array_equal(pictures_of(result)[0], decode(preview_png(shown)))
    assert shown.delay_ms == {1: 100, 40: 125, 45: 130}[frames]
    state = {"channel": "custom", "brightness": 80, "screenOn": True, "clockId": 182}
    assert fields["deviceState"] == {"reachable": True, **state}
    assert "channel custom, brightness 80, screen on, clock face 182" in text_of(result)
    assert not {"notice", "viewerUrl", "outputFiles"} & fields.keys()


async def test_a_preview_touches_no_panel_and_has_that_panels_size():
    with emulator(16) as panel:
        env = {"PIXOO_PANELS": f"a=virtual,b={panel.address}@16"}
        async with connect_to(None, env) as client:
            arguments = {"text": "A", "push": False, "panel": "b", "brightness": 5}
            result = await client.call_tool(TEXT, arguments)
    assert fields_of(result)["pushed"] is False
    assert "deviceState" not in fields_of(result)
    assert pictures_of(result)[0].shape == (128, 128, 3)
    assert "not pushed" in text_of(result)
    assert panel.device.commands == []


async def test_a_virtual_panel_says_that_it_is_emulated_and_shows_the_preview():
    env = {"PIXOO_IP": "Virtual", "PIXOO_SERVE_HOST": "a-real-panels-way-in"}
    async with connect(env) as client, httpx2.AsyncClient() as browser:
        assert fields_of(await client.call_tool(SCENE, colorful(41)))["pushed"]
        result = await client.call_tool(TEXT, {"text": "Hi", "theme": "ice"})
        url = fields_of(result)["viewerUrl"]
        shown = await browser.get(f"{url}frame.png?scale=8")
    assert np.array_equal(decode(shown.content), pictures_of(result)[0])
    assert "emulated" in text_of(result)
    assert url in text_of(result)


async def test_notices_add_up_in_order_each_with_its_remedy():
    def answer(message):
        if message["Command"] == "Channel/SetBrightness":
            return {"error_code": 7}
        return {"error_code": 0, "SelectIndex": 1, "Brightness": 10, "LightSwitch": 0}

    async with scripted(answer) as script:
        env = {"PIXOO_PANELS": f"desk=127.0.0.1:{script.port}"}
        async with connect_to(None, env) as client:
            result = await client.call_tool(TEXT, {"text": "\U00010900", "brightness": 50})
    notice = fields_of(result)["notice"]
    parts = [
        "U+10900",
        "Brightness was not set to 50",
        'pixoo_control_device {"screen":"on","panel":"desk"}',
        'pixoo_control_device {"brightness":80,"panel":"desk"}',
        'pixoo_control_device {"channel":"custom","panel":"desk"}',
    ]
    assert sorted(parts, key=notice.index) == parts


async def test_brightness_is_set_before_the_picture():
    with emulator() as panel:
        async with connect_to(panel) as client:
            result = await client.call_tool(TEXT, {"text": "A", "brightness": 33})
    assert panel.device.commands[0] == "Channel/SetBrightness"
    assert fields_of(result)["deviceState"]["brightness"] == 33


@pytest.mark.parametrize(
    ("reply", "reason", "retryable"),
    [
        (DROP, "device_unreachable", True),
        (http(b"", 503), "device_http_error", True),
        (http(b"", 403), "device_http_error", False),
        ({"error_code": 1}, "device_rejected", None),
        (http(b"hello"), "device_invalid_response", False),
    ],
)
async def test_a_failed_push_is_an_error_that_keeps_the_picture(reply, reason, retryable):
    async with scripted(on(RESET, reply)) as script, connect_to(script) as client:
        result = await client.call_tool(TEXT, {"text": "A"})
    error = error_of(result)
    assert (error["code"], error["data"]["reason"]) == (-32000, reason)
    assert error["data"].get("retryable") is retryable
    [saved] = map(Path, error["data"]["outputFiles"])
    assert saved.parent == scratch_folder()
    assert str(saved) in error["message"]
    assert np.array_equal(decode(saved.read_bytes()), pictures_of(result)[0])


async def test_without_a_panel_a_push_fails_and_names_the_virtual_one(tmp_path):
    async with connect() as client:
        output = str(tmp_path / "kept.png")
        error = error_of(await client.call_tool(SCENE, colorful(output=output)))
    assert (error["code"], error["data"]["reason"]) == (-32602, "no_device_configured")
    assert "virtual" in error["data"]["recovery"]["hint"]
    assert error["data"]["outputFiles"] == [output]


async def test_a_panel_that_cannot_reach_the_gif_is_not_reported_as_pushed():
    with emulator(16, faults=["gif-blocked"]) as panel:
        timing = replace(QUICK, gif_fetch=0.1)
        async with connect_to(panel, timing=timing) as client:
            error = error_of(await client.call_tool(SCENE, colorful(41)))
    assert error["data"]["reason"] == "gif_serve_failed"
    assert error["data"]["outputFiles"][0].endswith(".gif")


async def test_the_call_after_a_dead_panel_works():
    port = free_port()
    async with connect_to(None, {"PIXOO_IP": f"127.0.0.1:{port}"}) as client:
        error = error_of(await client.call_tool(TEXT, {"text": "A"}))
        assert error["data"]["reason"] == "device_unreachable"
        with emulator(port=port, dialect="ii"):
            assert fields_of(await client.call_tool(TEXT, {"text": "A"}))["pushed"]


@pytest.mark.parametrize(
    "output",
    ["a.png", "~/a.png", "{}/../a.png", "{}/./a.png", "{}//a.png", "/{}/a.png", "{}/a/", "{}"],
)
async def test_a_bad_output_path_stops_the_call_before_any_work(tmp_path, output):
    missing = {"type": "image", "source": str(tmp_path / "missing.png")}
    arguments = {"background": "red", "elements": [missing], "output": output.format(tmp_path)}
    async with connect() as client:
        error = error_of(await client.call_tool(SCENE, arguments))
    assert error["data"]["reason"] == "invalid_output_path"


async def test_output_stays_in_the_roots_and_spares_other_files(tmp_path):
    notes = tmp_path / "root" / "notes.png"
    notes.parent.mkdir()
    notes.write_text("not a picture", encoding="utf-8")
    async with connect({"PIXELWRIGHT_ROOTS": notes.parent}) as client:
        for path, reason in [
            (notes, "invalid_output_path"),
            (tmp_path / "a.png", "path_outside_roots"),
        ]:
            result = await client.call_tool(SCENE, colorful(output=str(path), push=False))
            assert error_of(result)["data"]["reason"] == reason
    assert notes.read_text(encoding="utf-8") == "not a picture"


async def test_output_takes_frame_0_in_place_of_the_auto_save(tmp_path):
    output = tmp_path / "new folder" / "größe ..png"
    with emulator() as panel:
        async with connect_to(panel, {"PIXOO_OUTPUT_DIR": "auto"}) as client:
            result = await client.call_tool(SCENE, colorful(3, output=str(output)))
    assert fields_of(result)["outputFiles"] == [str(output)]
    assert np.array_equal(decode(output.read_bytes())[::8, ::8], panel.device.clip.frames[0])
    assert not (tmp_path / "auto").exists()


@pytest.mark.parametrize(
    ("frames", "kind", "side"), [(1, "png", 128), (3, "gif", 128), (41, "gif", 16)]
)
async def test_each_render_is_saved_under_a_name_of_its_own(
    tmp_path, monkeypatch, frames, kind, side
):
    monkeypatch.setattr(
        "pixelwright.tools.panel.previews.time.time_ns", lambda: 1798173575008 * 10**6
    )
    async with connect({"PIXOO_OUTPUT_DIR": "a/b", "PIXOO_SIZE": 16}) as client:
        results = [await client.call_tool(SCENE, colorful(frames, push=False)) for _ in range(2)]
    paths = [Path(*fields_of(result)["outputFiles"]) for result in results]
    assert sorted((tmp_path / "a/b").iterdir()) == paths
    assert re.fullmatch(rf"scene-1798173575008\.{kind}", paths[0].name)
    assert paths[0].name in text_of(results[0])
    with Image.open(paths[1]) as saved:
        assert (saved.size, saved.n_frames) == ((side, side), frames)


async def test_an_unusable_output_folder_is_a_notice_and_the_push_goes_on(tmp_path):
    (tmp_path / "taken").touch()
    with emulator() as panel:
        async with connect_to(panel, {"PIXOO_OUTPUT_DIR": "taken"}) as client:
            fields = fields_of(await client.call_tool(TEXT, {"text": "A"}))
    assert fields["pushed"]
    assert "PIXOO_OUTPUT_DIR" in fields["notice"]
    assert "outputFiles" not in fields
