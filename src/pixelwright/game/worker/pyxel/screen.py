"""The screen: its pixels, its mouse cursor, and the colours that the game draws on it."""

import inspect
import sys
from collections.abc import Callable
from typing import Any, NamedTuple

import pyxel

from ..wire import Json

SHAPES = (
    *("cls", "pset", "line", "rect", "rectb", "circ", "circb"),
    *("elli", "ellib", "tri", "trib", "fill"),
)
# With Pyxel's own parameters, and no `*args`: these run thousands of times a frame.
_SHAPE = """
def {name}({parameters}):
    draw({parameters})
    if col >= palette_size:
        check_color(col)
"""

Warn = Callable[[str, str, Any], None]


class ScreenCopy(NamedTuple):
    width: int
    height: int
    # One palette index for each pixel, row by row.
    pixels: bytes
    # 0xRRGGBB
    palette: list[int]


class Display:
    def __init__(self, real: Any, warn: Warn) -> None:
        self._real, self._warn = real, warn
        self._colors = real.colors
        self._shape_globals: list[Json] = []
        self._odd_colors: set[int] = set()
        self.image: Any = None
        self.pixels = memoryview(b"")
        self.width = self.height = self.palette_size = 0
        self.camera: tuple[float, float] = (0, 0)
        self.clip: tuple[float, ...] = ()
        self.cursor_visible, self.cursor_at = False, (0, 0)

    def opened(self) -> None:
        """After `init` and `resize`."""
        self.image = self.image or self._real.screen
        self.pixels = memoryview(self.image.data_ptr()).cast("B")
        self.width, self.height = self.image.width, self.image.height
        # One object for good, so that drawing through `pyxel.screen` can be recognised.
        vars(pyxel).update(screen=self.image, width=self.width, height=self.height)
        self.count_colors()

    def capture(self) -> ScreenCopy:
        # As `ScreenCopy(…)`, in half the time: this runs after every frame.
        fields = (self.width, self.height, self.pixels.tobytes(), self._colors[:])
        return tuple.__new__(ScreenCopy, fields)

    def count_colors(self) -> None:
        if len(self._colors) != self.palette_size:
            self.palette_size = len(self._colors)
            for names in self._shape_globals:
                names["palette_size"] = self.palette_size

    def check_color(self, color: int) -> None:
        self.count_colors()
        # `pal` may have mapped it to a colour that exists, or nothing may have been drawn.
        known = color < self.palette_size or color in self._odd_colors
        if not known and color in bytes(self.pixels):
            self._odd_colors.add(color)
            message = f"Colour {color} is outside the {self.palette_size}-colour palette."
            self._warn("color_outside_palette", message, sys._getframe(1))

    def check_pixels(self, screen: ScreenCopy) -> None:
        """For a colour that came by way of `pal` or an image, and so has no line."""
        odd = screen.pixels.translate(None, bytes(range(min(len(screen.palette), 256))))
        if odd and not self._odd_colors:
            self._odd_colors.add(odd[0])
            message = f"Colour {odd[0]} is outside the {len(screen.palette)}-colour palette."
            self._warn("color_outside_palette", message, None)

    def draw_cursor(self, x: int, y: int) -> None:
        """Pyxel draws it on the screen itself, without the camera or the clip."""
        real, cursor, self.cursor_at = self._real, self._real.cursor, (x, y)
        real.camera()
        real.clip()
        real.blt(x, y, cursor, 0, 0, cursor.width, cursor.height, 0)
        real.camera(*self.camera)
        real.clip(*self.clip)

    def replacements(self) -> dict[str, Any]:
        real = self._real

        def camera(x: float | None = None, y: float | None = None) -> None:
            real.camera(x, y)
            self.camera = (x or 0, y or 0)

        def clip(x: Any = None, y: Any = None, w: Any = None, h: Any = None) -> None:
            real.clip(x, y, w, h)
            self.clip = () if x is None else (x, y, w, h)

        def mouse(visible: bool) -> None:
            real.mouse(visible)
            self.cursor_visible = visible

        def resize(width: int, height: int) -> None:
            real.resize(width, height)
            self.camera, self.clip = (0, 0), ()
            self.opened()

        functions = {"camera": camera, "clip": clip, "mouse": mouse, "resize": resize}
        self.also_on_screen("camera", camera)
        self.also_on_screen("clip", clip)
        return {**functions, **{name: self._checking(name) for name in SHAPES}}

    def also_on_screen(self, name: str, function: Callable[..., None]) -> None:
        """Make `pyxel.screen.NAME(…)` go through `function` too."""
        method = getattr(pyxel.Image, name)

        def dispatch(image: Any, /, *arguments: Any, **keywords: Any) -> None:
            if image is self.image:
                function(*arguments, **keywords)
            else:
                method(image, *arguments, **keywords)

        setattr(pyxel.Image, name, dispatch)

    def _checking(self, name: str) -> Any:
        names = {"draw": getattr(self._real, name), "check_color": self.check_color}
        exec(_SHAPE_CODE[name], names)
        self._shape_globals.append(names)
        return names[name]


def _shape_code(name: str) -> Any:
    parameters = ", ".join(inspect.signature(getattr(pyxel, name)).parameters)
    return compile(_SHAPE.format(name=name, parameters=parameters), __file__, "exec")


_SHAPE_CODE = {name: _shape_code(name) for name in SHAPES}
