"""Calls that draw, and their pictures as letter grids."""

import numpy as np

from tests.support import connect, error_of, fields_of, pictures_of


async def call(tool, arguments, size=64):
    async with connect({"PIXOO_SIZE": size}) as client:
        return await client.call_tool(tool, {"push": False, **arguments})


async def display(size=64, **arguments):
    """The fields and the LEDs of a still."""
    result = await call("pixoo_display_text", arguments, size)
    return fields_of(result), pictures_of(result)[0][::8, ::8]


async def compose(*elements, background="black"):
    result = await call("pixoo_compose_scene", {"background": background, "elements": elements})
    return fields_of(result), pictures_of(result)[0][::8, ::8]


async def refusal(**arguments):
    return error_of(await call("pixoo_display_text", arguments))


async def element_refusal(element):
    scene = {"background": "black", "elements": [element]}
    return error_of(await call("pixoo_compose_scene", scene))


def boxes(fields):
    return [tuple(entry["box"][key] for key in "xywh") for entry in fields["layout"]]


def letters(mask):
    return ["".join(".#"[int(lit)] for lit in row) for row in mask]


def ink_box(leds):
    """(x, y, w, h) of what is lit."""
    ys, xs = np.nonzero(leds.any(axis=-1))
    return xs.min(), ys.min(), np.ptp(xs) + 1, np.ptp(ys) + 1


def colors(pixels):
    return {bytes(pixel).hex() for pixel in pixels.reshape(-1, 3)}
