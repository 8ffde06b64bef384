"""From a picture's arguments to its request, with any templates filled in from its `data`."""

import asyncio
import contextlib
import json
import re
from functools import cache
from typing import TYPE_CHECKING, Any

from pydantic_core import to_json

from pixelwright.errors import InvalidArguments, RequestError
from pixelwright.models import JsonObject
from pixelwright.pixels.size import Size
from pixelwright.progress import Work
from pixelwright.render.kind import Kind, RenderRequest, RenderRequestT, RenderServices
from pixelwright.render.picture_secrets import check_secrets_are_written
from pixelwright.render.repeats import ELEMENTS, Repeats, implies_templates
from pixelwright.render.sources.requests import Source
from pixelwright.scene.tree import check_tree
from pixelwright.schema.advertise import input_schema
from pixelwright.schema.repair import parse_arguments

if TYPE_CHECKING:
    from pixelwright.render.templates.blanks import Blanks

TEMPLATE = re.compile(r"\{\{[^{}]+\}\}")
# Longer arguments, such as many SVG paths, are checked in a thread.
_QUICK_BYTES = 32_000
_FROM_TEMPLATE = "A template gave this value."


def sources_of(arguments: JsonObject) -> dict[str, Source]:
    """The sources in a render tool's arguments."""
    return parse_arguments(RenderRequest, {"data": arguments.get("data")}).data or {}


async def read_request(
    kind: Kind[Any],
    model: type[RenderRequestT],
    arguments: JsonObject,
    services: RenderServices,
    size: Size,
    *,
    saved: bool = False,
) -> RenderRequestT:
    """`model` is the kind's request, or extends it with fields that are never templates.

    A `saved` request has been drawn before, so a field that its data lacks is no mistake.
    """
    check_tree(arguments.get(ELEMENTS))
    if arguments.get("data") is None:
        encoded = _encode(arguments)
        if implies_templates(arguments, encoded):
            arguments = {**arguments, "data": {}}
        elif len(encoded) > _QUICK_BYTES:
            return await asyncio.to_thread(parse_arguments, model, arguments)
        else:
            return parse_arguments(model, arguments)
    is_long = len(_encode({"data": arguments["data"]})) > _QUICK_BYTES
    sources = await asyncio.to_thread(sources_of, arguments) if is_long else sources_of(arguments)
    templates, schema = services.templates, _schema(kind)
    keys = schema["properties"].keys() - model.code_keys - {"data"}
    templated = {key: value for key, value in arguments.items() if key in keys}

    def fill(values: dict[str, Any], blanks: "Blanks", work: Work) -> RenderRequestT:
        names, repeats = {"panel": size._asdict(), **values}, Repeats()
        filled = arguments | templates.expand(
            templated, schema, names, services.clock.now(), work.check, blanks, repeats
        )
        # Parsed here, since a value that makes the request invalid is not a good one either.
        mended: dict[str, str] = {}
        try:
            request = _parse_filled(model, filled, mended, work)
        except RequestError as error:
            issues = error.data.get("issues") if isinstance(error, InvalidArguments) else None
            if issues and _is_template(templated, repeats.as_written(issues[0]["path"])):
                value = _value_at(filled, issues[0]["path"], read_json=True)
                error.hint = _hint(value)
                if value is None:
                    error.data["valueMissing"] = True
            repeats.rename(error)
            raise
        as_written = {repeats.as_written(field): reason for field, reason in mended.items()}
        request.note_blanks(blanks.reasons | as_written)
        check_secrets_are_written(request, arguments)
        return request

    return await services.live_data.use(sources, fill, saved=saved)


def _parse_filled(
    model: type[RenderRequestT], filled: JsonObject, mended: dict[str, str], work: Work
) -> RenderRequestT:
    """An element that its data leaves without a value does not cost the others their turn."""
    from pixelwright.render.mending import mend_elements

    def is_valid(element: Any) -> bool:
        work.check()
        try:
            parse_arguments(model, {"background": "black", "elements": [element]})
        except RequestError:
            return False
        return True

    try:
        return parse_arguments(model, filled)
    except RequestError:
        if not (filled["data"] and "elements" in filled):
            raise
    elements = mend_elements(filled["elements"], is_valid, mended)
    return parse_arguments(model, filled | {"elements": elements})


def _encode(arguments: JsonObject) -> bytes:
    try:
        return to_json(arguments)
    except ValueError:
        # Parsing says what is wrong.
        return b""


def _hint(value: Any) -> str:
    if value is None:
        return (
            f"{_FROM_TEMPLATE} `| select('number')` drops a list's nulls, and "
            "`| default(0, true)` replaces a lone one."
        )
    if isinstance(value, str) and value.lstrip().startswith(("[", "{")):
        return (
            f"{_FROM_TEMPLATE} If it is meant as JSON, put text in quotes, and "
            '`{{ "," if not loop.last }}` between the items.'
        )
    return f"{_FROM_TEMPLATE} Correct it, or convert the value with a filter such as `| float`."


def _is_template(arguments: JsonObject, field: str) -> bool:
    """Whether the field at this dotted path, or one that holds it, was written as a template."""
    value = _value_at(arguments, field, read_json=False)
    return isinstance(value, str) and bool(TEMPLATE.search(value))


def _value_at(value: Any, field: str, read_json: bool) -> Any:
    """The value at a dotted path, or the last one on the way to it."""
    for step in field.split("."):
        if read_json and isinstance(value, str):
            with contextlib.suppress(ValueError, RecursionError):
                value = json.loads(value)
        if isinstance(value, dict | list):
            parts = value.items() if isinstance(value, dict) else enumerate(value)
            value = next((part for key, part in parts if str(key) == step), value)
    return value


@cache
def _schema(kind: Kind[Any]) -> JsonObject:
    schema = input_schema(kind.request)
    element = schema["properties"].get(ELEMENTS, {}).get("items", {})
    # Advertised as any objects, a container's children are elements again.
    if children := element.get("properties", {}).get("children"):
        children["items"] = element
    return schema
