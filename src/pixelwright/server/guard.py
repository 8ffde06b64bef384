"""Who may reach the HTTP server: the Host and Origin checks, and the rule for game tools."""

import ipaddress
import socket
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from pixelwright.errors import InvalidSetting
from pixelwright.settings import Settings

HEALTH_PATH = "/healthz"


def check_http_settings(settings: Settings) -> None:
    """No default stands in for a bad value here: that of MCP_AUTH_MODE is no sign-in at all."""
    settings.require("MCP_HTTP_", "MCP_ALLOWED_", "MCP_PUBLIC_", "MCP_SESSION_", "MCP_AUTH_MODE")
    if settings.auth_mode == "jwt":
        settings.require("MCP_AUTH_", "MCP_JWT_")
        if not settings.auth_secret or len(settings.auth_secret.get_secret_value()) < 32:
            raise InvalidSetting(
                "MCP_AUTH_MODE=jwt needs MCP_AUTH_SECRET_KEY of 32 characters or more."
            )
    if settings.auth_mode == "oauth":
        settings.require("OAUTH_")
        if not (settings.oauth_issuer and settings.oauth_audience):
            raise InvalidSetting("MCP_AUTH_MODE=oauth needs OAUTH_ISSUER_URL and OAUTH_AUDIENCE.")
    refuse_exposed_games(settings)


def refuse_exposed_games(settings: Settings) -> None:
    """Game tools run code, so without sign-in only this machine's programs may reach them."""
    if not settings.offers("game") or settings.auth_mode != "none":
        return
    exposures = {
        "MCP_HTTP_HOST": not _is_loopback(settings.http_host),
        "MCP_PUBLIC_URL": bool(settings.public_url)
        and not _is_loopback(_host_of(settings.public_url)),
        "MCP_ALLOWED_HOSTS": not all(map(_is_loopback, settings.allowed_hosts)),
        "MCP_ALLOWED_ORIGINS": not all(map(_is_loopback, map(_host_of, settings.allowed_origins))),
    }
    for variable, exposed in exposures.items():
        if exposed:
            raise InvalidSetting(
                f"The game tools run code, and {variable} opens the server beyond this machine "
                "without sign-in.",
                hint="Set MCP_AUTH_MODE to jwt or oauth, or set PIXELWRIGHT_TOOLS=panel.",
            )


class Guard:
    """Keeps web pages out: those of other origins, and those that rebind a name to this machine.

    The SDK's check wants every host listed. Rebinding needs a name, so here any IP address passes.
    """

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._origins = {origin.lower().rstrip("/") for origin in settings.allowed_origins}
        self._hosts = {"localhost", settings.http_host.lower(), _host_of(settings.public_url)}
        self._hosts |= {_host_of(f"//{host}") for host in settings.allowed_hosts}
        if not _is_loopback(settings.http_host):
            self._hosts.add(socket.gethostname().lower())
        self._hosts.discard("")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        checked = scope["type"] == "http" and scope["path"] != HEALTH_PATH
        refusal = self._refusal(Headers(scope=scope)) if checked else None
        await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        if not all(map(self._knows_origin, headers.getlist("origin"))):
            return JSONResponse({"error": "This Origin is not in MCP_ALLOWED_ORIGINS."}, 403)
        host = _host_of(f"//{headers.get('host', '')}")
        if not (host in self._hosts or "*" in self._hosts or _as_address(host)):
            return JSONResponse({"error": "This Host is not in MCP_ALLOWED_HOSTS."}, 421)
        return None

    def _knows_origin(self, origin: str) -> bool:
        if not self._origins:
            return _is_loopback(_host_of(origin))
        return "*" in self._origins or origin.lower() in self._origins


def _host_of(url: str | None) -> str:
    try:
        return urlsplit(url or "").hostname or ""
    except ValueError:
        return ""


def _as_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _is_loopback(host: str) -> bool:
    address = _as_address(host)
    return address.is_loopback if address else host.lower() == "localhost"
