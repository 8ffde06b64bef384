"""What a source gave, in any format, as JSON. The same bytes are not read twice."""

import asyncio
import contextlib
import hashlib
import json
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from cachetools import LRUCache

from pixelwright.errors import InvalidArguments
from pixelwright.files import decode_text, parse_json
from pixelwright.progress import Work, ignore_progress, in_thread
from pixelwright.render.sources.formats.apart import read_apart
from pixelwright.render.sources.requests import Format

MAX_EVENTS = 100
MAX_DOCUMENT_BYTES = 16 * 2**20
KEPT_BYTES = 32 * 2**20
_PROCESSES_AT_ONCE = 2
# One element, however long, is parsed in a single step that holds the interpreter's lock.
_QUICK_XML_BYTES = 2**17
_KEPT_CALENDAR, _KEPT_FAILURE = timedelta(days=1), timedelta(minutes=5)
# Google writes the time of the download into every event.
_STAMP = re.compile(rb"\nDTSTAMP:\w+")
_NAMES = {"csv": "CSV", "xml": "XML", "feed": "a feed", "ics": "a calendar"}


@dataclass(frozen=True)
class SourceContent:
    """A source's bytes, and how to read them."""

    data: bytes
    format: Format = "json"
    # Then JSON is read as JSON, since it is often served or saved under another name.
    is_guess: bool = False
    decimal: str | None = None


@dataclass(frozen=True)
class _Made:
    at: datetime
    document: bytes = b""
    problem: str | None = None
    is_calendar: bool = False


class Documents:
    def __init__(self) -> None:
        self._made: LRUCache[bytes, _Made] = LRUCache(
            KEPT_BYTES, lambda made: 1024 + len(made.document) + 4 * len(made.problem or "")
        )
        self._turns = asyncio.Semaphore(_PROCESSES_AT_ONCE)

    async def as_json(self, content: SourceContent, origin: str, now: datetime) -> bytes:
        """`origin` names the source in an error. A calendar gives the events to come at `now`."""
        if content.format == "json":
            return content.data
        key = _key(content)
        made = self._made.get(key)
        if made is None or not _is_current(made, now):
            made = self._made[key] = await self._make(content, now)
        if made.problem:
            name = _NAMES.get(content.format, content.format)
            raise InvalidArguments(f"{origin} cannot be read as {name}: {made.problem}.")
        if made.is_calendar:
            return json.dumps({"events": _coming(json.loads(made.document), now)}).encode()
        return made.document

    async def _make(self, content: SourceContent, now: datetime) -> _Made:
        if content.is_guess and await asyncio.to_thread(_is_json, content.data):
            return _Made(now, content.data)
        try:
            is_long_xml = content.format == "xml" and len(content.data) > _QUICK_XML_BYTES
            if is_long_xml or content.format in ("feed", "ics"):
                # With events to spare, so that the list need not be made again as each one ends.
                options = (now.isoformat(), str(2 * MAX_EVENTS))
                async with self._turns:
                    document = await read_apart(content.data, content.format, *options)
            else:
                document = await in_thread(ignore_progress, partial(_read, content))
        except InvalidArguments as error:
            return _Made(now, problem=error.message[:100_000].rstrip("."))
        if len(document) > MAX_DOCUMENT_BYTES:
            return _Made(now, problem=f"it makes over {MAX_DOCUMENT_BYTES >> 20} MiB of data")
        return _Made(now, document, is_calendar=content.format == "ics")


def _key(content: SourceContent) -> bytes:
    data = _STAMP.sub(b"", content.data) if content.format == "ics" else content.data
    how = f"{content.format} {content.is_guess} {content.decimal}\n"
    return hashlib.sha256(how.encode() + data).digest()


def _is_current(made: _Made, now: datetime) -> bool:
    if made.problem:
        # A busy machine may have been the cause.
        return timedelta() <= now - made.at < _KEPT_FAILURE
    if not made.is_calendar:
        return True
    events = json.loads(made.document)
    has_enough = len(events) < 2 * MAX_EVENTS or len(_coming(events, now)) == MAX_EVENTS
    return has_enough and timedelta() <= now - made.at < _KEPT_CALENDAR


def _coming(events: list[dict[str, Any]], now: datetime) -> list[dict[str, Any]]:
    def is_over(event: dict[str, Any]) -> bool:
        end = datetime.fromisoformat(event["end"])
        return end <= (now if end.tzinfo else now.replace(tzinfo=None))

    return [event for event in events if not is_over(event)][:MAX_EVENTS]


def _is_json(data: bytes) -> bool:
    with contextlib.suppress(InvalidArguments):
        parse_json(decode_text(data, "It"), "It")
        return True
    return False


def _read(content: SourceContent, work: Work) -> bytes:
    return json.dumps(_value(content, work), ensure_ascii=False).encode(errors="replace")


def _value(content: SourceContent, work: Work) -> Any:
    if content.format == "xml":
        from pixelwright.render.sources.formats.markup import read_xml

        return read_xml(content.data, work.check)
    text = decode_text(content.data, "it")
    if content.format == "text":
        return text.strip()
    if re.match(r"\s*<(!doctype html|html)", text, re.I):
        raise InvalidArguments("it is a web page")
    if content.format == "csv":
        from pixelwright.render.sources.formats.table import read_table

        return read_table(text, content.decimal, work.check)
    from pixelwright.render.sources.formats.metrics import read_metrics

    return read_metrics(text, work.check)
