"""A few lines of text, fitted, styled and perhaps moving."""

import asyncio
import os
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
from pixelwright.scene.text.characters import needs_shaping
from pixelwright.scene.text.fonts import FontName, load_font
from pixelwright.scene.text.layout import TextBlock
from pixelwright.scene.text.notices import missing_characters
from pixelwright.scene.text.pace import readable_step, too_fast
from pixelwright.scene.text.style import MAX_CHARACTERS, FontPath, FontSize, Text, TextStyle
from pixelwright.scene.themes import THEMES, ThemeName
from pixelwright.wording import counted, escape_markdown

if TYPE_CHECKING:
    from pixelwright.scene.text.font_file import FontFile
    from pixelwright.scene.text.sign import Rise, Scroll

_MOST_FRAMES = 800
# A still with fewer characters is drawn in less time than a thread takes to start on it.
_QUICK_CHARACTERS = 200

_Effect = Literal["none", "scroll", "rise", "float", "pulse"]


class Position(CamelRequest):
    x: X = "center"
    y: Y = "center"


class GradientBackground(CamelRequest):
    gradient: LinearGradient


class TextRequest(RenderRequest):
    text: Text | Annotated[list[Text], Field(max_length=MAX_CHARACTERS)] = Field(
        description="A string or a list of lines; newlines break too."
    )
    theme: ThemeName | None = Field(None, description="Background, palette, shadow.")
    background: BackgroundColor | GradientBackground | None = Field(
        None, description="Colour (#RRGGBB or a name) or gradient; beats the theme's."
    )
    style: TextStyle | None = None
    font: FontName | None = Field(
        None,
        description="standard 5x7, small 5 tall, compact 3x5, numerals 11x18 (only 0-9 :.-+/%°?). "
        "Unset: standard, or compact if a lone line needs it.",
    )
    font_file: FontPath | None = Field(None, description="BDF, TTF or OTF path.")
    font_size: FontSize | None = None
    position: Position | None = Field(None, description="Top left LED or anchor; default center.")
    align: Literal["left", "center", "right"] | None = Field(
        None, description="Within the widest line."
    )
    wrap: bool = Field(False, description="Break at words to fit.")
    effect: Literal["none", "auto", "scroll", "float", "pulse"] = Field(
        "none", description="auto scrolls only what is too wide or tall."
    )
    max_frames: int = Field(
        40, ge=1, le=_MOST_FRAMES, description="1-800, default 40. More slow a scroll."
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
    if request.font_file:
        from pixelwright.render.font_files import read_font

        file = await read_font(request.font_file, request.font_size, services.settings, "fontFile")
        return await asyncio.to_thread(draw_text, request, size, file)
    characters = sum(len(text) + 1 for text in request.texts)
    quick = characters < _QUICK_CHARACTERS and not any(map(needs_shaping, request.texts))
    if request.effect == "none" and quick:
        return draw_text(request, size)
    return await asyncio.to_thread(draw_text, request, size)


def draw_text(request: TextRequest, size: Size, file: "FontFile | None" = None) -> Rendering:
    from pixelwright.scene.text.sign import LOOP_FRAMES, Rise, Scroll, Sign, letter, place_lines

    style, at = request.style or TextStyle(), request.position or Position()
    may_scroll = request.effect in ("auto", "scroll")
    asked = load_font(request.font or "standard").behind(file) if file else request.font
    block, shrunk = letter(
        request.texts, asked, style.scale, size, wrap=request.wrap, may_scroll=may_scroll
    )
    font: str = "compact" if shrunk else request.font or "standard"
    if request.font_file:
        font = os.path.basename(request.font_file)
    effect = _effect(request, block, size)
    boxes = place_lines(block, at.x, "top" if effect == "rise" else at.y, request.align, size)
    look = style.look(theme=THEMES[request.theme] if request.theme else None)
    sign = Sign(block.lines, boxes, look, request.fill, size)

    notices = [missing_characters({k: line.missing for k, line in enumerate(block.lines)})]
    if request.font_size and not file:
        notices.append("`fontSize` sizes only a `fontFile`. Built-in fonts take `style.scale`.")
    action: Action = "shrunk-to-compact" if shrunk else "none"
    if effect == "scroll":
        scroll = Scroll.within(request.max_frames, block.width + size.width)
        frames, action = sign.scrolling(scroll, rtl=block.rtl), "scrolling"
        gentle = Scroll.within(_MOST_FRAMES, scroll.distance)
        notices.append(_pace_notice(scroll, gentle, block.width, request, size.width))
    elif effect == "rise":
        rise = Rise.within(request.max_frames, block.height - size.height, request.speed)
        frames, action = sign.rising(rise), "scrolling"
        slowest = Rise.within(_MOST_FRAMES, rise.distance, request.speed)
        notices.append(
            _pace_notice(rise, slowest, rise.distance, request, size.height, upward=True)
        )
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
        _summary(boxes, font, shrunk, effect, size),
        fields={"layout": layout},
        notices=[notice for notice in notices if notice],
        details=layout_table(layout),
        brightness=request.brightness,
    )


