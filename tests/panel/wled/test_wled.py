"""WLED matrices through the tools, against the emulated one."""

import json
import socket
import subprocess
from pathlib import Path

import aiohttp
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from wled import WLED

from pixelwright.errors import InvalidSetting
from pixelwright.game.installation import pyxel_folder
from pixelwright.panel.wled.ddp import packets
from pixelwright.panel.wled.emulator.device import EmulatedWled
from pixelwright.pixels.size import Size
from pixelwright.settings import parse_settings
from tests.emulated import connect_to, emulator, wled_emulator
from tests.html.browsing import SHELL, program
from tests.support import COMMAND, environment, error_of, fields_of, pictures_of, text_of

TEXT, CONTROL = "pixoo_display_text", "pixoo_control_device"
GAME = str(pyxel_folder() / "examples" / "10_platformer.py")
PAGE = "<body style='height:100vh;background:linear-gradient(90deg,red,blue)'>"
SCROLL = {"text": "A line that is far too long to stand still", "effect": "scroll"}


def leds(reply, size):
    """A still's preview, with one pixel for each LED."""
    preview = pictures_of(reply)[0]
    step = preview.shape[1] // size[0]
    assert preview.shape[:2] == (size[1] * step, size[0] * step)
    return preview[::step, ::step]


def noise(size, seed=0):
    pixels = np.random.default_rng(seed).integers(256, size=(size[1], size[0], 3), dtype=np.uint8)
    Image.fromarray(pixels).save(path := Path(f"noise{seed}.png").absolute())
    return pixels, {"source": str(path)}


@pytest.mark.parametrize("size", [(32, 8), (16, 16), (64, 32), (128, 64)], ids=str)
async def test_each_kind_of_picture_shows_as_it_was_previewed(size):
    corner = {"type": "rect", "x": "right", "y": "bottom", "w": 3, "h": 2, "color": "red"}
    calls = {
        TEXT: {"text": "Hi"},
        "pixoo_compose_scene": {"background": "#002040", "elements": [corner]},
        "pixoo_push_image": noise(size)[1],
        "pixoo_show_game": {"script": GAME, "frames": 5, "maxFrames": 1},
        "pixoo_render_html": {"html": PAGE},
    }
    with wled_emulator(size) as matrix:
        async with connect_to(matrix, {"PIXOO_BROWSER_PATH": program(SHELL)}) as client:
            for tool, arguments in calls.items():
                reply = await client.call_tool(tool, arguments)
                assert fields_of(reply)["pushed"], tool
                assert leds(reply, size).any(), tool
                await matrix.shows(leds(reply, size))
            status = json.loads(
                (await client.read_resource("pixoo://device/status")).contents[0].text
            )
    assert (status["displaySize"], status["displayWidth"], status["displayHeight"]) == (
        size[0],
        *size,
    )


@pytest.mark.parametrize(
    ("fault", "reason", "remedy"),
    [
        ("offline", "device_unreachable", "on this network"),
        ("ignore", "device_rejected", '{"lor":0}'),
        ("strip", "device_rejected", "@32x8"),
        ("udp-blocked", "device_unreachable", "firewall"),
    ],
)
async def test_a_push_that_cannot_show_says_what_to_do(fault, reason, remedy):
    with wled_emulator() as matrix:
        async with connect_to(matrix) as client:
            # A held picture makes the device say `live`, which must not pass for the next one.
            assert fields_of(await client.call_tool(TEXT, {"text": "1"}))["pushed"]
            matrix.device.faults.add(fault)
            reply = await client.call_tool(TEXT, {"text": "2"})
            assert error_of(reply)["data"]["reason"] == reason
            assert remedy in text_of(reply)
            assert pictures_of(reply)
            matrix.device.faults.clear()
            reply = await client.call_tool(TEXT, {"text": "3"})
            await matrix.shows(leds(reply, (32, 8)))


