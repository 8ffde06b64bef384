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
# The first name on a line, with what another shell would put before it and what follows it.
_FIRST_NAME = re.compile(r"\s*(?:export\s+|(set\s+|\$env:))?(\w+)\s*([^=#]?)", re.IGNORECASE)
# In double quotes, the `\n` of `C:\new` would be a line break.
_WINDOWS_PATH = re.compile(r'=\s*"[A-Za-z]:\\[^\\"][^"\n]*"')
_CURLY_QUOTED = re.compile(r"\A[“‘„](.*)[”’“]\Z")


def read_env_file(path: Path, names: Collection[str]) -> dict[str, str]:
    """A line about one of `names` must be readable. Any other is someone else's business."""
    # A virtual environment is often a folder of this name.
    if not path.is_file():
        return {}
    try:
        text = decode_text(path.read_bytes())
    except OSError as error:
        raise InvalidSetting(f"Cannot read {path.absolute()}: {error.strerror}.") from None
    values = _parse(text)
    inside_values = "\n".join(value for value in values.values() if "\n" in value)
    for number, line in enumerate(text.split("\n"), 1):
        if not (found := _FIRST_NAME.match(line)) or line.strip("\"'") in inside_values:
            continue
        name, misshapen = found[2].upper(), found[1] or found[3].strip()
        ours = name in names or name.startswith("PIXOO_SECRET_")
        if ours and (misshapen or name not in values):
            raise InvalidSetting(
                f"Line {number} of {path.absolute()} cannot be read. "
                f"Write it as {name}=value, and close any quotes."
            )
    _warn_of_misspellings(path, values, names)
    return values


def _parse(text: str) -> dict[str, str]:
    from dotenv import dotenv_values

    text = _WINDOWS_PATH.sub(lambda path: path[0].replace("\\", "\\\\"), text)
    # It would warn of other programs' lines too.
    logger = logging.getLogger("dotenv.main")
    was_disabled, logger.disabled = logger.disabled, True
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    logger.disabled = was_disabled
    return {key.upper(): _CURLY_QUOTED.sub(r"\1", value or "") for key, value in values.items()}


def _warn_of_misspellings(path: Path, given: Collection[str], names: Collection[str]) -> None:
    for name in given:
        if name in names:
            continue
        # Other programs use names like `MCP_…` too, so only ours are judged loosely.
        cutoff = 0.75 if _OUR_NAME.match(name) else 0.92
        for near in difflib.get_close_matches(name, names, 1, cutoff):
            message = "%s in %s is not a setting, and is ignored. Did you mean %s?"
            logging.getLogger(__name__).warning(message, name, path.absolute(), near)
