"""The document that a page becomes, and the script that runs before the page's own."""

import json
import re
from functools import cache
from importlib.resources import files

from pixelwright.html.art import page_art

# In a layer, and first, so that any rule of the page's wins.
_DEFAULT_STYLE = "<style>@layer{body{margin:0}*{scrollbar-width:none}}</style>"
_WHOLE_DOCUMENT = re.compile(r"(?is)(?:\s|<\?.*?>|<!--.*?-->)*+<(?:!doctype|html|head|body)[\s>]")
_PARTS = ("console", "clock", "animations", "art", "pixoo", "main")


def as_document(html: str) -> bytes:
    """Standards mode, whatever the page says. No line is added, so errors name the right one."""
    html = html.removeprefix("\ufeff")
    body = "" if _WHOLE_DOCUMENT.match(html) else "<body>"
    return f"<!doctype html>{_DEFAULT_STYLE}{body}{html}".encode("utf-8", "replace")


@cache
def runtime_script(size: int) -> str:
    """The files in js/ share one private scope, in which `panel` is defined."""
    folder = files(__package__) / "js"
    source = "\n".join((folder / f"{part}.js").read_text(encoding="utf-8") for part in _PARTS)
    panel = json.dumps({"size": size, **page_art()}, separators=(",", ":"))
    return f'((panel) => {{"use strict";\n{source}\n}})(JSON.parse({json.dumps(panel)}));'
