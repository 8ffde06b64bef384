"""How to play: styles that are handed down from the trips that found something, and which inputs
to use."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pixelwright.game.search.archive import Odds
from pixelwright.game.search.trips import Trip
from pixelwright.game.worker.search.wire import MOUSE, TEXT, WHEEL, Move, Style

_INHERITED = 0.7
# A hang wastes the time of many trips.
_HARM = {"quit": 1.0, "crash": 1.0, "hang": 5.0}
_LEAST_WEIGHT = 0.002
_MOUSE_AXES = {
    "MOUSE_POS_X": MOUSE,
    "MOUSE_POS_Y": MOUSE,
    "MOUSE_WHEEL_X": WHEEL,
    "MOUSE_WHEEL_Y": WHEEL,
}


def next_style(parent: Style | None, chance: random.Random) -> Style:
    fresh = Style(
        pace=chance.choice((2, 2, 2, 3, 4, 4, 6, 8, 8, 12, 16)),
        taps_only=chance.random() < 0.2,
        change=chance.choice((0.03, 0.15, 0.3, 0.5, 1.0)),
        tap=chance.choice((0.05, 0.2, 0.5, 0.9)),
        chord=chance.choice((1, 1, 2, 3)),
        bias=chance.choice((0, 0, 1, 2, 4)),
        taste=chance.getrandbits(24),
    )
    if parent is None or chance.random() > _INHERITED:
        return fresh
    changed = chance.choice(Style._fields)
    return parent._replace(**{changed: getattr(fresh, changed)})


class Inputs:
    """The inputs to use, and how much. One that quits, crashes or starts over is used less."""

    def __init__(self, given: Sequence[str] | None) -> None:
        self.fixed = given is not None
        self._known = dict.fromkeys(_MOUSE_AXES.get(name, name) for name in given or ())
        if any(name.startswith("MOUSE_BUTTON_") for name in self._known):
            self._known[MOUSE] = None
        self._presses: Counter[str] = Counter()
        self._harm: dict[str, float] = {}
        # For a gauge and a button: the gauge's rises less its falls, and its changes in all.
        self._effects: defaultdict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0])

    @property
    def names(self) -> list[str]:
        return sorted(self._known)

    @property
    def buttons(self) -> list[str]:
        analogue = (MOUSE, WHEEL, TEXT)
        return [n for n in self._known if n not in analogue and "_AXIS_" not in n]

    def weights(self, gauge: str | None = None, greed: float = 0) -> dict[str, float]:
        """With `greed`, the buttons that have raised the gauge are used more."""
        return {
            name: self._weight(name) * math.exp(greed * self._effect(gauge, name) if gauge else 0)
            for name in self._known
        }

    def _effect(self, gauge: str, name: str) -> float:
        net, moves = self._effects[gauge, name]
        return net / (moves + 10)

    def note_effects(self, gauge: str, changes: Iterable[float], moves: Iterable[Move]) -> None:
        for change, move in zip(changes, moves, strict=False):
            for name in (*move.held, *move.tap) if change else ():
                effect = self._effects[gauge, name]
                effect[0] += 1 if change > 0 else -1
                effect[1] += 1

    def _weight(self, name: str) -> float:
        harmless = max(0.0, 1 - self._harm.get(name, 0) / (self._presses[name] + 1))
        return max(_LEAST_WEIGHT, harmless**3)

    def learn(self, trip: Trip, soonest: Odds | None) -> list[str]:
        """Returns the new buttons. `soonest` is how early each row's cell can be reached."""
        before = set(self._known)
        if not self.fixed:
            self._known.update(dict.fromkeys(trip.inputs))
        moves = [trip.order.start.move, *trip.moves]
        pressed = [_pressed(*pair) for pair in pairwise(moves)]
        for names in pressed:
            self._presses.update(names)
        if soonest is not None and len(soonest) > 1:
            # Far from the start, a move that leads back to it has undone everything.
            for row in ((soonest[1:] < soonest[:-1] / 4) & (soonest[:-1] > 24)).nonzero()[0]:
                self._blame(pressed[row], 1)
        if trip.stop in _HARM and pressed:
            began = trip.order.start.frame + sum(move.frames for move in trip.moves[:-1])
            if trip.frame - began <= 1:
                self._blame(pressed[-1], _HARM[trip.stop])
        return [name for name in self.buttons if name not in before]

    def _blame(self, names: Iterable[str], harm: float) -> None:
        for name in names:
            self._harm[name] = self._harm.get(name, 0) + harm


def _pressed(before: Move, move: Move) -> tuple[str, ...]:
    if move.held == before.held:
        return move.tap
    return (*move.tap, *(name for name in move.held if name not in before.held))
