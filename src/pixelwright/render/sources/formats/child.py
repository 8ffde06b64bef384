"""The process that reads one source: bytes on standard input, JSON on standard output."""

import contextlib
import faulthandler
import json
import sys
from datetime import datetime
from typing import Any

MAX_MEMORY = 2**30


def answer(seconds: str, name: str, *options: str) -> None:
    """It ends after `seconds`, even if its parent has died."""
    faulthandler.dump_traceback_later(float(seconds), exit=True)
    if sys.platform == "linux":
        import resource

        with contextlib.suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY, MAX_MEMORY))
    try:
        reply = "+" + json.dumps(_read(name, sys.stdin.buffer.read(), *options), ensure_ascii=False)
    except MemoryError:
        reply = "-it takes too much memory"
    except Exception as error:  # These libraries raise nearly anything for a damaged file.
        reply = f"-{error or type(error).__name__}"
    sys.stdout.buffer.write(reply.encode(errors="replace"))


def _read(name: str, data: bytes, *options: str) -> Any:
    if name == "xml":
        from pixelwright.render.sources.formats.markup import read_xml

        return read_xml(data, lambda: None)
    if name == "feed":
        from pixelwright.render.sources.formats.feed import read_feed

        return read_feed(data)
    from pixelwright.render.sources.formats.events import read_events

    return read_events(data, datetime.fromisoformat(options[0]), int(options[1]))
