"""Reading a calendar, a feed or long XML in a process of its own.

One line of a calendar can keep its library busy for years, and a thread cannot be stopped. The
libraries' memory also goes with the process, so a service that runs for months stays small.
"""

import asyncio
import contextlib
import os
import subprocess
import sys

from pixelwright.errors import InvalidArguments

MAX_SECONDS = 20
_PROGRAM = (
    "import os, sys; sys.path[:] = sys.argv[1].split(os.pathsep); "
    "from pixelwright.render.sources.formats.child import answer; answer(*sys.argv[2:])"
)


async def read_apart(data: bytes, name: str, *options: str) -> bytes:
    """The JSON that `child.py` makes of the data."""
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    child = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-c", _PROGRAM, paths, str(MAX_SECONDS + 5), name, *options),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        # On Windows, a process keeps its folder from being deleted.
        cwd=os.path.dirname(sys.executable),
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
    )
    try:
        async with asyncio.timeout(MAX_SECONDS):
            reply, _ = await child.communicate(data)
    except TimeoutError:
        raise InvalidArguments(f"it takes over {MAX_SECONDS} s to work out") from None
    finally:
        with contextlib.suppress(ProcessLookupError):
            child.kill()
        await child.wait()
    if child.returncode or not reply.startswith(b"+"):
        problem = reply[1:].decode(errors="replace") if reply.startswith(b"-") else ""
        raise InvalidArguments(problem or "its reader stopped")
    return reply[1:]
