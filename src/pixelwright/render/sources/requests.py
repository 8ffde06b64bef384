"""How a request names its sources of data."""

import json
import os
import re
from collections.abc import Iterator
from typing import Annotated, Any, Literal, Self
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Discriminator,
    Field,
    Tag,
    field_validator,
    model_validator,
)

from pixelwright.errors import InvalidArguments, did_you_mean
from pixelwright.models import CamelRequest
from pixelwright.pixels.read.sources import WebAddress

MAX_SOURCES = 16
MAX_SOURCE_BYTES = 4 * 2**20
MAX_BODY_BYTES = MAX_VALUE_BYTES = 2**16
MAX_CACHE_SECONDS = 24 * 3600
SECRET = re.compile(r"\$\{(PIXOO_SECRET_\w+)\}|\$?(PIXOO_SECRET_\w+)", re.ASCII)
_SECRET_NAME = re.compile(
    r"secret|token|passw|credential|^auth$|authorization|cookie|(api|access|app|[\W_]|^)key$"
    r"|^app_?id$",
    re.I,
)
_ADDRESS = re.compile(r"(https?|mqtts?|webcal)://", re.I)
_TOPIC = re.compile(r"mqtts?://", re.I)
_TEMPLATE_OPENS = re.compile(r"\{[{%]")

Format = Literal["json", "text", "csv", "xml", "feed", "ics", "prometheus"]


class _Parsed(CamelRequest):
    format: Format | None = None
    # For a CSV whose numbers, such as 1.234, could be read either way.
    decimal: Literal[".", ","] | None = None


class _Aging(_Parsed):
    max_age_seconds: float | None = Field(None, gt=0, le=366 * MAX_CACHE_SECONDS)


class FileSource(_Aging):
    path: str

    @field_validator("path")
    @classmethod
    def _absolute(cls, path: str) -> str:
        return _absolute(path)


class ValueSource(_Parsed):
    value: Any

    @model_validator(mode="after")
    def _check_value(self) -> Self:
        if self.format not in (None, "json") and not isinstance(self.value, str):
            raise ValueError(f"with the format {self.format}, `value` should be text")
        if len(self.encoded) > MAX_VALUE_BYTES:
            raise ValueError(f"`value` is over {MAX_VALUE_BYTES >> 10} KiB; save it as a file")
        return self

    @property
    def encoded(self) -> bytes:
        """Text is parsed only if a `format` is given."""
        is_text = self.format and isinstance(self.value, str)
        text = str(self.value) if is_text else json.dumps(self.value, ensure_ascii=False)
        return text.encode(errors="replace")


class WebSource(_Aging, WebAddress):
    # Lets a clock redraw every second without asking a weather service as often.
    cache_seconds: float = Field(0, ge=0, le=MAX_CACHE_SECONDS)
    method: Literal["GET", "POST"] | None = None
    # Text is sent as it is, and anything else as JSON.
    body: Any = None

    @field_validator("method", mode="before")
    @classmethod
    def _in_capitals(cls, method: Any) -> Any:
        return method.upper() if isinstance(method, str) else method

    @model_validator(mode="after")
    def _check_request(self) -> Self:
        if _TEMPLATE_OPENS.search(re.split(r"(?<![:/])[/?#]", self.url, maxsplit=1)[0]):
            raise ValueError("a template can stand in the path or the query, not in the host")
        if self.method == "GET" and self.body is not None:
            raise ValueError("a `body` needs the method POST")
        if len(self.body_text.encode(errors="replace")) > MAX_BODY_BYTES:
            raise ValueError(f"`body` is over {MAX_BODY_BYTES >> 10} KiB")
        return self

    @property
    def body_text(self) -> str:
        if self.body is None or isinstance(self.body, str):
            return self.body or ""
        return json.dumps(self.body)


class TopicSource(_Aging):
    url: str = Field(max_length=8192)

    @field_validator("url")
    @classmethod
    def _check_form(cls, url: str) -> str:
        parts = urlsplit(url)
        if not (parts.hostname and parts.path[1:]) or parts.port == 0:
            raise ValueError("should be mqtt://HOST/TOPIC, with any USER:PASSWORD@ and :PORT")
        if "?" in url or re.search(r"[+#\0]", unquote(url.split("/", 3)[3])):
            raise ValueError("name one topic, without `+`, `#` or `?`; give each its own source")
        if _TEMPLATE_OPENS.search(url):
            raise ValueError("a topic cannot be a template")
        return url


