"""How much of a string or a sprite a player can see."""

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import pyxel

from ..pyxel.text import Drawn
from .calls import METHODS, SCREEN, DrawnFrame
from .masks import Mask, meet
from .redraw import DrawCall, Redraw

# The share of a string that must be seen for it to be read.
READABLE = 0.75
_MOST_STRINGS = 2000


class Legibility:
    def __init__(self, drawn: DrawnFrame, sprites: Iterable[int] = ()) -> None:
        texts = [n for n, entry in enumerate(drawn.entries) if entry[1] == "text"]
        self.redraw = Redraw(drawn, {*texts[:_MOST_STRINGS], *sprites})
        self.texts = [self.redraw.calls[n] for n in texts[:_MOST_STRINGS]]
        self._unjudged = [self.redraw.calls[n] for n in texts[_MOST_STRINGS:]]
        self._seen: dict[DrawCall, Mask] = {}

    @cached_property
    def _same_colors(self) -> bytes:
        """Maps each palette index to the first one of the same colour."""
        palette = self.redraw.screen.palette[:256]
        return bytes([*map(palette.index, palette), *range(len(palette), 256)])

    def standing_out(self, call: DrawCall) -> Mask:
        """Its pixels that differ in colour from what they were drawn on."""
        table, start = self._same_colors, call.rows.start
        under, after = call.under.translate(table), call.after.translate(table)
        changed = Mask.differing(start, under, after)
        if not changed:
            return call.mask if call.mask and _has_outline(call, after) else changed
        if call.name == "text" and changed.size < call.mask.size:
            # Bold text is drawn twice in one colour.
            for twin in self.twins(call):
                changed |= twin.mask & call.mask if twin.index < call.index else Mask()
        return changed

    def twins(self, call: DrawCall) -> list[DrawCall]:
        """Its shadows and outlines, or the text that it is one of."""
        return [
            other
            for other in self._by_string[call["s"]]
            if other is not call and other.target == call.target and meet(other.bounds, call.bounds)
        ]

    @cached_property
    def _by_string(self) -> dict[str, list[DrawCall]]:
        strings: dict[str, list[DrawCall]] = {}
        for call in self.texts:
            strings.setdefault(call["s"], []).append(call)
        return strings

    def seen(self, call: DrawCall) -> Mask:
        if call not in self._seen:
            self._seen[call] = self.redraw.remaining(call, self.standing_out(call))
        return self._seen[call]

    def share(self, call: DrawCall) -> float:
        ink = ink_of(call["s"], call["font"])
        return min(1, self.seen(call).size / ink) if ink else 0

    def readable(self) -> str:
        """A string a line. Text that is drawn on an image and copied to the screen counts too."""
        read = [call for call in self.texts if self.share(call) >= READABLE]
        return "\n".join(call["s"] for call in (*read, *self._unjudged))

    def unreadable(self) -> list[DrawCall]:
        """The strings of which no copy can be read."""
        read = set(self.readable().split("\n"))
        return [c for c in self.texts if c["s"].strip() and not read.issuperset(c["s"].split("\n"))]

    def shares(self, drawn: Sequence[Drawn], most: int) -> list[float | None]:
        """For the first of the frame's `pyxel.text` calls."""
        calls = [call for call in (*self.texts, *self._unjudged) if call.target == SCREEN]
        # The recording of frame 0 also has what was drawn while the script loaded.
        matched: list[DrawCall | None] = []
        for item in reversed(drawn):
            matched.append(calls.pop() if calls and calls[-1]["s"] is item[2] else None)
        return [round(self.share(call), 3) if call else None for call in matched[::-1][:most]]


def _has_outline(call: DrawCall, after: bytes) -> bool:
    """A game that never clears its screen draws each thing on its own earlier picture."""
    start, flags = call.rows.start, call.mask.flags()
    color = after[call.mask.start - start + flags.find(1)]
    other_color = Mask.unlike(start, after, color)
    around = call.mask.around(call.size[0]) & Mask(start, int.from_bytes(b"\1" * len(after)))
    if call.name != "text" and other_color & call.mask:
        return True
    return (around & other_color).size > READABLE * around.size


@lru_cache(maxsize=1024)
def ink_of(text: str, font: Any) -> int:
    """The pixels of the whole string."""
    return sum(_ink_of_letter(letter, font) for letter in text if letter != "\n")


@lru_cache(maxsize=4096)
def _ink_of_letter(letter: str, font: Any) -> int:
    side = 8 if font is None else 256
    image = pyxel.Image(side, side)
    METHODS["text"](image, side // 4, side // 4, letter, 1, font)
    return bytes(image.data_ptr()).count(1)
