"""States from which the goal can no longer be reached, though the game goes on."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from ..play.moment import Moment
from ..play.observer import Observer
from ..wire import Move
from .inputs import WAIT
from .search import ENDED, WON, ExactSearch

_SCENE = re.compile(r"(?i)scene|state|mode|phase|over|dead|alive|lives|hp|health")
_STATES_A_RESTART = 8


@dataclass
class SoftLock:
    # A route into it, on which the player has come to rest.
    route: list[Move]
    # Every state known to be locked.
    moments: list[Moment]
    # Why it is not proved; and how many frames went into getting out.
    doubts: list[str] = field(default_factory=list)
    frames: int = 0
    restarts: Collection[str] = ()


class StateGraph:
    """Of an exact search that has closed."""

    def __init__(self, search: ExactSearch, observer: Observer, names: dict[int, str]) -> None:
        self._search, self._observer, self._names = search, observer, names
        self.restarts = set(self._restart_buttons())

    def _restart_buttons(self) -> Iterator[str]:
        """Each leads back to the start, or from many states to a few earlier ones."""
        search, leads = self._search, dict[str, list[tuple[int, int]]]()
        # States that differ only in what is under way would make any button seem to gather them.
        resting = [number for number, after in enumerate(search.waits) if after == number]
        for number in resting or range(len(search.edges)):
            for target, move in search.edges[number]:
                buttons = (*move.tap, *move.held)
                if len(buttons) == 1 and target >= 0 and target != search.waits[number]:
                    leads.setdefault(buttons[0], []).append((number, target))
        for name, pairs in leads.items():
            sources, targets = map(set, zip(*pairs, strict=True))
            back = sum(self._leads_back(*pair) for pair in pairs)
            to_start = len(sources) > 2 and not any(search.states[n].moves for n in targets)
            # With two states only, a restart and a step back cannot be told apart by their edges.
            few = to_start or len(sources) >= _STATES_A_RESTART * len(targets) or name == "KEY_R"
            if few and back > 0.9 * len(pairs):
                yield name

    def _leads_back(self, number: int, target: int) -> bool:
        states = self._search.states
        return target >= 0 and states[target].moves <= states[number].moves

    def _onward(self, number: int) -> Iterator[int]:
        """A button that restarts may also be the one that starts, or goes to the next level."""
        yield self._search.waits[number]
        for target, move in self._search.edges[number]:
            restarts = not self.restarts.isdisjoint((*move.tap, *move.held))
            if not (restarts and self._leads_back(number, target)):
                yield target

    def nearest_lock(self) -> SoftLock | None:
        search = self._search
        sources: dict[int, list[int]] = {}
        for number in range(len(search.states)):
            for target in self._onward(number):
                sources.setdefault(target, []).append(number)
        winning, todo = {WON}, [WON]
        for target in todo:
            fresh = [each for each in dict.fromkeys(sources.get(target, ())) if each not in winning]
            winning.update(fresh)
            todo += fresh
        rests: dict[int, int] = {}
        doomed = (number for number in range(len(search.states)) if number not in winning)
        locked = [n for n in doomed if not self._is_over(self._rest(n, rests))]
        if not locked or len(winning) == 1:
            return None
        first = min(locked, key=lambda n: (search.states[n].moves, search.states[n].frame))
        route, number = search.states[first].route(), first
        while number != rests[first]:
            route.append(WAIT)
            number = search.waits[number]
        moments = [search.states[number] for number in locked]
        return SoftLock(route or [WAIT], moments, search.doubts(), restarts=sorted(self.restarts))

    def _rest(self, number: int, rests: dict[int, int]) -> int:
        """Where waiting ends: in a state that it comes back to, or with the game."""
        passed: dict[int, None] = {}
        while number >= 0 and number not in passed and number not in rests:
            passed[number] = None
            number = self._search.waits[number]
        rest = rests.get(number, number)
        rests.update(dict.fromkeys(passed, rest))
        return rest

    def _is_over(self, number: int) -> bool:
        """A game-over screen is no soft-lock: there the game has stopped listening."""
        if number == ENDED:
            return True
        if self._has_moves(number):
            return False
        asked = {self._names[code] for code in self._search.asked[number]}
        deaf = asked.isdisjoint(self._playing_buttons) and not self._search.has_other_inputs
        row = enumerate(self._observer.variables.whole(self._search.states[number].row))
        return deaf or any(self._is_label(*atom) and atom not in self._in_play for atom in row)

    def _has_moves(self, number: int) -> bool:
        stays = self._search.waits[number]
        return any(target not in (ENDED, stays) for target in self._onward(number))

    def _is_label(self, place: int, value: object) -> bool:
        name = self._observer.variables.followed[place].leaf
        return type(value) in (bool, str) or bool(_SCENE.search(name))

    @cached_property
    def _playing_buttons(self) -> set[str]:
        edges = (edge for edges in self._search.edges for edge in edges if edge[0] != ENDED)
        return {move.tap[0] for _, move in edges if len(move.tap) == 1} - self.restarts

    @cached_property
    def _in_play(self) -> set[tuple[int, object]]:
        """Each variable's values in the states where some move does something."""
        search, whole = self._search, self._observer.variables.whole
        rows = (whole(each.row) for n, each in enumerate(search.states) if self._has_moves(n))
        return {atom for row in rows for atom in enumerate(row)}
