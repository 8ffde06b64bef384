"""One reading of a source: from a file, an address, a topic or the request itself."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from pathlib import Path
from urllib.parse import quote, urlsplit

from pixelwright.clock import Clock
from pixelwright.errors import AssetNotFound, DataUnavailable
from pixelwright.files import confine
from pixelwright.render.sources.fetch import fetch_reply, with_secrets
from pixelwright.render.sources.file_changes import FileChanges
from pixelwright.render.sources.formats.choice import likely_format, text_or_json
from pixelwright.render.sources.formats.documents import SourceContent
from pixelwright.render.sources.requests import (
    MAX_SOURCE_BYTES,
    SECRET,
    FileSource,
    Format,
    Source,
    TopicSource,
    ValueSource,
    WebSource,
)
from pixelwright.render.sources.topics import Topics
from pixelwright.render.templates.expand import Templates
from pixelwright.settings import Settings

FETCH_SECONDS = 10
_NULL = SourceContent(b"null")


@dataclass(frozen=True)
class Reading:
    # As it was read, since its value can take thirty times the room.
    content: SourceContent
    at: datetime
    # Why there is no newer one.
    problem: str | None = None
    # The address as it was asked for, or the time at which the file was written.
    version: str | float | None = None
    # Of a topic that has had no message.
    is_silent: bool = False


class SourceReader:
    def __init__(self, settings: Settings, clock: Clock, templates: Templates) -> None:
        self._settings, self._clock, self._templates = settings, clock, templates
        self._topics = Topics(clock)
        self._files = FileChanges()

    async def read(self, field: str, source: Source, last: Reading | None) -> Reading:
        """`last` is the source's last good reading. A failure is an `AssetNotFound`."""
        if isinstance(source, WebSource):
            return await self._fetch(field, source, last)
        if isinstance(source, TopicSource):
            return await self._hear(field, source)
        if isinstance(source, ValueSource):
            return Reading(_content(source, source.encoded, "json"), self._clock.now())
        file = FileSource.model_construct(path=source) if isinstance(source, str) else source
        return await self._open(field, file, last)

    def follow(
        self, source: Source, wake: Callable[[], None]
    ) -> contextlib.AbstractContextManager[None]:
        """Call `wake` when a topic or a file changes. Other sources give no sign."""
        if isinstance(source, TopicSource):
            return self._topics.follow(self._topic_address("data", source), wake)
        if isinstance(source, str | FileSource):
            return self._files.follow(source if isinstance(source, str) else source.path, wake)
        return contextlib.nullcontext()

    def close(self) -> None:
        self._topics.close()

    async def _open(self, field: str, source: FileSource, last: Reading | None) -> Reading:
        path, at = confine(source.path, self._settings.roots, field), self._clock.now()
        data, written = await asyncio.to_thread(_read_file, path)
        if source.max_age_seconds:
            # A file that its writer has stopped updating reads as well as ever.
            is_same = last and last.version == written and last.content.data == data
            age = timedelta(seconds=max(0, time.time() - written))
            at = last.at if last and is_same else at - age
        content = _content(source, data, likely_format("", path.name, data))
        return Reading(content, at, version=written)

    async def _fetch(self, field: str, source: WebSource, last: Reading | None) -> Reading:
        now = self._clock.now()
        url = source.url
        if "{{" in url or "{%" in url:
            url = await asyncio.to_thread(self._templates.address, url, f"{field}.url", now)
            if not set(SECRET.findall(url)) <= set(SECRET.findall(source.url)):
                raise DataUnavailable(f"{field}.url: a template cannot choose a secret.")
        if last and _is_cached(source, last, url, now):
            return last
        asked = source.model_copy(update={"url": url})
        reply = await fetch_reply(asked, self._settings, field, MAX_SOURCE_BYTES, FETCH_SECONDS)
        guess = likely_format(reply.content_type, urlsplit(url).path, reply.body)
        return Reading(_content(source, reply.body, guess), now, version=url)

    async def _hear(self, field: str, source: TopicSource) -> Reading:
        from pixelwright.downloads import without_secrets

        heard = await self._topics.read(self._topic_address(field, source))
        problem = heard.problem and f"Cannot follow {without_secrets(source.url)}: {heard.problem}."
        if problem and heard.payload is None:
            raise AssetNotFound(problem)
        if not heard.payload:
            # An empty message is how a retained one is taken back.
            return Reading(_NULL, heard.at, problem, is_silent=True)
        content = _content(source, heard.payload, text_or_json(heard.payload))
        return Reading(content, heard.at, problem)

    def _topic_address(self, field: str, source: TopicSource) -> str:
        return with_secrets(source.url, self._settings, field, partial(quote, safe=":"))


def _content(
    source: WebSource | TopicSource | FileSource | ValueSource, data: bytes, guess: Format
) -> SourceContent:
    return SourceContent(data, source.format or guess, source.format is None, source.decimal)


def _is_cached(source: WebSource, last: Reading, url: str, now: datetime) -> bool:
    seconds = min(source.cache_seconds, source.max_age_seconds or source.cache_seconds)
    # An address with the date in it is new at midnight. One with the second in it always is.
    is_same = last.version == url or last.at.hour == now.hour
    return is_same and 0 <= (now - last.at).total_seconds() < seconds


def _read_file(path: Path) -> tuple[bytes, float]:
    try:
        # A pipe or a device would never end.
        if not path.is_file():
            raise AssetNotFound(f"There is no file {path}.")
        written = path.stat().st_mtime
        with path.open("rb") as file:
            data = file.read(MAX_SOURCE_BYTES + 1)
    except OSError as error:
        raise AssetNotFound(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > MAX_SOURCE_BYTES:
        raise AssetNotFound(f"{path} is over {MAX_SOURCE_BYTES >> 20} MiB.")
    return data, written
