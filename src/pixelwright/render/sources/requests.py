"""How a request names its sources of data."""

import os
import re
from typing import Annotated, Any
from urllib.parse import parse_qsl, urlsplit

from pydantic import AfterValidator, BeforeValidator, Field

from pixelwright.errors import InvalidArguments
from pixelwright.pixels.read.sources import WebAddress

MAX_SOURCES = 16
MAX_CACHE_SECONDS = 24 * 3600
SECRET = re.compile(r"\$\{(PIXOO_SECRET_\w+)\}|\$?(PIXOO_SECRET_\w+)", re.ASCII)
_SECRET_NAME = re.compile(
    r"secret|token|passw|credential|^auth$|authorization|cookie|(api|access|app|[\W_]|^)key$"
    r"|^app_?id$",
    re.I,
)
_WEB_ADDRESS = re.compile(r"https?://", re.I)


class WebSource(WebAddress):
    # Lets a clock redraw every second without asking a weather service as often.
    cache_seconds: float = Field(0, ge=0, le=MAX_CACHE_SECONDS)

    __hash__ = WebAddress.__hash__


def bare_secret(address: WebAddress) -> str | None:
    """Where a credential seems to be written out in full, if anywhere."""
    try:
        url = urlsplit(address.url)
    except ValueError:
        return None
    if url.password and not SECRET.search(url.password):
        return "the address's password"
    places = (("header", address.headers.items()), ("parameter", parse_qsl(url.query)))
    for kind, pairs in places:
        for name, value in pairs:
            if _SECRET_NAME.search(name) and not SECRET.search(value):
                return f"the {kind} `{name}`"
    return None


def _tidy_source(given: Any) -> Any:
    # The advertised schema leaves a source's keys out, so the usual error could not list them.
    keys = [field.alias or name for name, field in WebSource.model_fields.items()]
    if isinstance(given, dict) and (unknown := [key for key in given if key not in keys]):
        raise ValueError(
            f"unknown key `{unknown[0][:60]}`. A source is a JSON file's path, an address or "
            f"{{{', '.join(keys)}}}; values cannot be given in place"
        )
    if not isinstance(given, str):
        return given
    if _WEB_ADDRESS.match(given.strip()):
        return {"url": given.strip()}
    if not given.strip() or "\0" in given:
        raise ValueError("should be a JSON file's path or an address")
    # A saved screen is drawn later, perhaps from another folder.
    return os.path.abspath(os.path.expanduser(given))


def _check_names(sources: "dict[str, Source]") -> "dict[str, Source]":
    for name in sources:
        if not name.isidentifier() or name in ("now", "range", "loop", "self", "true", "false"):
            raise InvalidArguments(
                f"{name[:60]!r} cannot name a source.",
                hint="Use a word of letters, digits and `_` that Jinja does not use: `weather`.",
            )
    return sources


Source = str | WebSource
Sources = Annotated[
    dict[str, Annotated[Source, BeforeValidator(_tidy_source)]],
    Field(max_length=MAX_SOURCES),
    AfterValidator(_check_names),
]
