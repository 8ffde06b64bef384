"""A few lines of text, fitted, styled and perhaps moving."""

import asyncio
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import Field, field_validator

from pixelwright.models import CamelRequest
from pixelwright.pixels.clip import Clip
from pixelwright.pixels.size import Size
from pixelwright.progress import Progress
from pixelwright.render.kind import Kind, Rendering, RenderRequest, RenderServices
from pixelwright.render.layout_table import layout_table
from pixelwright.scene.anchors import Box, X, Y
from pixelwright.scene.background import BackgroundColor, Fill, LinearGradient, flat_fill
from pixelwright.scene.layout import Action, LayoutBox, LayoutEntry
from pixelwright.scene.text.fonts import FontName
from pixelwright.scene.text.notices import missing_characters
from pixelwright.scene.text.style import MAX_CHARACTERS, Text, TextStyle
from pixelwright.scene.themes import THEMES, ThemeName
from pixelwright.wording import counted

if TYPE_CHECKING:
    from pixelwright.scene.text.sign import Scroll

_MOST_FRAMES = 800
# At scale 1, a jump of more than a letter and a half, or twenty letters a second, is a blur.
_READABLE_STEP = 8
_READABLE_LEDS_A_SECOND = 120
# A still with fewer characters is drawn in less time than a thread takes to start on it.
_QUICK_CHARACTERS = 200


class Position(CamelRequest):
    x: X = "center"
    y: Y = "center"


class GradientBackground(CamelRequest):
    gradient: LinearGradient


class TextRequest(RenderRequest):
    text: Text | Annotated[list[Text], Field(max_length=MAX_CHARACTERS)] = Field(
        description="One string or a list of lines. A newline breaks a line."
    )
    theme: ThemeName | None = Field(None, description="Background, text palette and shadow.")
    background: BackgroundColor | GradientBackground | None = Field(
        None, description="Colour (#RRGGBB or a name) or gradient; beats the theme's."
    )
    style: TextStyle | None = None
    font: FontName | None = Field(
        None,
        description="standard 5x7, compact 3x5, numerals 11x18 (only 0-9 :.-+/%°? and space). "
        "Unset: standard, or compact if a lone line only fits in that.",
    )
    position: Position | None = Field(None, description="Top left LED or anchor; default center.")
    align: Literal["left", "center", "right"] | None = Field(
        None, description="Lines within the widest."
    )
    wrap: bool = Field(False, description="Break at words to fit the panel.")
    effect: Literal["none", "auto", "scroll", "float", "pulse"] = Field(
        "none", description="auto scrolls only if a line is too wide."
    )
    max_frames: int = Field(
        40, ge=1, le=_MOST_FRAMES, description="1-800, default 40. More make a long scroll slower."
    )
    speed: int = Field(150, ge=10, le=2000, description="ms a frame, 10-2000, default 150.")
    brightness: int | None = Field(None, ge=0, le=100, description="0-100, set before the push.")

    @field_validator("text")
    @classmethod
    def _within_the_limit(cls, text: str | list[str]) -> str | list[str]:
        if isinstance(text, list) and sum(map(len, text)) > MAX_CHARACTERS:
            raise ValueError(f"give at most {MAX_CHARACTERS} characters in all")
        return text

    @property
    def texts(self) -> list[str]:
        return [self.text] if isinstance(self.text, str) else self.text

    @property
    def fill(self) -> Fill:
        if isinstance(self.background, GradientBackground):
            return self.background.gradient.fill
        if self.theme and not self.background:
            return Fill(THEMES[self.theme].top, THEMES[self.theme].bottom)
        return flat_fill(self.background or "")


async def _draw(
    request: TextRequest, size: Size, services: RenderServices, progress: Progress
) -> Rendering:
    characters = sum(len(text) + 1 for text in request.texts)
    if request.effect == "none" and characters < _QUICK_CHARACTERS:
        return draw_text(request, size)
    return await asyncio.to_thread(draw_text, request, size)


def draw_text(request: TextRequest, size: Size) -> Rendering:
    from pixelwright.scene.text.sign import LOOP_FRAMES, Scroll, Sign, letter, place_lines

    style, at = request.style or TextStyle(), request.position or Position()
    block, font = letter(request.texts, request.font, style.scale, size, wrap=request.wrap)
    boxes = place_lines(block, at.x, at.y, request.align, size)
    look = style.look(theme=THEMES[request.theme] if request.theme else None)
    sign = Sign(block.lines, boxes, look, request.fill, size)

    notices = [missing_characters({k: line.missing for k, line in enumerate(block.lines)})]
    action: Action = "none" if font == (request.font or "standard") else "shrunk-to-compact"
    effect = request.effect if block.width else "none"
    if effect == "scroll" or (effect == "auto" and block.width > size.width):
        scroll = Scroll.within(request.max_frames, block.width + size.width)
        frames, action = sign.scrolling(scroll), "scrolling"
        notices.append(_haste_notice(scroll, request.speed, style.scale, size))
    elif effect == "float" or effect == "pulse":
        frames = sign.looping(effect, min(LOOP_FRAMES, request.max_frames))
    else:
        frames = sign.still()

    layout = [
        LayoutEntry(
            element=index,
            type="text",
            box=LayoutBox.of(box),
            fits=box.fits(size),
            action=action,
            font=font,
            scale=style.scale,
        )
        for index, box in enumerate(boxes)
    ]
    return Rendering(
        Clip(frames, request.speed),
        _summary(boxes, font, action, size),
        fields={"layout": layout},
        notices=[notice for notice in notices if notice],
        details=layout_table(layout),
        brightness=request.brightness,
    )


def _haste_notice(scroll: "Scroll", speed: int, scale: int, size: Size) -> str | None:
    readable_step = min(_READABLE_STEP * scale, size.width // 4)
    per_second = scroll.step * 1000 // speed
    if scroll.step <= readable_step and per_second <= _READABLE_LEDS_A_SECOND * scale:
        return None
    gentle = scroll.within(_MOST_FRAMES, scroll.distance)
    if gentle.step > readable_step:
        remedy = f"Shorten the text: even `maxFrames` {_MOST_FRAMES} is too few for it."
    elif gentle.step < scroll.step:
        remedy = f"Set `maxFrames` to {gentle.frames}, or shorten the text."
    else:
        remedy = "Raise `speed`, the ms a frame; more `maxFrames` would not slow it."
    return (
        f"The scroll is too fast to read: {scroll.step} LEDs a frame, {per_second} a second. "
        f"{remedy}"
    )


def _summary(boxes: list[Box], font: FontName, action: Action, size: Size) -> str:
    if not boxes:
        return "Drew the background only."
    lines = counted(len(boxes), "line")
    drew = f"{'Scrolled' if action == 'scrolling' else 'Drew'} {lines} in the {font} font"
    if action == "shrunk-to-compact":
        drew += ", since standard was too wide"
    if action == "scrolling":
        boxes = [Box(0, box.y, 0, box.h) for box in boxes]
    if all(box.fits(size) for box in boxes):
        return f"{drew}."
    if any(box.w > size.width for box in boxes):
        remedy = 'try wrap: true or effect: "auto"'
    elif boxes[-1].y + boxes[-1].h - boxes[0].y > size.height:
        remedy = "try fewer lines, or a smaller font or scale"
    else:
        remedy = "change position"
    return f"{drew}, but the {size} panel cuts it off: {remedy}."


TEXT = Kind("pixoo_display_text", TextRequest, _draw)
