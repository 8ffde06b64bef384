"""How each variable has behaved, which is all that is known of it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pixelwright.game.search.rollouts import Table
from pixelwright.game.worker.search.wire import ABSENT, LARGEST_NUMBER, REST, Move

MOST_VARIABLES = 256
_MOST_BUTTONS = 64
_RESTLESS_SHARE = 0.4
_TALLY_SHARE, _TALLY_SPAN = 0.85, 30
# A longer step is a respawn or a new level, and says nothing of speed.
_LEAP = 32
# How closely a variable must follow a button, and by how many standard errors.
_STEERED, _SURE = 0.2, 5

Numbers = NDArray[np.float64]
Marks = NDArray[np.bool_]


class VariableHistory:
    """Every array has an entry for each variable."""

    def __init__(self) -> None:
        # Of moves: those of the trips on which it changed at all, and how it changed.
        self._chances, self._changes, self._rises, self._falls, self._strides, self._travel = (
            np.zeros((6, MOST_VARIABLES))
        )
        # Of rests: those on trips where it changed, those in which it did, those that began while
        # it was changing, and those in which it never settled.
        self._rests, self._stirs, self._trials, self._unsettled = np.zeros((4, MOST_VARIABLES))
        self._lowest, self._highest = np.full((2, MOST_VARIABLES), [[np.inf], [-np.inf]])
        self._buttons: dict[str, int] = {}
        # Sums for a correlation: of presses with turns, of their squares, and of the turns'.
        self._together, self._presses = np.zeros((2, _MOST_BUTTONS, MOST_VARIABLES))
        self._turns = np.zeros(MOST_VARIABLES)

    def learn(self, table: Table, moves: Sequence[Move], rested: bool) -> None:
        """`table` has a row before the moves and one after each."""
        width = table.shape[1]
        changed = table[1:] != table[:-1]
        active = changed.any(axis=0)
        is_number = np.abs(table) < LARGEST_NUMBER
        steps = np.where(is_number[1:] & is_number[:-1], table[1:] - table[:-1], 0)
        sizes = np.abs(steps)
        self._chances[:width] += active * len(changed)
        self._changes[:width] += changed.sum(axis=0)
        self._rises[:width] += (steps > 0).sum(axis=0)
        self._falls[:width] += (steps < 0).sum(axis=0)
        self._strides[:width] += ((sizes > 2) | (sizes % 1 > 0)).sum(axis=0)
        self._travel[:width] += np.minimum(sizes, _LEAP).sum(axis=0)
        lowest, highest = self._lowest[:width], self._highest[:width]
        np.minimum(lowest, np.where(is_number, table, np.inf).min(axis=0), out=lowest)
        np.maximum(highest, np.where(is_number, table, -np.inf).max(axis=0), out=highest)
        played = len(steps) - len(REST) * rested
        self._learn_steering(np.sign(steps[:played]), moves[:played], active)
        if rested:
            self._learn_rest(changed, table[-len(REST)] != ABSENT)

    def _learn_rest(self, changed: Marks, present: Marks) -> None:
        width = len(present)
        first, second = np.array_split(changed[1 - len(REST) :], 2)
        unsettled = first.all(axis=0) | (first.any(axis=0) & second.any(axis=0))
        self._rests[:width] += changed.any(axis=0) & present
        self._stirs[:width] += first.any(axis=0) | second.any(axis=0)
        self._trials[:width] += (changed[-2 - len(REST) :].any(axis=0) & present) | unsettled
        self._unsettled[:width] += unsettled

    def _learn_steering(self, directions: Table, moves: Sequence[Move], active: Marks) -> None:
        """The presses are random, so what turns when they come is turned by them."""
        down = np.zeros((len(moves), _MOST_BUTTONS), np.float32)
        for row, move in enumerate(moves):
            for name in (*move.held, *move.tap, *(f"{axis}{t > 0}" for axis, t in move.axes)):
                down[row, self._buttons.setdefault(name, len(self._buttons) % _MOST_BUTTONS)] = 1
        used, width = min(len(self._buttons), _MOST_BUTTONS), len(active)
        presses, turns = np.diff(down[:, :used], axis=0), np.diff(directions, axis=0)
        # Not `@`, which would wake a pool of threads.
        self._together[:used, :width] += np.einsum("mb,mv->bv", presses, turns)
        self._presses[:used, :width] += np.outer(np.abs(presses).sum(axis=0), active)
        self._turns[:width] += np.square(turns).sum(axis=0)

    @property
    def steered(self) -> Marks:
        closeness = np.abs(self._together) / np.sqrt(self._presses * self._turns + 1)
        sure = closeness * np.sqrt(self._chances) > _SURE
        return np.asarray(((closeness > _STEERED) & sure).any(axis=0))

    @property
    def restless(self) -> Marks:
        """It goes on changing while the player rests."""
        found: Marks = self._unsettled > _RESTLESS_SHARE * self._trials
        return found

    @property
    def still(self) -> Marks:
        """It has been seen to wait for the player."""
        found: Marks = (self._rests > 0) & (self._stirs <= 0.1 * self._rests)
        return found

    @property
    def tally(self) -> Marks:
        """It goes one way and keeps going, as a dial that wraps round does not."""
        steps = self._rises + self._falls
        one_way = np.maximum(self._rises, self._falls) > _TALLY_SHARE * steps
        found: Marks = one_way & (steps > _TALLY_SPAN) & (self.span > _TALLY_SPAN)
        return found

    @property
    def untested(self) -> bool:
        """Whether something that changes often has seldom been watched at rest."""
        return bool(((self._rests < 3) & (self._changes > 20 * 3**self._rests)).any())

    @property
    def rate(self) -> Numbers:
        """The share of moves that change it, in the parts of the game where any do."""
        found: Numbers = (self._changes + 0.1) / (self._chances + 10)
        return found

    @property
    def span(self) -> Numbers:
        found: Numbers = np.maximum(0, self._highest - self._lowest)
        return found

    @property
    def stride(self) -> Numbers:
        """How far it moves at a time, or 0 if it mostly counts by ones."""
        steps = self._rises + self._falls
        return np.where(self._strides > 0.3 * steps, self._travel / np.maximum(steps, 1), 0)
