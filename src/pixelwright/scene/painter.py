"""Elements to frames: motion, opacity, blending and the fit report, applied around every kind."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from math import floor

import numpy as np
from pydantic import TypeAdapter

from pixelwright.models import JsonObject
from pixelwright.pixels.clip import Clip, Pixels
from pixelwright.pixels.colors import BLACK, WHITE
from pixelwright.pixels.size import Size
from pixelwright.scene.anchors import Area, Box
from pixelwright.scene.background import Fill
from pixelwright.scene.canvas import Canvas
from pixelwright.scene.element import Drawing, Element, Surface
from pixelwright.scene.layout import LayoutBox, LayoutEntry
from pixelwright.scene.motion import Motion
from pixelwright.scene.stamp import Stamp

# A shape that roams over more LEDs than this is drawn afresh for each place that it shows.
_LARGEST_WINDOW = 512 * 512
_LAYOUT = TypeAdapter(list[LayoutEntry])


@dataclass(frozen=True)
class Painting:
    clip: Clip
    # Frame 0's, for the elements that are visible there.
    layout: list[LayoutEntry]
    # The characters drawn as `?`, by element.
    missing: dict[int, str]
    # The elements that no frame shows, because they are hidden or wholly transparent.
    unseen: set[int]


def paint(
    background: Fill,
    elements: Sequence[Element],
    size: Size,
    frames: int = 1,
    speed: int = 150,
    *,
    pictures: Mapping[int, Sequence[Pixels]] | None = None,
    on_step: Callable[[int], None] = lambda done: None,
) -> Painting:
    """Paint the elements in order. `on_step` hears how many are done, and may raise to stop."""
    painter = _Painter(Canvas(background.paint(size), frames), size, frames, on_step)
    for index, element in enumerate(elements):
        on_step(index)
        own = pictures.get(index, ()) if pictures else ()
        if element.effect or element.animate or len(own) > 1:
            painter.add_moving(index, element, own)
        else:
            painter.add_still(index, element, own)
    clip = Clip(painter.canvas.finish(), speed)
    return Painting(clip, _LAYOUT.validate_python(painter.layout), painter.missing, painter.unseen)


class _Painter:
    def __init__(
        self, canvas: Canvas, size: Size, frames: int, on_step: Callable[[int], None]
    ) -> None:
        self.canvas = canvas
        # The entries' fields. Making all the models in one go is thrice as fast.
        self.layout: list[JsonObject] = []
        self.missing: dict[int, str] = {}
        self.unseen: set[int] = set()
        self._size, self._frames, self._on_step = size, frames, on_step

    def add_still(self, index: int, element: Element, pictures: Sequence[Pixels]) -> None:
        dx, dy = element.dx, element.dy
        drawing = element.draw(Surface(self._size, self._window(dx, dy, dx, dy), None, pictures))
        self._record(index, element, drawing, (dx, dy) if element.visible else None)
        if element.visible and element.opacity:
            self.canvas.lay(drawing.stamp, (dx, dy), None, element.opacity / 100, element.blend)
        else:
            self.unseen.add(index)

    def add_moving(self, index: int, element: Element, pictures: Sequence[Pixels]) -> None:
        motion = element.motion(self._frames, index)
        path = _Path(element, motion, self._frames)
        window = self._window(min(path.dx), min(path.dy), max(path.dx), max(path.dy))
        roams = element.keeps_to_window and window.width * window.height > _LARGEST_WINDOW
        tint = BLACK if motion.color else None
        surface = Surface(self._size, Area(0, 0, 0, 0) if roams else window, tint, pictures)
        drawing, white = element.draw(surface), _in_white(element, surface)
        self._record(index, element, drawing, (path.dx[0], path.dy[0]) if path.visible[0] else None)
        if not path.shown:
            self.unseen.add(index)

        opacities = np.minimum(motion.opacity, 100, dtype="f4") / 100 if motion.opacity else None
        colors = np.array([(*color, 0) for color in motion.color or ()], np.float32)
        for (stamp, dx, dy), frames in path.places(drawing).items():
            if roams:
                self._on_step(index)
                surface = surface._replace(window=self._window(dx, dy, dx, dy))
                stamp, white = element.draw(surface).stamp, _in_white(element, surface)
            opacity = element.opacity / 100 if opacities is None else opacities[frames]
            tints = (white, colors[frames]) if white else None
            self.canvas.lay(stamp, (dx, dy), frames, opacity, element.blend, tints)

    def _window(self, least_x: float, least_y: float, most_x: float, most_y: float) -> Area:
        """What these offsets bring into view, and one LED more where two fractions can add up."""
        width, height = self._size
        return Area(
            -floor(most_x) - 1, -floor(most_y) - 1, width - floor(least_x), height - floor(least_y)
        )

    def _record(
        self, index: int, element: Element, drawing: Drawing, offset: tuple[float, float] | None
    ) -> None:
        """`offset` is frame 0's, or None if the element is hidden there."""
        if drawing.missing:
            self.missing[index] = drawing.missing
        if offset is not None:
            x, y, w, h = drawing.box
            box = Box(x + offset[0], y + offset[1], w, h)
            self.layout.append(
                {
                    "element": index,
                    "type": element.type,
                    "box": LayoutBox.fields_of(box),
                    "fits": box.fits(self._size),
                    "font": drawing.font,
                    "scale": drawing.scale,
                }
            )


def _in_white(element: Element, surface: Surface) -> Stamp | None:
    """Drawn in black and in white, an element can take any colour without a third drawing."""
    return element.draw(surface._replace(tint=WHITE)).stamp if surface.tint else None


class _Path:
    """An element's state on each frame, with its static fields folded in."""

    def __init__(self, element: Element, motion: Motion, frames: int) -> None:
        dx, dy = element.dx, element.dy
        self.dx = [dx + more for more in motion.dx] if motion.dx else [dx] * frames
        self.dy = [dy + more for more in motion.dy] if motion.dy else [dy] * frames
        self.visible = motion.visible or [element.visible] * frames
        opacity = motion.opacity or [element.opacity] * frames
        self.shown = [i for i, visible in enumerate(self.visible) if visible and opacity[i] > 0]

    def places(self, drawing: Drawing) -> dict[tuple[Stamp, int, int], list[int]]:
        """The frames that show each stamp at each whole offset."""
        dx, dy = self.dx, self.dy
        x, y = drawing.box.x % 1, drawing.box.y % 1
        stamps = drawing.film or [drawing.stamp] * len(dx)
        places = defaultdict(list)
        for i in self.shown:
            places[stamps[i], floor(x + dx[i]), floor(y + dy[i])].append(i)
        return places
