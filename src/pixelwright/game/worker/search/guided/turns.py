"""Who plays next: each order and manner has a share of the work, which grows with what it finds."""

from collections import Counter
from collections.abc import Hashable, Mapping

# An order in which to take moments, and a manner of playing on from them.
Arm = tuple[Hashable, Hashable]

# Old finds count for half once this part of all the work has been done since.
_MEMORY, _LEAST_MEMORY = 0.15, 2000
_MOST_BOOSTS = (4.0, 3.0)


class Turns:
    def __init__(self) -> None:
        # For orders, and for manners: the plain shares, and the recent work and finds.
        self._shares: tuple[Mapping[Hashable, float], ...] = ({}, {})
        self._work: tuple[Counter[Hashable], ...] = (Counter(), Counter())
        self._finds: tuple[dict[Hashable, float], ...] = ({}, {})
        self._all_work = self._all_finds = self._total = self._forget_at = 0.0
        # The work that each has had, over its share.
        self._spent: dict[Arm, float] = {}

    def deal(
        self,
        orders: Mapping[Hashable, float],
        manners: Mapping[Hashable, float],
        first_costs: Mapping[Hashable, float],
    ) -> None:
        """A new arm waits as if it had had a turn, so that small shares do not all go first."""
        self._shares, now = (orders, manners), min(self._spent.values(), default=0.0)
        self._spent = {
            (order, manner): min(
                self._spent.get((order, manner), 1e300),
                now + first_costs[manner] / (share * part),
            )
            for order, share in orders.items()
            for manner, part in manners.items()
        }

    def next(self) -> Arm:
        return min(self._spent, key=self._spent.__getitem__)

    def charge(self, arm: Arm, work: int, finds: float) -> None:
        self._total += work
        self._all_work += work
        self._all_finds += finds
        share = 1.0
        for side, name in enumerate(arm):
            self._work[side][name] += work
            self._finds[side][name] = self._finds[side].get(name, 0) + finds
            share *= self._shares[side][name] * self._boost(side, name)
        self._spent[arm] += work / share
        if self._total > self._forget_at:
            self._forget()

    def _boost(self, side: int, name: Hashable) -> float:
        """Its finds beside what the same work has found on the whole."""
        expected = self._all_finds * self._work[side][name] / self._all_work
        most = _MOST_BOOSTS[side]
        return max(1 / most, min(most, ((self._finds[side][name] + 1) / (expected + 1)) ** 2))

    def _forget(self) -> None:
        self._forget_at = self._total + max(_LEAST_MEMORY, _MEMORY * self._total)
        self._all_work, self._all_finds = self._all_work / 2, self._all_finds / 2
        for work, finds in zip(self._work, self._finds, strict=True):
            for name in work:
                work[name] //= 2
                finds[name] /= 2
