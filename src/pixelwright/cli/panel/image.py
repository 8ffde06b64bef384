"""`pixelwright panel image`"""

import os
import sys
from typing import Literal

from pixelwright.cli.options import Dashable, absolute
from pixelwright.cli.panel.render_flags import FinishFlags, RenderFlags, render


def image(
    source: Dashable,
    /,
    *,
    fit: Literal["contain", "cover", "fill"] | None = None,
    kernel: Literal["nearest", "lanczos3", "mitchell"] | None = None,
    max_frames: int | None = None,
    speed: int | None = None,
    color: str | None = None,
    finish: FinishFlags | None = None,
    flags: RenderFlags | None = None,
) -> None:
    """Show a picture or an animation.

    Parameters
    ----------
    source
        A file, an http(s) URL, a data: URI, or - for standard input.
    fit
        contain, the default, pads; cover crops; fill stretches.
    kernel
        nearest, the default, suits pixel art, and lanczos3 photos.
    max_frames
        The most frames to keep, up to 800. Default 40.
    speed
        Milliseconds a frame. By default the animation keeps its timing.
    color
        An SVG's currentColor. Default white.
    """
    arguments = {
        "source": _piped() if source == "-" else locate(source),
        "fit": fit,
        "kernel": kernel,
        "maxFrames": max_frames,
        "speed": speed,
        "color": color,
        "finish": finish and finish.argument,
    }
    render("pixoo_push_image", arguments, flags)


def locate(source: str, folder: str = "") -> str:
    """A source as typed, with a relative path taken from `folder`."""
    from pixelwright.pixels.read.sources import is_data, is_url

    # With `data`, a scene's source may be a template that stands for a whole path.
    if not source or is_url(source) or is_data(source) or source.startswith("{{"):
        return source
    return absolute(os.path.join(folder, os.path.expanduser(source)))


def _piped() -> str:
    from base64 import b64encode

    from pixelwright.pixels.read.sources import MAX_SOURCE_CHARACTERS

    return "data:;base64," + b64encode(sys.stdin.buffer.read(MAX_SOURCE_CHARACTERS)).decode()
