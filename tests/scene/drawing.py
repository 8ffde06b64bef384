"""Scenes drawn through the tool, and their pixels as letters."""

import asyncio
import textwrap

import pytest

from pixelwright.errors import PixelwrightError
from pixelwright.tools.toolbox import Toolbox
from tests.support import settings_for

LETTERS = {
    (0, 0, 0): ".",
    (255, 255, 255): "W",
    (255, 0, 0): "R",
    (0, 255, 0): "G",
    (0, 0, 255): "B",
}
DOT = {"type": "rect", "x": 0, "y": 0, "w": 1, "h": 1, "color": "white"}


def call(tool, arguments, size=16, env=None):
    async def calling():
        async with Toolbox(settings_for({"PIXOO_SIZE": size, **(env or {})})) as toolbox:
            return await toolbox.call(tool, {"push": False, **arguments})

    return asyncio.run(calling())


def draw(*elements, size=16, env=None, **fields):
    scene = {"background": "black", "elements": list(elements), **fields}
    return call("pixoo_compose_scene", scene, size, env)


def refused(*elements, **fields):
    with pytest.raises(PixelwrightError) as caught:
        draw(*elements, **fields)
    return caught.value


def pixel(reply, x=0, y=0, frame=0):
    return tuple(reply.clip.frames[frame, y, x].tolist())


def box(reply, entry=0):
    return tuple(reply.to_json()["layout"][entry]["box"].values())


def assert_shows(reply, picture, frame=0, **more_letters):
    """The picture is the panel's top left corner, and every LED beyond it is unlit."""
    letters = LETTERS | {color: letter for letter, color in more_letters.items()}
    pixels = reply.clip.frames[frame].tolist()
    rows = ["".join(letters.get(tuple(led), "?") for led in row) for row in pixels]
    wanted = textwrap.dedent(picture).split()
    wanted = [row.ljust(len(rows), ".") for row in wanted + [""] * (len(rows) - len(wanted))]
    assert "\n".join(rows) == "\n".join(wanted)
