"""Named colour ramps, and the themes that pair one with a background."""

from dataclasses import dataclass
from typing import Literal

from pixelwright.pixels.colors import Rgb
from pixelwright.pixels.colors import parse_color as _rgb
from pixelwright.scene.background import Fill

PaletteName = Literal["ember", "ice", "neon", "fire", "lavender", "claude", "mono"]
ThemeName = Literal["midnight", "ember", "claude", "ice", "neon", "forest", "mono"]


@dataclass(frozen=True)
class Theme:
    """A background that fades from `top` to `bottom`, and how text looks best on it."""

    top: Rgb
    bottom: Rgb
    text_palette: PaletteName
    # Never drawn: a colour to offer for bars and borders.
    accent: Rgb
    shadow: bool


PALETTES: dict[PaletteName, Fill] = {
    "ember": Fill.between("ffd700", "cc3300"),
    "ice": Fill.between("ffffff", "2266cc"),
    "neon": Fill.between("00ff88", "0044ff"),
    "fire": Fill.between("ffee00", "cc0000"),
    "lavender": Fill.between("ffffff", "8866cc"),
    "claude": Fill.between("ff9955", "cc5522"),
    "mono": Fill.between("ffffff", "ffffff"),
}

THEMES: dict[ThemeName, Theme] = {
    "midnight": Theme(_rgb("0a0a1e"), _rgb("000000"), "lavender", _rgb("6644cc"), shadow=True),
    "ember": Theme(_rgb("1a0800"), _rgb("000000"), "ember", _rgb("ff6600"), shadow=True),
    "claude": Theme(_rgb("1a0d00"), _rgb("000000"), "claude", _rgb("ff9955"), shadow=True),
    "ice": Theme(_rgb("001030"), _rgb("000820"), "ice", _rgb("4488ff"), shadow=True),
    "neon": Theme(_rgb("001810"), _rgb("000000"), "neon", _rgb("00ff88"), shadow=True),
    "forest": Theme(_rgb("001800"), _rgb("000800"), "neon", _rgb("44cc44"), shadow=False),
    "mono": Theme(_rgb("000000"), _rgb("000000"), "mono", _rgb("ffffff"), shadow=False),
}
