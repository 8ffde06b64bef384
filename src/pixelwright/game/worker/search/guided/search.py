"""The guided search: its grains and orders take turns, and those that find things get more."""

import heapq
import random
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field

from ...loop.game import Steps
from ..play.moment import Moment
from ..play.observer import Observer
from ..play.simulator import Simulator
from ..wire import Move
from .buttons import Buttons
from .expansion import Expander
from .frontier import FARTHEST, GAUGE, NEAREST, PROGRESS, RAREST, Frontier, MomentNotes
from .pointer import Pointer
from .random_play import OldRoute, RandomPlay
from .roles import RoleFinder, Roles
from .tries import Tries

LONGEST_ROUTE = 36_000
_MOST_KEPT, _KEPT_ON = 120_000, 6000
_MOST_COMPARISONS = 3
# Of the work. An order's share is divided among the grains and random play.
_SHARES = {PROGRESS: 5.0, FARTHEST: 1.5, RAREST: 2.0, NEAREST: 1.0}
_METERS_SHARE = 2.5
_RANDOM_SHARE = 0.2


@dataclass(frozen=True)
class Guidance:
    """What the question and the source say about where to look."""

    seed: int
    # The names in the goal and in `maximize`; and the statements that decide them, how remotely.
    aims: frozenset[str] = frozenset()
    deciding: Mapping[int, int] = field(default_factory=dict)
    own_moves: Sequence[Sequence[Move]] = ()
    old_route: Sequence[Move] = ()
    hunts: bool = False


