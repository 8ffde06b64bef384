"""Reading a `.env` file, which other programs may share."""

import difflib
import io
import logging
import os
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pixelwright.errors import InvalidSetting
from pixelwright.files import decode_text

_OUR_NAME = re.compile(r"(PIXOO|PIXELWRIGHT)_(?!SECRET_|TEST_)")
# The first name on a line, with what another shell would put before it and what follows it.
_FIRST_NAME = re.compile(r"\s*(?:export\s+|(set\s+|\$env:))?(\w+)\s*([^=#]?)", re.IGNORECASE)
# In double quotes, the `\n` of `C:\new` would be a line break.
_WINDOWS_PATH = re.compile(r'=\s*"[A-Za-z]:\\[^\\"][^"\n]*"')
_CURLY_QUOTED = re.compile(r"\A[“‘„](.*)[”’“]\Z")
_SINGLE_QUOTED = re.compile(r"^[ \t]*(?:export[ \t]+)?(\w+)[ \t]*=[ \t]*'", re.MULTILINE)
_REFERENCE = re.compile(r"\$\{(?P<braced>\w+)(?::?-(?P<default>[^}]*))?\}|\$(?P<bare>\w+)")
_SECRET_NAME = re.compile(r"SECRET|_KEY$|_TOKEN$")
_MAX_VALUE_LENGTH = 2**16


@dataclass(frozen=True)
class EnvFile:
    values: dict[str, str] = field(default_factory=dict)
    # For each variable that the file may be setting in a way that cannot be read, why.
    problems: dict[str, str] = field(default_factory=dict)


def read_env_file(chosen: str | None, names: Collection[str], outer: Mapping[str, str]) -> EnvFile:
    """`chosen` is PIXELWRIGHT_ENV_FILE; `outer` holds the variables that win over the file's."""
    if chosen and chosen.lower() == "none":
        return EnvFile()
    path = Path(os.path.expanduser(chosen or ".env"))
    try:
        path = path.absolute()
        # A virtual environment is often a folder of this name.
        if not chosen and not path.is_file():
            return EnvFile()
        text = decode_text(path.read_bytes())
    except (OSError, ValueError) as error:
        why = error.strerror if isinstance(error, OSError) else "this system cannot name that path"
        problem = f"Cannot read {path}: {why}"
        if chosen:
            raise InvalidSetting(
                f"PIXELWRIGHT_ENV_FILE: {problem}.", hint="Name a file that can be read, or `none`."
            ) from None
        logging.getLogger(__name__).warning("%s, so its settings are ignored.", problem)
        problem += ", which may set it (PIXELWRIGHT_ENV_FILE=none skips the file)"
        guarded = ("MCP_AUTH_MODE", "STORAGE_PROVIDER_TYPE")
        return EnvFile(problems={name: f"{name}: {problem}" for name in guarded})
    values = _parse(text)
    _warn_of_misspellings(path, values, names)
    literal = {name.upper() for name in _SINGLE_QUOTED.findall(text)}
    return EnvFile(_expand(values, literal, outer), _unreadable_lines(path, text, values, names))


def _parse(text: str) -> dict[str, str]:
    from dotenv import dotenv_values

    text = _WINDOWS_PATH.sub(lambda path: path[0].replace("\\", "\\\\"), text)
    # It would warn of other programs' lines too.
    logger = logging.getLogger("dotenv.main")
    was_disabled, logger.disabled = logger.disabled, True
    values = dotenv_values(stream=io.StringIO(text), interpolate=False)
    logger.disabled = was_disabled
    return {key.upper(): _CURLY_QUOTED.sub(r"\1", value or "") for key, value in values.items()}


def _expand(values: dict[str, str], literal: set[str], outer: Mapping[str, str]) -> dict[str, str]:
    """Not by dotenv, which drops an unset variable and so makes `/logs` of `${BASE}/logs`."""
    expanded: dict[str, str] = {}

    def value_of(reference: re.Match[str]) -> str:
        variable, default = reference["braced"] or reference["bare"], reference["default"]
        if reference["bare"] and _SECRET_NAME.search(name):
            return reference[0]
        found = outer.get(variable) or expanded.get(variable.upper())
        return found or (reference[0] if default is None else default)

    for name, value in values.items():
        # Screens that were saved under the name as it is written must stay in reach.
        in_use = name == "STORAGE_FILESYSTEM_PATH" and os.path.isdir(f"{value}/screens")
        whole = value if name in literal or in_use else _REFERENCE.sub(value_of, value)
        # Lines that each repeat the one before would grow without end.
        expanded[name] = whole if len(whole) <= _MAX_VALUE_LENGTH else value
    return expanded


def _unreadable_lines(
    path: Path, text: str, values: dict[str, str], names: Collection[str]
) -> dict[str, str]:
    problems = {}
    inside_values = "\n".join(value for value in values.values() if "\n" in value)
    for number, line in enumerate(text.split("\n"), 1):
        if not (found := _FIRST_NAME.match(line)) or line.strip("\"'") in inside_values:
            continue
        name, misshapen = found[2].upper(), found[1] or found[3].strip()
        ours = name in names or name.startswith("PIXOO_SECRET_")
        if ours and (misshapen or name not in values):
            problems[name] = (
                f"Line {number} of {path} cannot be read. "
                f"Write it as {name}=value, and close any quotes"
            )
    return problems


def _warn_of_misspellings(path: Path, given: Collection[str], names: Collection[str]) -> None:
    for name in given:
        if name in names:
            continue
        # Other programs use names like `MCP_…` too, so only ours are judged loosely.
        cutoff = 0.75 if _OUR_NAME.match(name) else 0.92
        for near in difflib.get_close_matches(name, names, 1, cutoff):
            message = "%s in %s is not a setting, and is ignored. Did you mean %s?"
            logging.getLogger(__name__).warning(message, name, path, near)
