"""Pictures in a true-colour terminal: each character cell holds two pixels, one above the other."""

import math
import shutil
import sys
import time
from itertools import groupby

import numpy as np

from pixelwright.pixels.clip import Clip, Pixels

LONGEST_SHOWING_SECONDS = 8
_COLORS = "\x1b[38;2;{};{};{};48;2;{};{};{}m"


def to_ansi(picture: Pixels) -> str:
    """One RGB picture as lines of half blocks, thinned out if it is wider than the terminal."""
    step = math.ceil(picture.shape[1] / max(shutil.get_terminal_size().columns, 16))
    picture = picture[::step, ::step]
    if len(picture) % 2:
        picture = np.concatenate([picture, np.zeros_like(picture[:1])])
    rows = picture.tolist()
    return "".join(map(_line, rows[::2], rows[1::2]))


def show_clip(clip: Clip) -> None:
    """Play the clip once, in place. One too tall to redraw shows only its middle frame."""
    first = to_ansi(clip.frames[0])
    height = first.count("\n")
    if height >= shutil.get_terminal_size().lines:
        _write(to_ansi(clip.frames[len(clip) // 2]))
        return
    _write(first)
    for frame in clip.frames[1 : LONGEST_SHOWING_SECONDS * 1000 // max(clip.delay_ms, 10)]:
        time.sleep(clip.delay_ms / 1000)
        _write(f"\x1b[{height}A{to_ansi(frame)}")


def _line(upper: list[list[int]], lower: list[list[int]]) -> str:
    runs = groupby(zip(upper, lower, strict=True))
    cells = (_COLORS.format(*top, *bottom) + "▀" * len(list(run)) for (top, bottom), run in runs)
    return "".join(cells) + "\x1b[0m\n"


def _write(text: str) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode("utf-8"))
    sys.stdout.buffer.flush()
