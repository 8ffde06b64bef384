"""What each button has been seen to do, so that few tries go to those that only waste them."""

import random
from collections.abc import Hashable
from dataclasses import dataclass

from ..play.polls import HELD, RELEASED, Polls
from ..wire import Move

_LEAST_TRIES = 6
_SECOND_CHANCE = 0.04


@dataclass
class _Effects:
    tries: int = 0
    # It ended the game; it changed something; it did only what another had done.
    endings: int = 0
    changes: int = 0
    echoes: int = 0
    # It led to the same place as the time before, from another.
    returns: int = 0
    last: tuple[Hashable, Hashable] = (None, None)

    @property
    def restarts(self) -> bool:
        return self.returns >= _LEAST_TRIES and self.returns > 0.6 * self.changes

    @property
    def is_waste(self) -> bool:
        ends = self.endings >= 2 and self.endings > 0.8 * self.tries
        echoes = self.echoes >= _LEAST_TRIES and self.echoes >= 0.97 * self.changes
        return ends or echoes or self.restarts


class Buttons:
    def __init__(self, polls: Polls, chance: random.Random) -> None:
        self._polls, self._chance = polls, chance
        # By the buttons that were asked about, which stand for the scene, and by the move.
        self._effects: dict[tuple[Hashable, Move], _Effects] = {}
        self._steps: dict[str, list[int]] = {}
        # Those that move the player, and those that quit or restart.
        self.steering: set[str] = set()
        self.leaving: set[str] = set()
        self.restarting: set[str] = set()
        self.has_holds = False

    def asked(self) -> tuple[str, ...]:
        """In the last move. Where there is a keyboard too, a gamepad mostly repeats it."""
        names = self._polls.names
        found = dict.fromkeys([names[code] for code, _ in self._polls.asked if code in names])
        return tuple(sorted(found, key=_is_gamepad))

    def press(self, name: str, frames: int) -> Move:
        if self._polls.is_ever_asked(name, HELD):
            return Move(frames, held=(name,))
        return Move(max(frames, 1 + self._polls.is_ever_asked(name, RELEASED)), tap=(name,))

    def _of(self, scene: Hashable, move: Move) -> _Effects:
        key = (scene, Move(0, move.held, move.tap, None, move.axes))
        if key not in self._effects:
            self._effects[key] = _Effects()
        return self._effects[key]

    def is_worth_trying(self, scene: Hashable, move: Move) -> bool:
        effects = self._of(scene, move)
        chance = _SECOND_CHANCE / (1 + effects.endings)
        return not effects.is_waste or self._chance.random() < chance

    def note(
        self, scene: Hashable, move: Move, outcome: str, places: tuple[Hashable, Hashable] | None
    ) -> None:
        """`places` are where it started and where it led, if that is not where waiting would."""
        effects = self._of(scene, move)
        effects.tries += 1
        effects.endings += outcome == "ended"
        effects.changes += outcome in ("echo", "new")
        effects.echoes += outcome == "echo"
        if places:
            effects.returns += places[1] == effects.last[1] and places[0] != effects.last[0]
            effects.last = places
        if len(names := (*move.held, *move.tap)) == 1 and not move.mouse:
            leaves = effects.restarts or (effects.endings > 0.8 * effects.tries)
            (self.leaving.add if leaves else self.leaving.discard)(names[0])
            if effects.restarts:
                self.restarting.add(names[0])
                self.steering.discard(names[0])

    def note_travel(self, move: Move, *, leaps: bool) -> None:
        """Of a single button that changed the position."""
        for name in (*move.held, *move.tap):
            counts = self._steps.setdefault(name, [0, 0])
            counts[leaps] += 1
            steers = counts[0] > 1 + 2 * counts[1] and name not in self.restarting
            (self.steering.add if steers else self.steering.discard)(name)
            self.has_holds |= steers and bool(move.held)


def _is_gamepad(name: str) -> bool:
    return name.startswith("GAMEPAD")
