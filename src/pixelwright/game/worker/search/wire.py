"""What the server and a searching worker agree on. The server imports this module too."""

from collections.abc import Iterable
from typing import Any, NamedTuple

# The inputs that are neither buttons nor a gamepad's axes.
MOUSE, WHEEL, TEXT = "mouse_pos", "wheel", "text"
# In processor time, a frame is a hang after this long in a `while` loop, or this long anywhere.
LOOP_SECONDS, HANG_SECONDS = 3.0, 10.0
# Shortening the routes may take this long, after the search.
SHRINK_SECONDS = 3.0
# How much a search takes on trust: that drawing changes nothing, and that restoring is exact.
SKIPS_DRAWING, ALWAYS_DRAWS, ALWAYS_REPLAYS = range(3)


class Move(NamedTuple):
    """`held` and `axes` last for `frames`; the others happen on the first of them."""

    frames: int
    held: tuple[str, ...] = ()
    tap: tuple[str, ...] = ()
    mouse: tuple[int, int] | None = None
    axes: tuple[tuple[str, float], ...] = ()
    text: str = ""
    wheel: int = 0

    @staticmethod
    def of_json(fields: list[Any]) -> "Move":
        frames, held, tap, mouse, axes, text, wheel = fields
        tilts = tuple(map(tuple, axes)) if axes else ()
        return Move(frames, tuple(held), tuple(tap), mouse and tuple(mouse), tilts, text, wheel)


def route_of(moves: Iterable[list[Any]]) -> list[Move]:
    return list(map(Move.of_json, moves))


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
