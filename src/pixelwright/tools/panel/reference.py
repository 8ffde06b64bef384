"""The `pixoo://reference` resources: themes, icons and the design guide."""

from collections.abc import Mapping
from importlib.resources import files

from pixelwright.models import JsonObject
from pixelwright.pixels.colors import to_hex
from pixelwright.scene.icons.catalog import CATEGORIES, VIEW_BOX, all_icons, names_by_category
from pixelwright.scene.themes import PALETTES, THEMES, Theme
from pixelwright.tools.declaration import Call, Resource
from pixelwright.wording import compact_json

_GUIDE_PAGES = (
    "text",
    "scene",
    "elements",
    "dashboard",
    "animation",
    "pixel-art",
    "html",
    "troubleshooting",
)


def read_guide(*pages: str) -> str:
    """These pages of the design guide, as one piece of Markdown."""
    folder = files(__package__) / "guides"
    return "\n".join((folder / f"{page}.md").read_text(encoding="utf-8") for page in pages).strip()


def _background(theme: Theme) -> JsonObject:
    if theme.top == theme.bottom:
        return {"type": "solid", "color": to_hex(theme.top)}
    return {"type": "gradient-v", "from": to_hex(theme.top), "to": to_hex(theme.bottom)}


async def _themes(values: Mapping[str, str], call: Call) -> str:
    themes = [
        {
            "name": name,
            "background": _background(theme),
            "textPalette": theme.text_palette,
            "accent": to_hex(theme.accent),
            "shadow": theme.shadow,
        }
        for name, theme in THEMES.items()
    ]
    palettes = [
        {"name": name, "from": to_hex(palette.start), "to": to_hex(palette.end)}
        for name, palette in PALETTES.items()
    ]
    names = {"themeNames": list(THEMES), "paletteNames": list(PALETTES)}
    return compact_json({"themes": themes, "palettes": palettes, **names})


async def _icons(values: Mapping[str, str], call: Call) -> str:
    icons = [
        {"name": icon.name, "category": icon.category, "viewBox": VIEW_BOX}
        for icon in all_icons().values()
    ]
    return compact_json(
        {"categories": CATEGORIES, "byCategory": names_by_category(), "icons": icons}
    )


async def _design_guide(values: Mapping[str, str], call: Call) -> str:
    return f"# Designing for an LED panel\n\n{read_guide(*_GUIDE_PAGES)}\n"


REFERENCE = (
    Resource(
        uri="pixoo://reference/themes",
        name="themes",
        description="Each theme's background, text palette and accent, and each palette's ramp.",
        read=_themes,
    ),
    Resource(
        uri="pixoo://reference/icons",
        name="icons",
        description="The built-in icons, by category.",
        read=_icons,
    ),
    Resource(
        uri="pixoo://reference/design-guide",
        name="design-guide",
        description="How to design for the panel, with every scene element's fields.",
        read=_design_guide,
        mime_type="text/markdown",
    ),
)
