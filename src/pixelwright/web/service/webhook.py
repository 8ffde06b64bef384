"""The webhook: notifications from anything that can make an HTTP request and has the token."""

import hmac
import json
import time
from collections.abc import Awaitable, Callable
from typing import Any

from starlette.applications import Starlette
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route
from starlette.types import ASGIApp

from pixelwright.errors import (
    DeviceError,
    InvalidArguments,
    NoDeviceConfigured,
    PanelBusy,
    PixelwrightError,
    RequestError,
    ScreenNotFound,
)
from pixelwright.files import decode_text, parse_json
from pixelwright.models import CamelRequest, JsonObject
from pixelwright.schema.repair import parse_arguments
from pixelwright.tools.toolbox import Toolbox
from pixelwright.web.service.messages import Message, show_message

MAX_BODY_BYTES = 16 * 1024
REQUESTS_AT_ONCE = 20
REQUESTS_A_SECOND = 2

# The first that fits. Anything else is the service's own failure to draw or to read.
_STATUSES = (
    (ScreenNotFound, 404),
    (RequestError, 400),
    (PanelBusy, 429),
    (NoDeviceConfigured, 503),
    (DeviceError, 502),
)

_Handler = Callable[[JsonObject], Awaitable[tuple[int, JsonObject]]]


class _OfPanel(CamelRequest):
    panel: str | None = None


class _Allowance:
    """A burst, and then a steady rate."""

    def __init__(self) -> None:
        self._left = float(REQUESTS_AT_ONCE)
        self._counted_at = time.monotonic()

    def spend(self) -> None:
        earlier, self._counted_at = self._counted_at, time.monotonic()
        earned = (self._counted_at - earlier) * REQUESTS_A_SECOND
        self._left = min(REQUESTS_AT_ONCE, self._left + earned)
        if self._left < 1:
            raise HTTPException(429, "Too many requests.", {"Retry-After": "1"})
        self._left -= 1


def build_webhook(toolbox: Toolbox, token: str) -> ASGIApp:
    """The routes under `/api`."""
    # Apart, so that neither strangers nor a poller can keep the doorbell from ringing.
    strangers = _Allowance()

    def route(method: str, path: str, handle: _Handler) -> Route:
        allowance = _Allowance()

        async def endpoint(request: Request) -> Response:
            if not _has_token(request, token):
                strangers.spend()
                advice = (
                    "Send `Authorization: Bearer TOKEN`; `pixelwright service token` prints it."
                )
                raise HTTPException(401, advice, {"WWW-Authenticate": "Bearer"})
            allowance.spend()
            status, answer = await handle(await _fields(request))
            return JSONResponse(answer, status)

        return Route(path, endpoint, methods=[method])

    async def notify(fields: JsonObject) -> tuple[int, JsonObject]:
        pushed = await show_message(parse_arguments(Message, fields), toolbox.services)
        answer: JsonObject = {"pushed": bool(pushed), "queued": not pushed}
        if pushed and pushed.state.screen_on is False:
            answer["notice"] = "The screen is off. `urgent` wakes it."
        return 200 if pushed else 202, answer

    def as_tool(action: str) -> _Handler:
        async def handle(fields: JsonObject) -> tuple[int, JsonObject]:
            panel = parse_arguments(_OfPanel, fields).panel
            reply = await toolbox.call("pixoo_playlist", {"action": action, "panel": panel})
            return 200, reply.to_json()

        return handle

    return Starlette(
        routes=[
            route("POST", "/notify", notify),
            route("POST", "/dismiss", as_tool("dismiss")),
            route("GET", "/status", as_tool("status")),
        ],
        exception_handlers={HTTPException: _refuse, PixelwrightError: _fail},
    )


def _has_token(request: Request, token: str) -> bool:
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    same = hmac.compare_digest(given.strip().encode("latin-1"), token.encode())
    return same and scheme.lower() == "bearer"


async def _fields(request: Request) -> JsonObject:
    """From the query, and from a body that is a JSON object, a form or else the text itself."""
    fields = _from_query(request.query_params)
    text = decode_text(await _body(request), "The body").strip()
    kind = request.headers.get("content-type", "").lower()
    # `curl -d` calls everything a form, so the label alone counts only where it says text or JSON.
    if "form-urlencoded" in kind and "=" in text and text.split("=")[0] in Message.model_fields:
        return fields | _from_query(QueryParams(text))
    if not text or not ("json" in kind or (text[0] == "{" and not kind.startswith("text/"))):
        return fields | ({"text": text} if text else {})
    if not isinstance(given := parse_json(text, "The body"), dict):
        raise InvalidArguments("The body should be a JSON object.", hint='Send {"text": "…"}.')
    return fields | given


def _from_query(query: QueryParams) -> JsonObject:
    return {name: _typed(name, value) for name, value in query.items()}


def _typed(name: str, value: str) -> Any:
    if name in ("hold", "beep", "urgent"):
        return {"": True, "1": True, "true": True, "0": False, "false": False}.get(value, value)
    return parse_json(value, name) if name == "seconds" else value


async def _body(request: Request) -> bytes:
    body = bytearray()
    try:
        async for piece in request.stream():
            body += piece
            if len(body) > MAX_BODY_BYTES:
                advice = f"The body is over {MAX_BODY_BYTES >> 10} KiB."
                raise HTTPException(413, advice, {"Connection": "close"})
    except ClientDisconnect:
        raise HTTPException(400, "The body was cut short.") from None
    return bytes(body)


async def _refuse(request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    return JSONResponse({"error": error.detail}, error.status_code, error.headers)


async def _fail(request: Request, error: Exception) -> Response:
    assert isinstance(error, PixelwrightError)
    status = next((status for kind, status in _STATUSES if isinstance(error, kind)), 500)
    answer = {"error": error.message, "reason": error.reason, "hint": error.hint}
    # Half an emoji in the caller's JSON may be quoted back.
    body = json.dumps(answer, separators=(",", ":"))
    return Response(body, status, media_type="application/json")
