"""What the search and its scouts agree on. The server imports this module too."""

from typing import Any, NamedTuple

# A variable is one 32-bit float: itself if it is a number, and otherwise a digest above this.
LARGEST_NUMBER = 2.0**60
ABSENT = -(2.0**70)
# The names of variables that measure progress, where more is better, begin with this.
GAUGE = "@"
MAXIMIZE, GOAL = f"{GAUGE}maximize", f"{GAUGE}goal"
# The inputs that are neither buttons nor a gamepad's axes.
MOUSE, WHEEL, TEXT = "mouse_pos", "wheel", "text"
# The frames of each idle move in a rest. The first lets things settle; what still changes in both
# halves of the others moves by itself. Uneven, so that no blinking keeps step with them.
REST = (24, 11, 23, 37, 13, 19, 41)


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


class Style(NamedTuple):
    """A way of playing at random."""

    # The frames of a move.
    pace: int
    # Whether to tap even the buttons that the game reads as held.
    taps_only: bool
    # The chances that a move changes what is held, and that it taps something as well.
    change: float
    tap: float
    # Whether to let moves go by without a tap even where there is nothing to hold.
    pauses: bool
    # The most buttons held together.
    chord: int
    # How strongly some buttons are favoured, and the seed that says which.
    bias: float
    taste: int
