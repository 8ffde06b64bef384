"""pixoo_push_image as a client and a panel see it."""

import base64
import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from tests.emulated import connect_to, emulator
from tests.pixels.making import RED, picture, push, refused, save, save_animation
from tests.scene.drawing import pixel
from tests.support import COMMAND, environment, fields_of, pictures_of, require


def counting(name, delays, size=(1, 1)):
    frames = [Image.new("RGB", size, (number, 9, 9)) for number in range(len(delays))]
    return save_animation(name, frames, delays)


@pytest.mark.parametrize("name", ["a.gif", "a.png", "a.webp"])
def test_frames_are_spread_and_the_length_is_kept(name):
    reply = push(counting(name, [20] * 9 + [70]), maxFrames=4)
    assert reply.clip.frames[:, 0, 0, 0].tolist() == [0, 3, 6, 9]
    assert reply.to_json() == {"pushed": False, "frames": 4, "sourceFrames": 10, "speed": 63}


@pytest.mark.parametrize(
    ("delays", "fields", "speed"),
    [
        ([0, 0], {}, 100),
        ([10, 0, 0], {}, 100),
        ([9000, 9000], {}, 1800),
        ([50, 50], {"speed": 33}, 33),
        ([50, 50], {"maxFrames": 1}, None),
        ([50], {"speed": 33}, None),
    ],
)
def test_speed(delays, fields, speed):
    assert push(counting("a.gif", delays), **fields).result.speed == speed


@pytest.mark.parametrize("kernel", ["nearest", "lanczos3", "mitchell"])
def test_a_gifs_first_frame_is_resized_like_the_rest(kernel):
    noise = np.random.default_rng(0).integers(256, size=(50, 50, 3), dtype=np.uint8)
    first = Image.fromarray(noise).quantize(64)
    frames = push(
        save_animation("a.gif", [first, first.rotate(90), first], [50] * 3), kernel=kernel
    ).clip.frames
    assert np.array_equal(frames[0], frames[2])


async def test_the_panel_shows_the_preview():
    source = save(picture("RG .B"))
    with emulator(size=32) as panel:
        async with connect_to(panel) as client:
            result = await client.call_tool("pixoo_push_image", {"source": source})
        shown = panel.device.clip.frames[0]
    assert fields_of(result)["pushed"]
    assert np.array_equal(pictures_of(result)[0][::8, ::8], shown)
    assert np.array_equal(shown[::16, ::16], picture("RG .B").convert("RGB"))


async def test_an_optimised_gif_of_65_by_64_arrives_as_whole_frames_of_64(tmp_path):
    frames = [Image.new("RGB", (65, 64), "navy") for _ in range(50)]
    for number, frame in enumerate(frames):
        frame.putpixel((number + 1, 5), RED[:3])
    source = save_animation("wide.gif", frames, [40] * 50, optimize=True)
    with emulator() as panel:
        async with connect_to(panel, {"PIXOO_OUTPUT_DIR": tmp_path}) as client:
            arguments = {"source": source, "maxFrames": 800, "fit": "cover"}
            fields = fields_of(await client.call_tool("pixoo_push_image", arguments))
        assert np.array_equal(panel.device.clip.frames, np.stack(frames)[:, :, 1:])
    assert (fields["pushed"], fields["frames"], fields["speed"]) == (True, 50, 40)
    with Image.open(fields["outputFiles"][0]) as sent:
        for number in range(50):
            sent.seek(number)
            assert sent.dispose_extent == (0, 0, 64, 64)
            assert "transparency" not in sent.info


def test_data_uris_as_people_write_them():
    text = base64.encodebytes(Path(save(picture("R"))).read_bytes()).decode()
    for uri in (f"data:image/png;base64,{text}", f"DATA:;BASE64,{text.strip().rstrip('=')}"):
        assert pixel(push(uri)) == RED[:3]
    svg = "data:image/svg+xml,%3Csvg viewBox='0 0 1 1'><circle r='9' fill='%23f00'/></svg>"
    assert pixel(push(svg)) == RED[:3]
    error = refused("data:image/png;base64," + "A" * 4001)
    assert error.reason == "invalid_image"
    assert len(json.dumps([error.message, error.data])) < 200


@pytest.mark.parametrize(
    "source", ["", "a.png", "~/a.png", "file:///tmp/a.png", "ftp://localhost/a"]
)
def test_a_source_is_absolute(source):
    assert refused(source).message.startswith("source: should be an absolute path")


def test_a_path_may_go_up_but_not_out_of_the_roots(tmp_path):
    (tmp_path / "inner").mkdir()
    save(picture("R"), "my pïcture.PNG")
    source = str(tmp_path / "inner/../my pïcture.PNG")
    assert pixel(push(source)) == RED[:3]
    assert (
        refused(source, env={"PIXELWRIGHT_ROOTS": tmp_path / "inner"}).reason
        == "path_outside_roots"
    )


def test_what_is_no_plain_file_is_not_waited_for(tmp_path):
    require(hasattr(os, "mkfifo"), "needs named pipes")
    os.mkfifo(tmp_path / "pipe")
    with (tmp_path / "vast").open("wb") as vast:
        vast.truncate(2**29 + 1)
    for name in ("pipe", "none", "vast", ""):
        error = refused(str(tmp_path / name))
        assert (error.reason, error.data) == ("asset_not_found", {"path": str(tmp_path / name)})


@pytest.mark.parametrize("source", ["picture.png", "-"])
def test_the_command_takes_a_relative_path_or_a_pipe(source):
    data = Path(save(picture("R"))).read_bytes()
    command = [*COMMAND, "panel", "image", source, "--palette", "blue,orange", "-o", "out.png"]
    subprocess.run(command, env=environment(), input=data, check=True, capture_output=True)
    assert Image.open("out.png").convert("RGB").getpixel((0, 0)) == (255, 165, 0)
