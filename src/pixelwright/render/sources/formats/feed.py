"""RSS and Atom, as plain text and local times."""

import io
import re
from datetime import UTC, datetime
from html.parser import HTMLParser
from typing import Any

import feedparser  # type: ignore[import-untyped]

from pixelwright.errors import InvalidArguments

MAX_ENTRIES = 200
_CLOSED = re.compile(rb"</\s*(\w+:)?(rss|feed|RDF)\s*>", re.I)
_INLINE = ("a", "abbr", "b", "code", "em", "i", "small", "span", "strong", "sub", "sup", "u")


def read_feed(data: bytes) -> dict[str, Any]:
    """Entries stay in the feed's order."""
    # UTF-16 and UTF-32 too.
    narrow = data.replace(b"\0", b"")
    if b"<!ENTITY" in narrow:
        raise InvalidArguments("it defines entities, which are not read")
    # Given plain bytes, the library would try them as a file's name.
    parsed = feedparser.parse(io.BytesIO(data), resolve_relative_uris=False, sanitize_html=False)
    if not parsed.get("version"):
        raise InvalidArguments("it is neither RSS nor Atom")
    if parsed.bozo and not _CLOSED.search(narrow):
        raise InvalidArguments("it is cut short")
    entries = [
        {
            "title": _text(entry.get("title_detail")),
            "link": entry.get("link", ""),
            "summary": _text(entry.get("summary_detail") or entry.get("content", [None])[0]),
            "published": _published(entry),
        }
        for entry in parsed.entries[:MAX_ENTRIES]
    ]
    return {"title": _text(parsed.feed.get("title_detail")), "entries": entries}


def _published(entry: Any) -> str | None:
    parts = entry.get("published_parsed") or entry.get("updated_parsed")
    if not parts or not 1970 < parts.tm_year < 3000:
        return None
    year, month, day, hour, minute, second = parts[:6]
    moment = datetime(year, month, day, hour, minute, min(second, 59), tzinfo=UTC)
    return moment.astimezone().isoformat()


def _text(detail: Any) -> str:
    if not detail:
        return ""
    if "html" not in detail.type:
        return " ".join(detail.value.split())
    reader = _Words()
    reader.feed(detail.value)
    reader.close()
    return " ".join("".join(reader.parts).split())


class _Words(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self.handle_endtag(tag)
        self._hidden = tag in ("script", "style")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        self.parts.append("" if tag in _INLINE else " ")

    def handle_data(self, data: str) -> None:
        self.parts.append("" if self._hidden else data)
