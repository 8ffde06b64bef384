"""Playing at random, in one style, with the inputs that the game is reading."""

import random
import string
import zlib
from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

import pyxel

from ..loop.game import Game
from .polls import Polls, is_axis, is_button
from .wire import MOUSE, TEXT, WHEEL, Move, Style

# A button that has gone unread for this long belongs to another screen.
_RECENT_FRAMES = 40
_UNREAD_WEIGHT = 0.02
# Where there is a keyboard too, a gamepad mostly repeats it.
_GAMEPAD_TRIPS = 0.05
_TILTS = (-1.0, 1.0, -1.0, 1.0, 0.0, 0.0, -0.5, 0.5)
_LETTERS = string.ascii_lowercase + string.digits + " \n\b"
_REVIEW_EVERY = 6

Weights = dict[str, float]


class Player:
    """`weights` has the known inputs, 0 for those to leave. Unless `fixed`, others join in."""

    def __init__(
        self,
        game: Game,
        polls: Polls,
        words: Sequence[str],
        style: Style,
        seed: int,
        weights: Mapping[str, float],
        fixed: bool,
    ) -> None:
        self._game, self._polls, self._words, self._style = game, polls, words, style
        self._random = random.Random(seed)
        self._weights, self._fixed = weights, fixed
        self._with_gamepad = fixed or self._random.random() < _GAMEPAD_TRIPS
        self._inputs: list[str] = []
        self._to_hold: Weights = {}
        self._to_tap: Weights = {}
        self._axes: list[str] = []
        self._held: tuple[str, ...] = ()
        self._tilts: tuple[tuple[str, float], ...] = ()
        self._tried: Counter[tuple[Hashable, str]] = Counter()
        self._moves = self._polled = 0

    def move(self, situation: Hashable) -> Move:
        """In a `situation` that it has met before, it prefers a button that it did not try then."""
        style, chance, polls = self._style, self._random.random, self._polls
        polled = len(polls.held) + len(polls.pressed)
        if self._moves % _REVIEW_EVERY == 0 or polled != self._polled:
            self._review()
        first, self._moves, self._polled = not self._moves, self._moves + 1, polled
        changing = first or chance() < style.change
        if changing:
            self._change_grip(situation)
        only_taps = not (self._to_hold or self._axes)
        eager = only_taps and not style.pauses
        tapping = self._to_tap and chance() < (0.97 if eager else style.tap)
        tap: tuple[str, ...] = (self._pick(self._to_tap, situation),) if tapping else ()
        if tap and only_taps and chance() < 0.02:
            tap = tuple(sorted({*tap, self._pick(self._to_tap, situation)}))
        clicking = any(name.startswith("MOUSE_") for name in tap)
        aiming = MOUSE in self._inputs and chance() < (0.9 if clicking or changing else 0.05)
        if aiming and tap and not clicking and chance() < 0.7:
            aiming = False
        text = self._text() if TEXT in self._inputs and chance() < 0.5 else ""
        wheel = self._random.choice((-1, 1)) if WHEEL in self._inputs and chance() < 0.4 else 0
        frames = style.pace if only_taps or chance() < 0.7 else self._random.randint(1, style.pace)
        held = tuple(name for name in self._held if name not in tap)
        aim = self._aim() if aiming else None
        return Move(max(frames, 1 + bool(tap)), held, tap, aim, self._tilts, text, wheel)

    def _review(self) -> None:
        polls, style = self._polls, self._style
        known = {*self._weights, *(() if self._fixed else polls.inputs())}
        self._inputs = sorted(name for name in known if self._weights.get(name, 1.0))
        self._axes = list(filter(is_axis, self._inputs))
        since, quit_key = self._game.frame - _RECENT_FRAMES, self._game.quit_key
        codes = {name: getattr(pyxel, name) for name in filter(is_button, self._inputs)}
        # One key alone may be there only to quit.
        gamepad = self._with_gamepad or sum(name.startswith("KEY_") for name in known) < 2
        self._to_hold, self._to_tap = {}, {}
        for name, code in codes.items():
            if code == quit_key or (name.startswith("GAMEPAD") and not gamepad):
                continue
            liking = zlib.crc32(f"{style.taste} {name}".encode()) * 2654435761 % 1009 / 1009
            weight = self._weights.get(name, 1.0) * (0.05 + liking) ** style.bias
            as_held = polls.held.get(code, since) > since
            as_pressed = polls.pressed.get(code, since) > since
            if as_held and not style.taps_only:
                self._to_hold[name] = weight
            if as_pressed or (as_held and style.taps_only):
                self._to_tap[name] = weight
            elif not as_held:
                self._to_tap[name] = weight * _UNREAD_WEIGHT
        if self._to_hold and not any(frame > since for frame in polls.pressed.values()):
            self._to_tap = {}

    def _change_grip(self, situation: Hashable) -> None:
        chance = self._random
        count = chance.randint(1, self._style.chord) if chance.random() < 0.9 else 0
        picks = range(count if self._to_hold else 0)
        self._held = tuple(sorted({self._pick(self._to_hold, situation) for _ in picks}))
        # A stick would fight the keys that do the same.
        if self._axes and (not self._to_hold or self._with_gamepad or self._style.taste % 8 == 0):
            tilts = ((axis, chance.choice(_TILTS)) for axis in self._axes)
            self._tilts = tuple(tilt for tilt in tilts if tilt[1])

    def _pick(self, weights: Weights, situation: Hashable) -> str:
        tried = self._tried
        odds = [weight / (1 + 3 * tried[situation, name]) ** 2 for name, weight in weights.items()]
        (name,) = self._random.choices(list(weights), odds)
        # A click is another action in another place.
        if situation is not None and not name.startswith("MOUSE_"):
            tried[situation, name] += 1
        return name

    def _text(self) -> str:
        chance = self._random
        if self._words and chance.random() < 0.6:
            return chance.choice(self._words)
        return chance.choice(_LETTERS)

    def _aim(self) -> tuple[int, int]:
        """Anywhere, at some text, or at a colour, so that a small thing is as likely as a large."""
        display, chance = self._game.display, self._random
        width, height, way = display.width, display.height, chance.random()
        x, y = chance.randrange(width), chance.randrange(height)
        if way < 0.15 and (drawn := self._game.text.items(self._game.text.drawn[:40])):
            item = chance.choice(drawn)
            x, y = item["x"] + item["w"] // 2, item["y"] + item["h"] // 2
        elif way < 0.75:
            y, x = divmod(self._pixel_of_any_color(y * width + x), width)
            x, y = x + chance.randint(0, 2), y + chance.randint(0, 2)
        return min(max(x, 0), width - 1), min(max(y, 0), height - 1)

    def _pixel_of_any_color(self, start: int) -> int:
        pixels, chance = bytes(self._game.display.pixels), self._random
        colors = [c for c in range(min(self._game.display.palette_size, 32)) if c in pixels]
        color = chance.choice(colors) if colors else pixels[start]
        for _ in range(60):
            if pixels[spot := chance.randrange(len(pixels))] == color:
                return spot
        spot = pixels.find(color, start)
        return spot if spot >= 0 else pixels.find(color)
