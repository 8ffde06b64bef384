"""Serving an ASGI application on a port until told to stop."""

import asyncio
import contextlib
import socket
from collections.abc import Iterator
from typing import Any

import uvicorn
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp

from pixelwright.errors import InvalidSetting
from pixelwright.version import __version__


def listen(host: str, port: int, hint: str) -> socket.socket:
    """Port 0 is any free one. `hint` says how to choose another."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InvalidSetting(
            f"Cannot listen on {host} port {port}: {error.strerror}.", hint=hint
        ) from None
    # Connections inherit this. Without it each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


async def serve_until(
    stopping: asyncio.Event, app: ASGIApp, *listeners: socket.socket, **options: Any
) -> None:
    """`options` are Uvicorn's. If serving ends by itself, `stopping` is set."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        # Event streams never end by themselves.
        timeout_graceful_shutdown=1,
        **options,
    )
    web = _Unsignalled(config)
    serving = asyncio.create_task(web.serve(list(listeners)))
    serving.add_done_callback(lambda task: stopping.set())
    try:
        await stopping.wait()
    finally:
        web.should_exit = True
        await serving


async def health(request: Request) -> JSONResponse:
    """The answer to a health check."""
    return JSONResponse({"status": "ok", "name": "pixelwright", "version": __version__})


class _Unsignalled(uvicorn.Server):
    """Uvicorn would raise a signal again once it has stopped, before our services are closed."""

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield
