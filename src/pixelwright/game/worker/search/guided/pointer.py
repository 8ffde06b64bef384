"""Where to point the mouse: at what the game draws, at what has answered before, and anywhere."""

import contextlib
import random
from collections.abc import Callable, Iterator
from typing import Any

import pyxel

from ...loop.game import Steps
from ..play.moment import Moment
from ..play.simulator import Simulator
from ..wire import Move

Point = tuple[int, int]

_MOST_DRAWN, _MOST_REMEMBERED = 72, 32
_SCAN_SIDE = 20
# The middle of a shape and its size, from a drawing function's arguments.
_SHAPES: dict[str, Callable[..., tuple[float, float, float]]] = {
    **dict.fromkeys(
        ("rect", "rectb", "elli", "ellib"),
        lambda x, y, w, h, *_, **__: (x + w / 2, y + h / 2, min(w, h)),
    ),
    **dict.fromkeys(("circ", "circb"), lambda x, y, r, *_, **__: (x, y, 2 * r + 1)),
    "blt": lambda x, y, img, u, v, w, h, *_, **__: (x + abs(w) / 2, y + abs(h) / 2, abs(h)),
    "text": lambda x, y, s, *_, **__: (x + 2 * len(s), y + 2, 6),
}


class Pointer:
    def __init__(self, simulator: Simulator, chance: random.Random) -> None:
        self._simulator, self._chance = simulator, chance
        self.drawn: list[Point] = []
        # Points that no shape showed, at which a click did something of its own. The newest last.
        self._answered: dict[Point, None] = {}
        # For each way of using a point: the tries since it last answered, and whether it ever has.
        self._silences: dict[tuple[str, Point], tuple[int, bool]] = {}

    def look(self, moment: Moment) -> Steps[None]:
        simulator, shapes = self._simulator, dict[Point, float]()
        simulator.draws = True
        try:
            with self._recording(shapes):
                yield from simulator.play(moment, Move(1, moment.move.held))
        finally:
            simulator.draws = False
        larger_first = sorted(shapes, key=lambda point: -min(shapes[point], 12))
        self.drawn = larger_first[: _MOST_DRAWN // 2]
        rest = larger_first[_MOST_DRAWN // 2 :]
        self.drawn += self._chance.sample(rest, min(len(rest), _MOST_DRAWN // 2))

    @contextlib.contextmanager
    def _recording(self, shapes: dict[Point, float]) -> Iterator[None]:
        display, real = self._simulator.game.display, {n: getattr(pyxel, n) for n in _SHAPES}

        def recording(name: str) -> Callable[..., None]:
            def draw(*arguments: Any, **keywords: Any) -> None:
                real[name](*arguments, **keywords)
                with contextlib.suppress(TypeError, ValueError, OverflowError):
                    x, y, size = _SHAPES[name](*arguments, **keywords)
                    point = (int(x - display.camera[0]), int(y - display.camera[1]))
                    if 0 <= point[0] < display.width and 0 <= point[1] < display.height:
                        shapes[point] = max(size, shapes.get(point, 0))

            return draw

        vars(pyxel).update({name: recording(name) for name in _SHAPES})
        try:
            yield
        finally:
            vars(pyxel).update(real)

    def targets(self, *, scan: bool) -> list[Point]:
        """With `scan`, also one point in each square of a grid."""
        display, chance = self._simulator.game.display, self._chance
        points = [*self.drawn, *self._answered, *(self.anywhere() for _ in range(3))]
        side = max(4, max(display.width, display.height) // _SCAN_SIDE)
        for top in range(0, display.height, side) if scan else ():
            for left in range(0, display.width, side):
                x, y = left + chance.randrange(side), top + chance.randrange(side)
                points.append((min(x, display.width - 1), min(y, display.height - 1)))
        return list(dict.fromkeys(points))

    def anywhere(self) -> Point:
        display = self._simulator.game.display
        return self._chance.randrange(display.width), self._chance.randrange(display.height)

    def any_target(self) -> Point:
        known = [*self.drawn, *self._answered]
        return (
            self._chance.choice(known) if known and self._chance.random() < 0.5 else self.anywhere()
        )

    def is_worth(self, use: str, point: Point) -> bool:
        silence, has_answered = self._silences.get((use, point), (0, False))
        patience = 60 if has_answered else 0.5 if use == "hover" else 3
        return self._chance.random() < max(0.02, patience / max(silence, 0.1))

    def note(self, use: str, point: Point, *, answered: bool) -> None:
        """It has `answered` if it did something that nothing else had."""
        silence, has_answered = self._silences.get((use, point), (0, False))
        self._silences[use, point] = (0, True) if answered else (silence + 1, has_answered)
        if answered and point not in self.drawn:
            self._answered.pop(point, None)
            self._answered[point] = None
            if len(self._answered) > max(_MOST_REMEMBERED, 100 - 3 * len(self.drawn)):
                del self._answered[next(iter(self._answered))]
