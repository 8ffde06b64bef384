"""Keystrokes as they are typed, without waiting for Enter. All that differs by system is here."""

import codecs
import contextlib
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from pixelwright.cli.game.keys import REPORT_RELEASES, STOP_REPORTING

_WINDOWS_ARROWS = {"H": "\x1b[A", "P": "\x1b[B", "M": "\x1b[C", "K": "\x1b[D"}


@contextlib.contextmanager
def keyboard() -> Iterator[Callable[[], str]]:
    """Yields a function that returns at once with what has been typed since it last did."""
    if sys.platform == "win32":
        import msvcrt

        yield lambda: read_console(msvcrt)
    elif sys.stdin.isatty():
        with _unbuffered(sys.stdin.fileno()):
            yield _reader(sys.stdin.fileno())
    else:
        yield _reader(sys.stdin.fileno())


def read_console(console: Any) -> str:
    """What Windows' console holds, as a terminal would have sent it."""
    typed = ""
    while console.kbhit():
        character = console.getwch()
        is_prefix = character in "\0\xe0"
        typed += _WINDOWS_ARROWS.get(console.getwch(), "") if is_prefix else character
    return typed


def _reader(descriptor: int) -> Callable[[], str]:
    import select

    decoder = codecs.getincrementaldecoder("utf-8")("ignore")

    def read() -> str:
        if not select.select([descriptor], [], [], 0)[0]:
            return ""
        try:
            return decoder.decode(os.read(descriptor, 1024))
        except OSError:  # The terminal has gone, which ends the game as Ctrl+C would.
            return "\x03"

    return read


@contextlib.contextmanager
def _unbuffered(descriptor: int) -> Iterator[None]:
    if sys.platform == "win32":
        raise NotImplementedError("Windows has no terminal modes.")
    import termios
    import tty

    before = termios.tcgetattr(descriptor)
    tty.setcbreak(descriptor, termios.TCSANOW)
    _tell_terminal(REPORT_RELEASES)
    try:
        yield
    finally:
        with contextlib.suppress(OSError, termios.error):
            _tell_terminal(STOP_REPORTING)
            # Keys that the game did not read must not reach the shell.
            termios.tcflush(descriptor, termios.TCIFLUSH)
            termios.tcsetattr(descriptor, termios.TCSANOW, before)


def _tell_terminal(codes: str) -> None:
    if sys.stdout.isatty():
        print(codes, end="", flush=True)