async def test_a_strip_takes_the_size_that_it_is_given():
    with wled_emulator((24, 10), ["strip"]) as matrix:
        async with connect_to(None, {"PIXOO_IP": f"{matrix.address}@24x10"}) as client:
            pixels, source = noise((24, 10))
            assert fields_of(await client.call_tool("pixoo_push_image", source))["pushed"]
            await matrix.shows(pixels)


async def test_lost_and_late_packets_leave_no_still_torn():
    with wled_emulator((128, 64), ["lossy", "reorder"]) as matrix:
        async with connect_to(matrix) as client:
            for seed in range(3):
                pixels, source = noise((128, 64), seed)
                assert fields_of(await client.call_tool("pixoo_push_image", source))["pushed"]
                await matrix.shows(pixels)


@pytest.mark.parametrize("holds", [True, False])
async def test_a_still_outlasts_its_sender(holds):
    now = [0.0]
    with wled_emulator(faults=[] if holds else ["lapse"], now=lambda: now[0]) as matrix:
        async with connect_to(matrix) as client:
            await client.call_tool(TEXT, {"text": "Hi"})
        now[0] = 3600
        assert (matrix.device.streamed is not None) == holds


async def test_a_dark_display_stays_dark_and_a_held_picture_is_dimmed():
    with wled_emulator() as matrix:
        device = matrix.device
        async with connect_to(matrix) as client:
            await client.call_tool(CONTROL, {"screen": "off"})
            await client.call_tool(CONTROL, {"brightness": 20})
            assert "The screen is off" in text_of(await client.call_tool(TEXT, {"text": "Hi"}))
            assert (device.on, device.bri, device.shown_bri) == (False, 51, 0)
            state = fields_of(await client.call_tool(CONTROL, {"screen": "on", "brightness": 80}))
            assert (state["screenOn"], state["brightness"]) == (True, 80)
            await matrix.until(lambda device: device.shown_bri == 204)


async def test_what_only_a_pixoo_has_is_refused_by_name():
    with wled_emulator() as matrix:
        async with connect_to(matrix) as client:
            for field, value in {"channel": "faces", "clockFaceId": 3, "timer": 5}.items():
                reply = await client.call_tool(CONTROL, {field: value, "brightness": 1})
                assert f"`{field}` needs a Pixoo" in error_of(reply)["message"]
            overlay = await client.call_tool(
                "pixoo_overlay_text", {"mode": "set", "id": 1, "text": "a"}
            )
            assert "An overlay needs a Pixoo" in error_of(overlay)["message"]
            assert "no buzzer" in text_of(await client.call_tool(CONTROL, {"beep": True}))
        assert matrix.device.bri == 128


async def test_notifications_give_back_its_own_effects_and_an_animation():
    seen = set()

    def moves(device):
        seen.add(None if device.streamed is None else device.streamed.tobytes())
        return len(seen) > 3

    with wled_emulator() as matrix:
        async with connect_to(matrix) as client:
            await client.call_tool(TEXT, {"text": "!", "notify": {"hold": True}})
            await client.call_tool("pixoo_playlist", {"action": "dismiss"})
            assert matrix.device.streamed is None

            assert "stores no animation" in text_of(await client.call_tool(TEXT, SCROLL))
            await matrix.until(moves)
            # From a process that has ended by the time that the animation should move again.
            async with connect_to(matrix) as other:
                reply = await other.call_tool(TEXT, {"text": "!", "notify": {"hold": True}})
                await matrix.shows(leds(reply, (32, 8)))
            seen.clear()
            await matrix.until(moves)
        assert matrix.device.streamed is None


def test_a_command_casts_a_game_and_gives_the_display_back():
    with wled_emulator((128, 64)) as matrix:
        command = [*COMMAND, "game", "cast", GAME, "--frames", "20"]
        done = subprocess.run(
            command, env=environment(matrix.env), stdin=subprocess.DEVNULL, capture_output=True
        )
        assert b"Played 20 frames" in done.stdout, done.stderr
        assert matrix.device.pictures
        assert matrix.device.streamed is None


