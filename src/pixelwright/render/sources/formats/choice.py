"""Which format a source is in, if it does not say."""

import re
from pathlib import PurePosixPath

from pixelwright.render.sources.requests import Format

_BY_TYPE: dict[str, Format] = {
    "json": "json",
    "csv": "csv",
    "tab-separated-values": "csv",
    "calendar": "ics",
    "rss+xml": "feed",
    "atom+xml": "feed",
    "rdf+xml": "feed",
    "xml": "xml",
    "openmetrics-text": "prometheus",
}
_BY_ENDING: dict[str, Format] = {
    ".json": "json",
    ".txt": "text",
    ".csv": "csv",
    ".tsv": "csv",
    ".xml": "xml",
    ".rss": "feed",
    ".atom": "feed",
    ".ics": "ics",
    ".ical": "ics",
    ".prom": "prometheus",
}
_ROOT = re.compile(rb"<([A-Za-z][\w:.-]*)([^>]*)")


def likely_format(content_type: str, path: str, data: bytes) -> Format:
    """By the content type if that is telling, else by the path's ending."""
    kind, _, parameters = content_type.lower().partition(";")
    subtype = kind.strip().partition("/")[2]
    # A page is a server's apology or a login form, and never the data.
    if "html" in subtype:
        return "json"
    found = (
        _BY_TYPE.get(subtype)
        or _BY_TYPE.get(subtype.rpartition("+")[2])
        or _BY_ENDING.get(PurePosixPath(path).suffix.lower())
    )
    if found is None and subtype == "plain":
        return "prometheus" if "version=" in parameters else text_or_json(data)
    return "feed" if found == "xml" and _is_feed(data) else found or "json"


def text_or_json(data: bytes) -> Format:
    """JSON that is cut short must not pass for text."""
    return "json" if data.lstrip()[:1] in (b"{", b"[") else "text"


def _is_feed(data: bytes) -> bool:
    """Most feeds are served as plain XML."""
    root = _ROOT.search(data[:4096])
    return bool(root and (root[1] == b"rss" or (root[1] == b"feed" and b"/Atom" in root[2])))
