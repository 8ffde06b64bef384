"""Reading a `.env` file, which other programs may share."""

import difflib
import io
import logging
import re
from collections.abc import Collection
from pathlib import Path

from pixelwright.errors import InvalidSetting
from pixelwright.files import decode_text

_OUR_NAME = re.compile(r"(PIXOO|PIXELWRIGHT)_(?!SECRET_|TEST_)")
# The first name on a line, after whatever a shell would put before it.
_FIRST_NAME = re.compile(r"\s*(?:export\s+|set\s+|\$env:)?(\w+)", re.IGNORECASE)
# In double quotes, the `\n` of `C:\new` would be a line break.
_WINDOWS_PATH = re.compile(r'=\s*"([A-Za-z]:\\[^\\"][^"\n]*)"')
_CURLY_QUOTED = re.compile(r"[“‘„](.*)[”’“]")


def read_env_file(path: Path, names: Collection[str]) -> dict[str, str | None]:
    """A line about one of `names` must be readable. Any other is someone else's business."""
    # A virtual environment is often a folder of this name.
    if not path.is_file():
        return {}
    from dotenv.parser import parse_stream

    try:
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise InvalidSetting(f"Cannot read {path.absolute()}: {error.strerror}.") from None
    values: dict[str, str | None] = {}
    for binding in parse_stream(io.StringIO(text)):
        line, key = binding.original.string, (binding.key or "").upper()
        name = found[1].upper() if (found := _FIRST_NAME.match(line)) else ""
        if (name in names or name.startswith("PIXOO_SECRET_")) and key != name:
            number = binding.original.line + line[: len(line) - len(line.lstrip())].count("\n")
            raise InvalidSetting(
                f"Line {number} of {path.absolute()} cannot be read. "
                f"Write it as {name}=value, and close any quotes."
            )
        if key:
            values[key] = binding.value and _as_meant(binding.value, line)
    _warn_of_misspellings(path, values, names)
    return values


def _as_meant(value: str, line: str) -> str:
    found = _WINDOWS_PATH.search(line) or _CURLY_QUOTED.fullmatch(value)
    return found[1] if found else value


def _warn_of_misspellings(path: Path, given: Collection[str], names: Collection[str]) -> None:
    for name in given:
        if name in names:
            continue
        # Other programs use names like `MCP_…` too, so only ours are judged loosely.
        cutoff = 0.75 if _OUR_NAME.match(name) else 0.92
        for near in difflib.get_close_matches(name, names, 1, cutoff):
            message = "%s in %s is not a setting, and is ignored. Did you mean %s?"
            logging.getLogger(__name__).warning(message, name, path.absolute(), near)
