"""An animation whose frames each have a delay, played on a display that has one for all."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from pixelwright.pixels.clip import spread
from pixelwright.pixels.colors import round_half_up

FASTEST_MS, SLOWEST_MS = 10, 2000
# A longer delay than SLOWEST_MS is used only when the frames allowed cannot fill the time.
LONGEST_MS = 60_000
_UNTIMED_MS, _BROWSERS_MS = 150, 100
# Frames are not repeated at a pace that no panel keeps up.
_FASTEST_REPEAT_MS = 20


class Pace(NamedTuple):
    # The animation's frame to show at each step.
    numbers: list[int]
    delay_ms: int


def even_pace(delays_ms: Sequence[float], most: int, finely_timed: int) -> Pace:
    """At most `most` steps. More than `finely_timed` of them must last a multiple of 10 ms."""
    untimed_ms = _BROWSERS_MS if any(delays_ms) else _UNTIMED_MS
    delays = [delay or untimed_ms for delay in delays_ms]
    ends = list(accumulate(delays))
    length = ends[-1]
    if len(delays) == 1:
        return Pace([0], _UNTIMED_MS)
    if min(delays) == max(delays) <= SLOWEST_MS:
        numbers = spread(len(delays), most)
    elif len(delays) > most:
        numbers = [bisect_right(ends, step * length / most) for step in range(most)]
    else:

        def error(steps: int) -> float:
            delay = _delay(length, steps)
            delay = delay if steps <= finely_timed else round_half_up(delay / 10) * 10
            shown = zip(_repeats(ends, steps), delays, strict=True)
            # Up to a millisecond for each step is only rounding, and worth no more steps.
            return sum(max(0, abs(count * delay - wanted) - count) for count, wanted in shown)

        fastest = min(_FASTEST_REPEAT_MS, *delays)
        fitting = [n for n in range(len(delays), most + 1) if fastest <= length / n <= SLOWEST_MS]
        steps = min(fitting or range(len(delays), most + 1), key=error)
        numbers = [n for n, count in enumerate(_repeats(ends, steps)) for _ in range(count)]
    return Pace(numbers, _delay(length, len(numbers)))


def _delay(length: float, steps: int) -> int:
    return min(max(round_half_up(length / steps), FASTEST_MS), LONGEST_MS)


def _repeats(ends: list[float], steps: int) -> list[int]:
    """How many steps show each frame: at least one, so that a blink is not lost."""
    edges = [0]
    for number, end in enumerate(ends, 1):
        nearest = max(round_half_up(end * steps / ends[-1]), edges[-1] + 1)
        edges.append(min(nearest, steps - (len(ends) - number)))
    return [after - before for before, after in pairwise(edges)]
