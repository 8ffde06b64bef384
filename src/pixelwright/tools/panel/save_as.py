"""`saveAs`: a render tool's call, kept as a screen."""

import os

from pixelwright.errors import InvalidArguments
from pixelwright.models import JsonObject
from pixelwright.pixels.read.sources import WebAddress
from pixelwright.render.arguments import TEMPLATE
from pixelwright.render.kind import RenderRequest
from pixelwright.render.picture_secrets import picture_sources
from pixelwright.render.sources.requests import bare_secret
from pixelwright.schema.repair import parse_arguments
from pixelwright.screens.saved.format import SavedScreen, without_delivery
from pixelwright.tools.declaration import Call
from pixelwright.wording import compact_json


def refuse_bare_secrets(arguments: JsonObject) -> None:
    """Asked before anything is fetched."""
    if arguments.get("saveAs") is None:
        return
    sources = parse_arguments(RenderRequest, {"data": arguments.get("data")}).data or {}
    addresses: dict[str, object] = {f"data.{name}": source for name, source in sources.items()}
    for field, given in picture_sources(arguments):
        # As it was written, which may be with templates. Its mistakes are told later.
        if isinstance(given, dict) and isinstance(headers := given.get("headers", {}), dict):
            written = {key: str(value) for key, value in headers.items()}
            addresses[field] = WebAddress.model_construct(
                url=str(given.get("url")), headers=written
            )
    for field, source in addresses.items():
        if place := bare_secret(source):
            raise InvalidArguments(
                f"{field}: {place} looks like a secret, which saveAs would store.",
                hint="Set PIXOO_SECRET_NAME in the server's environment, and write "
                "${PIXOO_SECRET_NAME} in the value's place.",
            )


async def save_screen(name: str, tool: str, request: RenderRequest, call: Call) -> list[str]:
    """Store the call as it was sent, templates and all. Returns notices."""
    kept = without_delivery(call.arguments)
    for key in request.path_keys:
        kept[key] = os.path.abspath(os.path.expanduser(getattr(request, key)))
    if request.data is not None:
        # Validation has made its paths absolute.
        kept["data"] = request.model_dump(include={"data"}, exclude_defaults=True)["data"]
    await call.services.store.save(SavedScreen(name, tool, kept))
    if request.data is None and TEMPLATE.search(compact_json(kept)):
        return ['Without `data`, `{{ … }}` is drawn as written. `"data": {}` turns templates on.']
    return []
