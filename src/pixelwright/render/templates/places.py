"""Where a printed value stands, told by the template's own text before it.

A page is read as a browser's tokenizer reads it. `html.parser` cannot serve, since it reports
nothing until a tag is whole, and values stand inside tags.
"""

import html
import re
from dataclasses import dataclass, replace
from typing import Literal, Self
from urllib.parse import unquote

# The name of an escape in `escapes.py`. A value takes one for each language around it.
Escape = Literal["markup", "script", "style", "link", "percent", "json", "quoted", "address"]

_OPENING = re.compile(r"<!--|<(/?)([A-Za-z][^\s/>]*)")
_IN_TAG = re.compile(r"""[\s/]*(?:(>)|=\s*(["']?)|([^\s/>=]+))""")
_COMMENT_END = re.compile(r"--!?>")
_VALUE_ENDS = {'"': re.compile('"'), "'": re.compile("'"), "": re.compile(r"(?=[\s>])")}
_RAW_TEXT: dict[str, Escape] = {
    "script": "script",
    "style": "style",
    "textarea": "markup",
    "title": "markup",
}
_ADDRESSES = ("href", "src", "action", "formaction", "data")
# These set any attribute of an SVG element, `href` too.
_ANIMATED_VALUES = ("from", "to", "values")
# What these load can run no script.
_MEDIA = ("img", "image", "feimage", "source", "video", "audio")
_DOCUMENT_ADDRESS = re.compile(r"data:[^,]*(?:html|xml)[^,]*(?<!;base64),", re.I)
_ADDRESS_REACH = 200


@dataclass(frozen=True)
class TextPlace:
    def after(self, text: str) -> Self:
        return self

    @property
    def escapes(self) -> tuple[Escape, ...]:
        return ()


@dataclass(frozen=True)
class AddressPlace(TextPlace):
    """In the path or query of a source's address."""

    @property
    def escapes(self) -> tuple[Escape, ...]:
        return ("address",)


@dataclass(frozen=True)
class JsonPlace:
    in_string: bool = False

    def after(self, text: str) -> Self:
        quotes = re.sub(r"\\.", "", text).count('"')
        return replace(self, in_string=self.in_string ^ bool(quotes % 2))

    @property
    def escapes(self) -> tuple[Escape, ...]:
        return ("quoted",) if self.in_string else ("json",)


@dataclass(frozen=True)
class PagePlace:
    mode: Literal["text", "comment", "raw", "tag", "value"] = "text"
    tag: str = ""
    attribute: str = ""
    quote: str = ""
    # How the attribute's value starts.
    start: str = ""
    # The place in the page that the value holds, if it holds one.
    inner: "PagePlace | None" = None

    def after(self, text: str) -> "PagePlace":
        place, at = self, 0
        while at < len(text):
            place, at = place._step(text, at)
        return place

    @property
    def escapes(self) -> tuple[Escape, ...]:
        """From the innermost language outward."""
        if self.mode == "raw":
            return (_RAW_TEXT[self.tag],)
        return (*self._value_escapes(), "markup") if self.mode == "value" else ("markup",)

    def _value_escapes(self) -> tuple[Escape, ...]:
        if self.inner:
            percent: tuple[Escape, ...] = () if self.attribute == "srcdoc" else ("percent",)
            return (*self.inner.escapes, *percent)
        if self.attribute.startswith("on"):
            return ("script",)
        if self.attribute == "style":
            return ("style",)
        if not self._holds_address or self.tag in _MEDIA:
            return ()
        start = re.sub(r"[\x00- ]", "", self.start).lower()
        if start.startswith(("javascript:", "data:text/javascript,")):
            return ("script",)
        if start.startswith("data:text/css,"):
            return ("style",)
        return () if re.search(r"[:/?#]", start.rpartition(";")[2]) else ("link",)

    @property
    def _holds_address(self) -> bool:
        animates = self.tag in ("set", "animate") and self.attribute in _ANIMATED_VALUES
        return animates or self.attribute.rpartition(":")[2] in _ADDRESSES

    def _step(self, text: str, at: int) -> tuple["PagePlace", int]:
        if self.mode == "tag":
            return self._step_in_tag(text, at)
        if self.mode == "value":
            if end := _VALUE_ENDS[self.quote].search(text, at):
                return PagePlace("tag", self.tag), end.end()
            return self._with_value(html.unescape(text[at:])), len(text)
        if self.mode == "comment":
            end = _COMMENT_END.search(text, at)
            return (PagePlace(), end.end()) if end else (self, len(text))
        if self.mode == "raw":
            end = re.compile(rf"</{self.tag}(?=[\s/>])", re.I).search(text, at)
            return (PagePlace("tag"), end.end()) if end else (self, len(text))
        if not (found := _OPENING.search(text, at)):
            # The value that follows a last `<` names the tag.
            return PagePlace("tag") if text.endswith("<") else self, len(text)
        if found[2] is None:
            return PagePlace("comment"), found.start() + 2
        return PagePlace("tag", "" if found[1] else found[2].lower()), found.end()

    def _step_in_tag(self, text: str, at: int) -> tuple["PagePlace", int]:
        if not (found := _IN_TAG.match(text, at)):
            return self, len(text)
        if found[1]:
            # In SVG, a tag can close itself.
            closed = self.tag == "title" and found[0].endswith("/>")
            place = PagePlace("raw", self.tag) if self.tag in _RAW_TEXT and not closed else None
        elif found[3]:
            place = PagePlace("tag", self.tag, found[3].lower())
        else:
            inner = PagePlace() if self.attribute == "srcdoc" else None
            place = replace(self, mode="value", quote=found[2], inner=inner)
        return place or PagePlace(), found.end()

    def _with_value(self, text: str) -> "PagePlace":
        if self.inner:
            return replace(self, inner=self.inner.after(text))
        value = (self.start + text).lstrip()
        if head := _DOCUMENT_ADDRESS.match(value[:_ADDRESS_REACH]):
            return replace(self, inner=PagePlace().after(unquote(value[head.end() :])))
        return replace(self, start=value[:_ADDRESS_REACH])


Place = TextPlace | JsonPlace | PagePlace
