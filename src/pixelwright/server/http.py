"""Serving Streamable HTTP."""

import asyncio
import contextlib
import logging
import socket
import sys
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

import uvicorn
from mcp.server.auth.middleware.bearer_auth import BearerAuthBackend, RequireAuthMiddleware
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from pydantic import AnyHttpUrl
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.middleware.authentication import AuthenticationMiddleware
from starlette.middleware.cors import CORSMiddleware
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.routing import Route
from starlette.types import ASGIApp, Receive, Scope, Send

from pixelwright import __version__
from pixelwright.errors import InvalidSetting
from pixelwright.server.guard import HEALTH_PATH, Guard, check_http_settings
from pixelwright.server.tokens import Verifier
from pixelwright.settings import Settings

logger = logging.getLogger("pixelwright.server")

_METADATA_PATH = "/.well-known/oauth-protected-resource"


async def serve_http(server: Server[Any], settings: Settings, stopping: asyncio.Event) -> None:
    check_http_settings(settings)
    listener = _listen(settings)
    config = uvicorn.Config(
        _application(server, settings),
        log_config=None,
        access_log=False,
        server_header=False,
        # Event streams never end by themselves.
        timeout_graceful_shutdown=1,
    )
    logger.info("serving", extra={"url": _base_url(settings) + settings.http_path})
    web = _Unsignalled(config)
    serving = asyncio.create_task(web.serve([listener]))
    serving.add_done_callback(lambda task: stopping.set())
    await stopping.wait()
    web.should_exit = True
    await serving


def _base_url(settings: Settings) -> str:
    host = f"[{settings.http_host}]" if ":" in settings.http_host else settings.http_host
    return (settings.public_url or f"http://{host}:{settings.http_port}").rstrip("/")


class _Unsignalled(uvicorn.Server):
    """Uvicorn would raise a signal again once it has stopped, before our services are closed."""

    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield


class _Endpoint:
    """The MCP path: a plain GET is a health check, and the rest is the SDK's, behind sign-in."""

    def __init__(self, sessions: StreamableHTTPSessionManager, settings: Settings) -> None:
        self._mcp: ASGIApp = sessions.handle_request
        if settings.auth_mode != "none":
            # Below the base address, since a proxy may pass on nothing outside its own path.
            path = _METADATA_PATH + settings.http_path.rstrip("/")
            metadata = AnyHttpUrl(_base_url(settings) + path)
            required = RequireAuthMiddleware(self._mcp, [], metadata)
            self._mcp = AuthenticationMiddleware(required, BearerAuthBackend(Verifier(settings)))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        streams = "text/event-stream" in request.headers.get("accept", "")
        app = await _health(request) if request.method == "GET" and not streams else self._mcp
        await app(scope, receive, send)


def _application(server: Server[Any], settings: Settings) -> Starlette:
    sessions = StreamableHTTPSessionManager(
        server,
        stateless=settings.session_mode == "stateless",
        max_request_body_size=settings.http_max_body_bytes or sys.maxsize,
    )

    async def metadata(request: Request) -> JSONResponse:
        issuer = settings.oauth_issuer if settings.auth_mode == "oauth" else None
        return JSONResponse(
            {
                "resource": _base_url(settings) + settings.http_path,
                "bearer_methods_supported": ["header"],
                **({"authorization_servers": [issuer]} if issuer else {}),
            }
        )

    routes = [Route(HEALTH_PATH, _health), Route(settings.http_path, _Endpoint(sessions, settings))]
    if settings.auth_mode != "none":
        # RFC 9728 puts the whole path of the endpoint's outside address after the well-known one.
        outside = urlsplit(_base_url(settings)).path + settings.http_path
        tails = {"", settings.http_path.rstrip("/"), outside.rstrip("/")}
        routes += [Route(_METADATA_PATH + tail, metadata) for tail in sorted(tails)]
    # Any origin that gets past the guard may read the answer.
    cross_origin = Middleware(
        CORSMiddleware,
        allow_origin_regex=".*",
        allow_methods=["GET", "POST", "DELETE"],
        allow_headers=["*"],
        expose_headers=["Mcp-Session-Id", "WWW-Authenticate"],
    )
    return Starlette(
        routes=routes,
        middleware=[Middleware(Guard, settings), cross_origin],
        lifespan=lambda app: sessions.run(),
    )


async def _health(request: Request) -> JSONResponse:
    return JSONResponse({"status": "ok", "name": "pixelwright", "version": __version__})


def _listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.http_host else socket.AF_INET
    try:
        listener = socket.create_server((settings.http_host, settings.http_port), family=family)
    except OSError as error:
        raise InvalidSetting(
            f"Cannot listen on {settings.http_host} port {settings.http_port}: {error.strerror}.",
            hint="Choose another MCP_HTTP_PORT or MCP_HTTP_HOST.",
        ) from None
    # Connections inherit this. Without it each small reply waits 40 ms for an acknowledgement.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
