"""Colours as requests spell them."""

import math
import re
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator

from pixelwright.errors import InvalidColor, did_you_mean

Rgb = tuple[int, int, int]

BLACK: Rgb = (0, 0, 0)
WHITE: Rgb = (255, 255, 255)

NAMED_COLORS = {
    "black": "000000",
    "white": "ffffff",
    "red": "ff0000",
    "green": "00ff00",
    "lime": "00ff00",
    "blue": "0000ff",
    "yellow": "ffff00",
    "cyan": "00ffff",
    "magenta": "ff00ff",
    "orange": "ffa500",
    "purple": "800080",
    "pink": "ff69b4",
    "gray": "808080",
    "grey": "808080",
    "darkgray": "404040",
    "darkgrey": "404040",
    "lightgray": "c0c0c0",
    "lightgrey": "c0c0c0",
    "brown": "8b4513",
    "teal": "008080",
    "navy": "000080",
    "maroon": "800000",
    "olive": "808000",
    "coral": "ff7f50",
    "salmon": "fa8072",
    "gold": "ffd700",
    "indigo": "4b0082",
    "violet": "ee82ee",
    "turquoise": "40e0d0",
    "claude": "e69646",
    "claude-orange": "e69646",
    "claude-tan": "d2b48c",
}


def round_half_up(value: float) -> int:
    """Python's own `round` goes half to even, which makes motion uneven."""
    return math.floor(value + 0.5)


@lru_cache(maxsize=1024)
def parse_color(text: str) -> Rgb:
    """Read `#RRGGBB` or `#RGB`, with or without the `#`, or a name, in any letter case."""
    folded = text.strip().lower()
    digits = NAMED_COLORS.get(folded, folded.removeprefix("#"))
    if not re.fullmatch(r"[0-9a-f]{3}|[0-9a-f]{6}", digits):
        # Looking for a near name is slow, and a scene can hold thousands of `rgb(…)`.
        near = did_you_mean(text, NAMED_COLORS) if re.fullmatch("[a-z _-]+", folded) else ""
        raise InvalidColor(
            f'"{text[:60]}" is not a colour.{near}',
            hint=f"Use #RRGGBB, #RGB or a name: {', '.join(NAMED_COLORS)}.",
        )
    if len(digits) == 3:
        digits = "".join(digit * 2 for digit in digits)
    red, green, blue = bytes.fromhex(digits)
    return red, green, blue


def to_hex(color: Rgb) -> str:
    return "#" + bytes(color).hex()


def _checked(text: str) -> str:
    parse_color(text)
    return text


# A request's colour: kept as written, and known to parse.
Color = Annotated[str, AfterValidator(_checked)]
