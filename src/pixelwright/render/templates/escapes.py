"""A template's value as text that reads the same where it stands, and can do nothing there."""

import json
import math
import re
from collections.abc import Callable, Container, Sequence
from datetime import date, timedelta
from typing import Any
from urllib.parse import quote

from jinja2 import Undefined, nodes

from pixelwright.render.templates.blanks import Blank, or_blank
from pixelwright.render.templates.places import Escape

_MARKS = [code for code in range(128) if not chr(code).isalnum()]
# Spaces and `=` too, since an attribute may lack its quotes.
_FOR_MARKUP = {code: f"&#{code};" for code in _MARKS}
_FOR_SCRIPT = {code: f"\\u{code:04x}" for code in _MARKS}
_FOR_STYLE = {code: f"\\{code:06x}" for code in _MARKS}
_FOR_ADDRESS = {code: f"%{code:02X}" for code in _MARKS}
_NUMBER = re.compile(r"-?\d++(\.\d++)?")
_JSON_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_CSS_VALUE = re.compile(r"(?:rgba?|hsla?)\([\d ,.%/]*\)|[\w #%.,+-]*")
# A web or relative address. `javascript` could be given its colon by what follows.
_INERT_ADDRESS = re.compile(r"(?!.*javascript(:|$))(https?:|[^:/?#]*+(?!:))", re.I | re.DOTALL)
_UNREAD = dict.fromkeys(range(33))


class _Json(str):
    """Text that `tojson` made, which a script takes as it is."""

    __slots__ = ()


def plain(value: Any) -> Any:
    """A template's value as JSON data."""
    if isinstance(value, dict):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple | range):
        return [plain(item) for item in value]
    # As text, an undefined value raises the error that names it.
    return str(value) if isinstance(value, str | date | timedelta | Undefined) else value


def as_text(value: Any) -> str:
    data = plain(value)
    if isinstance(data, str):
        return data
    return "" if data is None else json.dumps(data, ensure_ascii=False)


def to_json(value: Any) -> str:
    """JSON whose strings hold no punctuation, so that it is inert inside other quotes too."""
    text = json.dumps(plain(value), ensure_ascii=False)
    return _Json(_JSON_STRING.sub(lambda found: f'"{_for_script(json.loads(found[0]))}"', text))


def literals_of(tree: nodes.Template) -> frozenset[str]:
    """The texts that the template's author wrote in quotes."""
    constants = (node.value for node in tree.find_all(nodes.Const))
    return frozenset(value for value in constants if isinstance(value, str))


def escaped(
    value: Any,
    escapes: Sequence[Escape],
    literals: Container[str],
    pay: Callable[[str], str],
) -> str:
    """Each step is paid for, since each can make the text several times as long."""
    first = escapes[0] if escapes else None
    if type(value) is str and value in literals:
        escapes = escapes and _for_own_text(value, escapes)
    elif first != "script":
        value = or_blank(value)
    if isinstance(value, Blank):
        dashes = str(value)
        # Where a number would have stood, dashes are a mistake in the syntax.
        if first == "json":
            value = None
        elif first == "script" and value.is_number:
            value = math.nan
        else:
            value = dashes
    for escape in escapes:
        value = pay(_ESCAPES[escape](value))
    return pay(as_text(value))


def _for_own_text(text: str, escapes: Sequence[Escape]) -> Sequence[Escape]:
    """What an author writes as `{{ "," if … }}` or `style="{{ 'color:red' if … }}"` is code."""
    first, *rest = escapes
    is_code = first in ("json", "style", "link") or (
        first in ("script", "quoted") and not text.strip(", ")
    )
    return rest if is_code else escapes


def _for_script(value: Any) -> str:
    if isinstance(value, _Json):
        return str(value)
    data = plain(value)
    if not isinstance(data, str):
        return str(to_json(data))
    return data if _NUMBER.fullmatch(data) else data.translate(_FOR_SCRIPT)


def _for_style(value: Any) -> str:
    text = as_text(value)
    return text if _CSS_VALUE.fullmatch(text) else text.translate(_FOR_STYLE)


def _for_link(value: Any) -> str:
    text = as_text(value)
    return text if _INERT_ADDRESS.match(text.translate(_UNREAD)) else "about:invalid"


_ESCAPES: dict[Escape, Callable[[Any], str]] = {
    "markup": lambda value: as_text(value).translate(_FOR_MARKUP),
    "percent": lambda value: as_text(value).translate(_FOR_ADDRESS),
    # `%` stays, so that `| urlencode` does no harm.
    "address": lambda value: quote(as_text(value), safe="/:,%"),
    "script": _for_script,
    "quoted": _for_script,
    "json": _for_script,
    "style": _for_style,
    "link": _for_link,
}
