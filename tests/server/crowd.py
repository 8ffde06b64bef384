"""Many clients at once, each checking that it got its own answer and nobody else's."""

import asyncio
from itertools import cycle, islice

from tests.server.serving import connect_http
from tests.support import error_of, fields_of, pictures_of

COUNTER = """\
import sys, pyxel
pyxel.init(16, 16)
count = int(sys.argv[-1])
def update():
    global count
    count += 1
pyxel.run(update, lambda: pyxel.cls(0))
"""


def color_of(number):
    return [number % 256, number // 256 % 256, 99]


async def text(client, number, script):
    request = {"text": "Hi", "background": bytes(color_of(number)).hex(), "push": number % 2 == 0}
    result = await client.call_tool("pixoo_display_text", request)
    assert fields_of(result)["pushed"] == request["push"]
    assert pictures_of(result)[0][0, 0].tolist() == color_of(number)


async def scene(client, number, script):
    box = {"type": "rect", "x": 0, "y": 0, "w": 4, "h": 4, "color": bytes(color_of(number)).hex()}
    request = {"background": "black", "elements": [box], "frames": 1 + number % 4, "push": False}
    result = await client.call_tool("pixoo_compose_scene", request)
    assert fields_of(result)["frames"] == request["frames"]
    assert pictures_of(result)[0][0, 0].tolist() == color_of(number)


async def game(client, number, script):
    state = {"kind": "state", "frame": "end", "attrs": ["count"]}
    request = {"script": script, "frames": 5, "args": [str(number)], "snapshots": [state]}
    ran = fields_of(await client.call_tool("run", {**request, "timeout": 60}))
    assert ran["snapshots"][0]["values"] == {"count": number + 5}


async def check(client, number, script):
    assert fields_of(await client.call_tool("validate", {"script": script}))["ok"]


async def mistake(client, number, script):
    result = await client.call_tool("pixoo_display_text", {"text": "Hi", f"key{number}": 1})
    assert error_of(result)["message"].startswith(f"key{number}: unknown key")


async def crowd(base, folder, clients, calls):
    script = folder / "counter.py"
    script.write_text(COUNTER, encoding="utf-8")

    async def visit(seat):
        kinds = islice(cycle([text, scene, game, check, mistake]), seat, seat + calls)
        async with connect_http(base, mode="legacy" if seat % 2 else "auto") as client:
            for turn, kind in enumerate(kinds):
                await kind(client, seat * calls + turn, str(script))

    await asyncio.gather(*map(visit, range(clients)))
