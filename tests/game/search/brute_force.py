"""Solves a `RandomGame` from its rules, with every set of keys on every frame.

It shares nothing with `explore`, and never runs the game's source.
"""

import operator
import random
from collections import deque
from itertools import product
from typing import NamedTuple

from tests.game.search.random_games import DICE_SEED, HOLD, KEYS, REPEAT, VALUES

UP, DOWN, AGAIN = range(3)
_COMPARISONS = {"==": operator.eq, "!=": operator.ne, ">=": operator.ge}
# From the frames that it has been down, now and a frame ago.
_OF_A_KEY = {
    "press": lambda age, _: age == 0,
    "unpressed": lambda age, _: age != 0,
    "held": lambda age, _: age is not None,
    "released": lambda age, before: before is not None and not age,
    "repeat": lambda age, _: age == 0 or ((age or 0) >= HOLD and (age - HOLD) % REPEAT == 0),
}
_dice = random.Random(DICE_SEED)
_ROLLS = [_dice.randrange(VALUES) for _ in range(5000)]
# Dice never repeat, so a game that has them is solved only this far.
_MOST_ROLLS = 8


class Moment(NamedTuple):
    values: tuple = (0, 0, 0)
    # For each key, the frames since it went down, or None.
    ages: tuple = (None,) * len(KEYS)
    frame: int = 0
    ticks: int = 0
    rolls: int = 0
    won: bool = False


class Solver:
    def __init__(self, game):
        self.game = game
        conditions = [each for rule in game.rules for each in rule.conditions]

        def most(*kinds):
            return max((each[1] for each in conditions if each[0] in kinds), default=0)

        self._late, self._period = most("late", "clock"), most("period") or 1
        self._ticks = most("timer") and most("timer") + 1
        self._repeating = {each[1] for each in conditions if each[0] == "repeat"}
        self._rules = sorted(game.rules, key=lambda rule: rule.in_draw)

    def step(self, old, keys):
        """One frame. `AGAIN` is a release and a press between two frames."""
        values, ticks, rolls, won = list(old.values), old.ticks + 1, old.rolls, old.won
        ages = [
            None if key == UP else 0 if key == AGAIN or age is None else age + 1
            for key, age in zip(keys, old.ages, strict=False)
        ]

        def holds(kind, first, second=None):
            if kind in _COMPARISONS:
                return _COMPARISONS[kind](values[first], second)
            if kind in _OF_A_KEY:
                return _OF_A_KEY[kind](ages[first], old.ages[first])
            return {"timer": ticks == first, "period": old.frame % first == 0}.get(
                kind, old.frame >= first
            )

        for rule in self._rules:
            if all(holds(*each) for each in rule.conditions):
                match rule.effect:
                    case "add", number, _:
                        values[number] = (values[number] + 1) % VALUES
                    case "raise", number, _:
                        values[number] = min(values[number] + 1, VALUES - 1)
                    case "put", number, value:
                        values[number] = value
                    case "roll", number:
                        values[number], rolls = _ROLLS[rolls], rolls + 1
                    case ("rewind",):
                        ticks = 0
                    case ("win",):
                        won = True
        return self._folded(Moment(tuple(values), ages, old.frame + 1, ticks, rolls, won))

    def _folded(self, moment):
        """With each counter at the least value that no rule can tell from its own."""
        ages, frame = list(moment.ages), moment.frame
        for key, age in enumerate(ages):
            if age and key not in self._repeating:
                ages[key] = 0
            elif age and age >= HOLD + REPEAT:
                ages[key] -= REPEAT
        frame -= self._period * (frame >= self._late + self._period)
        return moment._replace(ages=tuple(ages), frame=frame, ticks=min(moment.ticks, self._ticks))

    def fewest_moves(self, start=None, *, again=False, barred=lambda old, new: False):
        """The fewest frames with a key down that win, or None. Waiting is free."""
        start = start or Moment()
        choices = list(product((UP, DOWN, AGAIN)[: 2 + again], repeat=self.game.keys))
        queue, done = deque([(0, start)]), set()
        while queue:
            moves, moment = queue.popleft()
            if moment.won:
                return moves
            if moment in done or moment.rolls > start.rolls + _MOST_ROLLS:
                continue
            done.add(moment)
            for keys in choices:
                after = self.step(moment, keys)
                if after in done or barred(moment, after):
                    continue
                if any(keys):
                    queue.append((moves + 1, after))
                else:
                    queue.appendleft((moves, after))
        return None

    def after(self, inputs, frames):
        """Where `run`'s input events lead."""
        moment, held, tapped = Moment(), set(), set()
        for frame in range(frames):
            before, tapped = tapped, set()
            for event in inputs:
                if event["frame"] == frame and "buttons" in event:
                    held = set(event["buttons"])
                count, phase = divmod(frame - event["frame"], event.get("every") or frames)
                if phase == 0 and 0 <= count < (event.get("times") or frames):
                    tapped |= set(event.get("tap", ()))
            again, down = (tapped & before) - held, held | tapped
            keys = [
                AGAIN if name in again else int(name in down) for name in KEYS[: self.game.keys]
            ]
            moment = self.step(moment, keys)
        return moment
