"""The game's numeric variables, to be changed for one drawing and then put back."""

import contextlib
import re
from collections import deque
from collections.abc import Callable, Iterator
from enum import Enum
from functools import partial
from itertools import islice
from types import ModuleType
from typing import Any, NamedTuple

from ..inspect.values import fields_of
from ..loop.game import Game

_MOST_NUMBERS = 1500
_DEPTH = 4
_MOST_ITEMS = 4
_VIEW_WORDS = re.compile("scroll|cam|view|offset|screen|origin", re.I)


class Number(NamedTuple):
    path: str
    get: Callable[[], Any]
    set: Callable[[Any], None]

    @property
    def named_like_a_view(self) -> bool:
        return bool(_VIEW_WORDS.search(self.path))

    @contextlib.contextmanager
    def at(self, value: float) -> Iterator[None]:
        old = self.get()
        self.set(value)
        try:
            yield
        finally:
            self.set(old)


def numbers_of(game: Game) -> list[Number]:
    """Nearest first. Each follows its path afresh, since a game may replace its player."""
    queue = deque((root, 0) for root in _roots(game))
    found: list[Number] = []
    seen: set[int] = set()
    while queue and len(found) < _MOST_NUMBERS:
        holder, depth = queue.popleft()
        # What cannot be read or written is of no use here.
        with contextlib.suppress(Exception):
            value = holder.get()
            if type(value) in (int, float):
                holder.set(value)
                found.append(holder)
            elif depth < _DEPTH and id(value) not in seen:
                seen.add(id(value))
                queue.extend((part, depth + 1) for part in _parts(holder, value))
    return found


def _roots(game: Game) -> Iterator[Number]:
    scope = game.scope
    for name in scope.variables():
        if "." not in name and not name.isupper():
            yield Number(name, partial(scope.__getitem__, name), partial(scope.assign, name))
    for module in (game.program.main, *game.program.modules().values()):
        for name, value in list(vars(module).items()):
            own_class = isinstance(value, type) and value.__module__ == module.__name__
            if own_class or not (name.isupper() or name.startswith("__") or callable(value)):
                yield Number(name, partial(getattr, module, name), partial(setattr, module, name))


def _parts(holder: Number, value: Any) -> Iterator[Number]:
    if isinstance(value, dict):
        for key in islice(value, 50):
            yield _item(holder, key)
    elif isinstance(value, list | tuple | deque):
        for index in range(min(len(value), _MOST_ITEMS)):
            yield _item(holder, index)
    elif not isinstance(value, ModuleType | Enum | str):
        names = vars(value) if isinstance(value, type) else fields_of(value) or ("x", "y")
        for name in names:
            if not (name.startswith("__") or name.isupper()):
                yield _attribute(holder, name)


def _attribute(holder: Number, name: str) -> Number:
    return Number(
        f"{holder.path}.{name}",
        lambda: getattr(holder.get(), name),
        lambda value: setattr(holder.get(), name, value),
    )


def _item(holder: Number, key: Any) -> Number:
    def store(value: Any) -> None:
        whole = holder.get()
        if isinstance(whole, tuple):
            items = (*whole[:key], value, *whole[key + 1 :])
            holder.set(getattr(whole, "_make", tuple)(items))
        else:
            whole[key] = value

    return Number(f"{holder.path}[{key!r}]", lambda: holder.get()[key], store)
