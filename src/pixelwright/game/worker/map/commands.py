"""Screenfuls of a level: first along a route, and then beyond it."""

import contextlib
import zlib
from collections import deque

from ..loop.game import Game, GameOver, Steps
from ..loop.schedule import Schedule
from ..wire import Json
from .scenery import Scenery
from .sprite import Sighting, find_sprite
from .strokes import Pair, Recorder, Stroke, along
from .view import View

_MOST_LOOKS = 1200
# In half screens: how far from the route to look, and how much emptiness ends the level.
_FARTHEST, _WIDEST_GAP = 48, 3
# No common size of tile divides it, so a row of hearts is not taken for a row of bricks.
_SMALL_STEP = 13
_MOST_SIGHTINGS = 60


def prepare(game: Game, request: Json) -> None:
    """Before the script runs."""
    vars(game)["recorder"] = Recorder(game)


def photograph(game: Game, request: Json) -> Steps[None]:
    """Sends `screen`, `sprite` and `scenery` events. It leaves the game unfit to play on.

    `inputs` count from the game's start. It studies the game after each frame of `tries` until it
    finds the player, and looks about after each of `stops`.
    """
    recorder: Recorder = vars(game)["recorder"]
    schedule = Schedule(request["inputs"])
    schedule.at(game.frame - 1)
    tries, stops = request["tries"], set(request["stops"])
    album: _Album | None = None
    with contextlib.suppress(GameOver):
        while game.frame <= max([*tries, *stops]) and not game.deadline.expired:
            frame = game.frame
            if frame in tries or frame in stops:
                recorder.start()
            yield schedule.at(frame)
            strokes = recorder.stop()
            if frame in tries and not (album and album.view.sprite):
                shown = game.display.capture()
                size = [shown.width, shown.height]
                game.send("screen", shown.pixels, size=size, palette=shown.palette)
                album = _Album(game, recorder, View(game, recorder, request["position"], strokes))
            if album and strokes:
                album.add(strokes)
    if album:
        album.finish()


class _Album:
    def __init__(self, game: Game, recorder: Recorder, view: View) -> None:
        self._game, self._recorder, self.view = game, recorder, view
        self._scenery = Scenery(view.screen)
        self._sightings: list[Sighting] = []
        self._origins: set[Pair] = set()
        self._pictures: set[int] = set()
        self._send_sprite()
        # A view that stops at the level's edge has to be led away from it before it shows anything.
        for axis, size in enumerate(view.screen):
            for distance in (0, size, size + _SMALL_STEP, -size, -size - _SMALL_STEP):
                self._look(along(axis, distance))

    def add(self, strokes: list[Stroke]) -> None:
        """A frame of real play, which has the enemies that only appear as the player nears."""
        view = self.view
        view.follow(strokes)
        with contextlib.suppress(Exception):
            if seen := view.sight(strokes):
                self._sightings.append(seen)
                if all(self._far(seen.origin, other) for other in self._origins):
                    self._look((_SMALL_STEP, _SMALL_STEP))
                    self._scenery.learn(seen)
                    self._send(seen)

    def finish(self) -> None:
        if self.view.sprite is None:
            sightings = self._sightings[:: len(self._sightings) // _MOST_SIGHTINGS + 1]
            self.view.sprite = find_sprite(sightings, self.view.screen)
            self._send_sprite()
        self._sweep()

    def _sweep(self) -> None:
        """Outwards from the route's end, half a screen at a time."""
        width, height = self.view.screen
        queue, queued = deque([(0, 0, 0)]), {(0, 0)}
        swept: set[Pair] = set()
        while queue and len(queued) < _MOST_LOOKS and not self._game.deadline.expired:
            column, row, empty = queue.popleft()
            seen = self._look((column * width / 2, row * height / 2))
            if seen and seen.origin not in swept:
                swept.add(seen.origin)
                empty = 0 if self._send(seen) else empty + 1
            else:
                empty += 1
            for step in (
                (column + 1, row),
                (column - 1, row),
                (column, row + 1),
                (column, row - 1),
            ):
                if empty < _WIDEST_GAP and step not in queued and max(map(abs, step)) <= _FARTHEST:
                    queued.add(step)
                    queue.append((*step, empty))

    def _far(self, one: Pair, other: Pair) -> bool:
        return any(
            abs(a - b) >= n / 3 for a, b, n in zip(one, other, self.view.screen, strict=True)
        )

    def _look(self, distance: Pair) -> Sighting | None:
        if seen := self.view.look(distance):
            self._scenery.learn(seen)
        return seen

    def _send(self, seen: Sighting) -> bool:
        """Whether it shows anything new: a floor or an empty tile may repeat for ever."""
        behind, level = self._scenery.split(seen.strokes)
        pixels = self._recorder.paint(level)
        if not self._origins:
            self._game.send("backdrop", self._recorder.paint(behind))
        picture = zlib.crc32(pixels)
        new = picture not in self._pictures and not _is_plain(pixels, int(self.view.screen[0]))
        self._origins.add(seen.origin)
        self._pictures.add(picture)
        self._game.send("scenery", pixels, origin=seen.origin, new=new)
        return new

    def _send_sprite(self) -> None:
        if sprite := self.view.sprite:
            self._game.send("sprite", scale=sprite.scale, offset=sprite.offset)


def _is_plain(pixels: bytes, width: int) -> bool:
    """One colour, or one tile all over."""
    rows = [pixels[start : start + width] for start in range(0, len(pixels), width)]
    return rows[8:] == rows[:-8] and all(row[8:] == row[:-8] for row in rows[:8])