async def test_virtual_is_a_matrix_at_a_size_that_no_pixoo_has_and_a_pixoo_beside_it_works():
    with emulator(16) as pixoo:
        env = {"PIXOO_PANELS": f"wall=virtual@40x12,desk={pixoo.address}@16"}
        async with connect_to(None, env) as client:
            wall = await client.call_tool(TEXT, {"text": "Hi"})
            assert fields_of(wall)["viewerUrl"]
            assert leds(wall, (40, 12)).any()
            assert fields_of(await client.call_tool(TEXT, {"text": "Hi", "panel": "desk"}))[
                "pushed"
            ]


@pytest.mark.parametrize(
    ("given", "place", "size"),
    [
        ("wled://a", ("a", None, 4048), None),
        ("WLED://a:81/?ddp=7@32X8", ("a", 81, 7), (32, 8)),
        ("wled://[::1]@ 8 × 256?ddp=7", ("::1", None, 7), (8, 256)),
    ],
)
def test_addresses(given, place, size):
    for env in ({"PIXOO_IP": given}, {"PIXOO_PANELS": f"wall={given}"}):
        (panel,) = parse_settings(env).panels
        assert (panel.kind, panel.host, panel.port, panel.ddp_port) == ("wled", *place)
        assert (panel.size if panel.sized else None) == size


@pytest.mark.parametrize(
    ("env", "words"),
    [
        ({"PIXOO_IP": "a", "PIXOO_SIZE": "32x8"}, "PIXOO_SIZE: the Pixoo at a cannot be 32×8"),
        ({"PIXOO_PANELS": "desk=a@64x32"}, "PIXOO_PANELS: the Pixoo at a cannot be 64×32"),
        ({"PIXOO_SIZE": "257x8"}, "from 8x8 to 256x256"),
        ({"PIXOO_IP": "wled://a@7x8"}, "from 8x8 to 256x256"),
        ({"PIXOO_IP": "wled://a?port=1"}, r"only \?ddp=PORT"),
    ],
)
def test_what_cannot_be_is_refused_at_start_up(env, words):
    with pytest.raises(InvalidSetting, match=words):
        parse_settings(env)


@given(st.integers(8, 80), st.integers(8, 80), st.randoms(use_true_random=False))
def test_packets_in_any_order_make_the_frame_once_one_says_to_show_it(width, height, chance):
    frame = np.frombuffer(chance.randbytes(97) * 200, np.uint8, width * height * 3)
    frame = frame.reshape(height, width, 3)
    sent, device = [*packets(frame, iter(range(1, 16)))], EmulatedWled(Size(width, height))
    for packet in [*chance.sample(sent, len(sent)), sent[0][:-1], sent[-1]]:
        device.receive(packet)
    assert np.array_equal(device.streamed, frame)


def test_the_header_is_as_wled_reads_it():
    first, last = packets(np.zeros((16, 32, 3), np.uint8), iter([15, 1]))
    assert (first[:10].hex(" "), len(first)) == ("40 0f 0b 01 00 00 00 00 05 a0", 1450)
    assert (last[:10].hex(" "), len(last)) == ("41 01 0b 01 00 00 05 a0 00 60", 106)


async def test_the_client_that_home_assistant_uses_reads_and_dims_the_emulator():
    class ToEmulator(aiohttp.ThreadedResolver):
        """That client knows port 80 only."""

        async def resolve(self, host, port=0, family=socket.AF_INET):
            return await super().resolve("127.0.0.1", matrix.server.port, socket.AF_INET)

    with wled_emulator((64, 32)) as matrix:
        connector = aiohttp.TCPConnector(resolver=ToEmulator())
        async with aiohttp.ClientSession(connector=connector) as session:
            outside = WLED("localhost", session=session)
            await outside.master(brightness=200)
            seen = await outside.update()
    assert (seen.info.leds.count, seen.info.live) == (2048, False)
    assert (seen.state.on, seen.state.brightness, matrix.device.bri) == (True, 200, 200)
