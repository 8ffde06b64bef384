"""Clips, panels without MCP, and a server that says whatever a test needs it to."""

import asyncio
import base64
import json
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass, field

import numpy as np

from pixelwright.panel.registry import Panels
from pixelwright.pixels.clip import Clip
from tests.emulated import QUICK
from tests.support import settings_for

FRAME = "Draw/SendHttpGif"
RESET = "Draw/ResetHttpGifId"
DROP = object()
SILENCE = object()


def noise(count=1, size=64, seed=0, levels=256, delay_ms=100):
    """Frames that all differ, with `levels` values for each channel."""
    values = np.random.default_rng(seed).integers(levels, size=(count, size, size, 3))
    return Clip((values * (255 // (levels - 1))).astype(np.uint8), delay_ms)


def frames_of(clip, picture_id):
    common = {"Command": FRAME, "PicNum": len(clip), "PicWidth": clip.width, "PicID": picture_id}
    return [
        common
        | {"PicOffset": n, "PicSpeed": clip.delay_ms, "PicData": base64.b64encode(frame).decode()}
        for n, frame in enumerate(clip.frames)
    ]


@asynccontextmanager
async def panels_for(env, timing=QUICK):
    panels = Panels(settings_for(env), timing)
    try:
        yield panels
    finally:
        await panels.aclose()


@asynccontextmanager
async def panel_for(target, env=None, timing=QUICK):
    async with panels_for({**target.env, **(env or {})}, timing) as panels:
        yield panels.get()


def http(body, status=200):
    data = body if isinstance(body, bytes) else json.dumps(body).encode()
    return b"HTTP/1.1 %d X\r\nContent-Length: %d\r\n\r\n%s" % (status, len(data), data)


@dataclass
class Script:
    port: int = 0
    heads: list = field(default_factory=list)
    messages: list = field(default_factory=list)
    closed: asyncio.Queue = field(default_factory=asyncio.Queue)

    @property
    def env(self):
        return {"PIXOO_IP": f"127.0.0.1:{self.port}"}

    @property
    def commands(self):
        return [message.get("Command") for message in self.messages]


def on(command, *replies):
    """Answers `command` with each reply in turn, then with the last for good."""
    left = list(replies)

    def answer(message):
        if message.get("Command") == command:
            return left.pop(0) if len(left) > 1 else left[0]
        return None

    return answer


@asynccontextmanager
async def scripted(answer=lambda message: None, host="127.0.0.1", port=0):
    """`answer(message)` gives raw bytes, a JSON object, DROP, SILENCE, or None for success.

    It may be async.
    """
    script = Script()
    writers = []

    async def attend(reader, writer):
        writers.append(writer)
        with suppress(OSError, asyncio.IncompleteReadError):
            head = (await reader.readuntil(b"\r\n\r\n")).decode().lower()
            length = int(head.partition("content-length:")[2].partition("\r")[0] or 0)
            message = json.loads(await reader.readexactly(length) or "{}")
            script.heads.append(head)
            script.messages.append(message)
            reply = answer(message)
            if asyncio.iscoroutine(reply):
                reply = await reply
            if reply is None:
                reply = {"error_code": 0, "SelectIndex": 3}
            if reply is not DROP:
                if reply is not SILENCE:
                    writer.write(reply if isinstance(reply, bytes) else http(reply))
                    writer.write_eof()
                await reader.read()
                script.closed.put_nowait(message)
        writer.close()

    server = await asyncio.start_server(attend, host, port)
    script.port = server.sockets[0].getsockname()[1]
    try:
        yield script
    finally:
        server.close()
        for writer in writers:
            writer.close()
