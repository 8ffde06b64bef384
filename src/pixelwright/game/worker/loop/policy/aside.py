"""Keeping a policy's random numbers and sleeps out of the game, which must replay without it."""

import random
import sys
from typing import Any

import pyxel

from ..game import Game


class Aside:
    """Inside, every generator is the policy's own, and the game's clock takes no notice."""

    def __init__(self, game: Game) -> None:
        self._clock = game.clock
        self._generators: tuple[Any, ...] = (random, game.randomness.entropy)
        # It follows the game's seed without drawing on it.
        seeds = random.Random(hash((game.randomness.entropy.getstate()[1], game.frame)))
        self._states = [random.Random(seeds.random()).getstate() for _ in self._generators]
        self._numpy_seed, self._numpy_state = seeds.getrandbits(32), None
        self._numpy: Any = None
        lots = random.Random(seeds.random())
        self._functions: dict[str, Any] = {
            "rndi": lambda a, b: lots.randint(min(a, b), max(a, b)),
            "rndf": lots.uniform,
            "rseed": lots.seed,
        }

    def __enter__(self) -> None:
        self._lateness = self._clock.lateness
        self._numpy = sys.modules.get("numpy.random")
        if self._numpy and self._numpy_state is None:
            self._numpy_state = self._numpy.RandomState(self._numpy_seed).get_state()
        self._swap()

    def __exit__(self, *_: object) -> None:
        self._swap()
        self._clock.lateness = self._lateness

    def _swap(self) -> None:
        states, self._states = self._states, [each.getstate() for each in self._generators]
        for generator, state in zip(self._generators, states, strict=True):
            generator.setstate(state)
        if self._numpy:
            other, self._numpy_state = self._numpy_state, self._numpy.get_state()
            self._numpy.set_state(other)
        variables = vars(pyxel)
        for name, function in self._functions.items():
            self._functions[name], variables[name] = variables[name], function
