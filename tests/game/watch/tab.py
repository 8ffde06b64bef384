"""A page of the studio without its browser: the same socket and the same messages."""

import asyncio
import itertools
import json
import zlib
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import httpx2
import numpy as np
from websockets.asyncio.client import connect

DEADLINE_SECONDS = 60


class Refused(Exception):
    pass


class Tab:
    def __init__(self, socket):
        self.id = self.state = self.shot = self._pixels = None
        self.wavs = {}
        self._socket, self._numbers, self._replies = socket, itertools.count(1), {}

    async def ask(self, operation, **args):
        number = next(self._numbers)
        await self._socket.send(
            json.dumps({"id": number, "op": f"games.{operation}", "args": args})
        )
        await self.until(lambda: number in self._replies)
        if "error" in (reply := self._replies.pop(number)):
            raise Refused(f"{reply['error']['message']} {reply['error']['hint']}")
        return reply["result"]

    async def until(self, condition):
        async with asyncio.timeout(DEADLINE_SECONDS):
            while not (value := condition()):
                self._take(await self._socket.recv())
        return value

    async def settled(self, **fields):
        """The state, once the game stands still with these fields."""
        wanted = {"arrived": True, "motion": "paused", **fields}
        await self.until(
            lambda: (
                self.state
                and wanted.items() <= self.state.items()
                and self.shot
                and self.shot["frame"] == self.state["frame"]
            )
        )
        return self.state

    async def go(self, frame, **args):
        await self.ask("seek", frame=frame, **args)
        return await self.settled()

    async def play(self, *held, frames=3):
        """Hold these for at least that many frames, and pause. Gives the last frame."""
        await self.until(lambda: self.shot)
        await self.ask("play")
        await self.ask("press", buttons=held)
        start = self.state["frame"]
        await self.until(lambda: self.shot["frame"] > start and {*self.shot["held"]} == {*held})
        stop = self.shot["frame"] + frames
        await self.until(lambda: self.shot["frame"] >= stop)
        await self.ask("pause")
        return (await self.settled())["frame"]

    @property
    def picture(self):
        colors = np.frombuffer(bytes.fromhex(self.shot["palette"]), np.uint8).reshape(-1, 3)
        indices = np.frombuffer(zlib.decompress(self._pixels), np.uint8)
        return colors[indices.reshape(self.shot["size"][::-1])]

    def _take(self, message):
        blob = None
        if isinstance(message, bytes):
            end = 4 + int.from_bytes(message[:4], "little")
            message, blob = message[4:end], message[end:]
        match json.loads(message):
            case {"event": "hello", "data": data}:
                self.id = data["tab"]
            case {"event": "games.state", "data": data}:
                self.state = data
            case {"event": "games.shot", "data": data}:
                self.shot, self._pixels = data, blob
            case {"event": "games.wav", "data": name}:
                self.wavs[name] = blob
            case {"id": number} as reply:
                self._replies[number] = reply


@asynccontextmanager
async def open_tab(url):
    """At a `viewer_url`, having joined its game if that is there."""
    async with httpx2.AsyncClient(verify=False) as client:
        welcome = await client.get(url)
    address, cookie = urlsplit(url), welcome.headers["set-cookie"].partition(";")[0]
    socket = f"ws://{address.netloc}{welcome.headers['location']}socket"
    options = {"additional_headers": {"Cookie": cookie}, "max_size": None, "max_queue": None}
    async with connect(socket, **options) as link:
        tab = Tab(link)
        tab.joined = await tab.ask("join", handle=address.fragment.partition("/")[2] or None)
        yield tab
