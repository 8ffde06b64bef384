"""Text, by itself or fitted to a box."""

import os
from functools import cached_property
from math import floor
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, Self

from pydantic import model_validator

from pixelwright.pixels.colors import Color
from pixelwright.scene.anchors import Area, Box, Length, X, Y, place
from pixelwright.scene.element import ColoredElement, Drawing, Surface
from pixelwright.scene.layout import Action
from pixelwright.scene.marquee import Marquee
from pixelwright.scene.sizing import ACROSS, Align, Measurement, Pair, Slot, lead
from pixelwright.scene.stamp import Stamp
from pixelwright.scene.terse import Terse
from pixelwright.scene.text.fonts import Font, FontName, load_font
from pixelwright.scene.text.layout import TextBlock, lay_out
from pixelwright.scene.text.style import CustomPalette, FontPath, FontSize, Look, Text, TextStyle
from pixelwright.scene.text_box import sizes_from, with_ellipsis
from pixelwright.scene.themes import PaletteName

if TYPE_CHECKING:
    from pixelwright.scene.text.font_file import FontFile

_PLAIN = TextStyle.model_construct()
_SIDES = {"center": "center", "end": "right"}
# About a letter: the least that a row leaves to text that has a way to overflow.
_LEAST_WIDTH = 5
_CUT = "the text is cut off. Give it more room, or `overflow`: ellipsis, shrink or marquee."


class Setting(NamedTuple):
    """The text as it is set for a box."""

    block: TextBlock
    font: FontName
    scale: int
    action: Action = "none"

    def fits(self, w: int, h: int) -> bool:
        return self.block.width <= w and self.block.height <= h


class _Style(TextStyle):
    """The same fields. The scene's schema names the palettes once, and not here again."""

    palette: Annotated[PaletteName, Terse("string")] | Annotated[CustomPalette, Terse()] | None = (
        None
    )


