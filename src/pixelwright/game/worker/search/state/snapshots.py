"""All of a game's state between two frames: its objects, its stack, and what Pyxel keeps for it."""

import builtins
import random
import sys
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NamedTuple

import pyxel

from ...loop.game import Game
from ..source.files import SourceFiles
from ..source.usage import Usage
from .banks import BankCopy, Banks
from .generator import PyxelGenerator
from .heap import Heap, HeapCopy
from .keys import StateKeys
from .kinds import ModuleFields, ObjectKinds
from .stack import IN_RUN, GameStack, StackCopy

# These keep nothing from one call to the next, and draw no lots.
STATELESS_MODULES = frozenset(
    (
        *("pyxel", "math", "cmath", "enum", "dataclasses", "collections", "typing", "types"),
        *("itertools", "functools", "operator", "abc", "copy", "heapq", "bisect", "string", "re"),
        *("array", "sys", "textwrap", "fractions", "colorsys", "json", "struct", "builtins"),
        *("time", "datetime", "contextlib", "pathlib"),
    )
)
_NOT_FOLLOWED = frozenset(("pyxel", "numpy", "scipy", "PIL", "pygame", "numba"))


class _Surroundings(NamedTuple):
    frame: int
    controls: tuple[Any, ...]
    clock: dict[str, Any]
    generator: tuple[int, int, int]
    files: Any
    hashes: int
    audio: Any


class SavedState(NamedTuple):
    # The heap that it belongs to, which lasts until the script is run again.
    heap: Heap
    objects: HeapCopy
    stack: StackCopy
    banks: BankCopy
    surroundings: _Surroundings
    callbacks: object


