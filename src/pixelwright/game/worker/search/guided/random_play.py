"""Playing on at random, in one style, with what the game is asking for.

It does what one move at a time does not: it holds a button for long, waits, and taps away.
"""

import random
import string
from collections.abc import Iterator, Sequence

from ...loop.game import Steps
from ..play.moment import Moment
from ..play.polls import HELD
from ..wire import MOUSE, TEXT, WHEEL, Move, cut
from .pointer import Pointer
from .tries import Tries

_TILTS = (-1.0, 1.0, -1.0, 1.0, 0.0, 0.0, -0.5, 0.5)
_LETTERS = string.ascii_lowercase + string.digits + " \n\b"
_STILL_MOVES = 10


class RandomPlay:
    def __init__(
        self,
        tries: Tries,
        pointer: Pointer,
        own_moves: Sequence[Sequence[Move]],
        chance: random.Random,
    ) -> None:
        self._tries, self._pointer, self._own_moves, self._chance = (
            tries,
            pointer,
            own_moves,
            chance,
        )

    def play(self, moment: Moment) -> Steps[None]:
        tries, chance = self._tries, self._chance
        count = chance.choice((12, 24, 48, 96)) * (2 if tries.simulator.replays else 1)
        if self._own_moves:
            yield from self._play_own(moment, count)
            return
        moves, still = self._moves(moment.move), 0
        patient = chance.random() < 0.15
        for _ in range(count):
            before, moment = moment, (yield from tries.play(moment, next(moves)))
            still = still + 1 if moment.row == before.row else 0
            tries.note_ending(before, moment)
            steering = tries.buttons.steering
            lost = tries.leaps(before, moment) or bool(
                steering and steering.isdisjoint(tries.asked)
            )
            if moment.stop or (
                not patient and (still > _STILL_MOVES or (lost and chance.random() < 0.3))
            ):
                return

    def _play_own(self, moment: Moment, count: int) -> Steps[None]:
        for _ in range(count):
            *first, last = self._chance.choice(self._own_moves)
            moves = moment.moves + 1
            for move in first:
                moment = yield from self._tries.simulator.play(moment, move)
                if moment.stop:
                    return
            moment.moves = moves if first else moment.moves
            moment = yield from self._tries.play(moment, last, counts=not first)
            if moment.stop:
                return

    def _moves(self, last: Move) -> Iterator[Move]:
        """Each is made up when it is wanted, from what the move before it was asked."""
        tries, chance, polls = self._tries, self._chance, self._tries.simulator.polls
        waits = tries.frontier.roles.waits
        pace = chance.choice((1, 1, 2, 2, 12) if waits else (2, 2, 4, 4, 6, 8, 16))
        change = chance.choice((0.0, 0.05, 0.15, 0.3, 0.6))
        tapping = 0.95 if waits and pace < 12 else chance.choice((0.05, 0.15, 0.4, 1.0))
        bias, likings = chance.choice((0, 1, 1, 8)), dict[str, float]()
        with_gamepad, held, axes = chance.random() < 0.05, last.held, last.axes
        known: dict[str, None] = {}
        # A button that does not steer, such as one that fires or runs, may be held throughout.
        steady, steering = chance.random() < 0.5, tries.buttons.steering
        yield Move(pace, held, axes=axes) if not waits else Move(1)
        changing = True
        while True:
            # An `elif` hides the buttons after one that is down.
            known = known if held or last.tap else {}
            known.update(dict.fromkeys(tries.asked))
            keyboard = sum(name.startswith("KEY_") for name in known) > 1
            for name in known:
                likings.setdefault(name, (0.05 + chance.random()) ** bias)
            weights = {
                name: likings[name] * (0.002 if name in tries.buttons.leaving else 1)
                for name in known
                if with_gamepad or not (keyboard and name.startswith("GAMEPAD"))
            }
            holds = {n: w for n, w in weights.items() if polls.is_ever_asked(n, HELD)}
            taps = {n: w for n, w in weights.items() if n not in holds or waits}
            if changing:
                held = self._some(holds, chance.choice((0, 1, 1, 1, 1, 2, 2, 3)))
                if steady and steering:
                    others = {n: w for n, w in holds.items() if n not in steering and w > 0.1}
                    held = tuple(sorted({*held, *sorted(others, key=others.__getitem__)[-1:]}))
                sticks = [name for name in tries.analogue if "AXIS" in name]
                axes = tuple((a, tilt) for a in sticks if (tilt := chance.choice(_TILTS)))
            tap = self._some(taps, (chance.random() < tapping) * (1 + (chance.random() < 0.05)))
            last = self._with_analogue(Move(pace, held, tap, None, axes), changing)
            yield last._replace(held=tuple(name for name in held if name not in tap))
            changing = chance.random() < change

    def _some(self, weights: dict[str, float], count: int) -> tuple[str, ...]:
        # Doing nothing is always a choice, or a lone quit key would be pressed at once.
        if not (weights and count):
            return ()
        nothing = 0.05 if self._tries.buttons.leaving.issuperset(weights) else 0
        chosen = self._chance.choices([*weights, ""], [*weights.values(), nothing], k=count)
        return tuple(sorted(set(chosen) - {""}))

    def _with_analogue(self, move: Move, changing: bool) -> Move:
        chance, analogue = self._chance, self._tries.analogue
        clicks = any(name.startswith("MOUSE_") for name in (*move.tap, *move.held))
        tapped = any(name.startswith("MOUSE_") for name in move.tap)
        if (clicks or MOUSE in analogue) and chance.random() < (0.8 if changing or tapped else 0.1):
            move = move._replace(mouse=self._pointer.any_target())
        if TEXT in analogue and chance.random() < 0.5:
            words = list(self._tries.simulator.files.words)
            text = chance.choice(words if words and chance.random() < 0.6 else _LETTERS)
            move = move._replace(text=text)
        if WHEEL in analogue and chance.random() < 0.4:
            move = move._replace(wheel=chance.choice((-1, 1)))
        return move


