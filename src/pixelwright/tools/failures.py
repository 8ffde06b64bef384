"""A failure as the wire carries it."""

from pixelwright.errors import PixelwrightError
from pixelwright.models import JsonObject


def failure_json(error: PixelwrightError, request_id: str | None = None) -> JsonObject:
    data = {
        "reason": error.reason,
        "retryable": error.retryable,
        "recovery": {"hint": error.hint},
        **error.data,
        "requestId": request_id,
    }
    given = {key: value for key, value in data.items() if value is not None}
    return {"error": {"code": error.code, "message": error.message, "data": given}}


def failure_text(error: PixelwrightError, request_id: str) -> str:
    terms = (
        error.reason and f"reason {error.reason}",
        {True: "retryable", False: "not retryable", None: None}[error.retryable],
        f"request {request_id}",
    )
    return f"Error: {error}\n\nRecovery: {error.hint}\n\n({' · '.join(filter(None, terms))})"
