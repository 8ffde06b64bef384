"""Colours as requests spell them."""

import math
import re
from functools import lru_cache
from typing import Annotated, Any

from pydantic import AfterValidator, BeforeValidator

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
_LONGEST_COLOR = 100
_CHANNELS = re.compile(r"rgba?\((.*)\)|\[(.*)\]", re.DOTALL)
_AMOUNT = re.compile(r"([0-9]+(?:\.[0-9]*)?|\.[0-9]+)(%?)")


def round_half_up(value: float) -> int:
    """Python's own `round` goes half to even, which makes motion uneven."""
    return math.floor(value + 0.5)


def parse_color(text: str) -> Rgb:
    """Read `#RRGGBB` or `#RGB` (the `#` is optional), `rgb(…)`, `[r, g, b]` or a name."""
    # Cut short, so that the cache keeps no long text alive. No colour is that long.
    return _parse(text.strip()[:_LONGEST_COLOR])


@lru_cache(maxsize=1024)
def _parse(text: str) -> Rgb:
    folded = text.lower()
    if channels := _CHANNELS.fullmatch(folded):
        return _read_channels(channels[1] or channels[2] or "", text)
    digits = NAMED_COLORS.get(folded, folded.removeprefix("#"))
    if not re.fullmatch(r"[0-9a-f]{3}|[0-9a-f]{6}", digits):
        # Looking for a near name is slow, and one scene can ask thousands of times.
        near = did_you_mean(text, NAMED_COLORS) if re.fullmatch("[a-z _-]+", folded) else ""
        raise InvalidColor(
            f'"{text[:60]}" is not a colour.{near}',
            hint=f"Use #RRGGBB, #RGB, rgb(…), [r, g, b] or a name: {', '.join(NAMED_COLORS)}.",
        )
    if len(digits) == 3:
        digits = "".join(digit * 2 for digit in digits)
    red, green, blue = bytes.fromhex(digits)
    return red, green, blue


def _read_channels(listed: str, text: str) -> Rgb:
    amounts = [_AMOUNT.fullmatch(part) for part in re.split(r"\s*[,/]\s*|\s+", listed.strip())]
    levels = [
        float(amount[1]) * 255 / (100 if amount[2] else 1 if index == 3 else 255)
        for index, amount in enumerate(amounts)
        if amount
    ]
    # A fourth number is the opacity, which only an element has.
    opaque = len(levels) == 3 or (levels[3:] == [255] and not text.startswith("["))
    if len(levels) != len(amounts) or not opaque or max(levels) > 255:
        raise InvalidColor(
            f'"{text[:60]}" is not a colour.',
            hint="Give red, green and blue, each 0-255. To fade an element, use its `opacity`.",
        )
    red, green, blue = map(round_half_up, levels[:3])
    return red, green, blue


def to_hex(color: Rgb) -> str:
    return "#" + bytes(color).hex()


def _list_as_text(given: Any) -> Any:
    if isinstance(given, list | tuple):
        return f"[{', '.join(map(str, given[:5]))}]"
    return given


def _checked(text: str) -> str:
    parse_color(text)
    return text


# Advertised as text alone: a second form at every colour would not fit in a scene's schema.
ColorText = Annotated[str, BeforeValidator(_list_as_text)]
# A request's colour: kept as written, and known to parse.
Color = Annotated[ColorText, AfterValidator(_checked)]
