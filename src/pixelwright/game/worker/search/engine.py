"""One search, from its question to all that it found: who gets the next turn, and when to stop."""

import contextlib
from dataclasses import replace
from typing import Protocol

from ..loop.game import Steps
from ..wire import Json
from .escapes import Escapes
from .exact.search import ExactSearch
from .exact.soft_locks import SoftLock, StateGraph
from .guided.search import Guidance, GuidedSearch
from .play.judge import GOAL, Judge
from .play.moment import Moment
from .play.observer import Observer, Untrue
from .play.simulator import Simulator, Spent
from .source.usage import uses_of_expression
from .wire import ALWAYS_DRAWS, ALWAYS_REPLAYS, route_of

_DRAW_EVERY, _DRAW_EVERY_IN_A_HUNT = 64, 6
_TIMES_LESS_FOR_A_RIVAL = 3


class _TakesTurns(Protocol):
    def turn(self) -> Steps[None]: ...


class SearchEngine:
    def __init__(self, simulator: Simulator, request: Json) -> None:
        """With the game where the search starts."""
        self.simulator, self.question = simulator, request["question"]
        question, usage = self.question, simulator.usage
        self._is_rival = request["rival"]
        simulator.most_saved_bytes //= _TIMES_LESS_FOR_A_RIVAL if self._is_rival else 1
        self.judge = Judge(simulator.game, question)
        aims = list(filter(None, [question["goal"], *question["waypoints"]]))
        conditions = [*aims, question["avoid"], *question["keep"], *question["invariants"]]
        conditions = list(filter(None, conditions))
        measures = list(filter(None, [question["maximize"]]))
        usage.include([*conditions, *measures])
        self._prepare(request, [*conditions, *measures])
        simulator.begin(self.judge, request["origin"])
        self.causes, deciding = (
            usage.causes_of([*aims, *measures]) if aims or measures else ({}, {})
        )
        self._hunts = not (aims or measures)
        self._guidance = Guidance(
            request["seed"],
            frozenset(name for name, depth in self.causes.items() if not depth),
            deciding,
            [route_of(each) for each in question["moves"]],
            route_of(question["old_route"]),
            hunts=self._hunts,
        )
        every = _DRAW_EVERY_IN_A_HUNT if self._hunts or question["invariants"] else _DRAW_EVERY
        self.observer = Observer(simulator, question["map"], every)
        self._start()

    def _prepare(self, request: Json, sources: list[str]) -> None:
        simulator, files = self.simulator, self.simulator.files
        uses = [uses_of_expression(source) for source in sources]
        aliases = {name for package, name in files.imports if package == "pyxel"} | {"pyxel"}
        fields = files.fields.union(*(each.fields for each in uses))
        bare = "" in aliases

        def has(name: str) -> bool:
            imported = bare and name in files.identifiers
            return imported or any((alias, name) in fields for alias in aliases)

        # Once `pyxel.screen` is named, it may be passed on, or copied to an image that is read.
        reads_pixels = any(name in ("pget", "data_ptr") for _, name in fields)
        of_screen = ("screen", "pget") in fields or (has("screen") and reads_pixels)
        by_pget = (bare and "pget" in files.called) or any((a, "pget") in fields for a in aliases)
        simulator.snapshots.reads_screen = of_screen or by_pget
        names = {name for each in uses for name in each.reads}
        if "frame" in names and not simulator.game.scope.holds("frame"):
            simulator.usage.uses.reads.add("frame_count")
        shown = bool(names & {"screen_text", "visible_text"}) or simulator.snapshots.reads_screen
        simulator.usage.sees_screen = shown
        simulator.always_draws = shown or request["care"] >= ALWAYS_DRAWS
        simulator.snapshots.usable &= request["care"] < ALWAYS_REPLAYS
        simulator.polls.allow(self.question["buttons"], request["banned"])

    def _start(self) -> None:
        simulator, question = self.simulator, self.question
        self.guided = GuidedSearch(simulator, self.observer, self._guidance)
        self.exact = ExactSearch(
            simulator,
            self.observer,
            self._guidance.own_moves,
            keeps_edges=question["soft_locks"],
            goes_on=bool(question["soft_locks"] or question["invariants"]),
            draws_all=self._hunts,
        )
        self._escapes = Escapes(simulator, self.observer, self.guided, self._guidance)
        # Stands in for the exact search, where that cannot be done, to find a route of few moves.
        self._nearest: GuidedSearch | None = None
        self._work: dict[_TakesTurns, float] = {}
        self._closed_doubts: list[str] | None = None

    def _start_again(self) -> None:
        ends = dict.fromkeys([self.observer.farthest, *self.judge.found.values()])
        self._guidance = replace(self._guidance, head_starts=[end.route() for end in ends])
        self.simulator.forget_saved()
        self.simulator.now = None
        self.judge.forget()
        self.observer.news.clear()
        self._start()

    def run(self) -> Steps[None]:
        simulator = self.simulator
        with contextlib.suppress(Spent, MemoryError):
            while shares := self._shares():
                work = self._work
                for each in shares.keys() - work.keys():
                    work[each] = min((work[other] for other in shares if other in work), default=0)
                chosen, cost = min(shares, key=work.__getitem__), simulator.cost
                self.judge.stops_at_goal = not (GOAL in self.judge.found and self.judge.unbroken)
                try:
                    yield from chosen.turn()
                except Untrue:
                    self._start_again()
                    continue
                work[chosen] += (1 + simulator.cost - cost) / shares[chosen]
                simulator.look_at_limits()

    @property
    def is_exhausted(self) -> bool:
        """Whether every state has been tried, beyond doubt."""
        if self.exact.closed and self._closed_doubts is None:
            self._closed_doubts = self.exact.doubts()
        return self.exact.closed and not self._closed_doubts

    def _shares(self) -> dict[_TakesTurns, float]:
        """Of the work, for each search that still has something to find."""
        question, exact, guided = self.question, self.exact, self.guided
        reached, waits = GOAL in self.judge.found, guided.frontier.roles.waits
        if question["goal"] and self.is_exhausted:
            return {}
        shares: dict[_TakesTurns, float] = {}
        wants_exact = question["shortest"] or question["soft_locks"]
        if not reached or self.judge.unbroken:
            shares[guided] = 1
        if not (exact.is_done or self._is_rival) and (shares or wants_exact):
            waits = waits and not exact.is_still_waiting
            shares[exact] = 4 if wants_exact and (waits or reached) else 0.5 if waits else 0.06
        if reached and question["shortest"] and exact.obstacle and not exact.goal:
            shares.update(self._share_of_nearest())
        if reached and question["soft_locks"] and not (exact.closed or self._escapes.lock):
            shares.update({guided: 0.5, self._escapes: 1})
        return shares

    def _share_of_nearest(self) -> dict[_TakesTurns, float]:
        if not self.guided.frontier.roles.waits:
            return {}
        guidance = replace(self._guidance, old_route=())
        nearest = self._nearest = self._nearest or GuidedSearch(
            self.simulator, self.observer, guidance, like=self.guided, breadth_first=True
        )
        return {} if nearest.is_spent or nearest.tries.reached_goal else {nearest: 4}

    def fewest_moves(self) -> Moment | None:
        """The goal, if a search by the number of moves has reached it."""
        return self.exact.goal or (self._nearest.tries.reached_goal if self._nearest else None)

    def soft_lock(self) -> SoftLock | None:
        if not (self.question["soft_locks"] and GOAL in self.judge.found):
            return None
        if self.exact.closed:
            return StateGraph(self.exact, self.observer, self.simulator.polls.names).nearest_lock()
        return self._escapes.lock
