"""Noting a frame's drawing calls.

Pyxel's functions are replaced only for the frames that are recorded, so that the others, and a
search, run at Pyxel's own speed. What the calls did is worked out later, if anyone asks.
"""

import ctypes
import sys
from collections.abc import Callable
from typing import Any

import pyxel

from ..process.program import Program
from ..pyxel.screen import Display
from .calls import DRAWING, SCREEN, SETTINGS, DrawnFrame, Entry, Pen, in_order

MOST_CALLS = 100_000
_MOST_IMAGES = 256
# A game may paint its sprites pixel by pixel as it loads, and nobody asks about that.
_MOST_WHILE_LOADING = 500
_DEFAULT_PEN = Pen()

Function = Callable[..., None]


class _Replacements:
    """Functions of `pyxel` or methods of `Image`. One that the game has replaced is left alone."""

    def __init__(self, owner: Any, names: tuple[str, ...], wrap: Callable[[str, Any], Any]) -> None:
        self._owner, self._names, self._wrap = owner, names, wrap
        self._pairs: list[tuple[str, Any, Any]] = []
        self._in_place = False

    def put(self, in_place: bool) -> None:
        if in_place == self._in_place:
            return
        self._in_place, present = in_place, vars(self._owner)
        if not self._pairs:
            self._pairs = [(n, present[n], self._wrap(n, present[n])) for n in self._names]
            for name, plain, wrapped in self._pairs:
                wrapped.__name__, wrapped.__qualname__, wrapped.__wrapped__ = name, name, plain
        for name, plain, wrapped in self._pairs:
            if present.get(name) is (plain if in_place else wrapped):
                if self._owner is pyxel:
                    present[name] = wrapped if in_place else plain
                else:
                    setattr(self._owner, name, wrapped if in_place else plain)


