"""Pyxel's random numbers, from a state that can be saved.

Its own generator cannot be read back. But its raw output can be drawn ahead, and then the state is
a seed and a place in that stream.
"""

from array import array
from functools import lru_cache
from typing import Any

import pyxel

_LOW, _HIGH, _WORD = -(2**31), 2**31 - 1, 2**32
_FIRST_DRAWS = 32


class PyxelGenerator:
    def __init__(self) -> None:
        self._real = {name: getattr(pyxel, name) for name in ("rseed", "rndi", "rndf", "nseed")}
        self._seed = self._place = self._noise_seed = 0
        self._stream_of = lru_cache(256)(lambda _: array("I"))
        self._stream = self._stream_of(0)
        self._single = array("f", [0])

    def install(self) -> bool:
        """False, with nothing changed, under a Pyxel that makes its numbers in another way."""
        calls = [("rndi", 0, 99), ("rndf", 0.1, 7.3), ("rndi", 2**31 - 9, -99), ("rndf", 3, -3)] * 8
        self.rseed(1)
        ours = [getattr(self, name)(a, b) for name, a, b in calls]
        self._real["rseed"](1)
        if ours != [self._real[name](a, b) for name, a, b in calls]:
            return False
        vars(pyxel).update({name: getattr(self, name) for name in self._real})
        return True

    def save(self) -> tuple[int, int, int]:
        return self._seed, self._place, self._noise_seed

    def restore(self, saved: tuple[int, int, int]) -> None:
        seed, self._place, noise_seed = saved
        if seed != self._seed:
            self._seed, self._stream = seed, self._stream_of(seed)
        if noise_seed != self._noise_seed:
            self.nseed(noise_seed)

    def rseed(self, seed: int) -> None:
        self._real["rseed"](seed)
        self.restore((int(seed), 0, self._noise_seed))

    def nseed(self, seed: int) -> None:
        self._real["nseed"](seed)
        self._noise_seed = int(seed)

    def rndi(self, a: Any, b: Any) -> int:
        if not (type(a) is int is type(b) and _LOW <= a <= _HIGH and _LOW <= b <= _HIGH):
            # To refuse what it would refuse.
            self._real["rndi"](a, b)
            a, b = int(a), int(b)
        low, count = min(a, b), abs(b - a) + 1
        if count == _WORD:
            return (self._next() - _LOW) % _WORD + _LOW
        whole, part = divmod(self._next() * count, _WORD)
        # Where the product is too close to call, a second draw decides.
        if part > _WORD - count:
            whole += part + (self._next() * count >> 32) >= _WORD
        return int(low + whole)

    def rndf(self, a: Any, b: Any) -> float:
        self._real["rndf"](a, b)
        single = self._to_single
        low, high = sorted((single(a), single(b)))
        return single(single((self._next() >> 9) / 2**23 * single(high - low)) + low)

    def _to_single(self, number: float) -> float:
        self._single[0] = number
        return self._single[0]

    def _next(self) -> int:
        while self._place >= len(self._stream):
            self._real["rseed"](self._seed)
            draw, count = self._real["rndi"], max(_FIRST_DRAWS, 2 * len(self._stream))
            self._stream[:] = array("I", (draw(_LOW, _HIGH) % _WORD for _ in range(count)))
        self._place += 1
        return self._stream[self._place - 1]
