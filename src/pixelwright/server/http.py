"""Serving Streamable HTTP."""

import asyncio
import logging
import sys
from typing import Any
from urllib.parse import urlsplit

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

from pixelwright.hosting.guard import HEALTH_PATH, Guard
from pixelwright.hosting.listener import health, listen, serve_until
from pixelwright.server.guard import check_http_settings
from pixelwright.server.tokens import Verifier
from pixelwright.settings import Settings

logger = logging.getLogger("pixelwright.server")

_METADATA_PATH = "/.well-known/oauth-protected-resource"


async def serve_http(server: Server[Any], settings: Settings, stopping: asyncio.Event) -> None:
    check_http_settings(settings)
    hint = "Choose another MCP_HTTP_PORT or MCP_HTTP_HOST."
    listener = listen(settings.http_host, settings.http_port, hint)
    logger.info("serving", extra={"url": _base_url(settings) + settings.http_path})
    await serve_until(stopping, _application(server, settings), listener)


def _base_url(settings: Settings) -> str:
    host = f"[{settings.http_host}]" if ":" in settings.http_host else settings.http_host
    return (settings.public_url or f"http://{host}:{settings.http_port}").rstrip("/")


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
        app = await health(request) if request.method == "GET" and not streams else self._mcp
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

    routes = [Route(HEALTH_PATH, health), Route(settings.http_path, _Endpoint(sessions, settings))]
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
    hosts = [*settings.allowed_hosts, urlsplit(settings.public_url or "").netloc]
    guard = Middleware(Guard, settings.http_host, hosts, settings.allowed_origins)
    return Starlette(
        routes=routes,
        middleware=[guard, cross_origin],
        lifespan=lambda app: sessions.run(),
    )
