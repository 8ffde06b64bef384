"""What can still be learnt about a game whose process has died."""

import linecache
import re
import signal
import struct
import sysconfig
from pathlib import Path

from pixelwright.game.contract.results import Fault
from pixelwright.game.process.outcome import Ending
from pixelwright.game.process.workers import WORKER_FOLDER
from pixelwright.game.worker.wire import FRAME_FILE, STACK_FILE

_PLACE = re.compile(r'^  File "(.*)", line (\d+) in (.*)$', re.M)
# From Python 3.14, a C stack follows under a like heading.
_PYTHON_STACK = re.compile(r"(?<!C stack trace )\(most recent call first\)")
_CRASH = re.compile("Fatal Python error|Windows fatal exception")
_ESCAPE = re.compile(r"\\(x[89a-f][0-9a-f]|u[0-9a-f]{4}|U[0-9a-f]{8})")
_WINDOWS_CRASHES = {0xC0000005: "an access violation", 0xC00000FD: "a stack overflow"}


def frames_completed(folder: Path) -> int:
    try:
        return int(struct.unpack("q", (folder / FRAME_FILE).read_bytes())[0])
    except (OSError, struct.error):
        return 0


def explain_death(
    folder: Path, exit_code: int | None, *, killed_after: float | None, log: str, memory_mb: int
) -> Ending:
    """`killed_after` is the time limit, if it was the server that ended the process."""
    try:
        dumps = (folder / STACK_FILE).read_text(encoding="ascii", errors="replace")
    except OSError:
        dumps = ""
    hint = None
    if killed_after is not None:
        message = f"The game was still inside one call at the time limit of {killed_after:g} s."
        hint = "Look at the call on this line. If it is only slow, raise `timeout`."
    elif re.search(r"memory allocation of \d+ bytes failed", log):
        message = f"The game went over its memory limit of {memory_mb} MB."
        hint = "Look for something that grows without end, or raise PIXELWRIGHT_GAME_MEMORY_MB."
    else:
        message = f"The game process {_manner(exit_code)}."
    places = _places(dumps) if killed_after is not None or _CRASH.search(dumps) else []
    fault = Fault(phase="game_loop", message=message, frame=frames_completed(folder), hint=hint)
    if places:
        calls = "".join(_format(*place) for place in reversed(places))
        fault.path, fault.line = places[0][:2]
        fault.traceback = f"Traceback (most recent call last):\n{calls}{message}\n"
    if killed_after is not None:
        return Ending("hang", fault)
    return Ending("crash", fault, exit_code=exit_code)


def _manner(exit_code: int | None) -> str:
    if exit_code is None:
        return "was killed"
    if exit_code in _WINDOWS_CRASHES:
        return f"died of {_WINDOWS_CRASHES[exit_code]}"
    if -exit_code in signal.Signals.__members__.values():
        return f"died of {signal.Signals(-exit_code).name}"
    return f"exited with code {exit_code}"


def _places(dumps: str) -> list[tuple[str, int, str]]:
    """The game's own calls in faulthandler's last dump, the innermost first."""
    others = (str(WORKER_FOLDER), sysconfig.get_path("stdlib"), "<")
    found = []
    for path, line, name in _PLACE.findall(_PYTHON_STACK.split(dumps)[-1]):
        path = _ESCAPE.sub(lambda code: chr(int(code[1][1:], 16)), path)
        library = path.startswith(others) or re.search(r"[\\/]lib[\\/]python3[^\\/]*[\\/]", path)
        if not library or ("-packages" in path and not path.startswith(others[0])):
            found.append((path.encode("utf-8", "replace").decode(), int(line), name))
    return found[:12]


def _format(path: str, line: int, name: str) -> str:
    linecache.checkcache(path)
    source = linecache.getline(path, line).strip()[:300]
    return f'  File "{path}", line {line}, in {name}\n' + (f"    {source}\n" if source else "")
