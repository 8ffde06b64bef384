"""A web address fetched with the secrets that it names, which no error repeats."""

import re
from urllib.parse import quote

from pixelwright.errors import AssetNotFound, DataUnavailable
from pixelwright.pixels.read.sources import WebAddress
from pixelwright.render.sources.requests import SECRET
from pixelwright.render.sources.secrets import SecretFilter
from pixelwright.settings import Settings


async def fetch(
    address: WebAddress, settings: Settings, field: str, max_bytes: int, seconds: float
) -> bytes:
    from pixelwright.downloads import download

    def secret(mention: re.Match[str]) -> str:
        variable = mention[1] or mention[2]
        if value := settings.environment.get(variable):
            return value
        raise DataUnavailable(
            f"{field}: {variable} is not set.",
            hint="Set it in the server's environment or in .env, and start the server again.",
        )

    headers = {key: SECRET.sub(secret, value) for key, value in address.headers.items()}
    for key, value in headers.items():
        if not (value.isascii() and value.isprintable()):
            raise DataUnavailable(
                f"{field}: the header `{key}` is not one line of ASCII.",
                hint="Correct the header, or the secret that it names.",
            )
    try:
        return await download(
            SECRET.sub(lambda mention: quote(secret(mention), safe=":"), address.url),
            headers={key: value.strip() for key, value in headers.items()},
            max_bytes=max_bytes,
            seconds=seconds,
        )
    except AssetNotFound as error:
        message = SecretFilter(address, settings.environment).text(error.message)
        raise AssetNotFound(message, hint=error.hint, url=address.url[:2000]) from None
