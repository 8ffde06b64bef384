"""The server process, from its settings to a clean exit."""

import asyncio
import logging
import os
import sys
from contextlib import ExitStack
from typing import Any, NoReturn

from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from pixelwright.errors import InvalidSetting
from pixelwright.hosting.signals import stop_on_signals
from pixelwright.screens.saved.requirements import check_storage
from pixelwright.server.handlers import build_server
from pixelwright.server.logs import start_logging
from pixelwright.settings import Settings
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.studio.offer import with_studio

logger = logging.getLogger("pixelwright.server")

_STARTED_BY_HAND = (
    "Pixelwright is waiting for an MCP client on standard input. Press Ctrl+C to stop.\n"
    "`pixelwright --help` lists the commands; `pixelwright install` sets up a client."
)


def serve(settings: Settings) -> NoReturn:
    start_logging(settings)
    _warn_of_settings(settings)
    asyncio.run(_serve(settings))


def _warn_of_settings(settings: Settings) -> None:
    """These may be meant for another program, so they do not keep this one from serving."""
    for problem in settings.problems_with("MCP_TRANSPORT_", "MCP_LOG_", "LOG", "OTEL_ENABLED"):
        logger.warning("%s. It is ignored.", problem)
    if settings.offers("panel"):
        try:
            check_storage(settings)
        except InvalidSetting as error:
            logger.warning("%s Until that is mended, saved screens cannot be used.", error)


async def _serve(settings: Settings) -> NoReturn:
    stopping = stop_on_signals()
    with ExitStack() as closing:
        if settings.otel_enabled:
            _export(settings, closing)
        async with with_studio(Toolbox(settings)) as toolbox:
            toolbox.services.process_name = "this server"
            server = build_server(toolbox)
            if settings.transport == "http":
                from pixelwright.server.http import serve_http

                await serve_http(server, settings, stopping)
            else:
                await _serve_stdio(server, stopping)
    logging.shutdown()
    # The SDK reads standard input in a thread that nothing can interrupt, and Python would wait
    # for it. Everything of ours is closed by now.
    os._exit(0)


async def _serve_stdio(server: Server[Any], stopping: asyncio.Event) -> None:
    """Until the client goes, or `stopping` is set."""

    async def converse() -> None:
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    if sys.stdin.isatty():
        print(_STARTED_BY_HAND, file=sys.stderr)
    # In a task that can be left behind, because a pending read of standard input cannot be ended.
    serving = asyncio.create_task(converse())
    serving.add_done_callback(lambda task: stopping.set())
    await stopping.wait()
    if serving.done():
        serving.result()


def _export(settings: Settings, closing: ExitStack) -> None:
    if problems := settings.problems_with("OTEL_"):
        logger.warning("%s. Nothing is exported.", "; ".join(problems))
        return
    signals = (settings.otel_traces_endpoint, settings.otel_metrics_endpoint)
    if not (settings.otel_endpoint or settings.otel_logs_endpoint or any(signals)):
        logger.warning(
            "OTEL_ENABLED is set but OTEL_EXPORTER_OTLP_ENDPOINT is not, so nothing is exported"
        )
        return
    try:
        from pixelwright.server.telemetry import start_exporting
    except ModuleNotFoundError:
        logger.warning(
            "OTEL_ENABLED needs the `otel` extra, so nothing is exported. "
            'In the clone, run: pip install ".[otel]"'
        )
        return
    start_exporting(settings, closing)
