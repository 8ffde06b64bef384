"""Named colour ramps, and the themes that pair one with a background."""

from dataclasses import dataclass
from typing import Literal

PaletteName = Literal["ember", "ice", "neon", "fire", "lavender", "claude", "mono"]
ThemeName = Literal["midnight", "ember", "claude", "ice", "neon", "forest", "mono"]

_Rgb = tuple[int, int, int]


@dataclass(frozen=True)
class Palette:
    """A ramp from `start`, at the top or left, to `end`."""

    start: _Rgb
    end: _Rgb


@dataclass(frozen=True)
class Theme:
    """A background that fades from `top` to `bottom`, and how text looks best on it."""

    top: _Rgb
    bottom: _Rgb
    text_palette: PaletteName
    # Never drawn: a colour to offer for bars and borders.
    accent: _Rgb
    shadow: bool


def _rgb(value: int) -> _Rgb:
    return value >> 16, value >> 8 & 0xFF, value & 0xFF


PALETTES: dict[PaletteName, Palette] = {
    "ember": Palette(_rgb(0xFFD700), _rgb(0xCC3300)),
    "ice": Palette(_rgb(0xFFFFFF), _rgb(0x2266CC)),
    "neon": Palette(_rgb(0x00FF88), _rgb(0x0044FF)),
    "fire": Palette(_rgb(0xFFEE00), _rgb(0xCC0000)),
    "lavender": Palette(_rgb(0xFFFFFF), _rgb(0x8866CC)),
    "claude": Palette(_rgb(0xFF9955), _rgb(0xCC5522)),
    "mono": Palette(_rgb(0xFFFFFF), _rgb(0xFFFFFF)),
}

THEMES: dict[ThemeName, Theme] = {
    "midnight": Theme(_rgb(0x0A0A1E), _rgb(0x000000), "lavender", _rgb(0x6644CC), shadow=True),
    "ember": Theme(_rgb(0x1A0800), _rgb(0x000000), "ember", _rgb(0xFF6600), shadow=True),
    "claude": Theme(_rgb(0x1A0D00), _rgb(0x000000), "claude", _rgb(0xFF9955), shadow=True),
    "ice": Theme(_rgb(0x001030), _rgb(0x000820), "ice", _rgb(0x4488FF), shadow=True),
    "neon": Theme(_rgb(0x001810), _rgb(0x000000), "neon", _rgb(0x00FF88), shadow=True),
    "forest": Theme(_rgb(0x001800), _rgb(0x000800), "neon", _rgb(0x44CC44), shadow=False),
    "mono": Theme(_rgb(0x000000), _rgb(0x000000), "mono", _rgb(0xFFFFFF), shadow=False),
}
