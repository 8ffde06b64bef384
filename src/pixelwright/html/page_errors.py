"""What a page and the browser complain of, in few words."""

import json
import re

from pixelwright.html.isolation import PAGE_URL
from pixelwright.models import JsonObject

MOST_ERRORS = 20
LONGEST_ERROR = 500

_REFUSAL = re.compile("Content Security Policy|Mixed Content|local resource")
_REFUSED_URL = re.compile(r"""(?<!blob:)\b(?:https?|wss?|ftp|file)://[^\s'"]*[^\s'".]""")
# The browser's wording goes on to quote our policy, which the page's author never wrote.
_QUOTED_POLICY = re.compile(r"(?<=Content Security Policy) directive.*\n?")
_PLACE = re.compile(rf"{re.escape(PAGE_URL)}[^\s:]*:(\d+):\d+")


def shorten(text: str) -> str:
    text = _QUOTED_POLICY.sub(".", text).strip()
    # Half of a surrogate pair is text to JavaScript, but cannot be sent on as UTF-8.
    text = text[: LONGEST_ERROR + 1].encode("utf-8", "replace").decode()
    return text if len(text) <= LONGEST_ERROR else text[: LONGEST_ERROR - 1] + "…"


def describe_exception(details: JsonObject) -> str:
    """A thrown value and its line in the page, without the stack."""
    message, _, stack = _in_words(details.get("exception", {})).partition("\n    at ")
    if place := _PLACE.search(stack):
        return f"{message} (line {place[1]})"
    if details.get("url") == PAGE_URL:
        return f"{message} (line {details['lineNumber'] + 1})"
    return message


def _in_words(value: JsonObject) -> str:
    """A JavaScript value, from the protocol's summary of it."""
    if value.get("description") == "Object" and "preview" in value:
        members = value["preview"]["properties"]
        return "{" + ", ".join(f"{each['name']}: {each.get('value')}" for each in members) + "}"
    if "description" in value or "value" not in value:
        return str(value.get("description", "undefined"))
    return value["value"] if isinstance(value["value"], str) else json.dumps(value["value"])


class Complaints:
    """The first errors, in the order that they came."""

    def __init__(self) -> None:
        self.errors: list[str] = []
        self.cut = False

    def add(self, text: str) -> None:
        if len(self.errors) < MOST_ERRORS:
            self.errors.append(shorten(text))
        else:
            self.cut = True

    def blocked(self, kind: str, url: str) -> None:
        """Several guards may report the same attempt."""
        text = shorten(f"Blocked {kind}: {url}")
        if text not in self.errors:
            self.add(text)

    def on_exception(self, event: JsonObject) -> None:
        details = event["exceptionDetails"]
        text = details["text"]
        lead = "Uncaught (in promise)" if text.startswith("Uncaught (in promise)") else "Uncaught"
        self.add(f"{lead} {describe_exception(details)}" if "exception" in details else text)

    def on_console(self, event: JsonObject) -> None:
        """js/console.js has already put the arguments into words."""
        if event["type"] in ("error", "assert"):
            self.add(" ".join(map(_in_words, event["args"])))

    def on_log(self, event: JsonObject) -> None:
        entry = event["entry"]
        text = _QUOTED_POLICY.sub(".", entry["text"])
        if entry["level"] != "error" or entry["source"] == "network":
            return
        urls = [url for url in _REFUSED_URL.findall(text) if url != PAGE_URL]
        if urls and _REFUSAL.search(text):
            self.blocked("request", urls[0])
        else:
            self.add(text)
