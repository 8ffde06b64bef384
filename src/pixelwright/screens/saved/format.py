"""Saved screens: their names, and the format in which they are stored."""

import json
import re
import unicodedata
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator

from pixelwright.errors import InvalidArguments, InvalidScreen
from pixelwright.files import decode_text, parse_json
from pixelwright.models import JsonObject

FORMAT = 1
MAX_NAME_LENGTH = 60
# These say where a picture goes, not what it is.
_DELIVERY_KEY = re.compile(r"push|panel|output|notify|save[-_]?as", re.I)
_WINDOWS_DEVICE = re.compile(r"(con|prn|aux|nul|com\d|lpt\d) *(\.|$)")


def screen_name(given: str) -> str:
    """The one spelling of a name, which is also safe as a file's name on every system."""
    name = unicodedata.normalize("NFC", given.strip().lower())
    allowed = all(unicodedata.category(c)[0] in "LMN" or c in " ._-" for c in name)
    if not (allowed and name[:1].isalnum() and len(name) <= MAX_NAME_LENGTH):
        raise InvalidArguments(
            f"{given[:80]!r} cannot name a screen.",
            hint=f"Use up to {MAX_NAME_LENGTH} letters, digits, spaces, `.`, `_` or `-`, "
            "starting with a letter or digit.",
        )
    if _WINDOWS_DEVICE.match(name):
        raise InvalidArguments(f"Windows reserves the name {given!r}.", hint="Choose another name.")
    return name


ScreenName = Annotated[str, AfterValidator(screen_name)]


def without_delivery(arguments: JsonObject) -> JsonObject:
    return {key: value for key, value in arguments.items() if not _DELIVERY_KEY.fullmatch(key)}


@dataclass(frozen=True)
class SavedScreen:
    """A render tool's request, with its templates unexpanded."""

    name: str
    tool: str
    arguments: JsonObject

    def encode(self) -> bytes:
        document = {"format": FORMAT, "tool": self.tool, "arguments": self.arguments}
        return json.dumps(document, ensure_ascii=False, indent=2).encode() + b"\n"

    @classmethod
    def decode(cls, name: str, data: bytes) -> "SavedScreen":
        subject = f"The saved screen `{name}`"
        try:
            document = parse_json(decode_text(data, subject), subject)
        except InvalidArguments as error:
            raise InvalidScreen(error.message) from None
        fields = document if isinstance(document, dict) else {}
        version, tool, arguments = (fields.get(key) for key in ("format", "tool", "arguments"))
        if type(version) is int and version > FORMAT:
            raise InvalidScreen(
                f"{subject} has format {version}; this Pixelwright reads format {FORMAT}.",
                hint="Upgrade Pixelwright, or save the screen again.",
            )
        if version != FORMAT or not isinstance(tool, str) or not isinstance(arguments, dict):
            raise InvalidScreen(
                f'{subject} should be {{"format": {FORMAT}, "tool": "…", "arguments": {{…}}}}.'
            )
        return cls(name, tool, arguments)
