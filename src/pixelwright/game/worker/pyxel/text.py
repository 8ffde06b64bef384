"""What `pyxel.text` draws in each frame, and whether a player could read it."""

import sys
from collections.abc import Callable
from typing import Any

import pyxel

from ..inspect.values import clean_text
from ..wire import Json
from .screen import Display, Warn

_REMEMBERED = 4096
MOST_ITEMS = 200
_NO_DIGITS = str.maketrans("", "", "0123456789")

# x and y as given, the string, the font, the camera.
Drawn = tuple[float, float, str, Any, tuple[float, float]]


class DrawnText:
    def __init__(self, real: Any, display: Display, warn: Warn) -> None:
        self._real, self._display, self._warn = real, display, warn
        # Replaced at the start of each frame.
        self.drawn: list[Drawn] = []
        self.drawn_before: list[Drawn] = []
        # Scrolling text is meant to cross the edge.
        self._scrolling: set[str] = set()
        self._line_heights: dict[Any, int] = {}
        self._wordings: set[str] = set()
        self.on_new_wording: Callable[[], None] = lambda: None

    def replacements(self) -> dict[str, Any]:
        draw, display = self._real.text, self._display
        checked: set[Drawn] = set()

        def text(x: float, y: float, s: str, col: int, font: Any = None) -> None:
            draw(x, y, s, col, font)
            item = (x, y, s, font, display.camera)
            self.drawn.append(item)
            if item not in checked:
                if len(checked) > _REMEMBERED:
                    checked.clear()
                checked.add(item)
                self._check(item)
            if col >= display.palette_size:
                display.check_color(col)

        display.also_on_screen("text", text)
        return {"text": text}

    def screen_text(self) -> str:
        return "\n".join(item[2] for item in self.drawn)

    def items(self, drawn: list[Drawn]) -> list[Json]:
        found = []
        for item in drawn[:MOST_ITEMS]:
            x, y, w, h = self._box(item)
            place = {"x": x, "y": y, "w": w, "h": h, "clipped": bool(self._overflow(item))}
            found.append({"text": clean_text(item[2], 500), **place})
        return found

    def _check(self, item: Drawn) -> None:
        x, y, text, font, (camera_x, camera_y) = item
        display = self._display
        if (wording := wording_of(text)) not in self._wordings:
            if len(self._wordings) > _REMEMBERED:
                self._wordings.clear()
            self._wordings.add(wording)
            self.on_new_wording()
        plain = font is None and text.isascii() and text.isprintable()
        if not plain and (lacking := self._lacking(text, font)):
            which = "The built-in font" if font is None else "The font"
            remedy = " Pass a pyxel.Font that has them." if font is None else ""
            message = f"{which} draws nothing for {lacking[:20]!r} in {text[:40]!r}.{remedy}"
            self._warn("missing_characters", message, sys._getframe(1))
        inside = 0 <= x - camera_x <= display.width - 4 * len(text)
        if plain and inside and 0 <= y - camera_y <= display.height - 6:
            return
        left, top, w, h = self._box(item)
        in_sight = -w < left < display.width and -h < top < display.height
        if in_sight and not self._scrolls(item) and (overflow := self._overflow(item)):
            message = f"The text {text[:40]!r} runs {overflow} edge of the screen."
            self._warn("text_cut", message, sys._getframe(1))

    def _scrolls(self, item: Drawn) -> bool:
        text = item[2]
        if text not in self._scrolling and item not in self.drawn_before:
            if len(self._scrolling) > _REMEMBERED:
                self._scrolling.clear()
            self._scrolling.update(before[2] for before in self.drawn_before if before[2] == text)
        return text in self._scrolling

    def _lacking(self, text: str, font: Any) -> str:
        letters = (letter for letter in dict.fromkeys(text) if letter not in "\n\r")
        if font is None:
            return "".join(letter for letter in letters if not " " <= letter <= "\x7f")
        return "".join(c for c in letters if c.isprintable() and not font.text_width(c))

    def _box(self, item: Drawn) -> tuple[int, int, int, int]:
        x, y, text, font, (camera_x, camera_y) = item
        lines = text.split("\n")
        width = max(self._width(line, font) for line in lines)
        return _whole(x - camera_x), _whole(y - camera_y), width, len(lines) * self._height(font)

    def _overflow(self, item: Drawn) -> str:
        """Such as "3 px past the right". Spaces, and the gap after a letter, do not count."""
        text, font = item[2:4]
        x, y, _, _ = self._box(item)
        inked = [(n, line) for n, line in enumerate(text.split("\n")) if line.strip()]
        if not inked:
            return ""
        indent = min(self._width(s[: len(s) - len(s.lstrip())], font) for _, s in inked)
        right = x + max(self._width(line.rstrip(), font) for _, line in inked) - 1
        bottom = y + (inked[-1][0] + 1) * self._height(font) - (font is None)
        past = {
            "right": right - self._display.width,
            "left": -(x + indent),
            "bottom": bottom - self._display.height,
            "top": -(y + inked[0][0] * self._height(font)),
        }
        side = max(past, key=lambda name: past[name])
        return f"{past[side]} px past the {side}" if past[side] > 0 else ""

    def _width(self, line: str, font: Any) -> int:
        if font is not None:
            return int(font.text_width(line))
        return pyxel.FONT_WIDTH * sum(" " <= letter <= "\x7f" for letter in line)

    def _height(self, font: Any) -> int:
        """A Font does not tell its height, so draw with it and look."""
        if font is None:
            return pyxel.FONT_HEIGHT
        if font not in self._line_heights:
            if len(self._line_heights) > 16:
                self._line_heights.clear()
            image = pyxel.Image(256, 128)
            image.text(0, 0, "Hg", 1, font)
            self._line_heights[font] = bytes(image.data_ptr()).rfind(1) // 256 + 1
        return self._line_heights[font]


def wording_of(text: str) -> str:
    """What stays the same as a score or a clock counts."""
    return text.translate(_NO_DIGITS).strip()


def _whole(number: float) -> int:
    return int(max(-1e9, min(1e9, number)) // 1 + (number % 1 >= 0.5)) if number == number else 0
