"""The built-in icons.

Each file in `drawings/` is a category. A block's heading is the icon's name, then the emoji that
it stands for; below are its drawings for 16, 12 and 8 pixels, cropped to their ink.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from pixelwright.errors import UnknownIcon, did_you_mean
from pixelwright.scene.grids import Grid, read_blocks

CATEGORIES = ("weather", "arrows", "status", "media", "home", "work", "play")
SIZES = (16, 12, 8)
VIEW_BOX = "0 0 16 16"


@dataclass(frozen=True, eq=False)
class Icon:
    name: str
    category: str
    emoji: str
    drawings: Mapping[int, Grid]


@cache
def all_icons() -> Mapping[str, Icon]:
    return {
        name: Icon(name, category, "".join(emoji), dict(zip(SIZES, grids, strict=True)))
        for category in CATEGORIES
        for (name, *emoji), grids in read_blocks(__package__, f"drawings/{category}.txt")
    }


@cache
def emoji_icons() -> Mapping[str, Icon]:
    return {emoji: icon for icon in all_icons().values() for emoji in icon.emoji}


def names_by_category() -> dict[str, list[str]]:
    icons = all_icons().values()
    return {group: [icon.name for icon in icons if icon.category == group] for group in CATEGORIES}


def find_icon(name: str) -> Icon:
    icons = all_icons()
    if name not in icons:
        raise UnknownIcon(
            f'"{name[:60]}" is not an icon.{did_you_mean(name, icons)} Icons: {", ".join(icons)}.'
        )
    return icons[name]
