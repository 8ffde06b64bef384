"""What commands print."""

import json
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TextIO

from pixelwright.errors import PixelwrightError

if TYPE_CHECKING:
    from pixelwright.progress import Progress
    from pixelwright.tools.declaration import Reply

_CONTROL_CODES = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_MARKDOWN_MARKS = re.compile(r"\\([\\`*_\[\]<>|~&])|\*\*")


def say(text: str = "", file: TextIO | None = None) -> None:
    """Print text that may hold a user's or a game's words, which must not steer the terminal."""
    stream = file or sys.stdout
    inert = _CONTROL_CODES.sub(lambda code: f"\\x{ord(code[0]):02x}", text)
    encoding = stream.encoding or "utf-8"
    print(inert.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)


def print_json(value: object) -> None:
    print(json.dumps(value, indent=2), flush=True)


def print_failure(error: PixelwrightError) -> None:
    say(f"Error: {error}\n{error.hint}", sys.stderr)


def print_reply(reply: "Reply[Any]") -> None:
    """The picture, if this is a terminal, then the text."""
    if reply.clip is not None and sys.stdout.isatty():
        from pixelwright.cli.terminal import show_clip

        show_clip(reply.clip)
    if reply.text is None:
        say(json.dumps(reply.to_json(), indent=2, ensure_ascii=False))
        return
    say(_MARKDOWN_MARKS.sub(lambda mark: mark[1] or "", reply.text))
    for notice in reply.notices:
        say(f"Note: {notice}")


@contextmanager
def progress_line() -> Iterator["Progress"]:
    """Progress on one line of standard error, if that is a terminal."""
    shown = False

    async def progress(done: float, total: float | None, message: str) -> None:
        nonlocal shown
        if sys.stderr.isatty():
            shown = True
            share = f"{min(done / total, 1):4.0%} " if total else ""
            words = _CONTROL_CODES.sub(" ", message).replace("\n", " ")[:70]
            print(f"\r\x1b[K{share}{words}", end="", file=sys.stderr, flush=True)

    try:
        yield progress
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
