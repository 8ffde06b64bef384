"""`pixelwright panel html`"""

import re
import sys
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Literal

from cyclopts import Parameter

from pixelwright.cli.options import absolute
from pixelwright.cli.panel.render_flags import FinishFlags, RenderFlags, render
from pixelwright.errors import AssetNotFound, InvalidArguments
from pixelwright.files import MAX_TEXT_BYTES, decode_text

_DECLARED_CHARSET = re.compile(rb"(?i)<meta[^>]+charset\s*=\s*[\"']?([\w-]+)")


def html(
    page: Annotated[str, Parameter(allow_leading_hyphen=True)],
    /,
    *,
    frames: int | None = None,
    speed: int | None = None,
    sampling: Literal["native", "supersample"] | None = None,
    finish: FinishFlags | None = None,
    flags: RenderFlags | None = None,
) -> None:
    """Draw a web page: CSS, SVG, canvas or WebGL.

    Parameters
    ----------
    page
        An HTML file, markup typed in place, or - for standard input.
    frames
        How many frames to capture, up to 800. Default 1.
    speed
        Milliseconds from one frame to the next. Default 150.
    sampling
        supersample draws at 8x and averages, for smooth edges. Default native.
    """
    markup = _markup(page)
    if not markup.strip():
        origin = "Standard input" if page == "-" else page
        raise InvalidArguments(f"{origin} is empty.", hint="Give a page with some markup.")
    arguments = {"html": markup, "frames": frames, "speed": speed, "sampling": sampling}
    render("pixoo_render_html", {**arguments, "finish": finish and finish.argument}, flags)


def _markup(page: str) -> str:
    if page.lstrip().startswith("<"):
        return page
    if re.match(r"(?i)https?://", page):
        raise InvalidArguments(
            "Pages are drawn without a network, so an address cannot be opened.",
            hint="Save the page as one file, with its pictures inline, and give its path.",
        )
    if page == "-":
        return _decode(sys.stdin.buffer.read(MAX_TEXT_BYTES))
    path = Path(absolute(page))
    try:
        with path.open("rb") as file:
            return _decode(file.read(MAX_TEXT_BYTES))
    except OSError as error:
        raise AssetNotFound(
            f"Cannot read {path}: {error.strerror}.",
            hint="Give an HTML file, or markup that starts with <.",
            path=str(path),
        ) from None


def _decode(data: bytes) -> str:
    """A page that is not UTF-8 may say what it is."""
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        if declared := _DECLARED_CHARSET.search(data[:1024]):
            charset = declared[1].decode()
            # Browsers read this label as Windows-1252, as decode_text does.
            if charset.lower() != "iso-8859-1":
                with suppress(LookupError, UnicodeDecodeError):
                    return data.decode(charset)
    return decode_text(data, "The page")
