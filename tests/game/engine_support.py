"""Short ways to run a game through a real client."""

import sys
import textwrap

import psutil
import pytest

from pixelwright.game.installation import pyxel_folder
from tests.support import REPO, connect, fields_of

CASES = REPO / "tests" / "games"
EXAMPLES = pyxel_folder() / "examples"
WITHOUT_FORK = {"PIXELWRIGHT_GAME_FORK": "false"}
# The ways in which this system can start a game, and their settings.
WAYS = ({"fork": {}} if sys.platform == "linux" else {}) | {"spawn": WITHOUT_FORK}
needs_fork = pytest.mark.skipif("fork" not in WAYS, reason="games are forked on Linux only")
# So that a busy machine never runs into the limit.
PATIENT = 120
PICTURE = {"kind": "screen_image", "frame": "end", "inline": True}


class Player:
    def __init__(self, client):
        self.client = client

    async def call(self, tool, **arguments):
        if "script" in arguments:
            arguments["script"] = str(CASES / arguments["script"])
        return await self.client.call_tool(tool, {"timeout": PATIENT, **arguments})

    async def run(self, script, frames=10, **arguments):
        return fields_of(await self.call("run", script=script, frames=frames, **arguments))

    async def play(self, **arguments):
        return fields_of(await self.call("play", **arguments))

    async def values(self, script, *attrs, frames=10, **arguments):
        """The expressions' values at the end of a run that must go well."""
        result = await self.run(script, frames, snapshots=[state(*attrs)], **arguments)
        assert result["ok"], result
        assert not result["snapshots"][0]["warnings"], result
        return values_of(result)


@pytest.fixture(scope="module")
async def games(anyio_backend):
    async with connect() as client:
        yield Player(client)


@pytest.fixture(scope="module", params=list(WAYS))
async def games_both_ways(request, anyio_backend):
    async with connect(WAYS[request.param]) as client:
        yield Player(client)


def state(*attrs, **when):
    return {"kind": "state", "attrs": list(attrs) or None, **(when or {"frame": "end"})}


def values_of(result, index=0):
    return list(result["snapshots"][index]["values"].values())


def write_game(folder, update="pass", *, draw="pyxel.cls(1)", setup="", name="game.py"):
    """A game whose `g` is a bag of attributes, and whose `f` is the frame."""

    def body(code):
        return textwrap.indent(textwrap.dedent(code).strip("\n"), "    ")

    path = folder / name
    path.write_text(
        "import pyxel, types\ng = types.SimpleNamespace()\npyxel.init(32, 24)\n"
        f"{textwrap.dedent(setup)}\n"
        f"def update():\n    f = pyxel.frame_count\n{body(update)}\n"
        f"def draw():\n    f = pyxel.frame_count\n{body(draw)}\n"
        "pyxel.run(update, draw)\n",
        encoding="utf-8",
    )
    return path


def line_of(script, text):
    lines = (CASES / script).read_text(encoding="utf-8").splitlines()
    return next(n for n, line in enumerate(lines, 1) if text in line and not line.startswith("#"))


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
