"""One seed for everything that a game can draw lots from."""

import builtins
import os
import random
import weakref
from typing import Any

import pyxel

from ..process.program import Program


class Randomness:
    def __init__(self, program: Program) -> None:
        self._seed, self._program = 0, program
        self._first_seed: int | None = None
        self.entropy = random.Random(0)
        # How many of the game's objects have been given a hash.
        self.hashes = [0]

    def install(self) -> None:
        """numpy, `secrets` and `uuid` take their entropy from the two functions replaced here."""
        seed_generator = random.Random.seed

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            seed_generator(generator, self.entropy.getrandbits(128) if a is None else a, version)

        random.Random.seed = seed  # type: ignore[method-assign,assignment]
        vars(random).update(seed=vars(random)["_inst"].seed, _urandom=self.entropy.randbytes)
        vars(os)["urandom"] = self.entropy.randbytes
        self._order_objects()

    def seed(self, seed: int) -> None:
        self._seed = seed
        self._first_seed = seed if self._first_seed is None else self._first_seed
        # Apart from every seed that `random` itself can be given.
        self.entropy.seed(seed + 2**128)
        random.seed(seed)
        self.seed_pyxel()

    def seed_pyxel(self) -> None:
        pyxel.rseed(self._seed % 2**32)
        pyxel.nseed(self._seed % 2**32)

    def begin_again(self) -> None:
        """The same numbers as when the game first started."""
        self.seed(self._first_seed or 0)

    def move_on(self) -> None:
        """After `pyxel.reset`, as in a new process, the game gets other numbers than before."""
        self.seed(self.entropy.getrandbits(32))

    def _order_objects(self) -> None:
        """A set of plain objects is ordered by their addresses, so number the game's instead.

        The hash comes from a base class. One in the class itself would pass for the author's, and
        `dataclass` would keep it in place of a hash by value.
        """
        build_class, owns = builtins.__build_class__, self._program.owns
        numbered = _numbered_base(self.hashes)

        def build(body: Any, name: str, /, *bases: Any, **keywords: Any) -> Any:
            plain = not keywords and all(base is object for base in bases)
            if plain and owns(body.__code__.co_filename):
                bases = (numbered,)
            return build_class(body, name, *bases, **keywords)

        vars(builtins)["__build_class__"] = build


def _numbered_base(count: list[int]) -> type:
    numbers: dict[int, tuple[int, object]] = {}

    class Object:
        __slots__ = ()

        def __hash__(self) -> int:
            key = id(self)
            if key in numbers:
                return numbers[key][0]
            inherited = super().__hash__
            by_address = getattr(inherited, "__objclass__", None) is object
            if not (by_address and type(self).__weakrefoffset__):
                return inherited()
            count[0] += 1
            numbers[key] = (count[0], weakref.ref(self, lambda _: numbers.pop(key, None)))
            return numbers[key][0]

    return Object
