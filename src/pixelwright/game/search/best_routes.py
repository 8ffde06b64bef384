"""What the search has to show so far, each with the shortest route to it."""

from dataclasses import dataclass
from typing import Literal

from pixelwright.game.search.rollouts import Trip
from pixelwright.game.search.routes import length
from pixelwright.game.worker.search.wire import Move

MOST_FAULTS = 20


@dataclass(frozen=True)
class Target:
    """`name` is an invariant, or what tells a crash or hang from the others."""

    kind: Literal["goal", "best", "invariant", "crash", "hang"]
    name: str = ""
    value: float = 0

    def frames_in(self, trip: Trip) -> int | None:
        """How many frames of the trip's route show it, if any do."""
        if self.kind == "invariant":
            return trip.breaches.get(self.name)
        if self.kind == "best":
            return trip.best[1] if trip.best and trip.best[0] >= self.value else None
        if trip.stop != self.kind or (trip.fault or "") != self.name:
            return None
        # The frame that fails is never completed.
        return trip.frame + (self.kind != "goal")


@dataclass
class Lead:
    target: Target
    route: list[Move]


class Leads:
    def __init__(self) -> None:
        self.goal: Lead | None = None
        self.best: Lead | None = None
        self.faults: dict[Target, Lead] = {}

    def take(self, trip: Trip) -> None:
        if trip.stop == "goal":
            self.goal = _better(self.goal, Target("goal"), trip)
        if trip.best and (not self.best or trip.best[0] >= self.best.target.value):
            target = Target("best", value=trip.best[0])
            rival = self.best if self.best and self.best.target == target else None
            self.best = _better(rival, target, trip)
        targets = [Target("invariant", each) for each in trip.breaches]
        if trip.stop in ("crash", "hang"):
            failure = Target(trip.stop, trip.fault or "")
            if failure in self.faults or len(self.faults) < MOST_FAULTS:
                targets.append(failure)
        for target in targets:
            self.faults[target] = _better(self.faults.get(target), target, trip)

    def broken(self, invariant: str) -> bool:
        return Target("invariant", invariant) in self.faults


def _better(rival: Lead | None, target: Target, trip: Trip) -> Lead:
    frames = target.frames_in(trip)
    assert frames is not None
    if rival and length(rival.route) <= frames:
        return rival
    return Lead(target, trip.route_to(frames))
