"""A screen's arguments as text that a person edits."""

import json

from pixelwright.errors import InvalidArguments
from pixelwright.screens.saved.format import SavedScreen

_SHORT_LINE = 72
# An item of a list, such as a scene's element, reads best on one line, which the editor wraps.
_ITEM_LINE = 240


def write_text(value: object, indent: str = "", room: int = 0) -> str:
    """JSON, with what is short on one line."""
    line = json.dumps(value, ensure_ascii=False)
    if not (value and isinstance(value, dict | list)) or len(line) <= room:
        return line
    inner = indent + "  "
    if isinstance(value, dict):
        lines = [
            f"{write_text(key)}: {write_text(part, inner, _SHORT_LINE)}"
            for key, part in value.items()
        ]
    elif any(isinstance(item, dict | list) for item in value):
        lines = [write_text(item, inner, _ITEM_LINE) for item in value]
    else:
        return line
    return f"{line[0]}\n{inner}" + f",\n{inner}".join(lines) + f"\n{indent}{line[-1]}"


def read_text(name: str, tool: str, text: str) -> SavedScreen:
    """The text may also be a whole stored screen, which names its own tool."""
    try:
        arguments = json.loads(text)
    except json.JSONDecodeError as error:
        raise InvalidArguments(
            f"This is not JSON: {error.msg.removesuffix(' at')}.",
            hint="JSON has double quotes, no comments, and no comma after a last item.",
            line=error.lineno,
            column=error.colno,
        ) from None
    except (RecursionError, ValueError):
        raise InvalidArguments("This is nested too deeply, or a number is too long.") from None
    if not isinstance(arguments, dict):
        raise InvalidArguments("A screen is a JSON object, in { and }.", hint="")
    if arguments.keys() >= {"tool", "arguments"}:
        return SavedScreen.decode(name, text.encode(errors="replace"))
    return SavedScreen(name, tool, arguments)
