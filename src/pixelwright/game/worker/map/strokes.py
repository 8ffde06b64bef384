"""A frame as the list of its drawing calls, which can be compared, and drawn again in part."""

import inspect
import sys
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any, NamedTuple

import pyxel

from ..loop.game import Game
from ..process.program import is_ours
from . import CLEAR_PIXEL

Pair = tuple[float, float]
Box = tuple[float, float, float, float]
# The lines that led to a call.
Site = tuple[tuple[int, int], ...]

# A variable that moves the picture by more for each unit counts rooms, not pixels or cells.
LARGEST_CELL = 32
# How many of its first arguments are x, y pairs.
_POINTS = {
    **dict.fromkeys(("pset", "rect", "rectb", "circ", "circb", "elli", "ellib"), 1),
    "text": 1,
    "blt": 1,
    "bltm": 1,
    "fill": 1,
    "line": 2,
    "tri": 3,
    "trib": 3,
}
_SETTINGS = ("cls", "pal", "dither", "clip", "camera")
_MOST_STROKES = 20_000
_SITE_DEPTH = 5


class Stroke(NamedTuple):
    site: Site
    name: str
    arguments: tuple[Any, ...]
    camera: Pair
    # On the screen. None for a call that draws at no place, such as `pal`.
    box: Box | None
    # Where its first point lands on the screen or, for `bltm`, the tilemap's corner.
    anchor: Pair
    # What stays the same when it only moves.
    look: tuple[Any, ...]

    def mark(self, offset: Pair = (0, 0)) -> tuple[Any, ...]:
        x, y = self.anchor[0] + offset[0], self.anchor[1] + offset[1]
        return self.site, self.look, (x + 0.5) // 1, (y + 0.5) // 1


class Recorder:
    """Made before the script runs, so that `from pyxel import *` gets its functions too."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._real: Any = sys.modules["pyxel.pyxel_binding"]
        self._strokes: list[Stroke] | None = None
        self._roots = (Game.run.__code__, Recorder.record.__code__)
        for name in (*_POINTS, *_SETTINGS):
            vars(pyxel)[name] = self._recording(name)
            game.display.also_on_screen(name, vars(pyxel)[name])

    def start(self) -> None:
        self._strokes = []

    def stop(self) -> list[Stroke]:
        """Empty if the frame made too many calls to keep."""
        strokes, self._strokes = self._strokes or [], None
        return strokes

    def record(self, draw: Callable[[], object]) -> list[Stroke]:
        """Empty if `draw` fails, as it may with values that play would never give it."""
        self.start()
        try:
            draw()
        except (Exception, SystemExit):
            self._strokes = None
        return self.stop()

    def paint(self, strokes: Iterable[Stroke]) -> bytes:
        """The screen's pixels with only these on it."""
        real = self._real
        for reset in (real.pal, real.clip):
            reset()
        real.dither(1)
        real.cls(CLEAR_PIXEL)
        for stroke in strokes:
            real.camera(*stroke.camera)
            getattr(real, stroke.name)(*stroke.arguments)
        real.camera(*self._game.display.camera)
        return bytes(self._game.display.pixels)

    def _recording(self, name: str) -> Callable[..., None]:
        draw, signature = getattr(pyxel, name), inspect.signature(getattr(self._real, name))

        def call(*arguments: Any, **keywords: Any) -> None:
            draw(*arguments, **keywords)
            if self._strokes is None:
                return
            if keywords:
                bound = signature.bind(*arguments, **keywords)
                bound.apply_defaults()
                arguments = bound.args
            self._strokes.append(_stroke(self._site(), name, arguments, self._game.display.camera))
            if len(self._strokes) > _MOST_STROKES:
                self._strokes = None

        return call

    def _site(self) -> Site:
        frame: FrameType | None = sys._getframe(2)
        lines: list[tuple[int, int]] = []
        while (
            frame and len(lines) < _SITE_DEPTH and all(frame.f_code is not r for r in self._roots)
        ):
            # Play and the map's own drawings get here through different code of ours.
            if not is_ours(frame.f_code.co_filename):
                lines.append((id(frame.f_code), frame.f_lasti))
            frame = frame.f_back
        return tuple(lines)


