"""What the webhook may ask to show, and showing it."""

from typing import Self

from pydantic import Field, field_validator, model_validator

from pixelwright.errors import InvalidArguments, UnknownIcon
from pixelwright.models import CamelRequest, JsonObject
from pixelwright.panel.device import Device, Pushed
from pixelwright.panel.playable import Playable
from pixelwright.pixels.colors import Color
from pixelwright.pixels.size import Size
from pixelwright.progress import ignore_progress
from pixelwright.render.kinds import KINDS
from pixelwright.scene.icons.catalog import find_icon
from pixelwright.scene.themes import THEMES, ThemeName
from pixelwright.schema.repair import parse_arguments
from pixelwright.screens.redraw import open_screen, redraw, seamless
from pixelwright.screens.saved.format import ScreenName
from pixelwright.screens.schedule.playlist import Redrawn
from pixelwright.screens.schedule.requests import Notify, Seconds
from pixelwright.services import Services

MAX_TEXT_CHARACTERS = 500
USUAL_SECONDS = 10
# The fastest that a Pixoo plays smoothly.
_FRAME_MS = 80


class Message(CamelRequest):
    """No field is a path, an address or a template."""

    text: str | None = Field(None, min_length=1, max_length=MAX_TEXT_CHARACTERS)
    icon: str | None = None
    color: Color | None = None
    theme: ThemeName | None = None
    screen: ScreenName | None = None
    seconds: Seconds | None = None
    hold: bool = False
    beep: bool = False
    urgent: bool = False
    panel: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: object) -> object:
        """A caller's template gives null or nothing for a field that it was not given."""
        if not isinstance(given, dict):
            return given
        return {key: value for key, value in given.items() if value not in (None, "")}

    @field_validator("text", mode="before")
    @classmethod
    def _number_as_text(cls, given: object) -> object:
        """A caller's template gives a sensor's reading as a number."""
        return str(given) if type(given) in (int, float) else given

    @field_validator("icon")
    @classmethod
    def _is_built_in(cls, name: str) -> str:
        try:
            find_icon(name)
        except UnknownIcon as error:
            error.hint = "Use one of the listed names."
            raise
        return name

    @model_validator(mode="after")
    def _check_fields(self) -> Self:
        if (self.text is None) == (self.screen is None):
            raise ValueError("give either `text` or `screen`")
        if self.screen and (self.icon or self.color or self.theme):
            raise ValueError("`icon`, `color` and `theme` go with `text`")
        if self.hold and self.seconds is not None:
            raise ValueError("give either `seconds` or `hold: true`")
        return self


async def show_message(message: Message, services: Services) -> Pushed | None:
    """Returns once it shows, or with None at once if it must wait behind another."""
    panel = services.panels.get(message.panel)
    drawn = await (_draw_screen if message.screen else _draw_text)(message, panel, services)
    seconds = message.seconds or max(USUAL_SECONDS, _seconds_of(drawn.playable))
    notify = Notify(
        seconds=None if message.hold else seconds,
        hold=message.hold,
        beep=message.beep,
        urgent=message.urgent,
    )
    summary = (message.screen or message.text or "")[:60]
    return await services.schedulers.of(panel).notify(
        drawn.playable, notify, summary, drawn.brightness, ignore_progress, patience=0
    )


async def _draw_screen(message: Message, panel: Device, services: Services) -> Redrawn:
    screen = await services.store.load(message.screen or "")
    if screen.tool in KINDS and KINDS[screen.tool].request.code_keys:
        raise InvalidArguments(
            f"screen: `{screen.name}` is a game, and the webhook runs no code.",
            hint="Name another screen.",
        )
    return await redraw(*open_screen(screen, services.settings), panel, services)


async def _draw_text(message: Message, panel: Device, services: Services) -> Redrawn:
    """As large as fits; what does not fit even small, scrolls."""
    kind, size = KINDS["pixoo_compose_scene"], await panel.measure()
    for overflow in ("shrink", "marquee"):
        request = parse_arguments(kind.request, _scene(message, size, overflow))
        rendering = await kind.draw(request, size, services, ignore_progress)
        if all(entry.action != "ellipsis" for entry in rendering.fields["layout"]):
            break
    return Redrawn(await seamless(rendering.clip))


def _scene(message: Message, size: Size, overflow: str) -> JsonObject:
    """Without `data`, so that nothing in it is a template."""
    theme, wide = THEMES[message.theme] if message.theme else None, size.width >= 2 * size.height
    ink = {"color": message.color or "white"}
    palette = {"palette": theme.text_palette} if theme and not message.color else {}
    side = min(size.height, 24) if wide else size.height * 3 // 8
    icon = {"type": "icon", "name": message.icon, "w": side, "h": side, **ink, **palette}
    text = {
        "type": "text",
        "text": message.text,
        "style": {"scale": 2 if overflow == "shrink" else 1, **palette},
        "overflow": overflow,
        "align": "center",
        # One line passes across a low display; on a taller one the lines rise.
        "wrap": overflow == "shrink" or size.height >= 48,
        **ink,
    }
    box = {
        "type": "row" if wide else "column",
        "w": size.width,
        "h": size.height,
        "gap": max(1, min(size) // 16),
        "align": "center",
        "justify": "center",
        "children": [icon, text] if message.icon else [text],
    }
    background = {"theme": message.theme or "mono"}
    return {"background": background, "elements": [box], "speed": _FRAME_MS}


def _seconds_of(playable: Playable) -> float:
    return len(playable.clip) * playable.clip.delay_ms / 1000
