"""The guided search: its grains and orders take turns, and those that find things get more."""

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
from .frontier import FARTHEST, NEAREST, PROGRESS, RAREST, Frontier, MomentNotes
from .pointer import Pointer
from .random_play import OldRoute, RandomPlay
from .roles import RoleFinder, Roles
from .sortie import Sortie
from .tries import Tries
from .turns import Turns

LONGEST_ROUTE = 36_000
_MOST_KEPT, _KEPT_ON = 120_000, 6000
_MOST_COMPARISONS = 3
_AT_RANDOM, _SORTIE = "at random", "sortie"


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
    # The best play of a search that had to begin again.
    head_starts: Sequence[Sequence[Move]] = ()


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
        self._turns = Turns()
        self._sorties: dict[Hashable, Sortie] = {}
        # How often progress has been made, and by how much of late.
        self._strides, self._stride = 0, 0.0
        # The comparisons on which the goal hangs, and the invariants; and those that play nears.
        self._telling: list[Hashable] = []
        self._nearing: set[Hashable] = set()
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
        if self._dealt_for_replays != simulator.replays:
            self._deal_turns()
        order, manner = arm = self._turns.next()
        frontier, cost, new_code = self.frontier, simulator.cost, self.tries.new_code
        lead, places, approaches = frontier.lead, len(frontier.places), self._approaches()
        self.tries.made.clear()
        yield from self._use(order, manner)
        finds = min(2, self.tries.new_code - new_code) + self._worth(lead, frontier.lead)
        if self._approaches() > approaches:
            finds += 0.5 if self._strides else 1
            self._nearing.update(each for each in self._telling if frontier.approaches[each] > 2)
        self._fruitless[order] = 0 if finds else self._fruitless.get(order, 0) + 1
        finds += (0.1 if self._strides else 0.5) * (len(frontier.places) - places)
        self._turns.charge(arm, 10 + simulator.cost - cost, finds)

    def _approaches(self) -> int:
        return sum([self.frontier.approaches[order] for order in self._telling])

    def _worth(self, before: tuple[int, float], now: tuple[int, float]) -> float:
        """Of a gain in progress, beside the usual one."""
        if now <= before:
            return 0
        if now[0] > before[0]:
            return 2
        gain = min(now[1] - before[1], 1e100)
        self._strides += 1
        if self._strides <= 2:
            self._deal_turns()
        self._stride += (gain - self._stride) / min(self._strides, 6)
        return min(2, gain / self._stride) if self._stride else 0

    def _begin(self) -> Steps[None]:
        start, simulator, self._begun = self._start, self._simulator, True
        yield from simulator.go(start)
        start.row = self._observer.variables.read()
        start.notes = MomentNotes(simulator.judge.gauge(start.stage))
        self.frontier.offer(start, forced=True)
        for route in self._guidance.head_starts if self._learns else ():
            moment = start
            for move in route:
                if (moment := (yield from self.tries.play(moment, move))).stop:
                    break
            self._worth((start.stage, start.notes.gauge), self.frontier.lead)
        if self._guidance.old_route and self._learns:
            for stretch in (1, 0.95, 1.05):
                if not self.tries.reached_goal:
                    yield from self._old_route.play(start, 0, stretch)

    def _use(self, order: Hashable, manner: Hashable) -> Steps[None]:
        frontier, chance = self.frontier, self._chance
        if manner == _SORTIE and (yield from self._go_on_with_sortie(order)):
            return
        grain = manner if isinstance(manner, int) else -1
        moment = frontier.take(order, grain)
        while moment and self._is_passed_over(moment):
            moment = frontier.take(order, grain)
        if moment is None:
            if self._breadth_first:
                self.is_spent = True
            elif order == frontier.orders[0] and (grain < 0 or not frontier.roles.waits):
                frontier.renew(grain)
            elif order == frontier.orders[0] and self._expander.samples:
                frontier.try_again(grain)
            # A queue that has run dry is not asked again at once.
            self._simulator.cost += 100
        elif grain >= 0:
            yield from self._expander.expand(moment, frontier.grains[grain].frames, grain)
        elif manner == _SORTIE:
            yield from self._begin_sortie(order, _earlier(moment, chance.randrange(4, 64)))
        else:
            # It may be past saving, as in mid-fall.
            last = _last_in_play(moment) if order == PROGRESS else None
            if last and last is not moment:
                moment = _earlier(last, chance.choice((8, 16, 32, 64)))
            else:
                moment = _earlier(moment, chance.choice((0, 0, 0, 2, 4, 8, 16, 32, 64)))
            frontier.annotate(moment)
            if self._guidance.old_route and chance.random() < 0.7:
                yield from self._old_route.retry(moment)
            else:
                yield from self._random_play.play(moment)

    def _begin_sortie(self, order: Hashable, start: Moment) -> Steps[None]:
        sortie = self._sorties[order] = Sortie(self.frontier, order, self._chance)
        self.frontier.annotate(start)
        if self._chance.random() < 0.6:
            yield from self.tries.play(start, Move(round(48 ** self._chance.random())))
        sortie.offer(self.tries.made or [start])

    def _go_on_with_sortie(self, order: Hashable) -> Steps[bool]:
        sortie = self._sorties.get(order)
        if not (sortie and sortie.frontier is self.frontier and (moment := sortie.take())):
            return False
        yield from self._expander.expand(moment, sortie.grain.frames)
        sortie.offer(self.tries.made)
        return True

    def _is_passed_over(self, moment: Moment) -> bool:
        if moment.frame > LONGEST_ROUTE:
            return True
        return (
            not self._breadth_first
            and self._simulator.is_dear(moment)
            and self._chance.random() < 0.95
        )

    def _share(self, order: Hashable) -> float:
        if order == PROGRESS:
            return 9 if self._chases_a_score() else 6 if self._strides >= 2 else 0.2
        if order in (FARTHEST, RAREST, NEAREST):
            return 1.5
        if order not in self._telling:
            return 0.4
        return (6 if order in self._nearing and self._strides < 2 else 3) / len(self._telling)

    def _manners(self) -> dict[Hashable, float]:
        """Each grain, by its number; random play; and sorties. With their shares."""
        frontier, guidance = self.frontier, self._guidance
        if self._breadth_first:
            return {0: 1}
        at_random = 0.4 if guidance.hunts or guidance.old_route else 0.12
        if self._simulator.replays:
            return {**dict.fromkeys(range(len(frontier.grains)), 0.02), _AT_RANDOM: 1}
        if frontier.roles.waits:
            return {0: 1 - at_random, _AT_RANDOM: at_random if guidance.hunts else 0.08}
        grains: dict[Hashable, float] = {n: grain.share for n, grain in enumerate(frontier.grains)}
        if len(frontier.roles.position) < 2 or not self.buttons.steering:
            # Cells say little of a game that is not about getting somewhere.
            at_random = 0.7
        elif self._chases_a_score():
            # Nor of a score, which may come from staying alive and firing.
            at_random = 0.9
        return {**grains, _AT_RANDOM: at_random, _SORTIE: 0.2}

    def _chases_a_score(self) -> bool:
        """Whether the goal's number has been bettered, and is not the player's position."""
        followed, position = self._observer.variables.followed, self.frontier.roles.position
        is_place = any(followed[n].leaf in self._guidance.aims for n, _ in position)
        return bool(self._strides and self._simulator.judge.measured) and not is_place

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
        comparisons, deciding = self._simulator.comparisons, self._guidance.deciding
        self._telling = [
            order
            for order in self.frontier.orders
            if type(order) is tuple or (type(order) is int and comparisons.decides(order, deciding))
        ]
        orders = {each: self._share(each) for each in self.frontier.orders}
        manners, self._dealt_for_replays = self._manners(), self._simulator.replays
        costs = {each: 300 if each in (_AT_RANDOM, _SORTIE) else 40 for each in manners}
        self._turns.deal(orders, manners, costs)


def _last_in_play(moment: Moment) -> Moment | None:
    """A game-over screen keeps the best score, and leads nowhere."""
    return next((each for each in moment.ancestry() if each.notes and each.notes.in_play), None)


def _earlier(moment: Moment, frames: int) -> Moment:
    until = moment.frame - frames
    while moment.frame > until and moment.parent and moment.parent.notes:
        moment = moment.parent
    return moment
