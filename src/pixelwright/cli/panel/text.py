"""`pixelwright panel text`"""

import re
import sys
from typing import Annotated

from cyclopts import Parameter

from pixelwright.cli.options import absolute, without_unset
from pixelwright.cli.panel.render_flags import RenderFlags, render
from pixelwright.errors import InvalidArguments
from pixelwright.files import decode_text


def text(
    *lines: Annotated[str, Parameter(allow_leading_hyphen=True)],
    theme: str | None = None,
    background: str | None = None,
    color: str | None = None,
    palette: str | None = None,
    font: str | None = None,
    font_file: str | None = None,
    font_size: int | None = None,
    scale: int | None = None,
    shadow: Annotated[bool | None, Parameter(negative="--no-shadow")] = None,
    outline: bool = False,
    x: str | None = None,
    y: str | None = None,
    align: str | None = None,
    wrap: bool = False,
    effect: str = "auto",
    max_frames: int | None = None,
    speed: int | None = None,
    brightness: int | None = None,
    flags: RenderFlags | None = None,
) -> None:
    """Show text on the panel.

    Parameters
    ----------
    lines
        One argument for each line, or - to read standard input.
    theme
        midnight, ember, claude, ice, neon, forest or mono.
    background
        A colour, as #RRGGBB or a name.
    color
        The text's colour.
    palette
        A ramp down the text: ember, ice, neon, fire, lavender, claude or mono.
    font
        standard, small, compact or numerals.
    font_file
        A BDF, TTF or OTF file to draw with.
    font_size
        The size of a TTF or OTF font, in LEDs.
    scale
        1 to 8.
    shadow
        A dark copy behind the text. Most themes have one.
    outline
        A black edge around the text.
    x
        An LED, or left, center or right.
    y
        An LED, or top, center or bottom.
    align
        left, center or right, for lines within the widest.
    wrap
        Break long lines at words.
    effect
        none, scroll, float, pulse, or auto, which scrolls what is too wide or too tall.
    max_frames
        The most frames of a scroll, up to 800; 40 unless given.
    speed
        Milliseconds a frame.
    brightness
        0 to 100.
    """
    style = {"color": color, "palette": palette, "scale": scale, "shadow": shadow}
    arguments = {
        "text": _read(lines),
        "theme": theme,
        "background": background,
        "style": without_unset({**style, "outline": outline}),
        "font": font,
        "fontFile": font_file and absolute(font_file),
        "fontSize": font_size,
        "position": without_unset({"x": x, "y": y}),
        "align": align,
        "wrap": wrap,
        "effect": effect,
        "maxFrames": max_frames,
        "speed": speed,
        "brightness": brightness,
    }
    render("pixoo_display_text", arguments, flags)


def _read(lines: tuple[str, ...]) -> list[str]:
    if not lines:
        raise InvalidArguments(
            "There is no text to show.",
            hint='Give it as in `pixelwright panel text "Hello"`, or - to read standard input.',
        )
    # A line may start with a hyphen, as -5°C does, but a misspelt option must not reach the panel.
    for line in lines:
        if re.fullmatch(r"-[a-z]|--[a-z][a-z-]*(=.*)?", line):
            raise InvalidArguments(
                f"Unknown option: {line}",
                hint="--help lists the options. To show this as text, send it to standard input.",
            )
    return [_piped_text() if line == "-" else line for line in lines]


def _piped_text() -> str:
    """Without the blank space that files and commands leave, which would push it off centre."""
    lines = decode_text(sys.stdin.buffer.read(), "Standard input").splitlines()
    piped = "\n".join(line.rstrip() for line in lines).strip("\n")
    if not piped:
        raise InvalidArguments(
            "Standard input is empty.",
            hint='Check the command that feeds it. To clear the panel, give "" as the text.',
        )
    return piped
