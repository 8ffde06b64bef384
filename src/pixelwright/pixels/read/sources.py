"""How a request names a picture."""

import os
import re
from typing import Annotated, Self
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field, GetJsonSchemaHandler, model_validator
from pydantic_core import CoreSchema

from pixelwright.errors import AssetNotFound
from pixelwright.models import CamelRequest, JsonObject

MAX_SOURCE_CHARACTERS = 16 * 2**20


def is_url(source: str) -> bool:
    return bool(re.match("https?://", source, re.IGNORECASE))


def is_data(source: str) -> bool:
    return source[:5].lower() == "data:"


class WebAddress(CamelRequest):
    url: str = Field(max_length=8192)
    headers: dict[str, str] = Field(default_factory=dict, max_length=32)

    @model_validator(mode="after")
    def _check_form(self) -> Self:
        if not (is_url(self.url) and urlsplit(self.url).hostname):
            raise ValueError("`url` should start with http:// or https://")
        if not all(re.fullmatch(r"[\w.-]+", name, re.ASCII) for name in self.headers):
            raise ValueError("a header's name holds only letters, digits and `-`")
        return self

    def __hash__(self) -> int:
        return hash((self.url, frozenset(self.headers.items())))


class _AnyObject:
    """Advertised without its keys, which a scene's schema has no room for."""

    @staticmethod
    def __get_pydantic_json_schema__(
        schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonObject:
        return {"anyOf": [{"type": "object"}, handler(schema)]}


def _check_source(source: str) -> str:
    if len(source) > MAX_SOURCE_CHARACTERS:
        raise ValueError("a data: URI can be 16 MiB at most; save it as a file")
    if not (is_url(source) or is_data(source) or os.path.isabs(source)):
        raise ValueError(
            f'should be an absolute path, an http(s) URL or a data: URI, not "{source[:80]}"'
        )
    return source


def _check_path(path: str) -> str:
    if is_url(path):
        raise AssetNotFound(
            f"A sprite is read from a local file, not from {path[:200]}.",
            hint="Save the file and give its absolute path, or use an `image` element.",
            path=path[:2000],
        )
    if not os.path.isabs(path):
        raise ValueError(f'should be an absolute path, not "{path[:80]}"')
    return path


Source = Annotated[str, AfterValidator(_check_source)] | Annotated[WebAddress, _AnyObject]
LocalPath = Annotated[str, AfterValidator(_check_path)]
