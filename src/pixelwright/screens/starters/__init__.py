"""Ten screens to start from, which lay themselves out on any panel."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, get_args

from pixelwright.files import read_json
from pixelwright.models import JsonObject
from pixelwright.screens.starters.samples import SAMPLES

StarterName = Literal[
    "clock",
    "forecast",
    "now-playing",
    "departures",
    "calendar",
    "news",
    "sensors",
    "builds",
    "contributions",
    "gauge",
]
STARTER_NAMES: tuple[StarterName, ...] = get_args(StarterName)


@dataclass(frozen=True)
class StarterScreen:
    name: str
    title: str
    about: str
    # For `pixoo_compose_scene`, with made-up data in place, so that it draws with no network.
    arguments: JsonObject
    # The `data` that makes it real.
    sources: JsonObject


def starter_screens(now: datetime | None = None) -> dict[str, StarterScreen]:
    """By name. The made-up departures, events and days follow `now`."""
    now = now or datetime.now().astimezone()
    screens: dict[str, StarterScreen] = {}
    for name in STARTER_NAMES:
        file = read_json(Path(__file__).parent / "scenes" / f"{name}.json")
        arguments = {"data": file["sources"] | SAMPLES[name](now), **file["scene"]}
        screens[name] = StarterScreen(
            name, file["title"], file["about"], arguments, file["sources"]
        )
    return screens
