"""Where a game keeps its state: its App, modules, classes, closures, stack and banks."""

import sys
from collections.abc import Collection, Iterator, Mapping
from enum import Enum
from types import BuiltinFunctionType, FrameType, FunctionType, ModuleType
from typing import Any

from ..loop.game import Game
from .banks import Banks
from .state import Reader, Row, digest

# The path that a variable is known by, its namespace, and its name there.
Place = tuple[str, Mapping[str, Any], str]

_CODE = (ModuleType, BuiltinFunctionType, classmethod, staticmethod, property)


class Roots:
    """Names in capitals are left out, as large and constant, until one is seen to change."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._reader = Reader(self._is_games)
        self._banks = Banks(game.display.image)
        self._banks.install()
        self._namespaces: list[Mapping[str, Any]] = []
        self._sizes: list[int] = []
        self._modules: tuple[object, int] = (None, 0)
        self._variables: list[Place] = []
        self._constants: list[Place] = []
        self._awake: Collection[str] = ()
        self._survey()
        self._first_values = {place[0]: self._read_one(place) for place in self._constants}

    def wake(self, paths: Collection[str]) -> None:
        if len(paths) != len(self._awake):
            self._awake = paths
            self._survey()

    def changed_constants(self) -> list[str]:
        first = self._first_values
        known = (place for place in self._constants if place[0] in first)
        return [place[0] for place in known if self._read_one(place) != first[place[0]]]

    def read(self) -> Row:
        program = self._game.program
        same_modules = self._modules == (program.main, len(sys.modules))
        if not same_modules or self._sizes != list(map(len, self._namespaces)):
            self._survey()
        roots = [("app", self._game.scope.app)]
        roots += [(path, names.get(name)) for path, names, name in self._variables]
        row = self._reader.read([*roots, *self._stack()])
        self._banks.refresh()
        for name, code in self._banks.digests.items():
            row[name] = digest(code)
        return row

    def _read_one(self, place: Place) -> Row:
        return self._reader.read([("", place[1].get(place[2]))])

    def _stack(self) -> Iterator[tuple[str, Any]]:
        """The callbacks, for their closures, and the locals of a game that calls `flip`."""
        frame: FrameType | None = sys._getframe()
        owns, lines = self._game.program.owns, []
        while frame:
            code = frame.f_code
            if code is Game.run.__code__:
                yield from ((name, frame.f_locals[name]) for name in ("update", "draw"))
            elif owns(code.co_filename):
                lines.append(frame.f_lineno)
                if code.co_name != "<module>":
                    yield from ((f"{code.co_name}().{k}", v) for k, v in frame.f_locals.items())
            frame = frame.f_back
        yield "stack", str(lines)

    def _is_games(self, kind: type) -> bool:
        # `make_dataclass` puts its classes in `types`.
        return kind.__module__ in ("__main__", "types", *self._game.program.modules())

    def _survey(self) -> None:
        program = self._game.program
        self._modules = (program.main, len(sys.modules))
        self._namespaces, self._variables, self._constants = [], [], []
        for name, module in {"": program.main, **program.modules()}.items():
            self._sort(f"{name}." if name else "", vars(module), module.__name__)
        self._sizes = list(map(len, self._namespaces))

    def _sort(self, prefix: str, names: Mapping[str, Any], module: str) -> None:
        self._namespaces.append(names)
        for name, value in list(names.items()):
            path = f"{prefix}{name}"
            if name.startswith("__") or isinstance(value, _CODE):
                continue
            if isinstance(value, type) and value.__name__ == name:
                if value.__module__ == module and not issubclass(value, Enum):
                    self._sort(f"{path}.", vars(value), "")
            elif isinstance(value, FunctionType) and value.__name__ == name:
                if value.__closure__ and value.__code__.co_freevars != ("__class__",):
                    self._variables.append((path, names, name))
            elif name.isupper() and path not in self._awake:
                self._constants.append((path, names, name))
            else:
                self._variables.append((path, names, name))