class TextElement(ColoredElement):
    """Several lines align as `align` says, or else as `x` or the container does."""

    keeps_to_window = True
    can_be_cut = True

    type: Literal["text"]
    text: Text
    x: X = 0
    y: Y = 0
    w: Length | None = None
    h: Length | None = None
    color: Color = "white"
    font: FontName = "standard"
    font_file: FontPath | None = None
    font_size: FontSize | None = None
    style: _Style | None = None
    # A width, or true for that of the box.
    wrap: Length | bool | None = None
    overflow: Literal["clip", "ellipsis", "shrink", "marquee"] | None = None
    align: Align | None = None

    @model_validator(mode="after")
    def _font_has_the_characters(self) -> Self:
        """Checked here so that the error names the element, and comes before any download."""
        if self.font == "numerals" and not self.font_file:
            lay_out(self.text, self.font)
        if self.font_size and not self.font_file:
            raise ValueError("`fontSize` sizes only a `fontFile`; use `style.scale`")
        return self

    @cached_property
    def file(self) -> "FontFile | None":
        """What `font_file` names, in a copy made by `with_file`."""
        return None

    def with_file(self, file: "FontFile") -> Self:
        return self.model_copy(update={"file": file})

    @property
    def needs_slot(self) -> bool:
        boxed = self.w or self.h or self.overflow or self.align or self.wrap is True
        return bool(boxed or self.grow)

    def spans(self, axis: int) -> bool:
        return axis == ACROSS and self.align is not None

    def spreads(self, axis: int) -> bool:
        return self.spans(axis)

    def measure(self, room: Pair) -> Measurement:
        block, _, scale, _ = self._fitted(*room)
        w, h = min(block.width, room[0]), min(block.height, room[1])
        least_w, least_h = w, h
        if self.overflow or self.wrap is True:
            least_w = min(w, _LEAST_WIDTH * (1 if self.overflow == "shrink" else scale))
        if self.overflow == "shrink":
            least_h = min(h, load_font("compact").height)
        elif self.overflow and block.lines:
            least_h = min(h, block.lines[0].height)
        return Measurement((w, h), (least_w, least_h), baseline=block.baseline)

    def frames_wanted(self, slot: Slot, speed: int) -> int:
        marquee = self._marquee(slot, speed)
        return marquee.frames if marquee else 1

    def draw(self, surface: Surface) -> Drawing:
        from pixelwright.scene.text.paint import MARGIN, paint_text

        look = (self.style or _PLAIN).look(surface.color(self.color))
        if surface.slot:
            return self._draw_boxed(surface, surface.slot, look)
        block, font, scale, _ = self._set(self.font, self._scale, None)
        top = self.y if isinstance(self.y, str) else block.raised(self.y)
        box = place(self.x, top, block.width, block.height, surface.size)
        x, y = floor(box.x), floor(box.y)
        area = surface.window.cut(x - MARGIN, y - MARGIN, box.w + 2 * MARGIN, box.h + 2 * MARGIN)
        stamp = Stamp.over(area)
        align = self.x if isinstance(self.x, str) else "right" if block.rtl else "left"
        paint_text(stamp.pixels, block, x - area.left, y - area.top, look, align)
        return Drawing(box, stamp, self._name(font), scale, block.missing, lettered=box)

    def _draw_boxed(self, surface: Surface, slot: Slot, look: Look) -> Drawing:
        from pixelwright.scene.text.paint import MARGIN, paint_text

        setting = block, font, scale, action = self._fitted(slot.w, slot.h)
        side = self.align or slot.across
        if block.rtl and side == "start":
            side = "end"
        spare_w, spare_h = slot.w - block.width, slot.h - block.height
        # What is too long keeps its beginning in view.
        x = slot.x + (spare_w if block.rtl and spare_w < 0 else lead(side, spare_w))
        y = slot.y + lead(slot.down, spare_h)
        lettered = Area(*slot[:2], slot.x + slot.w, slot.y + slot.h).cut(
            x, y, block.width, block.height
        )
        # A shadow or an outline may pass the box on an axis where the text does not.
        aside, above = MARGIN * (spare_w >= 0), MARGIN * (spare_h >= 0)
        area = surface.window.cut(
            lettered.left - aside,
            lettered.top - above,
            lettered.width + 2 * aside,
            lettered.height + 2 * above,
        )
        at, align, remark, film = (x - area.left, y - area.top), _SIDES.get(side, "left"), None, []
        if marquee := self._marquee(slot, surface.speed):
            film = _passing(marquee, surface.frames, block, area, at, look, align)
            stamp, action, remark = film[0], "scrolling", marquee.trouble(surface.frames)
        else:
            stamp = Stamp.over(area)
            paint_text(stamp.pixels, block, *at, look, align)
            if action == "none" and not setting.fits(slot.w, slot.h):
                action, remark = "clipped", None if self.overflow else _CUT
        return Drawing(
            Box(*slot[:4]),
            stamp,
            self._name(font),
            scale,
            block.missing,
            film=film if len(film) > 1 else (),
            lettered=Box(lettered.left, lettered.top, lettered.width, lettered.height),
            action=action,
            remark=remark,
        )

    def _marquee(self, slot: Slot, speed: int) -> Marquee | None:
        if self.overflow != "marquee" or not (slot.w and slot.h):
            return None
        block, _, scale, _ = self._fitted(slot.w, slot.h)
        if block.width > slot.w:
            return Marquee(block.width, slot.w, scale, False, speed)
        if block.height > slot.h and len(block.lines) > 1:
            return Marquee(block.height, slot.h, scale, True, speed)
        return None

    def _fitted(self, w: int, h: int) -> Setting:
        wrap = max(w, 1) if self.wrap is True else None
        setting = self._set(self.font, self._scale, wrap)
        if setting.fits(w, h) or self.overflow not in ("shrink", "ellipsis"):
            return self._shrunk(w, h, wrap) if self._splits_a_word(setting, wrap) else setting
        return self._shrunk(w, h, wrap) if self.overflow == "shrink" else self._cut(setting, w, h)

    def _shrunk(self, w: int, h: int, wrap: int | None) -> Setting:
        # A font file is not given up for another font, so only its scale can fall.
        scales = [(self.font, scale) for scale in range(self._scale, 0, -1)]
        for font, scale in scales if self.font_file else sizes_from(self.font, self._scale):
            # Setting a long text is slow, so sizes that cannot do are passed over.
            if scale > 1 and (self._face(font).height * scale > h or len(self.text) > w * h):
                continue
            setting = self._set(font, scale, wrap)
            if (font, scale) != (self.font, self._scale):
                setting = setting._replace(action="shrunk")
            if setting.fits(w, h) and not self._splits_a_word(setting, wrap):
                return setting
        return setting if setting.fits(w, h) else self._cut(setting, w, h)

    def _splits_a_word(self, setting: Setting, wrap: int | None) -> bool:
        """Whether text that may shrink was wrapped inside a word of a script with spaces."""
        if self.overflow != "shrink" or not (wrap or self.wrap):
            return False
        words = {word for line in setting.block.lines for word in line.text.split()}
        return any(w.isalnum() and max(w) < "\u0e00" and w not in words for w in self.text.split())

    def _cut(self, setting: Setting, w: int, h: int) -> Setting:
        block, font, scale, _ = setting
        # One line that is only too tall loses nothing that an ellipsis could stand for.
        if block.width <= w and len(block.lines) == 1:
            return setting._replace(action="none")
        mark = "." * 2 if font == "numerals" else "…"
        block = with_ellipsis(
            block, w, h, lambda text: self._lay_out(text, font, scale, None).lines[0], mark
        )
        return Setting(block, font, scale, "ellipsis")

    def _set(self, font: FontName, scale: int, wrap: int | None) -> Setting:
        wrap = wrap or self.wrap or None
        if (found := self._settings.get((font, scale, wrap))) is None:
            found = Setting(self._lay_out(self.text, font, scale, wrap), font, scale)
            self._settings[font, scale, wrap] = found
        return found

    def _lay_out(self, text: str, font: FontName, scale: int, wrap: int | None) -> TextBlock:
        return lay_out(text, self._face(font), scale, wrap)

    def _face(self, font: FontName) -> Font:
        if self.font_file and self.file:
            return load_font(font).behind(self.file)
        return load_font(font)

    def _name(self, font: FontName) -> str:
        return os.path.basename(self.font_file) if self.font_file else font

    @cached_property
    def _settings(self) -> dict[tuple[FontName, int, int | None], Setting]:
        return {}

    @property
    def _scale(self) -> int:
        return self.style.scale if self.style else 1


def _passing(
    marquee: Marquee, frames: int, block: TextBlock, area: Area, at: Pair, look: Look, align: str
) -> list[Stamp]:
    """Each frame's stamp: a view of one strip, which is as long as the marquee travels."""
    import numpy as np

    from pixelwright.scene.text.paint import paint_text

    offsets = marquee.offsets(frames)
    travel, (x, y) = max(offsets), at
    if marquee.upward:
        strip = np.zeros((area.height + travel, area.width, 4), np.uint8)
        copies = [(x, y), (x, y + marquee.distance)]
        views = {k: strip[k : k + area.height] for k in offsets}
    else:
        strip = np.zeros((area.height, area.width + travel, 4), np.uint8)
        # Text that reads from the right moves to the right.
        start, heading = (travel, -1) if block.rtl else (0, 1)
        copies = [(x + start, y), (x + start + heading * marquee.distance, y)]
        views = {k: strip[:, start + heading * k :][:, : area.width] for k in offsets}
    for corner in copies:
        paint_text(strip, block, *corner, look, align)
    stamps = {offset: Stamp(area.left, area.top, view) for offset, view in views.items()}
    return [stamps[offset] for offset in offsets]