def _effect(request: TextRequest, block: TextBlock, size: Size) -> _Effect:
    if not block.width:
        return "none"
    if request.effect != "auto":
        return request.effect
    if block.width > size.width:
        return "scroll"
    return "rise" if block.height > size.height and len(block.lines) > 1 else "none"


def _pace_notice(
    scroll: "Scroll | Rise",
    slowest: "Scroll | Rise",
    end: int,
    request: TextRequest,
    room: int,
    *,
    upward: bool = False,
) -> str | None:
    """`slowest` is the scroll with the most frames, and `end` the offset that shows its end."""
    scale = request.style.scale if request.style else 1
    if scroll.offsets[-1] < end:
        fault = f"never reaches the end of the text in {counted(scroll.frames, 'frame')}"
    elif too_fast(scroll.step, request.speed, scale, room, upward=upward):
        per_second = scroll.step * 1000 // request.speed
        fault = f"is too fast to read: {counted(scroll.step, 'LED')} a frame, {per_second} a second"
    else:
        return None
    remedies = []
    if slowest.step > readable_step(scale, room):
        remedies.append(f"Shorten the text: even `maxFrames` {_MOST_FRAMES} is too few for it.")
    elif slowest.step < scroll.step or slowest.frames > scroll.frames == 1:
        remedies.append(f"Set `maxFrames` to {slowest.frames}, or shorten the text.")
        if too_fast(slowest.step, request.speed, scale, room, upward=upward):
            remedies.append("Raise `speed`, the ms a frame, too.")
    else:
        remedies.append("Raise `speed`, the ms a frame; more `maxFrames` would not slow it.")
    return f"The scroll {fault}. {' '.join(remedies)}"


def _summary(boxes: list[Box], font: str, shrunk: bool, effect: _Effect, size: Size) -> str:
    if not boxes:
        return "Drew the background only."
    lines = counted(len(boxes), "line")
    did = {"scroll": f"Scrolled {lines}", "rise": f"Scrolled {lines} upward"}
    drew = f"{did.get(effect, f'Drew {lines}')} in the {escape_markdown(font)} font"
    if shrunk and effect != "scroll":
        drew += ", since standard was too wide"
    if effect == "scroll":
        boxes = [Box(0, box.y, 0, box.h) for box in boxes]
    elif effect == "rise":
        boxes = [Box(box.x, 0, box.w, 0) for box in boxes]
    if all(box.fits(size) for box in boxes):
        return f"{drew}."
    if any(box.w > size.width for box in boxes):
        remedy = 'try wrap: true or effect: "auto"'
    elif boxes[-1].y + boxes[-1].h - boxes[0].y > size.height:
        remedy = "try fewer lines, or a smaller font or scale"
        if effect != "scroll" and len(boxes) > 1:
            remedy += ', or effect: "auto"'
    else:
        remedy = "change position"
    return f"{drew}, but the {size} panel cuts it off: {remedy}."


TEXT = Kind("pixoo_display_text", TextRequest, _draw)
