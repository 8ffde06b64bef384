"""What a searching worker reports. `game/worker/search/report.py` writes it."""

from dataclasses import dataclass, field
from typing import Annotated, Literal

from pydantic import BeforeValidator, TypeAdapter

from pixelwright.game.search.contract import Coverage
from pixelwright.game.worker.search.wire import Move, route_of

Route = Annotated[list[Move], BeforeValidator(route_of)]
Places = list[tuple[float, float]]


@dataclass(frozen=True)
class FoundRoute:
    kind: Literal["goal", "best", "invariant", "crash", "hang"]
    # An invariant, or what tells a crash or a hang from the others.
    name: str
    route: Route
    best: float = 0


@dataclass(frozen=True)
class VariableRange:
    name: str
    # The least and the most, or else each value.
    values: list[bool | int | float | str | None]
    # Whether the goal may be waiting for it to change.
    decides: bool
    position: bool


@dataclass(frozen=True)
class FoundPlaces:
    position: tuple[str, str]
    reached: Places
    ended: Places
    soft_locks: Places
    # The farthest place, if play ended there.
    dead_end: tuple[float, float] | None
    # To the goal, or as far as play got.
    route: Route


@dataclass(frozen=True)
class FoundLock:
    route: Route
    # How many states are known to be locked.
    moments: int
    doubts: list[str]
    # The frames spent on getting out; 0 if the whole game's states were listed instead.
    frames: int
    restarts: list[str]


@dataclass
class SearchReport:
    frames: int = 0
    budget_left: int | None = None
    states: int = 0
    routes: list[FoundRoute] = field(default_factory=list)
    # Of the exact search: its states, whether those are all, and why that may prove nothing.
    exact_states: int = 0
    closed: bool = False
    doubts: list[str] = field(default_factory=list)
    impossible: bool = False
    # The moves of the route, if it was found by their number; and whether none has fewer.
    fewest_moves: int | None = None
    shortest: bool = False
    # The variables that only the drawing reads.
    left_out: list[str] = field(default_factory=list)
    soft_lock: FoundLock | None = None
    # Whether the game waits for the player, and whether it had to be replayed to go back.
    waits: bool = False
    replays: bool = False
    # The most waypoints passed.
    stages: int = 0
    # The expression that `best` is the value of.
    measured: str | None = None
    buttons: list[str] = field(default_factory=list)
    coverage: Coverage | None = None
    ranges: list[VariableRange] = field(default_factory=list)
    map: FoundPlaces | None = None
    # To where new code last ran.
    farthest: Route = field(default_factory=list)
    # For each expression that never had a value: why, and the name that is missing.
    problems: dict[str, tuple[str, str | None]] = field(default_factory=dict)

    def route_to(self, *kinds: str) -> FoundRoute | None:
        return next((each for each in self.routes if each.kind in kinds), None)


READ_REPORT = TypeAdapter(SearchReport).validate_python
