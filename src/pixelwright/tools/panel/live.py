"""`notify`, `saveAs` and `data`: what lets a render tool's picture live beyond its call."""

import os
import re
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Annotated, Any, ClassVar

from pydantic import Field, WithJsonSchema

from pixelwright.errors import InvalidArguments
from pixelwright.models import CamelRequest, JsonObject
from pixelwright.render.sources.live_data import Stale
from pixelwright.schema.advertise import input_schema
from pixelwright.schema.long_lists import refuse_long_lists
from pixelwright.schema.repair import parse_arguments
from pixelwright.screens.saved.format import SavedScreen, ScreenName
from pixelwright.screens.schedule.requests import Notify, Sources, WebSource
from pixelwright.tools.declaration import Call
from pixelwright.wording import compact_json, duration

if TYPE_CHECKING:
    pass

# These say where a picture goes, not what it is: they are neither saved nor templates.
DELIVERY_KEYS = frozenset({"push", "panel", "output", "notify", "saveAs"})

_TEMPLATE = re.compile(r"\{\{[^{}]+\}\}")
_MEND_TEMPLATE = (
    "A template gave this value. `| select('number')` drops a list's nulls, and "
    "`| default(0, true)` replaces a lone one."
)


class LiveRequest(CamelRequest):
    # Further keys that are never templates, since a fetched value must not become code.
    code_keys: ClassVar[frozenset[str]] = frozenset()
    # Keys whose paths may be relative, and are saved as absolute ones.
    path_keys: ClassVar[frozenset[str]] = frozenset()

    notify: Notify | None = Field(
        None, description="Show for seconds, or hold until dismissed; then the panel goes back."
    )
    save_as: ScreenName | None = Field(None, description="Keep under this name for pixoo_playlist.")
    data: Annotated[Sources, WithJsonSchema({"type": "object"})] | None = Field(
        None,
        description="{name: JSON file path | {url, headers, cacheSeconds}}; {} for just `now`. "
        'Turns on Jinja in any value: "{{ name.temp|round|int }}". Secrets: ${PIXOO_SECRET_X}.',
    )


async def expand(model: type[LiveRequest], arguments: JsonObject, call: Call) -> JsonObject:
    """The arguments with their templates filled in, if they have `data`."""
    refuse_long_lists(model, arguments)
    if arguments.get("data") is None:
        return arguments

    live = parse_arguments(LiveRequest, _pick(arguments, ("data", "saveAs")))
    if live.save_as:
        _refuse_bare_secrets(live)
    templates, clock = call.services.templates, call.services.clock
    templated = _pick(arguments, arguments.keys() - DELIVERY_KEYS - model.code_keys - {"data"})

    def fill(values: dict[str, Any]) -> JsonObject:
        filled = arguments | templates.expand(templated, _schema(model), values, clock.now())
        # A value that makes the request invalid is not a good one either.
        try:
            parse_arguments(model, filled)
        except InvalidArguments as error:
            if error.data.get("issues") and _is_template(
                templated, error.data["issues"][0]["path"]
            ):
                error.hint = _MEND_TEMPLATE
            raise
        return filled

    return await call.services.live_data.use(live.data or {}, fill)


def _is_template(value: Any, field: str) -> bool:
    """Whether the field at this dotted path, or one that holds it, was written as a template."""
    for step in field.split("."):
        if isinstance(value, dict | list):
            parts = value.items() if isinstance(value, dict) else enumerate(value)
            value = next((part for key, part in parts if str(key) == step), None)
    return isinstance(value, str) and bool(_TEMPLATE.search(value))


def stale_sources(request: LiveRequest, call: Call) -> list[Stale]:
    return call.services.live_data.stale(request.data) if request.data else []


def notices(request: LiveRequest, call: Call) -> list[str]:
    if request.save_as and request.data is None and _TEMPLATE.search(compact_json(call.arguments)):
        return ['Without `data`, `{{ … }}` is drawn as written. `"data": {}` turns templates on.']
    now = call.services.clock.now()
    return [
        f"data.{stale.name} is {duration((now - stale.read_at).total_seconds())} "
        f"old. {stale.problem}"
        for stale in stale_sources(request, call)
    ]


async def save(tool: str, request: LiveRequest, call: Call) -> None:
    """Store the call as it was sent, templates and all, if it asks for that."""
    if request.save_as is None:
        return
    kept = {key: value for key, value in call.arguments.items() if key not in DELIVERY_KEYS}
    for key in request.path_keys:
        kept[key] = os.path.abspath(os.path.expanduser(getattr(request, key)))
    if request.data is not None:
        # Validation has made its paths absolute.
        kept["data"] = request.model_dump(include={"data"}, exclude_defaults=True)["data"]
    await call.services.store.save(SavedScreen(request.save_as, tool, kept))


def describe(tool: str, request: LiveRequest) -> str:
    """A few words that tell one waiting notification from another."""
    text = getattr(request, "text", None)
    words = " ".join(text) if isinstance(text, list) else text
    return (request.save_as or words or tool)[:60]


def _refuse_bare_secrets(request: LiveRequest) -> None:
    for name, source in (request.data or {}).items():
        if isinstance(source, WebSource) and (place := source.bare_secret()):
            raise InvalidArguments(
                f"data.{name}: {place} looks like a secret, which saveAs would store.",
                hint="Set PIXOO_SECRET_NAME in the server's environment, and write "
                "${PIXOO_SECRET_NAME} in the value's place.",
            )


def _pick(arguments: JsonObject, keys: Iterable[str]) -> JsonObject:
    wanted = set(keys)
    return {key: value for key, value in arguments.items() if key in wanted}


@cache
def _schema(model: type[LiveRequest]) -> JsonObject:
    return input_schema(model)
