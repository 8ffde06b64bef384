"""The Host and Origin checks, which keep other sites' pages away from a local server."""

import ipaddress
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

HEALTH_PATH = "/healthz"


class Guard:
    """Keeps web pages out: those of other origins, and those that rebind a name to this machine.

    Rebinding needs a name, so any IP address passes as the Host. `bound` is the address that the
    server listens on, and `hosts` are further names. With no `origins`, any loopback one passes.
    `own_pages` lets in the pages that this server itself serves, and no others.
    """

    def __init__(
        self,
        app: ASGIApp,
        bound: str = "127.0.0.1",
        hosts: Iterable[str] = (),
        origins: Iterable[str] = (),
        own_pages: bool = False,
    ) -> None:
        self._app = app
        self._own_pages = own_pages
        self._origins = {origin.lower().rstrip("/") for origin in origins}
        self._hosts = {"localhost", bound.lower(), *(host_of(f"//{host}") for host in hosts)}
        if not is_loopback(bound):
            name = socket.gethostname().lower()
            self._hosts |= {name, f"{name}.local"}
        self._hosts.discard("")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        checked = scope["type"] != "lifespan" and scope["path"] != HEALTH_PATH
        refusal = self._refusal(Headers(scope=scope)) if checked else None
        if refusal and scope["type"] == "websocket":
            # Closing before the handshake is answered with 403.
            await send({"type": "websocket.close", "code": 1008})
        else:
            await (refusal or self._app)(scope, receive, send)

    def _refusal(self, headers: Headers) -> JSONResponse | None:
        place = headers.get("host", "")
        if not all(self._knows_origin(origin, place) for origin in headers.getlist("origin")):
            remedy = "is another site's" if self._own_pages else "is not in MCP_ALLOWED_ORIGINS"
            return JSONResponse({"error": f"This Origin {remedy}."}, 403)
        host = host_of(f"//{place}")
        if not (host in self._hosts or "*" in self._hosts or _as_address(host)):
            return JSONResponse({"error": "This Host is not in MCP_ALLOWED_HOSTS."}, 421)
        return None

    def _knows_origin(self, origin: str, place: str) -> bool:
        if self._own_pages:
            return origin.lower() in (f"http://{place.lower()}", f"https://{place.lower()}")
        if not self._origins:
            return is_loopback(host_of(origin))
        return "*" in self._origins or origin.lower() in self._origins


def host_of(url: str | None) -> str:
    """Empty if the address has none."""
    try:
        return urlsplit(url or "").hostname or ""
    except ValueError:
        return ""


def is_loopback(host: str) -> bool:
    """Whether only this machine can reach that name or address."""
    address = _as_address(host)
    return address.is_loopback if address else host.lower() == "localhost"


def _as_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
