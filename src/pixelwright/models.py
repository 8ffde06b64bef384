"""Base classes of every request and result.

Game tools spell their fields in snake_case and panel tools in camelCase, as their contracts do.
Models are built on first use, so that a command pays only for its own.
"""

from typing import Any

from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

JsonObject = dict[str, Any]


class Request(BaseModel):
    """Closed and strict: a misspelt key, or `true` for a number, is refused.

    Parse wire data as JSON, in which an array may stand for a tuple.
    """

    model_config = ConfigDict(
        extra="forbid",
        strict=True,
        frozen=True,
        allow_inf_nan=False,
        defer_build=True,
        validate_by_name=True,
        serialize_by_alias=True,
    )


class CamelRequest(Request):
    model_config = ConfigDict(alias_generator=to_camel)


class Result(BaseModel):
    """`None` is sent as null; `Field(exclude_if=is_empty)` leaves a field out instead."""

    model_config = ConfigDict(
        extra="forbid", defer_build=True, validate_by_name=True, serialize_by_alias=True
    )

    def to_json(self) -> JsonObject:
        return self.model_dump(mode="json")


class CamelResult(Result):
    """`None` is left out."""

    model_config = ConfigDict(alias_generator=to_camel)

    def to_json(self) -> JsonObject:
        return self.model_dump(mode="json", exclude_none=True)


def is_empty(value: object) -> bool:
    return value is None or value in ([], (), {}, "")
