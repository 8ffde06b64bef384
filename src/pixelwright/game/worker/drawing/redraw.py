"""Which pixels each recorded call wrote, and which of them reach the finished screen.

Pyxel itself draws the calls again on spare images, so no shape's rasterising is copied here.
"""

from collections.abc import Container, Iterator
from functools import cached_property, lru_cache
from typing import Any

import pyxel

from .calls import BLITS, METHODS, PARAMETERS, SCREEN, DrawnFrame, Entry, Pen, Place, in_order
from .masks import Bounds, Mask, cut, meet
from .recorder import address_of

_EVERYWHERE = (-(2**31), -(2**31), 2**31, 2**31)
# Larger numbers lose whole pixels as 32-bit floats.
_EXACT = 2**22
# For rounding.
_MARGIN = 2
_TALLEST_LINE = 128


class _Canvas:
    def __init__(self, width: int, height: int) -> None:
        self.image, self.width, self.height = pyxel.Image(width, height), width, height
        self.pixels = memoryview(self.image.data_ptr()).cast("B")
        self._pen = Pen()

    def draw(self, name: str, arguments: tuple[Any, ...], pen: Pen) -> None:
        image = self.image
        if pen != self._pen:
            self._pen = pen
            METHODS["camera"](image, *pen.camera)
            METHODS["clip"](image, *pen.clip)
            METHODS["dither"](image, pen.dither)
            METHODS["pal"](image)
            for pair in pen.pal.items():
                METHODS["pal"](image, *pair)
        METHODS[name](image, *arguments)


@lru_cache(maxsize=12)
def _spare(width: int, height: int, purpose: str) -> _Canvas:
    return _Canvas(width, height)


class DrawCall:
    # The pixels of its rows before and after it, if they were asked for.
    under = after = b""
    # The address of the image that it copies from, if that was drawn on earlier in the frame.
    source: int | None = None

    def __init__(self, index: int, entry: Entry, size: tuple[int, int]) -> None:
        self.index, self.size = index, size
        self.target, self.name, arguments, keywords, self.pen, place = entry
        self.place: Place | None = place
        self.given = in_order(self.name, arguments, keywords)
        # With `source` as it was at the time.
        self.arguments = self.given

    def __getitem__(self, parameter: str) -> Any:
        return self.given[PARAMETERS[self.name].index(parameter)]

    def replaced(self, **values: Any) -> tuple[Any, ...]:
        pairs = zip(PARAMETERS[self.name], self.arguments, strict=True)
        return tuple([values.get(name, value) for name, value in pairs])

    @cached_property
    def bounds(self) -> Bounds:
        """It draws nothing outside these."""
        return cut(_reach(self.name, self.given, self.pen.camera), *self.size)

    @property
    def rows(self) -> slice:
        return slice(self.bounds[1] * self.size[0], self.bounds[3] * self.size[0])

    @cached_property
    def mask(self) -> Mask:
        """The pixels that it wrote."""
        return self.mask_with(self.pen)

    def mask_with(self, pen: Pen) -> Mask:
        if self.name == "fill":
            return Mask.differing(0, self.under, self.after)
        if self.name not in (*BLITS, "set"):
            return self.drawn_on(0, self.replaced(col=1), pen)
        key = None if self.name == "set" else self["colkey"]
        if key is not None:
            return self.drawn_on(key, self.arguments, pen)
        return self.drawn_on(0, self.arguments, pen) | self.drawn_on(1, self.arguments, pen)

    def drawn_on(self, color: int, arguments: tuple[Any, ...], pen: Pen) -> Mask:
        """What it changes on a plain background."""
        canvas, rows = _spare(*self.size, "mask"), self.rows
        canvas.pixels[rows] = bytes([color]) * (rows.stop - rows.start)
        canvas.draw(self.name, arguments, pen._replace(pal={}) if pen.pal else pen)
        return Mask.unlike(rows.start, bytes(canvas.pixels[rows]), color)


