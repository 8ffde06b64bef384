"""Every input that a frame could tell from every other.

A frame is played with some buttons down, and the others that it asks about each give one more input
to try. So chords are covered, at the price of only those that the game can see.

What was down before makes no difference to a button that a frame asks about in one way: a tap
answers yes to both `btn` and `btnp`. Any other is `remembered`: it is tried up, held and tapped in
every frame, and how it stands is part of the state.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import Any

import pyxel

from ...pyxel.input import MODIFIERS, Controls
from ..play.polls import RELEASED, Poll, Polls
from ..wire import Move

WAIT = Move(1)

# A move, and the buttons whose place in it is settled.
Choice = tuple[Move, frozenset[int]]


class ExactInputs:
    def __init__(self, polls: Polls, controls: Controls) -> None:
        self._polls, self._controls = polls, controls
        # For each, the `hold` and `repeat` that it has been asked about with.
        self.remembered: dict[int, set[tuple[int, int]]] = {}
        self._lists: dict[tuple[Poll, ...], tuple[int, ...]] = {}
        self._branches: dict[tuple[Choice, tuple[int, ...]], list[Choice]] = {}
        self._codes: set[int] = set()
        self.version = 0

    def asked(self) -> tuple[int, ...]:
        """The buttons of the last frame that are not remembered, in order."""
        polls = tuple(self._polls.asked)
        if polls not in self._lists:
            self._learn(polls)
            codes = (code for code, _ in polls if code in self._polls.names)
            self._lists[polls] = tuple(dict.fromkeys(c for c in codes if c not in self.remembered))
        return self._lists[polls]

    def _learn(self, polls: Sequence[Poll]) -> None:
        codes = [code for code, _ in polls]
        self._codes.update(codes)
        for code, way in polls:
            if code in self._polls.names and (way == RELEASED or codes.count(code) > 1):
                self._remember(code, None)
            if code in self.remembered and isinstance(way, tuple):
                self._remember(code, way)

    def _remember(self, code: int, repeat: Any) -> None:
        if code not in self.remembered or (repeat and repeat not in self.remembered[code]):
            self.remembered.setdefault(code, set()).update([repeat] if repeat else ())
            self._lists, self.version = {}, self.version + 1

    @property
    def mixes_modifiers(self) -> bool:
        """KEY_LSHIFT brings KEY_SHIFT with it, so they cannot be tried apart."""
        names, codes = self._polls.names, self._codes
        stand_ins = any(vars(pyxel)[names[code]] != code for code in codes if code in names)
        return stand_ins or any(side in codes and both in codes for side, both in MODIFIERS.items())

    def first_choices(self, asked: tuple[int, ...]) -> list[Choice]:
        """All but waiting, in which `asked` were asked about."""
        choices = list(self.branches((WAIT, frozenset()), asked))
        names = [self._polls.names[code] for code in self.remembered]
        for ways in product(("up", "held", "tap"), repeat=len(names)) if names else ():
            held, tap = (
                [n for n, way in zip(names, ways, strict=True) if way == each]
                for each in ("held", "tap")
            )
            if held or tap:
                choices.append((Move(1, tuple(held), tuple(tap)), frozenset()))
        return choices

    def branches(self, choice: Choice, asked: tuple[int, ...]) -> list[Choice]:
        if (choice, asked) not in self._branches:
            self._branches[choice, asked] = list(self._branch(*choice, asked))
        return self._branches[choice, asked]

    def _branch(
        self, move: Move, settled: frozenset[int], asked: Iterable[int]
    ) -> Iterator[Choice]:
        for code in asked:
            if code not in settled:
                settled |= {code}
                yield move._replace(tap=(*move.tap, self._polls.names[code])), settled

    def state(self) -> list[Any] | None:
        """How the remembered buttons stand."""
        if not self.remembered:
            return None
        down = self._controls.down()
        return [
            code in down
            and (down[code][1], [_phase(down[code][0], *each) for each in sorted(repeats)])
            for code, repeats in self.remembered.items()
        ]


def _phase(age: int, hold: int, repeat: int) -> int:
    return age if age <= hold else hold + 1 + (age - hold - 1) % abs(repeat)
