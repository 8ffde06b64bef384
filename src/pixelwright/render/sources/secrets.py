"""Taking `PIXOO_SECRET_*` values out of what a source sends back.

This happens as the data arrives. Later a template or a message could cut a secret up, or change
its case, and it could no longer be found.
"""

import base64
import html
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import quote, quote_plus, unquote, urlsplit

from pixelwright.render.sources.requests import SECRET, sent_texts

# Ordinary data holds shorter texts by chance.
_SHORTEST = 4
_SHORTEST_INSIDE_A_WORD = 8
_SHORTEST_IF_NOT_SENT = 16
_JSON_TEXT_OR_NUMBER = re.compile(r'"(?:[^"\\]++|\\.)*+"|-?\d[\d.eE+-]*')


class SecretFilter:
    """Puts a variable's name in place of its value."""

    def __init__(self, source: object, environment: Mapping[str, str]) -> None:
        web = sent_texts(source)
        sent = {found[1] or found[2] for text in web for found in SECRET.finditer(text)}
        names = {
            spelling: name
            for name, value in environment.items()
            if name.startswith("PIXOO_SECRET_")
            and len(value) >= (_SHORTEST if name in sent else _SHORTEST_IF_NOT_SENT)
            for spelling in _spellings(value)
        }
        if web:
            names |= _basic_credentials(web[0], environment)
        # Longest first, since one secret may hold another.
        self._names = sorted(names.items(), key=lambda item: -len(item[0]))
        self._pattern = re.compile(
            "|".join(_pattern(spelling) for spelling, _ in self._names) or "(?!)", re.IGNORECASE
        )

    def text(self, text: str) -> str:
        return self._pattern.sub(lambda found: self._names[(found.lastindex or 1) - 1][1], text)

    def value(self, value: Any) -> Any:
        """Through its JSON text, which may be nested more deeply than a function can recurse."""
        if not self._names:
            return value
        document = json.dumps(value, ensure_ascii=False)
        folded = document.lower()
        if not any(in_json(spelling).lower() in folded for spelling, _ in self._names):
            return value
        return json.loads(_JSON_TEXT_OR_NUMBER.sub(self._token, document))

    def _token(self, token: re.Match[str]) -> str:
        if token[0].startswith('"'):
            return json.dumps(self.text(json.loads(token[0])))
        return json.dumps(self.text(token[0])) if self._pattern.fullmatch(token[0]) else token[0]


def _spellings(secret: str) -> Iterator[str]:
    # A variable may hold the scheme too, as in `Bearer abc`, and the echo only the token.
    token = secret.split()[-1]
    for part in {secret, token if len(token) >= _SHORTEST_INSIDE_A_WORD else secret}:
        data = part.encode(errors="replace")
        yield from (
            part,
            quote(data, safe=":"),
            quote(data, safe=""),
            quote(data),
            quote_plus(data),
        )
        yield from (in_json(part), html.escape(part), base64.b64encode(data).decode().rstrip("="))


def _basic_credentials(url: str, environment: Mapping[str, str]) -> dict[str, str]:
    """An address's user and password travel together, in base64."""
    user = urlsplit(url).netloc.rpartition("@")[0]
    if not (first := SECRET.search(user)):
        return {}
    pair = unquote(user if ":" in user else f"{user}:")
    pair = SECRET.sub(lambda found: environment.get(found[1] or found[2], ""), pair)
    encoded = base64.b64encode(pair.encode(errors="replace")).decode().rstrip("=")
    return {encoded: first[1] or first[2]}


def _pattern(spelling: str) -> str:
    group = f"({re.escape(spelling)})"
    return group if len(spelling) >= _SHORTEST_INSIDE_A_WORD else rf"(?<![^\W_]){group}(?![^\W_])"


def in_json(text: str) -> str:
    """As it stands between JSON's quotes."""
    return json.dumps(text, ensure_ascii=False)[1:-1]
