"""What a search is to find, checked before any game starts."""

from collections.abc import Sequence
from dataclasses import dataclass

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.contract.results import GameFailure, invalid
from pixelwright.game.play.validation import (
    check_buttons,
    check_expressions,
    check_inputs,
    input_names,
)
from pixelwright.game.search.contract import ExploreRequest
from pixelwright.game.search.routes import to_moves
from pixelwright.game.worker.search.wire import Move
from pixelwright.settings import Settings

LONGEST_MOVE = 3600


@dataclass(frozen=True)
class Question:
    goal: str | None = None
    maximize: str | None = None
    avoid: str | None = None
    # Invariants to break; and invariants that a route has to keep.
    invariants: Sequence[str] = ()
    keep: Sequence[str] = ()
    waypoints: Sequence[str] = ()
    map: Sequence[str] = ()
    buttons: Sequence[str] | None = None
    moves: Sequence[Sequence[Move]] = ()
    # Input that once reached the goal, to search near.
    old_route: Sequence[Move] = ()
    shortest: bool = False
    soft_locks: bool = False

    def expressions(self) -> list[tuple[str, str]]:
        """Each one, after the name of its field."""
        single = [(name, getattr(self, name)) for name in ("goal", "maximize", "avoid")]
        lists = ("invariants", "keep", "waypoints", "map")
        listed = [(name, source) for name in lists for source in getattr(self, name)]
        return [each for each in single if each[1]] + listed


def question_of(request: ExploreRequest, settings: Settings) -> Question:
    """Raises `GameFailure`."""
    axes = input_names()[1]
    check_buttons("buttons", [name for name in request.buttons or () if name not in axes])
    question = Question(
        request.goal,
        request.maximize,
        request.avoid,
        invariants=[*dict.fromkeys(request.invariants or ())],
        waypoints=request.waypoints or (),
        map=request.map or (),
        buttons=request.buttons or None,
        moves=[_move(f"moves[{n}]", each, settings) for n, each in enumerate(request.moves or ())],
        shortest=bool(request.shortest),
        soft_locks=bool(request.soft_locks),
    )
    for field, source in question.expressions():
        check_expressions(field, [source])
    return question


def _move(field: str, events: Sequence[InputEvent], settings: Settings) -> list[Move]:
    """It ends with nothing down, so that the same move twice is two presses."""
    if any(event.drop for event in events):
        raise invalid(f"{field}: a move cannot `drop` files.")
    try:
        check_inputs(events, settings)
    except GameFailure as failure:
        failure.fault.message = failure.fault.message.replace("inputs", field, 1)
        raise
    if any(event.every and not event.times for event in events):
        raise invalid(f"{field}: `every` needs `times` here, or the move would never end.")
    frames = 1 + max(e.frame + (e.every or 0) * ((e.times or 1) - 1) for e in events)
    if frames > LONGEST_MOVE:
        message = f"{field}: it lasts {frames} frames, and a move may last {LONGEST_MOVE}."
        raise invalid(message, hint="Count each move's frames from 0.")
    moves = to_moves(events, frames)
    last = moves[-1]
    is_down = last.held or last.axes or (last.frames == 1 and (last.tap or last.text))
    return [*moves, Move(1)] if is_down else moves
