"""Small parts of replies, which every layer words in the same way."""

import json


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def escape_markdown(text: str) -> str:
    """Users' text, made inert for a reply's Markdown."""
    return " ".join("".join(f"\\{c}" if c in "\\`*_[]<>|~&" else c for c in text).splitlines())


def counted(number: int, noun: str) -> str:
    return f"{number} {noun}{'s' * (number != 1)}"


def duration(seconds: float) -> str:
    for unit, length in (("days", 86400), ("h", 3600), ("min", 60)):
        if seconds >= 2 * length:
            return f"{int(seconds // length)} {unit}"
    return f"{max(seconds, 0):.0f} s" if seconds >= 10 else f"{round(max(seconds, 0), 1):g} s"