class GuidedSearch:
    def __init__(
        self,
        simulator: Simulator,
        observer: Observer,
        guidance: Guidance,
        *,
        start: Moment | None = None,
        like: "GuidedSearch | None" = None,
        breadth_first: bool = False,
    ) -> None:
        """One that is `like` another takes what that has learnt of the game, and learns no more."""
        self._simulator, self._observer, self._guidance = simulator, observer, guidance
        chance = self._chance = random.Random(guidance.seed)
        self._learns, self._breadth_first = like is None, breadth_first
        self.buttons: Buttons = like.buttons if like else Buttons(simulator.polls, chance)
        self.finder = RoleFinder(observer, guidance.aims)
        self.tries = Tries(simulator, observer, self.buttons)
        pointer, own = Pointer(simulator, chance), guidance.own_moves
        self._expander = Expander(self.tries, self.finder, pointer, own, chance)
        self._random_play = RandomPlay(self.tries, pointer, own, chance)
        self._old_route = OldRoute(self.tries, guidance.old_route, chance)
        # The work that each order has had at each grain, over its share.
        self._turns: list[tuple[float, int, Hashable, int]] = []
        self._fruitless: dict[Hashable, int] = {}
        self._review_at = self._reviewed_width = self._reviewed_at = 0
        self._start = (start or simulator.root).twin()
        self._begun = False
        self.is_spent = False
        self._regroup(like.frontier.roles if like else Roles(), [])

    @property
    def frontier(self) -> Frontier:
        return self.tries.frontier

    def turn(self) -> Steps[None]:
        simulator = self._simulator
        simulator.listen(self._learns)
        if not self._begun:
            yield from self._begin()
        if self._learns:
            self._take_news()
            self._review()
        spent, number, order, grain = self._turns[0]
        cost, news = simulator.cost, self._news(order)
        yield from self._use(order, grain)
        gains = [now > before for now, before in zip(self._news(order), news, strict=True)]
        self._fruitless[order] = 0 if gains[0] else self._fruitless.get(order, 0) + 1
        price = 0.15 if gains[0] else 0.5 if gains[1] else 1
        spent += price * (10 + simulator.cost - cost) / self._share(order, grain)
        heapq.heapreplace(self._turns, (spent, number, order, grain))

    def _begin(self) -> Steps[None]:
        start, simulator, self._begun = self._start, self._simulator, True
        yield from simulator.go(start)
        start.row = self._observer.variables.read()
        start.notes = MomentNotes(simulator.judge.gauge(start.stage))
        self.frontier.offer(start, forced=True)
        if self._guidance.old_route and self._learns:
            for stretch in (1, 0.95, 1.05):
                if not self.tries.reached_goal:
                    yield from self._old_route.play(start, 0, stretch)

    def _news(self, order: Hashable) -> tuple[int, int]:
        """Counts that rise with what is well worth finding, and with what is of some worth."""
        improvements = self.frontier.improvements
        own = 0 if order in _SHARES else improvements.get(order, 0)
        return self.tries.new_code + improvements.get(GAUGE, 0), len(self.frontier.places) + own

    def _use(self, order: Hashable, grain: int) -> Steps[None]:
        frontier, chance = self.frontier, self._chance
        moment = frontier.take(order, grain)
        while moment and self._is_passed_over(moment):
            moment = frontier.take(order, grain)
        if moment is None:
            if self._breadth_first:
                self.is_spent = True
            elif order == frontier.orders[0] and (grain < 0 or not frontier.roles.waits):
                frontier.renew(grain)
            # A queue that has run dry is not asked again at once.
            self._simulator.cost += 100
        elif grain >= 0:
            yield from self._expander.expand(moment, grain)
        else:
            # It may be past saving, as in mid-fall.
            for _ in range(chance.choice((0, 0, 0, 1, 2, 4, 8, 16))):
                moment = moment.parent if moment.parent and moment.parent.notes else moment
            if self._guidance.old_route and chance.random() < 0.7:
                yield from self._old_route.retry(moment)
            else:
                yield from self._random_play.play(moment)

    def _is_passed_over(self, moment: Moment) -> bool:
        if moment.frame > LONGEST_ROUTE:
            return True
        return (
            not self._breadth_first
            and self._simulator.is_dear(moment)
            and self._chance.random() < 0.95
        )

    def _share(self, order: Hashable, grain: int) -> float:
        frontier, guidance = self.frontier, self._guidance
        meters = len(frontier.orders) - 3
        share = (
            _SHARES[order]
            if isinstance(order, str) and order in _SHARES
            else _METERS_SHARE / max(meters, 1)
        )
        if order == PROGRESS and frontier.improvements.get(GAUGE, 0) < 2:
            share = 0.2
        random_share = 0.4 if guidance.hunts or guidance.old_route else _RANDOM_SHARE
        if self._simulator.replays:
            random_share = 0.75
        elif frontier.roles.waits and not guidance.hunts:
            random_share = 0.08
        return share * (random_share if grain < 0 else (1 - random_share) / len(frontier.grains))

    def _take_news(self) -> None:
        """The moments in which the exact search ran new code."""
        while self._observer.news:
            twin = self._observer.news.pop().twin()
            twin.notes = MomentNotes(self._start.notes.gauge)
            self.frontier.offer(twin, forced=True)

    def _review(self) -> None:
        simulator, frontier = self._simulator, self.frontier
        expansions, width = self._expander.expansions, len(self._observer.variables.followed)
        woken = width > self._reviewed_width and expansions >= self._reviewed_at + 6
        if not (woken or expansions >= self._review_at or len(frontier.kept) > _MOST_KEPT):
            return
        self._reviewed_at, self._reviewed_width = expansions, width
        self._review_at = expansions + max(3, min(expansions // 2, 1000))
        simulator.comparisons.choose(self._guidance.deciding, self._fruitless, _MOST_COMPARISONS)
        roles = self.finder.roles(simulator.usage.unread, holds=self.buttons.has_holds)
        if len(frontier.kept) > _MOST_KEPT:
            self._regroup(roles, frontier.best(_KEPT_ON))
        elif roles != frontier.roles:
            many = len(frontier.kept) > 3 * _KEPT_ON
            self._regroup(roles, frontier.best(_KEPT_ON) if many else frontier.kept)
        elif self._orders() != frontier.orders:
            frontier.set_orders(self._orders())
            self._deal_turns()

    def _orders(self) -> list[Hashable]:
        if self._breadth_first:
            return [NEAREST]
        simulator = self._simulator
        meters = [*simulator.comparisons.followed, *simulator.judge.margins_watched]
        return [RAREST, PROGRESS, FARTHEST, *(meters if self._learns else ())]

    def _regroup(self, roles: Roles, moments: Sequence[Moment]) -> None:
        self.tries.frontier = Frontier(
            self._observer.variables, roles, self._orders(), self._chance
        )
        for moment in moments:
            moment.notes.done = self.frontier.queues_like(moment.notes.done)
            self.frontier.offer(moment, forced=moment is self._start)
        self._deal_turns()

    def _deal_turns(self) -> None:
        grains = range(0 if self._breadth_first else -1, len(self.frontier.grains))
        pairs = [(order, grain) for order in self.frontier.orders for grain in grains]
        # Each starts as if it had had a turn, so that those with small shares do not all go first.
        self._turns = [
            (self._chance.random() * 100 / self._share(*pair), number, *pair)
            for number, pair in enumerate(pairs)
        ]
        heapq.heapify(self._turns)
