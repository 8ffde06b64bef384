"""A sign: text alone on a background, fitted to the panel and perhaps moving."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil, floor
from typing import Literal, NamedTuple

import numpy as np

from pixelwright.errors import InvalidArguments
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.size import Size
from pixelwright.scene.anchors import Area, Box, resolve
from pixelwright.scene.background import Fill
from pixelwright.scene.canvas import Canvas
from pixelwright.scene.motion import Effect
from pixelwright.scene.stamp import Stamp
from pixelwright.scene.text.fonts import Font, FontName
from pixelwright.scene.text.layout import Line, TextBlock, lay_out
from pixelwright.scene.text.paint import paint_line
from pixelwright.scene.text.style import Look

MAX_LINES = 256
LOOP_FRAMES = 20
_SLOWEST_STEP = 2
# How long rising text rests at its first and at its last lines.
_REST_MS = 1200
_SMALL_PANEL = 32


class Lettering(NamedTuple):
    block: TextBlock
    # Whether it is in the compact font, for want of room.
    shrunk: bool


class Scroll(NamedTuple):
    """One pass, from beyond one side of the panel until the text has left by the other."""

    distance: int
    step: int

    @staticmethod
    def within(max_frames: int, distance: int) -> "Scroll":
        return Scroll(distance, max(_SLOWEST_STEP, ceil(distance / max_frames)))

    @property
    def frames(self) -> int:
        return ceil(self.distance / self.step)

    @property
    def offsets(self) -> Sequence[int]:
        """How far the text has moved on each frame."""
        return range(0, self.distance, self.step)


class Rise(NamedTuple):
    """Text that is too tall, moving up from its first line to its last, with a rest at each."""

    distance: int
    step: int
    rest: int
    frames: int

    @staticmethod
    def within(max_frames: int, distance: int, speed: int) -> "Rise":
        rest = max(1, min(ceil(_REST_MS / speed), max_frames // 5))
        step = ceil(distance / max(1, max_frames - 2 * rest + 1))
        return Rise(distance, step, rest, min(max_frames, ceil(distance / step) + 2 * rest - 1))

    @property
    def offsets(self) -> Sequence[int]:
        """How far the text has moved on each frame."""
        moves = (max(0, frame + 1 - self.rest) for frame in range(self.frames))
        return [min(self.distance, count * self.step) for count in moves]


def letter(
    texts: Sequence[str],
    font: FontName | Font | None,
    scale: int,
    size: Size,
    *,
    wrap: bool,
    may_scroll: bool,
) -> Lettering:
    """With no font named: standard, or compact for a lone line that only fits in that.

    On a small panel, a line that will be cut either way takes compact too, which loses less.
    """

    def set_in(face: FontName | Font) -> TextBlock:
        blocks = (lay_out(text, face, scale, size.width if wrap else None) for text in texts)
        return TextBlock([line for block in blocks for line in block.lines])

    chosen = set_in(font or "standard")
    count = len(chosen.lines)
    if count > MAX_LINES:
        raise InvalidArguments(
            f"`text` makes {count} lines; the most is {MAX_LINES}.",
            hint="A panel shows ten at best. Shorten the text, or scroll it as one line.",
        )
    if font is None and count == 1 and chosen.width > size.width:
        compact = set_in("compact")
        cut = size.width <= _SMALL_PANEL and not may_scroll
        if compact.width <= size.width or (cut and compact.width < chosen.width):
            return Lettering(compact, shrunk=True)
    return Lettering(chosen, shrunk=False)


def place_lines(
    block: TextBlock, x: float | str, y: float | str, align: str | None, size: Size
) -> list[Box]:
    """Each line's box. Without `align`, `x` places each line by itself."""
    single = len(block.lines) == 1
    if single and block.width > size.width:
        x = "right" if block.rtl else 0
    # Several lines are placed as if the gap below the last belonged to them.
    top = resolve(y, block.height if single else block.tops[-1], size.height)
    if not isinstance(y, str):
        top = block.raised(top)
    boxes = []
    for line, down in zip(block.lines, block.tops, strict=False):
        if align is None:
            left = resolve(x, line.width, size.width)
        else:
            left = resolve(x, block.width, size.width) + block.indent(line, align)
        boxes.append(Box(left, top + down, line.width, line.height))
    return boxes


@dataclass(frozen=True)
class Sign:
    """Each way of showing it gives frames shaped (count, height, width, 3)."""

    lines: Sequence[Line]
    boxes: Sequence[Box]
    look: Look
    background: Fill
    size: Size

    def still(self) -> Pixels:
        return self._shifted([(0, 0)])

    def scrolling(self, scroll: Scroll, *, rtl: bool) -> Pixels:
        """The first word enters first, so text that reads from the right comes from the left."""
        if rtl:
            start = -floor(max(box.x + box.w for box in self.boxes))
            return self._shifted([(start + offset, 0) for offset in scroll.offsets])
        start = self.size.width - floor(min(box.x for box in self.boxes))
        return self._shifted([(start - offset, 0) for offset in scroll.offsets])

    def rising(self, rise: Rise) -> Pixels:
        return self._shifted([(0, -offset) for offset in rise.offsets])

    def looping(self, effect: Literal["float", "pulse"], frames: int) -> Pixels:
        motion = Effect(name=effect).motion(frames)
        if motion.dy is not None:
            return self._shifted([(0, floor(dy)) for dy in motion.dy])
        stamp = Stamp.over(Area(0, 0, *self.size))
        self._paint(stamp.pixels, 0, 0)
        canvas = Canvas(self.background.paint(self.size), frames)
        canvas.lay(stamp, frames=range(frames), opacity=np.array(motion.opacity, "f4") / 100)
        return canvas.finish()

    def _shifted(self, shifts: Sequence[tuple[int, int]]) -> Pixels:
        frames = np.empty((len(shifts), self.size.height, self.size.width, 3), np.uint8)
        frames[:] = self.background.paint(self.size)
        for frame, (dx, dy) in zip(frames, shifts, strict=True):
            self._paint(frame, dx, dy)
        return frames

    def _paint(self, picture: Pixels, dx: int, dy: int) -> None:
        for line, box in zip(self.lines, self.boxes, strict=True):
            paint_line(picture, line, floor(box.x) + dx, floor(box.y) + dy, self.look)