class Snapshots:
    def __init__(self, game: Game, files: SourceFiles, usage: Usage) -> None:
        """Before the script runs."""
        self._game, self._files, self._usage = game, files, usage
        self.banks, self.stack = Banks(), GameStack(game, files)
        self._generator = PyxelGenerator()
        # False where going back has to be by replay.
        self.usable = self._generator.install()
        # Whether to check objects as closely as a proof needs.
        self.strictly = False
        self.reads_screen, self.last_stack_was_plain = False, True
        self.heap: Heap | None = None
        self.keys: StateKeys | None = None
        self._kinds = ObjectKinds(self._is_followed)
        self._modules_before = frozenset(sys.modules)
        self._names_before = {each.__name__: set(vars(each)) for each in (pyxel, sys, builtins)}
        self._followed: dict[str, bool] = {}
        self._borrowed: list[tuple[dict[str, Any], dict[str, Any]]] = []
        self.banks.install()
        self._listens = False
        self._before_loading = self._surroundings()
        self._clock_containers = [n for n, v in vars(game.clock).items() if type(v) is dict]

    def _is_followed(self, module: str) -> bool:
        """The game's own, and libraries such as an entity system, which keep state for it."""
        if module not in self._followed:
            top = str(module).partition(".")[0]
            file = getattr(sys.modules.get(module), "__file__", None) or "<none>"
            others = top in sys.stdlib_module_names or top in _NOT_FOLLOWED
            library = file.endswith(".py") and not others and module not in self._modules_before
            own = module not in self._modules_before and self._game.program.owns(file)
            self._followed[module] = module == "__main__" or own or library
        return self._followed[module]

    def libraries(self) -> list[str]:
        own = self._game.program.modules()
        return [
            n
            for n in list(sys.modules)
            if n != "__main__" and n not in own and self._is_followed(n)
        ]

    def loaded(self) -> None:
        """The script has been run, for the first time or again."""
        names = self._files.identifiers
        self._listens = "play_pos" in names
        reads_pixels = self.reads_screen or "pget" in names or "data_ptr" in names
        self.banks.begin(images=reads_pixels, screen=self._game.display.image)
        if self.reads_screen:
            self.banks.expose(self._game.display.image)

    def unload(self) -> None:
        """Leave all as it was before the script first ran."""
        game = self._game
        self.heap = self.keys = None
        self.banks.stop()
        for name in self.libraries():
            del sys.modules[name]
        for variables, first in self._borrowed:
            kept = self._names_before.get(variables["__name__"], set())
            for name in _without(variables, kept).keys() - first.keys():
                del variables[name]
        self._put_surroundings(self._before_loading)
        for name in self._clock_containers:
            vars(game.clock)[name] = {}
        game.controls.begin_frame(0, None)
        game.randomness.begin_again()

    def _roots(self) -> Iterator[Any]:
        game, files = self._game, self._files
        modules = [game.program.main, *game.program.modules().values()]
        yield from (*modules, *map(sys.modules.get, self.libraries()), game.scope.app)
        yield from game.callbacks or ()
        # The variables of the functions that called `pyxel.run`, and of what `runpy` started.
        yield from (each.__globals__ for each in _functions(game.callbacks, modules))
        if files.packages - STATELESS_MODULES - {module.__name__ for module in modules}:
            yield from (vars(random)["_inst"], game.randomness.entropy)
        if "numpy.random" in sys.modules:
            yield sys.modules["numpy.random"].random.__self__
        borrowed = {
            name: value
            for module in modules
            for name, value in vars(module).items()
            if isinstance(value, ModuleType) and not self._is_followed(value.__name__)
        }
        self._borrowed = []
        for name, module in borrowed.items():
            own = {field for owner, field in files.assigned_fields if owner == name}
            self._borrowed.append((vars(module), _without(vars(module), own)))
            yield ModuleFields(module, own - {"frame_count"}) if own else None

    def begin(self) -> Heap | None:
        """Take the game as it stands for what later states are compared with."""
        if self.heap is None and self.usable:
            self.heap = Heap((root for root in self._roots() if root is not None), self._kinds)
            self.keys = StateKeys(self.heap, self._usage)
        return self.heap

    def save(self) -> SavedState | None:
        """None if it could never be restored."""
        stack = self.stack.save()
        if not (self.usable and self.stack.is_lasting(stack) and (heap := self.begin())):
            return None
        objects = heap.save(_values_on(stack), strictly=self.strictly)
        around = self._surroundings()
        return SavedState(heap, objects, stack, self.banks.save(), around, self._game.callbacks)

    def can_restore(self, saved: SavedState) -> bool:
        """One from within `pyxel.run` may need the game to go back there first."""
        game = self._game
        if saved.heap is not self.heap or saved.callbacks is not game.callbacks:
            return False
        fits = saved.stack is IN_RUN or (not game.ending and self.stack.fits(saved.stack))
        return fits and saved.heap.can_restore(saved.objects)

    def restore(self, saved: SavedState) -> None:
        if saved.stack is not IN_RUN:
            self.stack.restore(saved.stack)
        saved.heap.restore(saved.objects, strictly=self.strictly)
        self.banks.restore(saved.banks)
        self._put_surroundings(saved.surroundings)

    def _surroundings(self) -> _Surroundings:
        game = self._game
        overlay = game.files.access.overlay
        return _Surroundings(
            game.frame,
            game.controls.save(),
            vars(game.clock).copy(),
            self._generator.save(),
            overlay and overlay.save(),
            game.randomness.hashes[0],
            game.audio.save() if self._listens else None,
        )

    def _put_surroundings(self, saved: _Surroundings) -> None:
        game = self._game
        game.frame, controls, clock, generator, files, game.randomness.hashes[0], audio = saved
        if audio is not None:
            game.audio.restore(audio)
        game.controls.restore(controls)
        vars(game.clock).update(clock)
        self._generator.restore(generator)
        if (overlay := game.files.access.overlay) and overlay.save() != files:
            overlay.restore(files)

    def files_now(self) -> Any:
        overlay = self._game.files.access.overlay
        return overlay and overlay.save()

    def key(self, rest: Any = None) -> bytes | None:
        """Without the input that is held, the clock and files. None if there can be none."""
        if not (self.heap and self.keys):
            return None
        self.heap.check(strictly=self.strictly)
        stack, places = self.stack.save(), None
        self.last_stack_was_plain = stack.plain
        if stack is not IN_RUN:
            places = [id(part) if type(part) is not int else part for part in stack.shape]
        rest = (rest, places, self.banks.save().number, self._generator.save())
        try:
            return self.keys.key(stack.variables, rest)
        except (RecursionError, ValueError):
            return None

    def doubts(self) -> Iterator[str]:
        """Why restoring may not be exact, or a key not whole."""
        if not (self.heap and self.keys):
            yield "its state cannot be saved and restored"
            return
        yield from (*self.heap.doubts, *self.keys.doubts, *filter(None, [self.banks.doubt]))
        if threading.active_count() > 1:
            yield "it has threads"
        if any(not name or name in self._usage.uses.in_order for name in self.keys.sets):
            yield "it may depend on the order of a set"
        for variables, first in self._borrowed:
            fields = {field for _, field in self._files.assigned_fields}
            now = _without(variables, fields)
            if any(first.get(name, now) is not value for name, value in now.items()):
                yield f"it keeps state in the module `{variables['__name__']}`"


def _without(variables: dict[str, Any], names: set[str]) -> dict[str, Any]:
    """Less, too, what the worker itself keeps there."""
    ours = variables is vars(pyxel) or variables is vars(builtins) or variables is vars(sys)
    return {
        name: value
        for name, value in variables.items()
        if name not in names and not (ours and name.startswith(("frame_count", "_pixelwright")))
    }


def _functions(callbacks: Any, modules: list[ModuleType]) -> list[Any]:
    functions = [getattr(each, "__func__", each) for each in callbacks or ()]
    known = {id(vars(module)) for module in modules}
    return [f for f in functions if id(getattr(f, "__globals__", vars(modules[0]))) not in known]


def _values_on(stack: StackCopy) -> list[Any]:
    return [value for variables in stack.variables for value in variables.values()]
