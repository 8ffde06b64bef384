"""Fetched text may choose a picture, but not which secrets are sent for it, or where to."""

import re
from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from pixelwright.errors import InvalidArguments
from pixelwright.models import JsonObject
from pixelwright.pixels.read.sources import WebAddress, is_url
from pixelwright.render.sources.requests import SECRET
from pixelwright.wording import compact_json

# Up to the path, or to the template that gives the path.
_ORIGIN = re.compile(r"""https?://(?:(?!\{[{%])[^/\\"'\s?#])*""", re.I)


def picture_sources(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Each `source` in a request or its arguments, with its path."""
    holder = vars(value) if isinstance(value, BaseModel) else value
    if isinstance(holder, dict | list):
        for step, part in holder.items() if isinstance(holder, dict) else enumerate(holder):
            if step == "source":
                yield f"{path}{step}", part
            elif step != "data" and not isinstance(part, str | int | float):
                yield from picture_sources(part, f"{path}{step}.")


def check_secrets_are_written(request: BaseModel, arguments: JsonObject) -> None:
    """`arguments` are the request's, before their templates were filled in."""
    for field, source in picture_sources(request):
        url = source.url if isinstance(source, WebAddress) else source
        if not (isinstance(url, str) and is_url(url) and (sent := _secrets(str(source)))):
            continue
        named = _secrets(compact_json({**arguments, "data": None}))
        # As a client reads it, so that `host@elsewhere` is not taken for `host`.
        origin = re.split(r"(?<![:/])[/?#]", url, maxsplit=1)[0]
        if not (sent <= named and origin in _ORIGIN.findall(compact_json(arguments))):
            raise InvalidArguments(
                f"{field}: a template chose the secret to send, or the host to send it to.",
                hint='Write both in the call, as in "http://host:8123{{ path }}".',
            )


def _secrets(text: str) -> set[str]:
    return {braced or bare for braced, bare in SECRET.findall(text)}
