"""Serving one client on standard input and output."""

import asyncio
import sys
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

_STARTED_BY_HAND = (
    "Pixelwright is waiting for an MCP client on standard input. Press Ctrl+C to stop.\n"
    "`pixelwright --help` lists the commands; `pixelwright install` sets up a client."
)


async def serve_stdio(server: Server[Any], stopping: asyncio.Event) -> None:
    """Until the client goes, or `stopping` is set."""
    if sys.stdin.isatty():
        print(_STARTED_BY_HAND, file=sys.stderr)
    # In a task that can be left behind, because a pending read of standard input cannot be ended.
    serving = asyncio.create_task(_serve(server))
    serving.add_done_callback(lambda task: stopping.set())
    await stopping.wait()
    if serving.done():
        serving.result()


async def _serve(server: Server[Any]) -> None:
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
