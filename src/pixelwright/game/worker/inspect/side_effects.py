"""Noticing that code which should only read the game has changed it.

The game's variables are compared around a call. That is slow, so each place in an expression is
looked at on its 1st, 4th, 16th… call, and only while an allowance lasts.
"""

import random
import threading
from collections.abc import Callable
from types import BuiltinFunctionType
from typing import Any

import pyxel

from ..wire import Json
from .scope import Scope, without_pyxels
from .values import Tree

_NODES_FOR_A_VARIABLE, _NODES_FOR_A_LOOK, _NODES_IN_ALL = 2000, 10_000, 200_000
_BACK_OFF = 4
_MOST_NAMED = 3
_RANDOM = "its random numbers"
# Of the functions that are not written in Python, only these are suspected.
_CHANGERS = frozenset(
    (
        *("append", "appendleft", "extend", "insert", "add", "update", "setdefault"),
        *("pop", "popleft", "popitem", "remove", "discard", "clear", "sort", "reverse", "rotate"),
        *("setattr", "delattr", "exec", "eval", "random", "getrandbits"),
    )
)
# What these change lies inside Pyxel, where no comparison sees it.
_PYXELS_CHANGERS = {
    **dict.fromkeys(("rndi", "rndf", "rseed", "nseed"), _RANDOM),
    **dict.fromkeys(("play", "playm", "stop"), "its sound"),
    **dict.fromkeys(("cls", "pset", "rect", "blt", "load", "camera", "pal"), "its pictures"),
}


class Watcher:
    """One for a stretch of play. `tell` gets who changed the game, and a list of what."""

    def __init__(self, scope: Scope, tell: Callable[[str, str], None]) -> None:
        self._scope, self._tell = scope, tell
        self._calls: dict[tuple[str, int], int] = {}
        self._due: dict[tuple[str, int], int] = {}
        self._allowance = _NODES_IN_ALL

    def watched(self, who: str, place: int, function: Any) -> Any:
        """What to call in place of `function`."""
        key = (who, place)
        count = self._calls[key] = self._calls.get(key, 0) + 1
        if count < self._due.get(key, 1):
            return function
        self._due[key] = count * _BACK_OFF
        name = getattr(function, "__name__", "")
        if name in _PYXELS_CHANGERS and _is_pyxels(function, name):
            self._tell(who, _PYXELS_CHANGERS[name])
            return function
        native = isinstance(function, BuiltinFunctionType | type)
        # Another thread may change anything at any time.
        if (native and name not in _CHANGERS) or threading.active_count() > 1:
            return function

        def compare(*arguments: Any, **keywords: Any) -> Any:
            before = self._look()
            value = function(*arguments, **keywords)
            after = self._look()
            if changed := [each for each, was in before.items() if after.get(each, was) != was]:
                self._tell(who, ", ".join(changed[:_MOST_NAMED]))
            return value

        return compare if self._allowance > 0 else function

    def _look(self) -> Json:
        variables = {**without_pyxels(self._scope.top_level()), **self._scope.variables()}
        seen: Json = {}
        room = _NODES_FOR_A_LOOK
        for name, value in variables.items():
            if room > 0 and not str(name).startswith("__"):
                tree = Tree(_NODES_FOR_A_VARIABLE)
                seen[f"`{name}`"] = tree.of(value)
                room -= _NODES_FOR_A_VARIABLE - tree.left
        self._allowance -= _NODES_FOR_A_LOOK - room + len(seen)
        return {**seen, _RANDOM: random.getstate()}


def _is_pyxels(function: Any, name: str) -> bool:
    owner = getattr(function, "__self__", None)
    return function is vars(pyxel).get(name) or isinstance(owner, pyxel.Image | pyxel.Tilemap)
