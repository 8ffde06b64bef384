"""What the server and a worker agree on.

A message is two lengths, a JSON object and a blob. The server sends `{"command": "module.name"}`
and the worker answers with any number of `{"event": …}`, the last of which is `done`.
"""

import json
import struct
from collections.abc import Callable
from stat import S_ISDIR
from typing import Any

Json = dict[str, Any]

HEADER = struct.Struct("<II")
# Written to the log before each `done`, so that the server knows it has the prints. Never in UTF-8.
LOG_MARK = b"\xff"
# In the worker's folder, for the server to read after a sudden death.
FRAME_FILE = "frame"
STACK_FILE = "stack"
# A frame that is still running this long after the time limit is a hang.
GRACE_SECONDS = 0.4
# Of the files that a game reads.
MOST_RECORDED_FILES = 500
MOST_RECORDED_BYTES = 2**18
# In a game's trail, the name that the picture's checksum goes under.
TRAIL_PICTURE = ""
MOST_TRAIL_FRAMES = 500_000

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def pack(fields: Json, blob: bytes = b"") -> bytes:
    text = _encode(fields).encode("ascii")
    return HEADER.pack(len(text), len(blob)) + text + blob


def file_version(path: str, stat: Callable[[str], Any]) -> list[int] | None:
    """What differs once a file has been changed. None if there is no file."""
    try:
        found = stat(path)
    except (OSError, ValueError):
        return None
    if S_ISDIR(found.st_mode):
        return []
    return [found.st_mtime_ns, found.st_size, found.st_mode, found.st_ino % 2**32]