def bare_secret(source: object) -> str | None:
    """Where a credential seems to be written out in full, if anywhere."""
    if not isinstance(source, WebAddress | TopicSource):
        return None
    try:
        url = urlsplit(source.url)
    except ValueError:
        return None
    if url.password and not SECRET.search(url.password):
        return "the address's password"
    places = (
        ("header", source.headers.items() if isinstance(source, WebAddress) else ()),
        ("parameter", parse_qsl(url.query)),
        ("body's field", _fields(source.body_text) if isinstance(source, WebSource) else ()),
    )
    for kind, pairs in places:
        for name, value in pairs:
            if _SECRET_NAME.search(name) and not SECRET.search(value):
                return f"the {kind} `{name[:60]}`"
    return None


def _fields(body: str) -> Iterator[tuple[str, str]]:
    """Of a body that is JSON or a form."""
    if body.lstrip().startswith(("{", "[")):
        yield from re.findall(r'"([^"\\]{1,100})"\s*:\s*"((?:[^"\\]++|\\.)++)"', body)
    else:
        yield from parse_qsl(body)


def sent_texts(source: object) -> list[str]:
    """All that goes to a source's server, the address first, with secrets still as names."""
    if isinstance(source, TopicSource):
        return [source.url]
    if not isinstance(source, WebAddress):
        return []
    body = [source.body_text] if isinstance(source, WebSource) else []
    return [source.url, *source.headers.values(), *body]


_KINDS: dict[str, type[CamelRequest]] = {
    "an address": WebSource,
    "a topic": TopicSource,
    "a file": FileSource,
    "a value": ValueSource,
}


def _kind_of(given: Any) -> str:
    if not isinstance(given, dict):
        return next((kind for kind, model in _KINDS.items() if type(given) is model), "a path")
    if "url" in given:
        return "a topic" if _TOPIC.match(str(given["url"])) else "an address"
    return "a file" if "path" in given else "a value"


def _absolute(path: str) -> str:
    if not path.strip() or "\0" in path:
        raise ValueError("should be a file's path or an address")
    # A saved screen is drawn later, perhaps from another folder.
    return os.path.abspath(os.path.expanduser(path))


def _tidy_source(given: Any) -> Any:
    if isinstance(given, str):
        if not _ADDRESS.match(given.strip()):
            return _absolute(given)
        given = {"url": given.strip()}
    if not isinstance(given, dict):
        raise ValueError('should be a path, an address or an object; {"value": …} gives data')
    _check_keys(given)
    if str(given.get("url")).lower().startswith("webcal://"):
        # As calendar services write their https addresses.
        return {"format": "ics", **given, "url": "https" + given["url"][len("webcal") :]}
    return given


def _check_keys(given: dict[str, Any]) -> None:
    """The advertised schema leaves a source's keys out, so the usual error could not list them."""
    if (places := len(given.keys() & {"url", "path", "value"})) != 1:
        unknown = f"unknown key `{next(iter(given))[:60]}`. " if given and not places else ""
        raise ValueError(f"{unknown}A source has one of `url`, `path` or `value` (data in place)")
    kind = _kind_of(given)
    keys = [field.alias or name for name, field in _KINDS[kind].model_fields.items()]
    if odd := next((key for key in given if key not in keys), None):
        raise ValueError(
            f"unknown key `{odd[:60]}`.{did_you_mean(odd, keys)} "
            f"{kind.capitalize()} takes {', '.join(keys)}"
        )


def _check_names(sources: "dict[str, Source]") -> "dict[str, Source]":
    for name in sources:
        if not name.isidentifier() or name in ("now", "range", "loop", "self", "true", "false"):
            raise InvalidArguments(
                f"{name[:60]!r} cannot name a source.",
                hint="Use a word of letters, digits and `_` that Jinja does not use: `weather`.",
            )
    return sources


Source = str | WebSource | TopicSource | FileSource | ValueSource
_TaggedSource = Annotated[
    Annotated[str, Tag("a path")]
    | Annotated[WebSource, Tag("an address")]
    | Annotated[TopicSource, Tag("a topic")]
    | Annotated[FileSource, Tag("a file")]
    | Annotated[ValueSource, Tag("a value")],
    Discriminator(_kind_of),
]
Sources = Annotated[
    dict[str, Annotated[_TaggedSource, BeforeValidator(_tidy_source)]],
    Field(max_length=MAX_SOURCES),
    AfterValidator(_check_names),
]
