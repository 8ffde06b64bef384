"""Readings as the values that templates see, for the length of one request."""

import asyncio
import json
import re
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from pixelwright.errors import DataUnavailable
from pixelwright.files import decode_text, parse_json
from pixelwright.render.sources.formats.documents import Documents, SourceContent
from pixelwright.render.sources.requests import FileSource, Source, ValueSource
from pixelwright.render.sources.secrets import SecretFilter

# Lists and objects take far more memory than their text, and slow the garbage collector.
MAX_CONTAINERS = 1_500_000
# Parsing holds the interpreter's lock, so other work gets a moment after a text this long.
_LONG_BYTES, _PAUSE_SECONDS = 2**19, 0.05


class SourceValues:
    def __init__(
        self,
        sources: Mapping[str, Source],
        documents: Documents,
        environment: Mapping[str, str],
        now: datetime,
    ) -> None:
        self._sources, self._documents = sources, documents
        self._environment, self._now = environment, now
        self._parsed: dict[tuple[str, SourceContent], Any] = {}
        self._containers: dict[str, int] = {}

    async def get(self, name: str, content: SourceContent) -> Any:
        """With no secret left in it. Content that cannot be read is an `InvalidArguments`."""
        source = self._sources[name]
        origin, key = _origin(source), (name, content)
        if key in self._parsed:
            return self._parsed[key]
        document = await self._documents.as_json(content, origin, self._now)
        self._count(name, document)
        secrets = SecretFilter(source, self._environment)
        if len(document) < _LONG_BYTES:
            self._parsed[key] = secrets.value(_parse(document, origin))
        else:
            value = await asyncio.to_thread(_parse, document, origin)
            await asyncio.sleep(_PAUSE_SECONDS)
            self._parsed[key] = await asyncio.to_thread(secrets.value, value)
        return self._parsed[key]

    def _count(self, name: str, document: bytes) -> None:
        self._containers[name] = document.count(b"[") + document.count(b"{")
        if sum(self._containers.values()) > MAX_CONTAINERS:
            raise DataUnavailable(
                f"data.{name}: the sources hold over {MAX_CONTAINERS:,} lists and objects in all.",
                hint="Ask the service for less, or use fewer sources.",
            )


def _origin(source: Source) -> str:
    if isinstance(source, str | FileSource):
        return source if isinstance(source, str) else source.path
    return "The value" if isinstance(source, ValueSource) else "The reply"


def _parse(data: bytes, origin: str) -> Any:
    text = decode_text(data, origin)
    value = parse_json(text, origin)
    if re.search(r"\\u[dD][89a-fA-F]", text):
        # A service that cuts a text short can leave half an emoji, which UTF-8 cannot hold.
        return json.loads(json.dumps(value, ensure_ascii=False).encode(errors="replace"))
    return value
