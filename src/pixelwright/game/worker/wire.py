"""What the server and a worker agree on.

A message is two lengths, a JSON object and a blob. The server sends `{"command": "module.name"}`
and the worker answers with any number of `{"event": …}`, the last of which is `done`.
"""

import json
import struct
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

_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


def pack(fields: Json, blob: bytes = b"") -> bytes:
    text = _encode(fields).encode("ascii")
    return HEADER.pack(len(text), len(blob)) + text + blob
