"""What an element asks of its container, and how a length is shared between several."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

Align = Literal["start", "center", "end"]
Justify = Literal["start", "center", "end", "between"]
# A width and a height, or any two things that are indexed by axis.
Pair = tuple[int, int]
ACROSS, DOWN = 0, 1


class Measurement(NamedTuple):
    """An element's measure of itself."""

    size: Pair
    # The least that it can take and still do as it was asked.
    least: Pair
    # Whether it has no size of its own on an axis, and takes what there is.
    fills: tuple[bool, bool] = (False, False)
    # For text: from its top to its first line's baseline.
    baseline: int | None = None

    @staticmethod
    def rigid(w: int, h: int) -> "Measurement":
        return Measurement((w, h), (w, h))


class Slot(NamedTuple):
    """The LEDs that an element is given, and where in them anything smaller belongs."""

    x: int
    y: int
    w: int
    h: int
    across: Justify = "start"
    down: Justify = "start"


class Claim(NamedTuple):
    """One child's claim on the length of a row or a column."""

    # What it takes before the spare room is shared.
    size: int
    least: int
    weight: float = 0
    # What is left of it when even the leasts do not fit.
    last_resort: int = 0


def lead(align: Justify, spare: int) -> int:
    """The room before something that leaves `spare`. What is too long keeps its start in view."""
    if spare <= 0 or align in ("start", "between"):
        return 0
    return spare if align == "end" else spare // 2


def share_out(room: int, claims: Sequence[Claim]) -> list[int]:
    """Each claim's length. They pass `room` only when nothing more can give way."""
    sizes = [max(size, least) for size, least, _, _ in claims]
    if sum(sizes) <= room:
        return _grown(room, claims, sizes)
    for floors in (
        [claim.least for claim in claims],
        [claim.last_resort if claim.weight else claim.least for claim in claims],
        [claim.last_resort for claim in claims],
    ):
        sizes = _squeezed(room, sizes, floors)
    return sizes


def _grown(room: int, claims: Sequence[Claim], sizes: list[int]) -> list[int]:
    """The spare room goes by weight, but one whose share is under its least keeps that."""
    growing = [k for k, claim in enumerate(claims) if claim.weight]
    while growing:
        spare = room - sum(sizes) + sum(sizes[k] - claims[k].size for k in growing)
        total = sum(claims[k].weight for k in growing)
        shares, weight, given = {}, 0.0, 0
        for k in growing:
            weight += claims[k].weight
            upto = int(spare * weight / total + 0.5)
            shares[k], given = claims[k].size + upto - given, upto
        content = [k for k in growing if shares[k] >= sizes[k]]
        if content == growing:
            return [shares.get(k, size) for k, size in enumerate(sizes)]
        growing = content
    return sizes


def _squeezed(room: int, sizes: list[int], floors: Sequence[int]) -> list[int]:
    """The longest give way first, and none goes under its floor."""

    def capped(level: int) -> list[int]:
        return [min(size, max(level, floor)) for size, floor in zip(sizes, floors, strict=True)]

    if sum(sizes) <= room:
        return sizes
    low, high = 0, max(sizes, default=0)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if sum(capped(middle)) <= room else (low, middle)
    squeezed, looser = capped(low), capped(high)
    left = room - sum(squeezed)
    for k, size in enumerate(looser):
        if left > 0 and size > squeezed[k]:
            squeezed[k], left = size, left - 1
    return squeezed