def _stroke(site: Site, name: str, arguments: tuple[Any, ...], camera: Pair) -> Stroke:
    if name not in _POINTS:
        return Stroke(site, name, arguments, camera, None, (0, 0), ())
    count = 2 * _POINTS[name]
    xs = [x - camera[0] for x in arguments[0:count:2]]
    ys = [y - camera[1] for y in arguments[1:count:2]]
    x, y, rest = xs[0], ys[0], arguments[count:]
    box, anchor = (min(xs), min(ys), max(xs) + 1, max(ys) + 1), (x, y)
    if name in ("blt", "bltm"):
        box = (x, y, x + abs(rest[3]), y + abs(rest[4]))
    elif name.startswith(("rect", "elli")):
        box = (x, y, x + rest[0], y + rest[1])
    elif name.startswith("circ"):
        box = (x - rest[0], y - rest[0], x + rest[0] + 1, y + rest[0] + 1)
    elif name == "text":
        box = (x, y, x + pyxel.FONT_WIDTH * len(rest[0]), y + pyxel.FONT_HEIGHT)
    if name == "bltm":
        anchor, rest = (x - rest[1], y - rest[2]), ()
    # Each look at `pyxel.images` makes a new object, so images cannot be compared.
    look = tuple(each for each in rest if isinstance(each, int | float | str))
    return Stroke(site, name, arguments, camera, box, anchor, look)


def by_site(strokes: Iterable[Stroke]) -> dict[Site, list[Stroke]]:
    sites = defaultdict(list)
    for stroke in strokes:
        if stroke.box:
            sites[stroke.site].append(stroke)
    return sites


def camera_of(strokes: Iterable[Stroke]) -> Pair:
    """The level's camera. Scores and backdrops are drawn with none."""
    cameras = Counter(each.camera for each in strokes if each.box and any(each.camera))
    return cameras.most_common(1)[0][0] if cameras else (0, 0)


def along(axis: int, distance: float) -> Pair:
    return (0, distance) if axis else (distance, 0)


def scrolled(before: list[Stroke], after: list[Stroke], axis: int, screen: Pair) -> float:
    """How many pixels the view moved between two drawings of one moment, if it moved a little.

    Scenery is what spans half the screen. Of several layers, the level is the one that moves most.
    """
    if moved := camera_of(after)[axis] - camera_of(before)[axis]:
        return moved
    layers: dict[int, list[Box]] = defaultdict(list)
    earlier = by_site(before)
    for site, strokes in by_site(after).items():
        if shift := _shift(earlier.get(site, []), strokes, axis):
            layers[shift] += [each.box for each in strokes if each.box]
    scenery = [
        shift
        for shift, boxes in layers.items()
        if any(
            max(box[side + 2] for box in boxes) - min(box[side] for box in boxes) >= size / 2
            for side, size in enumerate(screen)
        )
    ]
    return max(scenery, key=abs, default=0)


def _shift(before: list[Stroke], after: list[Stroke], axis: int) -> int:
    known = {each.mark() for each in before}
    sample = [each.mark() for each in after[:: len(after) // 300 + 1]]
    if not known or known.issuperset(sample):
        return 0
    # Where like strokes were, along each line in the direction of the axis.
    lines: dict[tuple[Any, ...], list[float]] = defaultdict(list)
    for site, look, *place in known:
        lines[site, look, place[1 - axis]].append(place[axis])
    votes = Counter(
        int(was - place[axis])
        for site, look, *place in sample
        for was in lines.get((site, look, place[1 - axis]), ())
        if abs(was - place[axis]) <= LARGEST_CELL
    )
    best = max(votes, key=lambda shift: (votes[shift], -abs(shift), -shift), default=0)
    return best if 2 * votes[best] > len(sample) else 0
