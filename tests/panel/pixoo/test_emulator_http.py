"""The emulator as other people's clients meet it."""

import io
import json
import socket
import sys
from contextlib import ExitStack, closing
from http.client import HTTPConnection
from importlib.util import find_spec
from unittest.mock import Mock

import numpy as np
import pytest
from PIL import Image

from pixelwright.panel.pixoo.emulator.api import ILLEGAL
from tests.emulated import emulator
from tests.panel.helpers import frames_of, http, noise, scripted
from tests.support import decode, require

ASK = {"Command": "Channel/GetIndex"}


def request(panel, method, path, body=None, headers=None, timeout=30):
    with closing(HTTPConnection(panel.address, timeout=timeout)) as connection:
        connection.request(method, path, body, headers or {})
        reply = connection.getresponse()
        return reply, reply.read()


def post(panel, message, **options):
    return json.loads(request(panel, "POST", "/post", json.dumps(message), **options)[1])


def test_pizzoo_draws_on_the_emulator(monkeypatch):
    require(find_spec("pizzoo"), "needs the pizzoo package")
    # It imports Tk for a window that is not used here.
    for name in ("tkinter", "PIL.ImageTk"):
        monkeypatch.setitem(sys.modules, name, Mock())
    from pizzoo import Pizzoo

    look_up = socket.getaddrinfo

    def loopback_only(host, *rest, **options):
        assert host == "127.0.0.1"
        return look_up(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    with emulator() as panel:
        pizzoo = Pizzoo(panel.address)
        for color in ((255, 0, 0), (0, 0, 255)):
            pizzoo.cls()
            pizzoo.draw_pixel((5, 9), color)
            pizzoo.render()
            shown = decode(request(panel, "GET", "/frame.png")[1])
            assert np.argwhere(shown.any(axis=2)).tolist() == [[9, 5]]
            assert tuple(shown[9, 5]) == color
        pizzoo.set_brightness(30)
        pizzoo.renderer.buzzer(duration=0.5)
        pizzoo.renderer.stop_countdown()
    assert (panel.device.brightness, panel.device.beeps) == (30, [500])


def test_replies_are_chunked_json_labelled_as_html():
    with emulator() as panel:
        reply, body = request(panel, "POST", "/post", b"{broken")
        assert request(panel, "POST", "/divoom_api", json.dumps(ASK))[0].status == 404
    assert (reply.status, json.loads(body)) == (200, {"error_code": ILLEGAL})
    assert (reply.getheader("Content-Type"), reply.chunked) == ("text/html", True)


def test_frame_png_gives_any_frame_at_any_scale():
    clip = noise(3, 16)
    with emulator(16) as panel:
        for message in frames_of(clip, 1):
            post(panel, message)
        shown = decode(request(panel, "GET", "/frame.png?frame=2&scale=3")[1])
        asked = ["/frame.png?scale=999", "/frame.png?frame=x", "/../device.py"]
        assert [request(panel, "GET", path)[0].status for path in asked] == [400, 400, 404]
        assert request(panel, "HEAD", "/frame.png")[0].status == 200
    assert np.array_equal(shown[::3, ::3], clip.frames[2])


def test_other_web_sites_can_neither_draw_nor_look():
    with emulator() as panel:
        foreign = {"Origin": "http://site.example"}
        assert request(panel, "POST", "/post", json.dumps(ASK), foreign)[0].status == 403
        assert request(panel, "GET", "/frame.png", None, {"Host": "site.example"})[0].status == 403
    assert panel.device.commands == []


def test_a_chunked_request_is_refused_under_that_fault():
    with emulator() as panel:
        for faults, code in ((set(), 0), ({"no-chunked"}, ILLEGAL)):
            panel.device.faults = faults
            _, body = request(panel, "POST", "/post", iter([json.dumps(ASK).encode()]))
            assert json.loads(body)["error_code"] == code


@pytest.mark.parametrize(
    ("fault", "messages"),
    [
        ("offline", [ASK]),
        ("silent-reboot", [{"Command": "Device/SysReboot"}]),
        ("body-limit", [{**ASK, "padding": "x" * 160_000}]),
        ("burst-reset", frames_of(noise(20, 16), 1)),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_faults_that_reset_the_connection(fault, messages):
    with emulator(16, faults=[fault]) as panel:
        panel.device.now = lambda: 0
        for message in messages[:-1]:
            post(panel, message)
        with pytest.raises(ConnectionResetError):
            post(panel, messages[-1])


def test_faults_that_leave_a_request_unanswered():
    with emulator(faults=["socket-limit", "body-limit"]) as panel, ExitStack() as leftovers:
        with pytest.raises(TimeoutError):
            post(panel, {**ASK, "padding": "x" * 32_000}, timeout=0.1)
        panel.wait(lambda device: device.records)
        for _ in range(7):
            leftovers.enter_context(socket.create_connection(("127.0.0.1", panel.server.port)))
        with pytest.raises(TimeoutError):
            post(panel, ASK, timeout=0.1)
        assert request(panel, "GET", "/")[0].status == 200
        notes = panel.wait(lambda device: len(device.records) == 2 and [*device.records])
    assert [record.note for record in notes] == [
        "not answered: too large",
        "not answered: too many open connections",
    ]


def test_a_connection_can_be_reused_but_slowly_under_that_fault():
    with emulator() as panel, closing(HTTPConnection(panel.address, timeout=30)) as connection:
        for _ in range(2):
            connection.request("POST", "/post", json.dumps(ASK))
            assert json.load(connection.getresponse())["error_code"] == 0
        panel.device.faults.add("slow-reuse")
        connection.sock.settimeout(0.1)
        connection.request("POST", "/post", json.dumps(ASK))
        with pytest.raises(TimeoutError):
            connection.getresponse()


def optimised_gif(width=16, height=16):
    frames = np.full((2, height, width, 3), 90, np.uint8)
    frames[:, 0, 0] = 200
    frames[1, 8, 8] = 255
    first, second = map(Image.fromarray, frames)
    file = io.BytesIO()
    first.save(file, "GIF", save_all=True, append_images=[second], duration=100, optimize=True)
    return file.getvalue(), frames


async def play(panel, reply=None, url=None):
    async with scripted(lambda message: reply) as host:
        name = url or f"http://127.0.0.1:{host.port}/a.gif"
        message = {"Command": "Device/PlayTFGif", "FileType": 2, "FileName": name}
        assert post(panel, message) == {"error_code": 0}
        await panel.until(lambda device: "(GIF download)" in device.commands)
    return panel.device.records[-1].note


@pytest.mark.parametrize(("faults", "clean"), [([], True), (["gif-flash"], False)])
async def test_an_optimised_gif_flashes_under_that_fault(faults, clean):
    gif, frames = optimised_gif()
    with emulator(16, faults=faults) as panel:
        await play(panel, http(gif))
    assert np.array_equal(panel.device.clip.frames, frames) is clean


async def test_a_65_by_64_gif_restarts_the_panel():
    with emulator() as panel:
        assert await play(panel, http(optimised_gif(65, 64)[0])) == "crashed: a GIF of 65x64"
    assert panel.device.restarts == 1


@pytest.mark.parametrize(
    ("reply", "url"),
    [
        (http(b"", 404), None),
        (http(b"not a GIF"), None),
        (http(optimised_gif()[0][:70]), None),
        (None, "https://127.0.0.1/a.gif"),
        (None, "http://[/"),
    ],
    ids=["404", "not a GIF", "cut short", "https", "no address"],
)
async def test_a_dead_address_is_acknowledged_and_shows_nothing(reply, url):
    with emulator(16) as panel:
        assert (await play(panel, reply, url)).startswith("not ")
    assert panel.device.pictures == 0
