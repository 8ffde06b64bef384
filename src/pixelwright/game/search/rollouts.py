"""What a scout is told to do, and what it reports."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from pixelwright.game.search.routes import Node, cut
from pixelwright.game.worker.search.wire import Move, Style
from pixelwright.game.worker.wire import Json

Table = NDArray[np.float32]
Lines = Mapping[str, Sequence[int]]
Stop = Literal["goal", "avoid", "setback", "stuck", "quit", "crash", "hang", "time"]


@dataclass(frozen=True)
class Question:
    goal: str | None = None
    maximize: str | None = None
    avoid: str | None = None
    invariants: Sequence[str] = ()

    def expressions(self) -> list[tuple[str, str]]:
        """Each one, after the name of its field."""
        single = [(name, getattr(self, name)) for name in ("goal", "maximize", "avoid")]
        return [each for each in single if each[1]] + [("invariants", e) for e in self.invariants]


@dataclass(frozen=True)
class Wander:
    """Random play. The same fields from the same state give the same moves."""

    style: Style
    moves: int
    seed: int
    weights: Mapping[str, float]
    # Whether to keep to `weights`, whatever else the game reads.
    fixed: bool
    # The variables that say whether it has been somewhere before.
    focus: Sequence[str]


@dataclass(frozen=True)
class Order:
    """From `start`: the script, then the wandering, then a rest."""

    start: Node
    script: Sequence[Move] = ()
    wander: Wander | None = None
    rest: bool = False
    goal: bool = False
    invariants: Sequence[str] = ()
    # Whether to stop when `maximize` falls back to near where it began.
    cautious: bool = False
    # The gauge that this trip is to raise. It stops once that looks hopeless.
    gauge: str | None = None
    observe: bool = True
    # Variables in capitals that are known to change, and whether to look for more.
    awake: Sequence[str] = ()
    thorough: bool = False
    # How long a frame may take before it counts as a hang, and how long the trip may.
    patience: float = 0.1
    seconds: float = 10

    def to_json(self, route: Sequence[Move]) -> Json:
        fields = {**vars(self), "route": route, "wander": self.wander and vars(self.wander)}
        del fields["start"]
        return fields


@dataclass
class Trip:
    """Frames count from where the search began, and say how many had been completed."""

    order: Order
    moves: list[Move]
    frame: int
    stop: Stop | None = None
    # For a crash or a hang: equal for two that are the same mistake.
    fault: str | None = None
    breaches: dict[str, int] = field(default_factory=dict)
    # The highest `maximize`, and its frame.
    best: tuple[float, int] | None = None
    set_back: bool = False
    # The expressions that have had a value.
    valued: list[str] = field(default_factory=list)
    # A column for each name; a row for the start, and one after each move that was completed.
    names: list[str] = field(default_factory=list)
    table: Table = field(default_factory=lambda: np.zeros((0, 0), np.float32))
    # Lines that had not run on the way here, after how many moves.
    lines: list[tuple[int, Lines]] = field(default_factory=list)
    outlines: Json = field(default_factory=dict)
    inputs: list[str] = field(default_factory=list)
    awake: list[str] = field(default_factory=list)
    # With the frames that were replayed to reach the start.
    played: int = 0
    seconds: float = 0.0

    @staticmethod
    def of_report(order: Order, report: Json, blob: bytes, first_frame: int) -> "Trip":
        shape = report.pop("rows"), len(report["names"])
        best = report["best"]
        report.update(
            moves=list(map(Move.of_json, report["moves"])),
            frame=report["frame"] - first_frame,
            breaches={each: frame - first_frame for each, frame in report["breaches"].items()},
            best=best and (best[0], best[1] - first_frame),
        )
        return Trip(order, table=np.frombuffer(blob, np.float32).reshape(shape), **report)

    def route_to(self, frame: int) -> list[Move]:
        return cut([*self.order.start.moves_since(), *self.moves], frame)
