"""From a picture's arguments to its request, with any templates filled in from its `data`."""

import re
from functools import cache
from typing import Any

from pixelwright.errors import InvalidArguments
from pixelwright.models import JsonObject
from pixelwright.render.kind import Kind, RenderRequest, RenderRequestT, RenderServices
from pixelwright.schema.advertise import input_schema
from pixelwright.schema.repair import parse_arguments

TEMPLATE = re.compile(r"\{\{[^{}]+\}\}")
_MEND_TEMPLATE = (
    "A template gave this value. `| select('number')` drops a list's nulls, and "
    "`| default(0, true)` replaces a lone one."
)


async def read_request(
    kind: Kind[Any], model: type[RenderRequestT], arguments: JsonObject, services: RenderServices
) -> RenderRequestT:
    """`model` is the kind's request, or extends it with fields that are never templates."""
    if arguments.get("data") is None:
        return parse_arguments(model, arguments)
    sources = parse_arguments(RenderRequest, {"data": arguments["data"]}).data or {}
    templates, schema = services.templates, _schema(kind)
    keys = schema["properties"].keys() - model.code_keys - {"data"}
    templated = {key: value for key, value in arguments.items() if key in keys}

    def fill(values: dict[str, Any]) -> RenderRequestT:
        filled = arguments | templates.expand(templated, schema, values, services.clock.now())
        # Parsed here, since a value that makes the request invalid is not a good one either.
        try:
            return parse_arguments(model, filled)
        except InvalidArguments as error:
            if (issues := error.data.get("issues")) and _is_template(templated, issues[0]["path"]):
                error.hint = _MEND_TEMPLATE
            raise

    return await services.live_data.use(sources, fill)


def _is_template(value: Any, field: str) -> bool:
    """Whether the field at this dotted path, or one that holds it, was written as a template."""
    for step in field.split("."):
        if isinstance(value, dict | list):
            parts = value.items() if isinstance(value, dict) else enumerate(value)
            value = next((part for key, part in parts if str(key) == step), None)
    return isinstance(value, str) and bool(TEMPLATE.search(value))


@cache
def _schema(kind: Kind[Any]) -> JsonObject:
    return input_schema(kind.request)