class Redraw:
    """`watched` are the indices of the calls whose `under` and `after` are wanted."""

    def __init__(self, drawn: DrawnFrame, watched: Container[int] = ()) -> None:
        self.drawn, self.screen = drawn, drawn.screen
        self._sizes = {target: before[:2] for target, before in drawn.before.items()}
        self.calls = [DrawCall(n, e, self._sizes[e[0]]) for n, e in enumerate(drawn.entries)]
        self._addresses: dict[int, int] = {}
        canvases: dict[int, _Canvas] = {}
        copies: dict[int, Any] = {}
        for call in self.calls:
            if (canvas := canvases.get(call.target)) is None:
                on_screen = call.target == SCREEN
                canvas = _spare(*call.size, "screen") if on_screen else _Canvas(*call.size)
                canvas.pixels[:] = drawn.before[call.target][2]
                canvases[call.target] = canvas
            if call.name in ("blt", "blt3d") and (source := self._source(call)) in self._sizes:
                if source not in copies:
                    copy = _Canvas(*self._sizes[source])
                    changed = canvases.get(source)
                    copy.pixels[:] = changed.pixels if changed else drawn.before[source][2]
                    copies[source] = copy.image
                call.source, call.arguments = source, call.replaced(img=copies[source])
            if keep := call.index in watched or call.name == "fill":
                call.under = bytes(canvas.pixels[call.rows])
            canvas.draw(call.name, call.arguments, call.pen)
            if keep:
                call.after = bytes(canvas.pixels[call.rows])
            copies.pop(call.target, None)
        redrawn = bytes(canvases[SCREEN].pixels) if SCREEN in canvases else self.screen.pixels
        # Written in some other way, as through `data_ptr`.
        self.unexplained = Mask.differing(0, redrawn, self.screen.pixels)

    def _source(self, call: DrawCall) -> int:
        """-1 for an image that cannot have been drawn on."""
        image = call["img"]
        if image is vars(pyxel)["screen"]:
            return SCREEN
        if not self.drawn.images:
            return -1
        is_bank = not isinstance(image, pyxel.Image)
        key = -1 - image if is_bank else id(image)
        if key not in self._addresses:
            self._addresses[key] = address_of(pyxel.images[image] if is_bank else image)
        return self._addresses[key]

    def over(self, call: DrawCall) -> Iterator[DrawCall]:
        """The later calls that may have drawn over it."""
        later, bounds = self.calls[call.index + 1 :], call.bounds
        return (each for each in later if each.target == call.target and meet(each.bounds, bounds))

    def follow(self, call: DrawCall, pixels: Mask, stop: int | None = None) -> dict[int, Mask]:
        """Where some of a call's pixels are, on each image, before the call of index `stop`."""
        places, moved = {call.target: pixels}, False
        for later in self.calls[call.index + 1 : stop]:
            copied = places.get(later.source) if later.source is not None else None
            here = places.get(later.target)
            if here and (moved or meet(later.bounds, call.bounds)):
                places[later.target] = here - later.mask
            if copied:
                arrived = self.carried(later, copied)
                places[later.target], moved = places.get(later.target, Mask()) | arrived, True
        return places

    def remaining(self, call: DrawCall, pixels: Mask) -> Mask:
        """Where they are on the finished screen."""
        return self.follow(call, pixels).get(SCREEN, Mask()) - self.unexplained

    def carried(self, blit: DrawCall, pixels: Mask) -> Mask:
        """Where a `blt` puts these pixels of its source."""
        assert blit.source is not None
        stencil, flags = _spare(*self._sizes[blit.source], "stencil"), pixels.flags()
        stencil.draw("cls", (0,), Pen())
        stencil.pixels[pixels.start : pixels.start + len(flags)] = flags
        return blit.drawn_on(0, blit.replaced(img=stencil.image, colkey=None), blit.pen) & blit.mask


def _reach(name: str, given: tuple[Any, ...], camera: tuple[float, float]) -> Bounds:
    if name in ("cls", "fill", "set"):
        return _EVERYWHERE
    left = right = float(given[0])
    top = bottom = float(given[1])
    if name in ("blt", "bltm"):
        w, h, _, rotate, scale = abs(float(given[5])), abs(float(given[6])), *given[7:]
        right, bottom = left + w, top + h
        if rotate or scale is not None:
            more = (w + h + 2) * abs(1 if scale is None else float(scale))
            left, top, right, bottom = left - more, top - more, right + more, bottom + more
    elif name == "text":
        lines = given[2].count("\n") + 1
        if given[4] is None:
            right += pyxel.FONT_WIDTH * len(given[2])
            bottom += pyxel.FONT_HEIGHT * lines
        else:
            left, right = left - _TALLEST_LINE, left + _TALLEST_LINE + given[4].text_width(given[2])
            top, bottom = top - _TALLEST_LINE, bottom + _TALLEST_LINE * lines
    elif name in ("circ", "circb"):
        radius = abs(float(given[2]))
        left, top, right, bottom = left - radius, top - radius, right + radius, bottom + radius
    elif name in ("line", "tri", "trib"):
        xs, ys = [*map(float, given[0:-1:2])], [*map(float, given[1:-1:2])]
        if sum(xs + ys) != sum(xs + ys):
            return _EVERYWHERE
        left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    elif name != "pset":
        right, bottom = left + abs(float(given[2])), top + abs(float(given[3]))
    x, y = camera
    if not abs(left) + abs(top) + abs(right) + abs(bottom) + abs(x) + abs(y) < _EXACT:
        return _EVERYWHERE
    return (
        int(left - x) - _MARGIN,
        int(top - y) - _MARGIN,
        int(right - x) + _MARGIN + 1,
        int(bottom - y) + _MARGIN + 1,
    )
