"""The document that a page becomes, and the script that runs before the page's own."""

import json
import re
from functools import cache
from importlib.resources import files

from pixelwright.html.glyphs import page_art
from pixelwright.html.isolation import GATE_URL
from pixelwright.pixels.size import Size

GATE_SCRIPT = b"document.currentScript.remove()"
_GATE = f'<script src="{GATE_URL}"></script>'

# In a layer, and first, so that any rule of the page's wins.
_DEFAULT_STYLE = "<style>@layer{body{margin:0}*{scrollbar-width:none}}</style>"
_HEAD_MATTER = re.compile(
    r"(?is)(?:\s|<\?.*?>|<!--.*?-->|<(style|title)\b.*?</\1\s*>|<(?:!doctype|meta|link)\b[^<>]*>(?=\s*<))*"
)
_FRAMING_TAG = re.compile(r"(?i)<(?:html|head|body)[\s>]")
_PARTS = ("console", "clock", "animations", "art", "pixoo", "main")


def as_document(html: str) -> bytes:
    """Standards mode, whatever the page says. No line is added, so errors name the right one."""
    html = html.removeprefix("\ufeff")
    head = _HEAD_MATTER.match(html)
    if head and not _FRAMING_TAG.match(html, head.end()):
        # A fragment that starts with a script expects `document.body` to be there.
        html = f"{head[0]}<body>{html[head.end() :]}"
    return f"<!doctype html>{_GATE}{_DEFAULT_STYLE}{html}".encode("utf-8", "replace")


@cache
def runtime_script(size: Size) -> str:
    """The files in js/ share one private scope, in which `panel` is defined."""
    folder = files(__package__) / "js"
    source = "\n".join((folder / f"{part}.js").read_text(encoding="utf-8") for part in _PARTS)
    panel = json.dumps({**size._asdict(), **page_art()}, separators=(",", ":"))
    return f'((panel) => {{"use strict";\n{source}\n}})(JSON.parse({json.dumps(panel)}));'
