"""A web address fetched with the secrets that it names, which no error repeats."""

import json
import re
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import quote, quote_plus

from pixelwright.errors import AssetNotFound, DataUnavailable
from pixelwright.pixels.read.sources import WebAddress
from pixelwright.render.sources.requests import SECRET, WebSource
from pixelwright.render.sources.secrets import SecretFilter, in_json
from pixelwright.settings import Settings

if TYPE_CHECKING:
    from pixelwright.downloads import Download

_JSON, _FORM = "application/json", "application/x-www-form-urlencoded"


def with_secrets(
    text: str, settings: Settings, field: str, spell: Callable[[str], str] = str
) -> str:
    """The text with each secret's value, as `spell` writes it, in place of its name."""

    def secret(mention: re.Match[str]) -> str:
        variable = mention[1] or mention[2]
        if value := settings.environment.get(variable):
            return spell(value)
        raise DataUnavailable(
            f"{field}: {variable} is not set.",
            hint="Set it in the server's environment or in .env, and start the server again.",
        )

    return SECRET.sub(secret, text)


async def fetch(
    address: WebAddress, settings: Settings, field: str, max_bytes: int, seconds: float
) -> bytes:
    """The body alone."""
    return (await fetch_reply(address, settings, field, max_bytes, seconds)).body


async def fetch_reply(
    address: WebAddress, settings: Settings, field: str, max_bytes: int, seconds: float
) -> "Download":
    """A source with a `body`, or the method POST, is posted to."""
    from pixelwright.downloads import exchange

    filled = partial(with_secrets, settings=settings, field=field)
    headers = {key: filled(value) for key, value in address.headers.items()}
    for key, value in headers.items():
        if not (value.isascii() and value.isprintable()):
            raise DataUnavailable(
                f"{field}: the header `{key}` is not one line of ASCII.",
                hint="Correct the header, or the secret that it names.",
            )
    body = None
    if isinstance(address, WebSource) and (address.method == "POST" or address.body is not None):
        key = next((key for key in headers if key.lower() == "content-type"), "Content-Type")
        kind = headers.setdefault(key, _likely_type(address.body_text)).lower()
        spell = in_json if "json" in kind else quote_plus if _FORM in kind else str
        body = filled(address.body_text, spell=spell).encode(errors="replace")
    try:
        return await exchange(
            filled(address.url, spell=partial(quote, safe=":")),
            headers={key: value.strip() for key, value in headers.items()},
            body=body,
            max_bytes=max_bytes,
            seconds=seconds,
        )
    except AssetNotFound as error:
        message = SecretFilter(address, settings.environment).text(error.message)
        raise AssetNotFound(message, hint=error.hint, url=address.url[:2000]) from None


def _likely_type(body: str) -> str:
    try:
        json.loads(body)
    except (ValueError, RecursionError):
        return _FORM if re.match(r"[\w.%\[\]-]+=", body) else "text/plain; charset=utf-8"
    return _JSON
