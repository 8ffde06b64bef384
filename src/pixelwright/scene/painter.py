"""Elements to frames: motion, opacity, blending and the fit report, applied around every kind."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from math import floor

import numpy as np

from pixelwright.pixels.clip import Clip, Pixels
from pixelwright.pixels.colors import BLACK, WHITE
from pixelwright.scene.anchors import Area
from pixelwright.scene.background import Fill
from pixelwright.scene.canvas import Canvas
from pixelwright.scene.element import Drawing, Element, Stage
from pixelwright.scene.layout import LayoutBox, LayoutEntry
from pixelwright.scene.motion import Motion
from pixelwright.scene.stamp import Stamp

# A shape that roams over more LEDs than this is drawn afresh for each place that it shows.
_LARGEST_WINDOW = 512 * 512


@dataclass(frozen=True)
class Painting:
    clip: Clip
    # Frame 0's, for the elements that are visible there.
    layout: list[LayoutEntry]
    # The characters drawn as `?`, by element.
    missing: dict[int, str]
    # The elements that no frame shows, because they are hidden or wholly transparent.
    unseen: set[int]


@dataclass(frozen=True)
class _Path:
    """An element's state on each frame, with its static fields folded in."""

    dx: Sequence[float]
    dy: Sequence[float]
    opacity: Sequence[float]
    visible: Sequence[bool]

    @staticmethod
    def of(element: Element, motion: Motion, frames: int) -> "_Path":
        dx, dy = element.dx, element.dy
        return _Path(
            [dx + more for more in motion.dx] if motion.dx else [dx] * frames,
            [dy + more for more in motion.dy] if motion.dy else [dy] * frames,
            motion.opacity or [element.opacity] * frames,
            motion.visible or [element.visible] * frames,
        )

    def window(self, size: int) -> Area:
        """One LED wider on the near sides, where two fractions can add up to a whole."""
        return Area(
            -floor(max(self.dx)) - 1,
            -floor(max(self.dy)) - 1,
            size - floor(min(self.dx)),
            size - floor(min(self.dy)),
        )


def paint(
    background: Fill,
    elements: Sequence[Element],
    size: int,
    frames: int = 1,
    speed: int = 150,
    *,
    pictures: Mapping[int, Sequence[Pixels]] | None = None,
    on_step: Callable[[int], None] = lambda done: None,
) -> Painting:
    """Paint the elements in order. `on_step` hears how many are done, and may raise to stop."""
    canvas = Canvas(background.paint(size), frames)
    layout, missing, unseen = [], {}, set()
    for index, element in enumerate(elements):
        on_step(index)
        layer = _Layer(element, index, size, frames, pictures.get(index, ()) if pictures else ())
        layer.lay_on(canvas, partial(on_step, index))
        if entry := layer.entry():
            layout.append(entry)
        if layer.drawing.missing:
            missing[index] = layer.drawing.missing
        if not layer.shown:
            unseen.add(index)
    return Painting(Clip(canvas.finish(), speed), layout, missing, unseen)


class _Layer:
    """One element, through all the frames."""

    def __init__(
        self, element: Element, index: int, size: int, frames: int, pictures: Sequence[Pixels]
    ) -> None:
        self._element, self._index = element, index
        self._motion = element.motion(frames, index)
        self._still = self._motion == Motion()
        path = self._path = _Path.of(element, self._motion, 1 if self._still else frames)
        self.shown = [i for i, on in enumerate(path.visible) if on and path.opacity[i] > 0]
        window = path.window(size)
        self._roams = element.keeps_to_window and window.width * window.height > _LARGEST_WINDOW
        # Drawn in black and in white, an element can be given any colour without a third drawing.
        tint = BLACK if self._motion.color else None
        self._stage = Stage(size, Area(0, 0, 0, 0) if self._roams else window, tint, pictures)
        self.drawing = element.draw(self._stage)
        if self._still and self.drawing.film:
            self._still, self._path = False, _Path.of(element, self._motion, frames)
            self.shown = list(range(frames)) if self.shown else []

    def entry(self) -> LayoutEntry | None:
        if not self._path.visible[0]:
            return None
        box = self.drawing.box.moved(self._path.dx[0], self._path.dy[0])
        return LayoutEntry(
            element=self._index,
            type=self._element.type,
            box=LayoutBox.of(box),
            fits=box.fits(self._stage.size),
            font=self.drawing.font,
            scale=self.drawing.scale,
        )

    def lay_on(self, canvas: Canvas, check: Callable[[], None]) -> None:
        element, motion = self._element, self._motion
        opacity = element.opacity / 100
        if self._still:
            if self.shown:
                shift = element.dx, element.dy
                canvas.lay(self.drawing.stamp, shift, None, opacity, element.blend)
            return
        opacities = np.minimum(motion.opacity, 100, dtype="f4") / 100 if motion.opacity else None
        colors = np.array([(*color, 0) for color in motion.color or ()], np.float32)
        white = self._in_white(self._stage)
        for (stamp, dx, dy), frames in self._places().items():
            if self._roams:
                check()
                size = self._stage.size
                stage = replace(self._stage, window=Area(-dx, -dy, size - dx, size - dy))
                stamp, white = element.draw(stage).stamp, self._in_white(stage)
            canvas.lay(
                stamp,
                (dx, dy),
                frames,
                opacity if opacities is None else opacities[frames],
                element.blend,
                (white, colors[frames]) if white else None,
            )

    def _in_white(self, stage: Stage) -> Stamp | None:
        return self._element.draw(replace(stage, tint=WHITE)).stamp if stage.tint else None

    def _places(self) -> dict[tuple[Stamp, int, int], list[int]]:
        """The frames that show each stamp at each whole offset."""
        drawing: Drawing = self.drawing
        dx, dy = self._path.dx, self._path.dy
        x, y = drawing.box.x % 1, drawing.box.y % 1
        stamps = drawing.film or [drawing.stamp] * len(dx)
        places = defaultdict(list)
        for i in self.shown:
            places[stamps[i], floor(x + dx[i]), floor(y + dy[i])].append(i)
        return places
