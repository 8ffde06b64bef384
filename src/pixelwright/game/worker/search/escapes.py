"""Soft-locks in a game with too many states to list: places that a search cannot get out of."""

from collections.abc import Hashable
from dataclasses import replace

from ..loop.game import Steps
from .exact.search import ExactSearch
from .exact.soft_locks import SoftLock
from .guided.search import Guidance, GuidedSearch
from .play.judge import GOAL
from .play.moment import Moment
from .play.observer import Observer
from .play.simulator import Simulator
from .wire import Move

_RESTING_FRAMES = 90
# A try has failed after this many frames in which it found no new place.
_FRUITLESS_FRAMES = 6000
_MOST_PLACES = 400
_PROOF_FRAMES = 40_000


class Escapes:
    def __init__(
        self, simulator: Simulator, observer: Observer, guided: GuidedSearch, guidance: Guidance
    ) -> None:
        self._simulator, self._observer, self._guided = simulator, observer, guided
        self._guidance = replace(guidance, old_route=())
        # The places that have been tried, and those from which the goal is known to be reachable.
        self._tried: set[Hashable] = set()
        self._good: set[Hashable] = set()
        self._looked_at = 0
        self._frontier: object = None
        self.lock: SoftLock | None = None

    def _place(self, moment: Moment) -> Hashable:
        """By the variables themselves, since each search numbers contexts in its own way."""
        roles = self._guided.frontier.roles
        row = self._observer.variables.whole(moment.row)
        exact = (*roles.context, *(roles.details if roles.waits else ()))
        side = 1e-9 if roles.waits else 4
        rough = [
            row[n] // (step * side) for n, step in roles.position if type(row[n]) in (int, float)
        ]
        return (moment.stage, *[row[n] for n in exact], *rough)

    def turn(self) -> Steps[None]:
        frontier, simulator = self._guided.frontier, self._simulator
        simulator.cost += 50
        if frontier is not self._frontier:
            route = simulator.judge.found[GOAL].ancestry()
            self._good = {self._place(moment) for moment in route if moment.row}
            self._frontier, self._looked_at, self._tried = frontier, 0, set()
        while self._looked_at < len(frontier.kept):
            moment, self._looked_at = frontier.kept[self._looked_at], self._looked_at + 1
            if self._is_new(moment):
                yield from self._try(moment)
                return

    def _is_new(self, moment: Moment) -> bool:
        place = self._place(moment)
        known = place in self._tried or place in self._good
        self._tried.add(place)
        return not (known or moment.stop)

    def _try(self, moment: Moment) -> Steps[None]:
        simulator, guided = self._simulator, self._guided
        waits = guided.frontier.roles.waits
        rest = yield from simulator.play(moment, Move(1 if waits else _RESTING_FRAMES))
        self._observer.look(rest)
        if rest.stop or not (self._place(rest) == self._place(moment) or self._is_new(rest)):
            return
        names, began = simulator.polls.names, simulator.frames
        restarts = sorted(guided.buttons.restarting)
        simulator.polls.names = {code: name for code, name in names.items() if name not in restarts}
        try:
            if locked := (yield from self._cannot_leave(rest)):
                frames = simulator.frames - began
                doubts = yield from self._doubts(rest)
                if doubts is not None:
                    self.lock = SoftLock(rest.route(), locked, doubts, frames, restarts)
        finally:
            simulator.polls.names = names

    def _cannot_leave(self, start: Moment) -> Steps[list[Moment]]:
        """Where the player can still go, if that is only a few places and none of them good."""
        simulator, guided = self._simulator, self._guided
        search = GuidedSearch(simulator, self._observer, self._guidance, start=start, like=guided)
        places: dict[Hashable, Moment] = {}
        looked, last_find = 0, simulator.frames
        while simulator.frames - last_find < _FRUITLESS_FRAMES:
            yield from search.turn()
            kept = search.frontier.kept
            for moment in kept[looked:]:
                if (place := self._place(moment)) in self._good or search.tries.reached_goal:
                    self._good.update(self._place(m) for m in moment.ancestry() if m.row)
                    return []
                if places.setdefault(place, moment) is moment:
                    last_find = simulator.frames
            looked = len(kept)
            if len(places) > _MOST_PLACES or search.tries.reached_goal:
                return []
        # A player who cannot even move is looking at a game-over screen.
        spots = {(moment.notes.x, moment.notes.y) for moment in search.frontier.kept}
        return list(places.values()) if len(spots) > 1 else []

    def _doubts(self, start: Moment) -> Steps[list[str] | None]:
        """None if there is a way out after all."""
        simulator = self._simulator
        search = ExactSearch(simulator, self._observer, self._guidance.own_moves, start=start)
        until = simulator.frames + _PROOF_FRAMES
        while not search.is_done and simulator.frames < until:
            yield from search.turn()
        if search.goal:
            return None
        return search.doubts() or ([] if search.closed else ["it has too many states to try"])
