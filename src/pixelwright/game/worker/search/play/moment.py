"""The tree of play: each moment is a move away from the one before."""

from collections.abc import Iterator
from typing import Any

from ..state.snapshots import SavedState
from ..wire import Move


class Moment:
    __slots__ = (
        *("parent", "move", "frame", "stop", "stage", "saved", "journal_end"),
        *("row", "meters", "moves", "notes", "anchor"),
    )

    def __init__(self, parent: "Moment | None" = None, move: Move = Move(0)) -> None:  # noqa: B008
        self.parent, self.move = parent, move
        # Counted from where the search began.
        self.frame: int = parent.frame + move.frames if parent else 0
        # Why play does not go on from here: "goal", "avoid", or how the game ended.
        self.stop: str | None = None
        # How many waypoints have been passed.
        self.stage: int = parent.stage if parent else 0
        self.saved: SavedState | None = None
        self.journal_end = 0
        # The variables that are followed, and how near each followed comparison is to turning.
        self.row: tuple[Any, ...] = ()
        self.meters: dict[Any, tuple[int, float]] = parent.meters if parent else {}
        # The player's moves so far, as `shortest` counts them.
        self.moves: int = parent.moves if parent else 0
        # What a `Frontier` has worked out about it.
        self.notes: Any = None
        # The frame of an old route that it stands for.
        self.anchor: int = parent.anchor + move.frames if parent else 0

    def twin(self) -> "Moment":
        """The same state, for another search to make its own notes on."""
        twin = Moment(self, Move(0))
        twin.row = self.row
        return twin

    def ancestry(self) -> Iterator["Moment"]:
        """This one first, and the root last."""
        moment: Moment | None = self
        while moment:
            yield moment
            moment = moment.parent

    def route(self) -> list[Move]:
        return [moment.move for moment in self.ancestry() if moment.move.frames][::-1]
