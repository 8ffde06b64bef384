"""Telling a screen that still shows a starter's made-up data, and giving it the real sources."""

from pixelwright.models import JsonObject
from pixelwright.render.scene import SCENE
from pixelwright.screens.saved.format import SavedScreen
from pixelwright.screens.starters import StarterScreen, starter_screens


def sampled_starter(screen: SavedScreen) -> StarterScreen | None:
    """The starter that it was saved from, while any of that one's samples is in it."""
    for starter in starter_screens().values() if screen.tool == SCENE.name else ():
        same = screen.arguments.get("elements") == starter.arguments["elements"]
        if (same or screen.name.startswith(starter.name)) and _real_sources(screen, starter):
            return starter
    return None


def with_real_sources(screen: SavedScreen, starter: StarterScreen) -> JsonObject:
    """Its arguments. Only the samples change."""
    if not (real := _real_sources(screen, starter)):
        return screen.arguments
    return screen.arguments | {"data": screen.arguments["data"] | real}


def _real_sources(screen: SavedScreen, starter: StarterScreen) -> JsonObject:
    data = screen.arguments.get("data")
    return {
        name: source
        for name, source in starter.sources.items()
        if isinstance(data, dict) and _is_in_place(data.get(name)) and not _is_in_place(source)
    }


def _is_in_place(source: object) -> bool:
    return isinstance(source, dict) and "value" in source
