"""Routes: a tree of moves, and a list of moves as the input events that `run` takes."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

from pixelwright.game.worker.search.wire import Move
from pixelwright.game.worker.wire import Json

_LEAST_REPEATS = 2


class Node:
    """A moment of play. Routes that begin alike share their first nodes."""

    __slots__ = ("frame", "move", "parent")

    def __init__(self, parent: "Node | None" = None, move: Move = Move(0)) -> None:  # noqa: B008
        self.parent, self.move = parent, move
        # Counted from where the search began.
        self.frame: int = move.frames + (parent.frame if parent else 0)

    def extended(self, moves: Iterable[Move]) -> list["Node"]:
        """This node, and one after each of the moves."""
        return list(accumulate(moves, Node, initial=self))

    def ancestry(self) -> Iterator["Node"]:
        """This node first, and the root last."""
        node: Node | None = self
        while node:
            yield node
            node = node.parent

    def back(self, moves: int) -> "Node":
        node = self
        while moves and node.parent:
            node, moves = node.parent, moves - 1
        return node

    def moves_since(self, ancestor: "Node | None" = None) -> list[Move]:
        moves, node = [], self
        while node is not ancestor and node.parent:
            moves.append(node.move)
            node = node.parent
        return moves[::-1]


def length(moves: Iterable[Move]) -> int:
    return sum(move.frames for move in moves)


def cut(moves: Iterable[Move], frames: int) -> list[Move]:
    """As many as fill `frames`, the last one shortened to fit."""
    kept = []
    for move in moves:
        if frames <= 0:
            break
        kept.append(move if move.frames <= frames else move._replace(frames=frames))
        frames -= move.frames
    return kept


def merged(moves: Iterable[Move]) -> list[Move]:
    """The same play, in which each move does something that the one before did not."""
    kept: list[Move] = []
    for move in moves:
        if kept and move == Move(move.frames, kept[-1].held, axes=kept[-1].axes):
            kept[-1] = kept[-1]._replace(frames=kept[-1].frames + move.frames)
        elif move.frames:
            kept.append(move)
    return kept


def to_events(moves: Sequence[Move], first_frame: int = 0, *, let_go: bool = False) -> list[Json]:
    """`let_go` if something may be held already, as in a live game."""
    events: dict[int, Json] = {}
    taps: list[tuple[int, tuple[str, ...]]] = []
    frame, before = first_frame, Move(0)
    for number, move in enumerate(moves):
        fields: dict[str, Any] = {"mouse_pos": move.mouse and list(move.mouse)}
        fields.update(text=move.text, wheel=move.wheel)
        event = {name: value for name, value in fields.items() if value}
        if move.held != before.held or (let_go and not number):
            event["buttons"] = list(move.held)
        if move.axes != before.axes or (let_go and not number):
            event["axes"] = dict(move.axes)
        if event:
            events[frame] = event
        if move.tap:
            taps.append((frame, move.tap))
        frame, before = frame + move.frames, move
    for frame, tap in _repeats(taps):
        events.setdefault(frame, {}).update(tap)
    return [{"frame": frame, **events[frame]} for frame in sorted(events)]


def _repeats(taps: list[tuple[int, tuple[str, ...]]]) -> Iterator[tuple[int, Json]]:
    """Evenly spaced taps of the same buttons become one event."""
    start = 0
    while start < len(taps):
        (frame, buttons), times = taps[start], 1
        every = taps[start + 1][0] - frame if start + 1 < len(taps) else 0
        while taps[start + times : start + times + 1] == [(frame + times * every, buttons)]:
            times += 1
        repeat = {"every": every, "times": times} if times >= _LEAST_REPEATS else {}
        yield frame, {"tap": list(buttons), **repeat}
        start += times
