"""How a game scrolls, learnt by changing one variable at a time and drawing again."""

import contextlib
import math
import sys
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any

import pyxel

from ..loop.game import Game
from .numbers import Number, numbers_of
from .sprite import Sighting, Sprite, find_sprite
from .strokes import LARGEST_CELL, Pair, Recorder, Stroke, along, camera_of, scrolled

_AXES = (0, 1)
# One for a position, minus one at the level's edge, and more for a position such as `x // 8`.
_NUDGES = (1, -1, 16)
_MOST_TRIED = 150


class View:
    """Made in a paused game, with the strokes of the frame that it has just played."""

    def __init__(
        self, game: Game, recorder: Recorder, position: Sequence[str], frame: list[Stroke]
    ) -> None:
        self._game, self._recorder = game, recorder
        self._position = [game.expression(source) for source in position]
        self._draw = _draw_function()
        self.screen: Pair = (game.display.width, game.display.height)
        self.sprite: Sprite | None = None
        # For each axis, with the pixels that one unit of it moves the player, or the view.
        self._movers: dict[int, tuple[Number, float]] = {}
        self._scrollers: dict[int, tuple[Number, float]] = {}
        # The axes on which the view's place is told by a variable, or by the player's on screen.
        self._by_variable: set[int] = set()
        self._by_sprite: set[int] = set()
        self._camera = [0.0, 0.0]
        self.follow(frame)
        if drawn := self._redraw():
            numbers = numbers_of(game)
            self._find_player(numbers, drawn)
            if _cameras_set(frame) > _cameras_set(drawn):
                numbers += [self._camera_number(axis) for axis in _AXES]
            self._find_scrollers(numbers, drawn)
            self._find_following()

    def follow(self, frame: list[Stroke]) -> None:
        """After each frame that is to be drawn again: `update` may have set the camera."""
        first = next((each for each in frame if each.box or each.name == "cls"), None)
        self._camera[:] = first.camera if first else (0, 0)

    def position(self) -> Pair | None:
        try:
            x, y = (float(each.evaluate()) for each in self._position)
        except Exception:
            return None
        return (x, y) if math.isfinite(x + y) else None

    def sight(self, strokes: list[Stroke]) -> Sighting | None:
        """None if it cannot be told where these were drawn."""
        position = self.position()
        if not (strokes and position):
            return None
        origin = list(camera_of(strokes))
        for axis in self._by_variable:
            number, pixels = self._scrollers[axis]
            origin[axis] = number.get() * pixels
        for axis in self._by_sprite:
            if not (self.sprite and (middle := self.sprite.middle(strokes))):
                return None
            in_level = self.sprite.scale[axis] * position[axis] + self.sprite.offset[axis]
            origin[axis] = in_level - middle[axis]
        return Sighting(position, (origin[0], origin[1]), strokes)

    def look(self, distance: Pair) -> Sighting | None:
        """This moment, drawn with the player and the view so many pixels further on."""
        # The variables may be gone, or hold something else by now.
        with contextlib.suppress(Exception), contextlib.ExitStack() as changes:
            for controls in (self._movers, self._scrollers):
                for axis, (number, pixels) in controls.items():
                    changes.enter_context(number.at(number.get() + round(distance[axis] / pixels)))
            return self.sight(self._redraw())
        return None

    def _redraw(self) -> list[Stroke]:
        if self._draw is None or self._game.deadline.expired:
            return []
        pyxel.camera(*self._camera)
        return self._recorder.record(self._draw)

    def _camera_number(self, axis: int) -> Number:
        camera = self._camera
        return Number("camera", lambda: camera[axis], lambda new: camera.__setitem__(axis, new))

    def _find_player(self, numbers: list[Number], drawn: list[Stroke]) -> None:
        if not (here := self.position()):
            return
        camera = camera_of(drawn)
        sightings, units = [Sighting(here, camera, drawn)], {}
        for axis in _AXES:
            for number, nudge in ((number, nudge) for nudge in _NUDGES for number in numbers):
                with number.at(number.get() + nudge):
                    there = self.position()
                    moved = there and there[axis] != here[axis]
                    strokes = self._redraw() if moved else []
                if there and strokes:
                    dx, dy = along(axis, scrolled(drawn, strokes, axis, self.screen))
                    sightings.append(Sighting(there, (camera[0] + dx, camera[1] + dy), strokes))
                    units[axis] = number, (there[axis] - here[axis]) / nudge
                    break
        # A fit takes three sightings, and in a game on a line only one axis can be nudged.
        self.sprite = find_sprite([sightings[0], *sightings], self.screen)
        if self.sprite:
            scale = self.sprite.scale
            self._movers = {axis: (n, unit * scale[axis]) for axis, (n, unit) in units.items()}

    def _find_scrollers(self, numbers: list[Number], drawn: list[Stroke]) -> None:
        here = self.position()
        for number in sorted(numbers, key=lambda each: not each.named_like_a_view)[:_MOST_TRIED]:
            with number.at(number.get() + 1):
                strokes = self._redraw() if self.position() == here else []
            for axis in _AXES if strokes else ():
                pixels = axis not in self._scrollers and scrolled(drawn, strokes, axis, self.screen)
                if not 0 < abs(pixels) <= LARGEST_CELL:
                    continue
                by_camera = camera_of(strokes) != camera_of(drawn)
                if by_camera or self._carries_player(number, drawn, strokes, axis):
                    self._scrollers[axis] = number, pixels
                    if not by_camera:
                        self._by_variable.add(axis)
                        self._move_offset(axis, number.get() * pixels - camera_of(drawn)[axis])

    def _carries_player(
        self, number: Number, before: list[Stroke], after: list[Stroke], axis: int
    ) -> bool:
        """Clouds drift too, but the player does not move with them."""
        if self.sprite is None:
            return number.named_like_a_view
        old, new = self.sprite.middle(before), self.sprite.middle(after)
        return bool(old and new and old[axis] != new[axis])

    def _move_offset(self, axis: int, pixels: float) -> None:
        if self.sprite:
            (x, y), (dx, dy) = self.sprite.offset, along(axis, pixels)
            self.sprite = self.sprite._replace(offset=(x + dx, y + dy))

    def _find_following(self) -> None:
        """Where `draw` works the scroll out from the position, and subtracts it by itself."""
        for axis in self._movers.keys() - self._scrollers.keys():
            for way in (1, -1):
                seen = self.look(along(axis, way * self.screen[axis]))
                if seen and self.sprite and (middle := self.sprite.middle(seen.strokes)):
                    expected = self.sprite.scale[axis] * seen.position[axis]
                    expected += self.sprite.offset[axis] - seen.origin[axis]
                    if abs(middle[axis] - expected) > self.screen[axis] / 8:
                        self._by_sprite.add(axis)


def _cameras_set(strokes: list[Stroke]) -> int:
    return sum(each.name == "camera" for each in strokes)


def _draw_function() -> Callable[[], Any] | None:
    """What the game gave to `pyxel.run`. A game that calls `flip` has none."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code is not Game.run.__code__:
        frame = frame.f_back
    return frame.f_locals["draw"] if frame else None
