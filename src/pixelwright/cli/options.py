"""Options and argument forms that several commands share."""

import os
import sys
from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from pixelwright.files import decode_text, parse_json, read_json

_STDIN = "Standard input"
JsonFlag = Annotated[bool, Parameter(name="--json", help="Print the result as JSON.")]
# An argument that may be `-`, for standard input.
Dashable = Annotated[str, Parameter(allow_leading_hyphen=True)]


def absolute(path: str | Path) -> str:
    """A path as typed, relative or with `~`, in the absolute form that tools take."""
    return os.path.abspath(os.path.expanduser(path))


def json_argument(given: str, name: str) -> Any:
    """JSON typed in place, a file that holds it, or `-` for standard input."""
    if given == "-":
        return parse_json(decode_text(sys.stdin.buffer.read(), _STDIN), _STDIN)
    if given.lstrip().startswith(("{", "[")):
        return parse_json(given, name)
    return read_json(Path(absolute(given)))


def without_unset(arguments: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in arguments.items() if value is not None}
