"""What is kept of each tool call: one log line and its metrics."""

import json
import logging
import re
import secrets
import time
from functools import cache
from typing import Any

from pixelwright.errors import PixelwrightError
from pixelwright.models import JsonObject
from pixelwright.settings import Settings
from pixelwright.tools.failures import failure_json

logger = logging.getLogger("pixelwright.calls")

REDACTED = "[redacted]"
_SECRET_KEY = re.compile(
    r"secret|token|passw|credential|authorization|cookie|headers|(api|access|private).?key", re.I
)
# The two parts of an address in which people keep keys.
_URL_USER = re.compile(r"(?i)\b(https?://)[^\s/@\"]+@")
_URL_QUERY = re.compile(r"(?i)\b(https?://[^\s?\"]+\?)[^\s\"]+")


class CallRecord:
    def __init__(self, settings: Settings, tool: str, arguments: JsonObject) -> None:
        self.request_id = secrets.token_hex(4)
        self._settings = settings
        self._tool = tool
        self._arguments = arguments
        self._started = time.perf_counter()

    def succeeded(self) -> None:
        logger.info("call succeeded", extra=self._finish("ok"))

    def failed(self, error: PixelwrightError, crash: Exception | None = None) -> None:
        facts = self._finish(error.reason or "error")
        if self._settings.log_failure_payloads:
            facts["arguments"] = self._payload(self._arguments)
            facts["result"] = self._payload(failure_json(error))
        level = logging.ERROR if crash else logging.WARNING
        logger.log(level, "call failed", extra=facts, exc_info=crash)

    def _finish(self, outcome: str) -> JsonObject:
        seconds = time.perf_counter() - self._started
        if self._settings.otel_enabled:
            _durations().record(seconds, {"tool": self._tool, "outcome": outcome})
        return {
            "tool": self._tool,
            "outcome": outcome,
            "request_id": self.request_id,
            "ms": round(seconds * 1000, 1),
        }

    def _payload(self, value: JsonObject) -> str:
        encoded = json.dumps(redact(value), ensure_ascii=False).encode(errors="replace")
        cap = self._settings.log_failure_payload_bytes
        mark = f"… [cut from {len(encoded)} bytes]" if len(encoded) > cap else ""
        return encoded[:cap].decode(errors="ignore") + mark


def redact(value: Any) -> Any:
    """A copy without the values of secret-looking keys, or the credentials in addresses."""
    if isinstance(value, dict):
        return {k: REDACTED if _SECRET_KEY.search(k) else redact(v) for k, v in value.items()}
    if isinstance(value, list):
        return [redact(item) for item in value]
    if not isinstance(value, str):
        return value
    # Clients send objects as JSON text, too.
    if value.lstrip().startswith(("{", "[")) and _SECRET_KEY.search(value):
        return REDACTED
    return _URL_QUERY.sub(rf"\1{REDACTED}", _URL_USER.sub(rf"\1{REDACTED}@", value))


@cache
def _durations() -> Any:
    from opentelemetry.metrics import get_meter

    return get_meter("pixelwright").create_histogram(
        "pixelwright.tool.duration",
        unit="s",
        description="Time taken by tool calls.",
        explicit_bucket_boundaries_advisory=(0.001, 0.005, 0.02, 0.1, 0.5, 2, 10, 60),
    )