class DrawRecorder:
    """`begin` and `finish` go around a frame. Only a frame that was finished can be asked for."""

    def __init__(self, display: Display, program: Program) -> None:
        self._display, self._place_of = display, program.place_of
        # Those of the frame under way, if it is being recorded.
        self.entries: list[Entry] | None = None
        self._last: DrawnFrame | None = None
        self._gave_up = self._skips_images = False
        self._loading = True
        self._before: dict[int, tuple[int, int, bytes]] = {}
        self._images: dict[int, Any] = {}
        self._recent: tuple[Any, int] = (None, 0)
        self._screen_pen = _DEFAULT_PEN
        self._pal: dict[int, int] = {}
        self._dither: float = 1
        # Only the pens that are not the default, each with its image.
        self._pens: dict[int, tuple[Any, Pen]] = {}
        self._settings = (
            _Replacements(pyxel, ("pal", "dither", "resize"), self._screen_setting),
            _Replacements(pyxel.Image, SETTINGS, self._image_setting),
        )
        self._functions = _Replacements(pyxel, DRAWING, self._function)
        self._methods = _Replacements(pyxel.Image, (*DRAWING, "set"), self._method)

    @property
    def count(self) -> int:
        """The calls of the frame under way that were recorded, even if that was given up."""
        return len(self.entries) if self.entries is not None else MOST_CALLS * self._gave_up

    def attach(self) -> None:
        """Follow `pal` and `dither`, which outlast a frame, and serve `from pyxel import *`."""
        for each in (*self._settings, self._functions, self._methods):
            each.put(True)

    def detach(self) -> None:
        """What was recorded stays."""
        for each in (*self._settings, self._functions, self._methods):
            each.put(False)

    def begin(self) -> None:
        if self.entries is None:
            self.entries, self._before, self._images = [], {}, {}
        self._functions.put(True)
        self._methods.put(not self._skips_images)

    def rest(self) -> None:
        """The next frame is not recorded."""
        self.entries = None
        self._functions.put(False)
        self._methods.put(False)

    def finish(self, frame: int) -> None:
        entries, self.entries, display = self.entries, None, self._display
        self._gave_up = self._skips_images = self._loading = False
        if entries is None:
            return
        screen, last = display.capture(), self._last
        if not entries and last and last.screen == screen:
            # A still picture, as after `pyxel.show`, is the work of the frame that drew it.
            self._last = last._replace(frame=frame)
            return
        if display.cursor_visible:
            self._before.setdefault(SCREEN, screen[:3])
            cursor = pyxel.cursor
            whole = (*display.cursor_at, cursor, 0, 0, cursor.width, cursor.height, 0)
            pen = Pen(pal=dict(self._pal), dither=self._dither)
            entries.append((SCREEN, "blt", whole, {}, pen, None))
        self._last = DrawnFrame(frame, entries, self._before, self._images, screen)

    def of_frame(self, frame: int) -> DrawnFrame | None:
        return self._last if self._last and self._last.frame == frame else None

    def loaded(self) -> None:
        """Frame 0 keeps what loading drew only if some of that is on the screen."""
        self._skips_images = self._loading = False
        if self._gave_up or (self.entries and SCREEN not in self._before):
            self.entries, self._before, self._images = [], {}, {}

    def forget(self) -> None:
        """After `pyxel.reset`."""
        self._pal, self._dither, self._pens = {}, 1, {}
        self._start_again()

    def _start_again(self) -> None:
        if self.entries is not None:
            self.entries, self._before = [], {}

    def _function(self, name: str, draw: Function) -> Function:
        display, place_of, caller = self._display, self._place_of, sys._getframe

        def call(*arguments: Any, **keywords: Any) -> None:
            if (entries := self.entries) is None or display.image is None:
                draw(*arguments, **keywords)
                return
            if SCREEN not in self._before:
                self._before[SCREEN] = (display.width, display.height, bytes(display.pixels))
            draw(*arguments, **keywords)
            now: Any = (display.camera, display.clip, self._pal, self._dither)
            pen = self._screen_pen
            if pen != now:
                pen = self._screen_pen = Pen(now[0], now[1], dict(now[2]), now[3])
            entries.append((SCREEN, name, arguments, keywords, pen, place_of(caller(1))))
            if len(entries) > MOST_CALLS:
                self.entries, self._gave_up = None, True

        return call

    def _method(self, name: str, draw: Function) -> Function:
        on_screen = self._function(name, lambda *a, **k: draw(self._display.image, *a, **k))

        def call(image: Any, /, *arguments: Any, **keywords: Any) -> None:
            if (entries := self.entries) is None or self._skips_images:
                draw(image, *arguments, **keywords)
                return
            if image is self._display.image:
                on_screen(*arguments, **keywords)
                return
            address = self._address_of(image)
            if address not in self._before:
                self._before[address] = (image.width, image.height, bytes(image.data_ptr()))
                self._images[address] = image
            draw(image, *arguments, **keywords)
            pen = self._pens[address][1] if address in self._pens else _DEFAULT_PEN
            place = self._place_of(sys._getframe(1))
            entries.append((address, name, arguments, keywords, pen, place))
            if len(entries) > MOST_CALLS or len(self._before) > _MOST_IMAGES:
                self.entries, self._gave_up = None, True
            elif self._loading and len(entries) > _MOST_WHILE_LOADING:
                self._skip_images(entries)

        return call

    def _skip_images(self, entries: list[Entry]) -> None:
        entries[:] = [entry for entry in entries if entry[0] == SCREEN]
        self._before = {key: each for key, each in self._before.items() if key == SCREEN}
        self._skips_images, self._images = True, {}
        self._methods.put(False)

    def _address_of(self, image: Any) -> int:
        """Asking Pyxel takes longer than most drawing does."""
        if image is not self._recent[0]:
            self._recent = (image, address_of(image))
        return self._recent[1]

    def _screen_setting(self, name: str, change: Function) -> Function:
        def pal(col1: int | None = None, col2: int | None = None) -> None:
            change(col1, col2)
            if col1 is None or col2 is None:
                self._pal = {}
            else:
                self._pal[col1] = col2

        def dither(alpha: float) -> None:
            change(alpha)
            self._dither = alpha

        def resize(width: int, height: int) -> None:
            change(width, height)
            self._dither = 1
            self._start_again()

        functions: dict[str, Function] = {"pal": pal, "dither": dither, "resize": resize}
        return functions[name]

    def _image_setting(self, name: str, change: Function) -> Function:
        def call(image: Any, /, *arguments: Any, **keywords: Any) -> None:
            change(image, *arguments, **keywords)
            given = in_order(name, arguments, keywords)
            if image is self._display.image:
                pen = _changed(Pen(pal=self._pal, dither=self._dither), name, given)
                self._pal, self._dither = dict(pen.pal), pen.dither
                return
            address = self._address_of(image)
            pen = _changed(self._pens.pop(address, (image, _DEFAULT_PEN))[1], name, given)
            if pen != _DEFAULT_PEN:
                if len(self._pens) >= _MOST_IMAGES:
                    del self._pens[next(iter(self._pens))]
                self._pens[address] = (image, pen)

        return call


def address_of(image: Any) -> int:
    """Each look at `pyxel.images` makes a new object, but they share the bank's memory."""
    return ctypes.addressof(image.data_ptr())


def _changed(pen: Pen, name: str, given: tuple[Any, ...]) -> Pen:
    value: Any
    if given[0] is None:
        value = getattr(_DEFAULT_PEN, name)
    elif name == "pal":
        value = {**pen.pal, given[0]: given[1]}
    else:
        value = given[0] if name == "dither" else given
    return pen._replace(**{name: value})
