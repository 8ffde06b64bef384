"""Past 40 frames: the GIF, and its one-time listener."""

import asyncio
import io
import re
import socket
import sys
from contextlib import ExitStack, asynccontextmanager
from dataclasses import replace
from unittest.mock import patch
from urllib.parse import urlsplit

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageSequence

from pixelwright.errors import DeviceRejected, GifServeFailed
from pixelwright.panel.pixoo import gif_host
from pixelwright.panel.playable import make_playable
from pixelwright.pixels.clip import Clip
from tests.emulated import QUICK, emulator
from tests.panel.helpers import noise, panel_for, panels_for, scripted
from tests.support import free_port

LISTENER = gif_host._Listener
LONG = noise(41, levels=6)
SHORT_WAIT = replace(QUICK, gif_fetch=0.3)
NO_GOODBYE = replace(SHORT_WAIT, gif_goodbye=0.05)


@settings(max_examples=20)
@given(
    colors=st.sampled_from([1, 2, 255, 256, 257, 3000]),
    with_black=st.booleans(),
    delay_ms=st.integers(10, 2000),
)
def test_the_gif_holds_exactly_what_is_previewed(colors, with_black, delay_ms):
    codes = np.random.default_rng(colors).choice(2**24 - 1, colors, replace=False) + 1
    codes[0] *= not with_black
    palette = np.stack([codes >> 16, codes >> 8, codes], axis=-1).astype(np.uint8)
    clip = Clip(palette[np.arange(41 * 256) % colors].reshape(41, 16, 16, 3), delay_ms)
    playable = make_playable(clip)

    gif = Image.open(io.BytesIO(playable.gif))
    assert gif.getpalette()[:3] == [0, 0, 0]
    assert gif.info["loop"] == 0
    for frame, expected in zip(ImageSequence.Iterator(gif), playable.clip.frames, strict=True):
        assert (frame.dispose_extent, frame.disposal_method) == ((0, 0, 16, 16), 2)
        assert frame.info["duration"] == playable.clip.delay_ms == (delay_ms + 5) // 10 * 10
        assert "transparency" not in frame.info
        assert np.array_equal(frame.convert("RGB"), expected)
    assert not playable.clip.frames[~clip.frames.any(axis=-1)].any(), "unlit stays unlit"
    if colors - with_black <= 255:
        assert np.array_equal(playable.clip.frames, clip.frames)


@asynccontextmanager
async def offered(clip=LONG, timing=QUICK, env=None):
    """A push under way, and the address that the panel was given. The test plays the panel."""
    urls = asyncio.Queue()

    def answer(message):
        if "FileName" in message:
            urls.put_nowait(message["FileName"])

    async with scripted(answer) as script, panel_for(script, env, timing) as panel:
        pushing = asyncio.create_task(panel.push(clip))
        try:
            yield pushing, urlsplit(await asyncio.wait_for(urls.get(), 30))
        finally:
            pushing.cancel()
            await asyncio.gather(pushing, return_exceptions=True)


def ask(url, line=None, buffer=4096):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, buffer)
    connection.settimeout(30)
    connection.connect(("127.0.0.1", url.port))
    connection.sendall(f"{line or f'GET {url.path}'} HTTP/1.1\r\nHost: x\r\n\r\n".encode())
    return connection


async def read_all(connection):
    with connection, connection.makefile("rb") as stream:
        return await asyncio.to_thread(stream.read)


async def test_the_listener_answers_one_get_of_one_path_and_then_closes():
    async with offered() as (pushing, url):
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/[0-9a-f]{32}\.gif", url.geturl())
        for line in ("GET /", f"GET {url.path}x", f"HEAD {url.path}", "nonsense"):
            assert (await read_all(ask(url, line))).startswith(b"HTTP/1.1 404")
        first = ask(url)
        await asyncio.to_thread(first.recv, 1, socket.MSG_PEEK)
        assert (await read_all(ask(url))).startswith(b"HTTP/1.1 404")
        assert not pushing.done()
        head, _, body = (await read_all(first)).partition(b"\r\n\r\n")
        assert not (await pushing).notices
    assert body == make_playable(LONG).gif
    assert b"Content-Length: %d" % len(body) in head
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(("127.0.0.1", url.port))


async def test_a_panel_may_fetch_before_it_acknowledges():
    fetched = []

    async def answer(message):
        if "FileName" in message:
            fetched.append(await read_all(ask(urlsplit(message["FileName"]))))

    async with scripted(answer) as script, panel_for(script) as panel:
        await panel.push(LONG)
    assert [reply.partition(b"\r\n\r\n")[2] for reply in fetched] == [make_playable(LONG).gif]


