"""Serving one client on standard input and output."""

import sys
from typing import Any

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

_STARTED_BY_HAND = (
    "Pixelwright is waiting for an MCP client on standard input. Press Ctrl+C to stop.\n"
    "`pixelwright --help` lists the commands; `pixelwright install` sets up a client."
)


async def serve_stdio(server: Server[Any]) -> None:
    if sys.stdin.isatty():
        print(_STARTED_BY_HAND, file=sys.stderr)
    async with stdio_server() as (incoming, outgoing):
        await server.run(incoming, outgoing, server.create_initialization_options())
