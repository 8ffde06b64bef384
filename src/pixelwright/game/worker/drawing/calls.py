"""A drawing call, as it is recorded."""

import inspect
from collections.abc import Mapping
from typing import Any, NamedTuple

import pyxel

from ..pyxel.screen import SHAPES, ScreenCopy

BLITS = ("blt", "bltm", "blt3d", "bltm3d")
DRAWING = (*SHAPES, "text", *BLITS)
SETTINGS = ("camera", "clip", "pal", "dither")
# Taken before any is replaced.
METHODS = {name: getattr(pyxel.Image, name) for name in (*DRAWING, *SETTINGS, "set")}
PARAMETERS = {name: [*inspect.signature(each).parameters][1:] for name, each in METHODS.items()}
# An image is known by the address of its pixels, and the screen by this.
SCREEN = 0

Place = tuple[str, int]


class Pen(NamedTuple):
    """What `camera`, `clip`, `pal` and `dither` have set on one image."""

    camera: tuple[float, float] = (0, 0)
    clip: tuple[float, ...] = ()
    pal: Mapping[int, int] = {}
    dither: float = 1


# The image drawn on, the function's name, its arguments, its keywords, the pen and the line.
Entry = tuple[int, str, tuple[Any, ...], dict[str, Any], Pen, Place | None]


class DrawnFrame(NamedTuple):
    frame: int
    entries: list[Entry]
    # The width, height and pixels of each image that was drawn on, before that.
    before: dict[int, tuple[int, int, bytes]]
    # Each image that was drawn on. Holding it keeps its address its own.
    images: dict[int, Any]
    screen: ScreenCopy


def in_order(name: str, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> tuple[Any, ...]:
    """Every parameter's value, with None for those left out."""
    return (*arguments, *map(keywords.get, PARAMETERS[name][len(arguments) :]))
