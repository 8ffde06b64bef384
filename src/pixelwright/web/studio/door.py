"""Who may reach the studio: the secret, its cookie, and the Host and Origin checks."""

import hmac
import secrets
from collections.abc import Callable, Collection
from pathlib import Path
from urllib.parse import urlencode

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

SECRET_PARAMETER = "secret"
_LOOPBACK = ("127.0.0.1", "localhost", "::1")
_COOKIE_SECONDS = 400 * 24 * 3600
_HEADERS = {
    # No inline script or style, and no other host: text that became markup could still not run.
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; base-uri 'none'; "
        "form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}


def new_secret() -> str:
    """A secret for a studio's address."""
    return secrets.token_urlsafe(24)


class Door:
    """Lets in the browser that was given the secret, and only from the studio's own page.

    A browser sends a host's cookies to all of its ports, where another user may be listening. So
    with `hidden` the page lives under a path that comes from the secret, and so does the cookie.
    """

    def __init__(
        self,
        app: ASGIApp,
        secret: str,
        *,
        hidden: bool = True,
        knows_host: Callable[[str], bool] = _LOOPBACK.__contains__,
        origins: Collection[str] = (),
    ) -> None:
        self._app, self._secret, self._knows_host = app, secret, knows_host
        self._origins = {origin.lower().rstrip("/") for origin in origins}
        self._cookie = f"pixelwright-{self._derive('name')[:8]}"
        self._pass = self._derive("cookie")
        self._folder = f"/{self._derive('path')[:16]}" if hidden else ""
        self._tickets: set[str] = set()

    def ticket(self) -> str:
        """A secret that works once, for a browser's command line, which other users can read."""
        self._tickets.add(ticket := new_secret())
        return ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
            return

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        home = scope.get("root_path", "") + self._folder
        answer = self._answer(HTTPConnection(scope), home)
        if answer is None:
            await self._app({**scope, "root_path": home}, receive, send_with_headers)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})
        else:
            await answer(scope, receive, send_with_headers)

    def _answer(self, request: HTTPConnection, home: str) -> Response | None:
        """None lets the request through."""
        try:
            host = request.url.hostname if "host" in request.headers else None
        except ValueError:
            host = None
        if not (host and self._knows_host(host)):
            return PlainTextResponse("The studio does not answer to this Host.", 421)
        if self._from_elsewhere(request):
            return PlainTextResponse("The studio answers only its own page.", 403)
        if self._spend(request.query_params.get(SECRET_PARAMETER, "")):
            return self._welcome(request, home)
        known = _same(request.cookies.get(self._cookie, ""), self._pass)
        if known and request.scope["path"].startswith(f"{home}/"):
            return None
        return HTMLResponse(Path(__file__).with_name("locked.html").read_bytes(), 401)

    def _from_elsewhere(self, request: HTTPConnection) -> bool:
        headers = request.headers
        own = {f"{scheme}://{headers['host'].lower()}" for scheme in ("http", "https")}
        if any(origin.lower() not in own | self._origins for origin in headers.getlist("origin")):
            return True
        # Pictures and scripts are fetched with no Origin. Following a link here is fine.
        foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        return foreign and headers.get("sec-fetch-dest", "empty") != "document"

    def _spend(self, given: str) -> bool:
        ticket = next((each for each in self._tickets if _same(given, each)), None)
        if ticket:
            self._tickets.remove(ticket)
        return bool(ticket) or _same(given, self._secret)

    def _welcome(self, request: HTTPConnection, home: str) -> Response:
        rest = [pair for pair in request.query_params.multi_items() if pair[0] != SECRET_PARAMETER]
        response = RedirectResponse(f"{home}/{'?' * bool(rest)}{urlencode(rest)}", 303)
        # Not `strict`: the address is often a link in another site's page, such as a chat.
        response.set_cookie(
            self._cookie,
            self._pass,
            max_age=None if self._folder else _COOKIE_SECONDS,
            path=f"{home}/",
            secure=request.url.scheme == "https",
            httponly=True,
            samesite="lax",
        )
        return response

    def _derive(self, purpose: str) -> str:
        return hmac.new(self._secret.encode(), purpose.encode(), "sha256").hexdigest()


def _same(given: str, expected: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), expected.encode())
