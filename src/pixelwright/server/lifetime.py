"""The server process, from its settings to a clean exit."""

import asyncio
import logging
import os
import signal
from typing import NoReturn

from pixelwright.server.handlers import build_server
from pixelwright.server.logs import start_logging
from pixelwright.server.stdio import serve_stdio
from pixelwright.server.telemetry import exporting
from pixelwright.settings import Settings
from pixelwright.tools.toolbox import Toolbox


def serve(settings: Settings) -> NoReturn:
    start_logging(settings)
    asyncio.run(_serve(settings))


async def _serve(settings: Settings) -> NoReturn:
    stopping = _stop_on_signals()
    with exporting(settings):
        async with Toolbox(settings) as toolbox:
            server = build_server(toolbox)
            if settings.transport == "http":
                from pixelwright.server.http import serve_http

                await serve_http(server, settings, stopping)
            else:
                await serve_stdio(server, stopping)
    logging.shutdown()
    # The SDK reads standard input in a thread that nothing can interrupt, and Python would wait
    # for it. Everything of ours is closed by now.
    os._exit(0)


def _stop_on_signals() -> asyncio.Event:
    stopping = asyncio.Event()
    loop = asyncio.get_running_loop()
    for number in (signal.SIGINT, signal.SIGTERM):
        try:
            loop.add_signal_handler(number, stopping.set)
        except NotImplementedError:  # Windows
            signal.signal(number, lambda *_: loop.call_soon_threadsafe(stopping.set))
    return stopping
