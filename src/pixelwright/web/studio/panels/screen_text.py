"""A screen's arguments as text that a person edits."""

import json

from pixelwright.errors import InvalidArguments
from pixelwright.models import JsonObject
from pixelwright.screens.saved.format import SavedScreen

_LINE = 72
# A scene's element reads best on one line, which the editor wraps.
_FLAT_LINE = 240


def write_text(value: object, indent: str = "") -> str:
    """JSON, with what is short on one line."""
    line = json.dumps(value, ensure_ascii=False)
    if not (value and isinstance(value, dict | list)):
        return line
    parts = list(value.values() if isinstance(value, dict) else value)
    is_flat = not any(map(_holds_objects, parts)) and not _holds_objects(value)
    if indent and len(line) <= (_FLAT_LINE if is_flat else _LINE):
        return line
    if isinstance(value, list) and not any(isinstance(part, dict | list) for part in parts):
        return line
    inner = indent + "  "
    lines = [write_text(part, inner) for part in parts]
    if isinstance(value, dict):
        lines = [f"{write_text(key)}: {text}" for key, text in zip(value, lines, strict=True)]
    return f"{line[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{line[-1]}"


def read_text(name: str, tool: str, text: str) -> SavedScreen:
    """The text may also be a whole stored screen, which names its own tool."""
    try:
        arguments = json.loads(text)
    except json.JSONDecodeError as error:
        raise InvalidArguments(
            f"This is not JSON: {error.msg.removesuffix(' at')}.",
            hint="",
            line=error.lineno,
            column=error.colno,
        ) from None
    except (RecursionError, ValueError):
        raise InvalidArguments("This is nested too deeply, or a number is too long.") from None
    if not isinstance(arguments, dict):
        raise InvalidArguments("A screen is a JSON object, in { and }.", hint="")
    if _is_document(arguments):
        return SavedScreen.decode(name, text.encode(errors="replace"))
    return SavedScreen(name, tool, arguments)


def _is_document(fields: JsonObject) -> bool:
    return "arguments" in fields and "tool" in fields


def _holds_objects(value: object) -> bool:
    return isinstance(value, list) and any(isinstance(part, dict) for part in value)
