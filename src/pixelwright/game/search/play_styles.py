"""How to play: styles that are handed down from the trips that found something, and which inputs
to use."""

import math
import random
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

from pixelwright.game.search.archive import Odds
from pixelwright.game.search.rollouts import Trip
from pixelwright.game.worker.search.wire import MOUSE, TEXT, WHEEL, Move, Style

_INHERITED = 0.7
# A hang wastes the time of many trips.
_HARM = {"quit": 1.0, "crash": 1.0, "hang": 5.0}
_LEAST_WELCOME = 0.02
_FAR_FRAMES = 24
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
        pauses=chance.random() < 0.25,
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
        # Presses far from the start, and those of them that led back to it.
        self._far_presses: Counter[str] = Counter()
        self._restarts: Counter[str] = Counter()
        # For a gauge and a button: the gauge's rises less its falls, and its changes in all.
        self._effects: defaultdict[tuple[str, str], list[int]] = defaultdict(lambda: [0, 0])

    @property
    def names(self) -> list[str]:
        return sorted(self._known)

    @property
    def buttons(self) -> list[str]:
        analogue = (MOUSE, WHEEL, TEXT)
        return [n for n in self._known if n not in analogue and "_AXIS_" not in n]

    def weights(self, gauge: str | None, chance: random.Random) -> dict[str, float]:
        """For one trip. A harmful input is mostly left out, for one press would waste the trip.

        Some trips are greedy: they prefer the buttons that have raised the gauge.
        """
        greed = chance.choice((0, 1, 2, 3))
        # Where most presses start over, as on a code lock, that is how the game is played.
        usual = statistics.median_high(list(map(self._keeps_progress, self._far_presses)) or [1.0])
        return {
            name: math.exp(greed * self._effect(gauge, name) if gauge else 0)
            * (chance.random() < self._welcome(name, usual))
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

    def _welcome(self, name: str, usual: float) -> float:
        """The share of trips that may use it. `usual` is how often a press keeps its progress."""
        harmless = max(0.0, 1 - self._harm.get(name, 0) / (self._presses[name] + 1))
        harmless *= min(1, self._keeps_progress(name) / usual)
        return max(_LEAST_WELCOME, harmless**3)

    def _keeps_progress(self, name: str) -> float:
        return 1 - self._restarts[name] / (self._far_presses[name] + 2)

    def learn(self, trip: Trip, soonest: Odds | None) -> list[str]:
        """Returns the new buttons. `soonest` is how early each row's cell can be reached."""
        before = set(self._known)
        if not self.fixed:
            self._known.update(dict.fromkeys(trip.inputs))
        moves = [trip.order.start.move, *trip.moves]
        pressed = [_pressed(*pair) for pair in pairwise(moves)]
        for names in pressed:
            self._presses.update(names)
        steps = pairwise(() if soonest is None else soonest.tolist())
        for names, (earlier, later) in zip(pressed, steps, strict=False):
            if earlier > _FAR_FRAMES:
                self._far_presses.update(names)
                self._restarts.update(names if later < earlier / 4 else ())
        if trip.stop in _HARM and pressed:
            began = trip.order.start.frame + sum(move.frames for move in trip.moves[:-1])
            if trip.frame - began <= 1:
                for name in pressed[-1]:
                    self._harm[name] = self._harm.get(name, 0) + _HARM[trip.stop]
        return [name for name in self.buttons if name not in before]


def _pressed(before: Move, move: Move) -> tuple[str, ...]:
    if move.held == before.held:
        return move.tap
    return (*move.tap, *(name for name in move.held if name not in before.held))