async def test_the_listener_is_not_on_all_interfaces():
    async with offered(env={"PIXOO_SERVE_HOST": "localhost"}) as (_, url):
        assert url.hostname == "localhost"
        with pytest.raises(OSError, match=r"refused|timed out"):
            socket.create_connection(("127.0.0.2", url.port), timeout=1)


async def test_an_acknowledged_address_that_is_never_fetched_fails_the_push():
    async with offered(timing=SHORT_WAIT) as (pushing, url):
        with pytest.raises(GifServeFailed, match="did not fetch") as failure:
            await pushing
    assert url.geturl() in failure.value.message
    assert "PIXOO_SERVE_HOST" in failure.value.hint


async def push_to_a_panel_that_asks_and_never_reads(clip, timing, buffer=4096):
    """It is being served before it acknowledges, so only the wait under test can run out."""
    with ExitStack() as connections, patch.object(gif_host, "_Listener", lambda _: LISTENER(30)):

        async def answer(message):
            if "FileName" in message:
                connection = ask(urlsplit(message["FileName"]), buffer=buffer)
                connections.enter_context(connection)
                await asyncio.to_thread(connection.recv, 1, socket.MSG_PEEK)

        async with scripted(answer) as script, panel_for(script, timing=timing) as panel:
            return await panel.push(clip)


async def test_a_stalled_download_fails_the_push():
    with pytest.raises(GifServeFailed, match="stalled"):
        await push_to_a_panel_that_asks_and_never_reads(LONG, SHORT_WAIT)


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux is asked what is still unsent.")
async def test_a_download_that_stalls_in_this_machines_buffer_fails_the_push():
    frames = np.zeros_like(LONG.frames)
    frames[:3] = LONG.frames[:3]
    assert 10_000 < len(make_playable(Clip(frames)).gif) < 24_000
    with pytest.raises(GifServeFailed, match="stalled"):
        await push_to_a_panel_that_asks_and_never_reads(Clip(frames), NO_GOODBYE)


async def test_a_panel_that_received_a_gif_but_may_not_have_read_it_gets_a_notice():
    black = Clip(np.zeros_like(LONG.frames))
    (notice,) = (await push_to_a_panel_that_asks_and_never_reads(black, NO_GOODBYE, 2**16)).notices
    assert "may not have read it" in notice


@pytest.mark.parametrize("clip", [LONG, Clip(np.zeros_like(LONG.frames))], ids=["large", "small"])
@pytest.mark.parametrize("read_first", [True, False])
async def test_a_dropped_download_fails_the_push(clip, read_first):
    async with offered(clip) as (pushing, url):
        with ask(url) as connection:
            if read_first:
                await asyncio.to_thread(connection.recv, 200)
        with pytest.raises(GifServeFailed, match="dropped"):
            await pushing


async def test_cancelling_is_no_failure_and_closes_the_listener():
    async with offered() as (pushing, url):
        pushing.cancel()
        with pytest.raises(asyncio.CancelledError):
            await pushing
        with pytest.raises(ConnectionRefusedError):
            socket.create_connection(("127.0.0.1", url.port))


async def test_an_address_that_would_restart_the_panel_is_never_sent():
    with emulator() as emulated:
        async with panel_for(emulated, {"PIXOO_SERVE_HOST": "é" * 110}) as panel:
            with pytest.raises(GifServeFailed, match="255 bytes"):
                await panel.push(LONG)
    assert emulated.device.commands == []


async def test_a_busy_port_fails_before_any_command():
    with emulator() as emulated:
        async with panel_for(emulated, {"PIXOO_SERVE_PORT": emulated.server.port}) as panel:
            with pytest.raises(GifServeFailed, match="Cannot listen"):
                await panel.push(LONG)
    assert emulated.device.commands == []


async def test_a_panel_that_plays_no_gifs_is_told_of_the_frame_limit():
    with emulator(dialect="ii", faults=["gif-refused"]) as emulated:
        async with panel_for(emulated) as panel:
            with pytest.raises(DeviceRejected) as failure:
                await panel.push(LONG)
    assert "40 frames" in failure.value.hint


async def test_two_panels_share_a_fixed_port_without_waiting_for_each_other():
    with emulator(faults=["gif-blocked"]) as blocked, emulator() as working:
        env = {
            "PIXOO_PANELS": f"a={blocked.address},b={working.address}",
            "PIXOO_SERVE_PORT": free_port(),
        }
        async with panels_for(env) as panels:
            waiting = asyncio.create_task(panels.get("a").push(LONG))
            await blocked.until(lambda device: "Device/PlayTFGif" in device.commands)
            await panels.get("b").push(LONG)
            assert not waiting.done()
            waiting.cancel()
            await asyncio.gather(waiting, return_exceptions=True)
    assert working.device.clip.looks_like(LONG)
