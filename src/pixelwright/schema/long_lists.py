"""Refusing a list that is far too long, before validation spends seconds on its items."""

from collections.abc import Iterator
from typing import Any

from pixelwright.errors import InvalidArguments
from pixelwright.models import JsonObject, Request
from pixelwright.schema.advertise import branches, full_schema

# Validation is quick enough for a shorter list, and also names the request's other mistakes.
_LONG = 1000
# The deepest list that has a limit is `elements.0.animate.dx`.
_DEEPEST = 4

Path = tuple[str | int, ...]


def refuse_long_lists(model: type[Request], arguments: JsonObject) -> None:
    for path, length in _long_lists(arguments, ()):
        most = _limit(model, arguments, path)
        if most is not None and length > most:
            field = ".".join(map(str, path))
            problem = f"List should have at most {most} items, not {length}."
            raise InvalidArguments(
                f"{field}: {problem}", issues=[{"path": field, "message": problem}]
            )


def _long_lists(holder: JsonObject | list[Any], path: Path) -> Iterator[tuple[Path, int]]:
    for step, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        kind = type(value)
        if kind is list and len(value) > _LONG:
            yield (*path, step), len(value)
        elif kind in (dict, list) and len(path) + 1 < _DEEPEST:
            yield from _long_lists(value, (*path, step))


def _limit(model: type[Request], arguments: JsonObject, path: Path) -> int | None:
    schemas = [full_schema(model)]
    value: Any = arguments
    for step in path:
        value = value[step]
        parts = (
            schema.get("items") if isinstance(step, int) else schema.get("properties", {}).get(step)
            for schema in schemas
        )
        schemas = [each for part in parts if part for each in branches(part) if _is_of(each, value)]
    return max((schema["maxItems"] for schema in schemas if "maxItems" in schema), default=None)


def _is_of(schema: JsonObject, value: Any) -> bool:
    """False for the schema of another type of element."""
    tag = schema.get("properties", {}).get("type", {}).get("const")
    return tag is None or (isinstance(value, dict) and value.get("type") == tag)