class OldRoute:
    """Input that once worked, tried again from other moments and with other timing."""

    def __init__(self, tries: Tries, route: Sequence[Move], chance: random.Random) -> None:
        self._tries, self._route, self._chance = tries, route, chance

    def play(self, moment: Moment, shift: int = 0, stretch: float = 1) -> Steps[None]:
        """From where the moment stands in it, give or take `shift` frames."""
        anchor, owed = max(0, moment.anchor + shift), 0.0
        for move in self._from(anchor):
            owed += move.frames * stretch
            anchor += move.frames
            while owed >= 0.5 or move.tap:
                frames = max(1, min(4, round(owed)))
                moment = yield from self._tries.play(moment, move._replace(frames=frames))
                owed, move = owed - frames, Move(0, move.held, axes=move.axes)
                moment.anchor = anchor - round(owed / stretch)
                if moment.stop or (
                    moment.parent and self._tries.leaps(moment.parent, moment) and shift
                ):
                    return

    def retry(self, moment: Moment) -> Steps[None]:
        chance = self._chance
        shift = round(chance.choice((-1, 1)) * 24 ** chance.random())
        stretch = chance.choice((1, 1, 1, chance.uniform(0.9, 1.1), chance.uniform(0.7, 1.4)))
        yield from self.play(moment, shift, stretch)

    def _from(self, frame: int) -> Iterator[Move]:
        done = cut(self._route, frame)
        rest = list(self._route[len(done) :])
        if done and (left := self._route[len(done) - 1].frames - done[-1].frames):
            rest.insert(0, Move(left, done[-1].held, axes=done[-1].axes))
        last = self._route[-1]
        # It may now take a little longer to get there.
        yield from (*rest, Move(30, last.held, axes=last.axes))
