"""Sets of pixels. The worker has no numpy, so a set is one integer with a byte for each pixel."""

from typing import NamedTuple

# Left, top, right and bottom. The last two are excluded.
Bounds = tuple[int, int, int, int]

_NOT_ZERO = bytes([0, *[1] * 255])


class Mask(NamedTuple):
    # The place of the lowest byte, counting pixels row by row.
    start: int = 0
    bits: int = 0

    @classmethod
    def unlike(cls, start: int, pixels: bytes, color: int) -> "Mask":
        table = b"\1" * color + b"\0" + b"\1" * (255 - color)
        return cls(start, int.from_bytes(pixels.translate(table), "little"))

    @classmethod
    def differing(cls, start: int, first: bytes, second: bytes) -> "Mask":
        if first == second:
            return cls()
        changes = int.from_bytes(first, "little") ^ int.from_bytes(second, "little")
        flags = changes.to_bytes(len(first), "little").translate(_NOT_ZERO)
        return cls(start, int.from_bytes(flags, "little"))

    @classmethod
    def filling(cls, bounds: Bounds, width: int) -> "Mask":
        left, top, right, bottom = bounds
        row = (b"\1" * (right - left)).ljust(width, b"\0")
        return cls(top * width + left, int.from_bytes(row * (bottom - top), "little"))

    @property
    def size(self) -> int:
        return self.bits.bit_count()

    def __bool__(self) -> bool:
        return self.bits != 0

    def _from(self, start: int) -> int:
        shift = 8 * (self.start - start)
        return self.bits << shift if shift >= 0 else self.bits >> -shift

    def __and__(self, other: "Mask") -> "Mask":
        start = max(self.start, other.start)
        return Mask(start, self._from(start) & other._from(start))

    def __or__(self, other: "Mask") -> "Mask":
        if not (self.bits and other.bits):
            return self if self.bits else other
        start = min(self.start, other.start)
        return Mask(start, self._from(start) | other._from(start))

    def __sub__(self, other: "Mask") -> "Mask":
        return Mask(self.start, self.bits ^ (self.bits & other._from(self.start)))

    def flags(self) -> bytes:
        """A byte for each pixel from `start` to the last one in the set."""
        return self.bits.to_bytes((self.bits.bit_length() + 7) // 8, "little")

    def around(self, width: int) -> "Mask":
        """The pixels beside, above and below."""
        steps = (step for step in (-width, -1, 1, width))
        moved = Mask()
        for step in steps:
            moved |= Mask(self.start + step, self.bits)
        return moved - self

    def bounds(self, width: int) -> Bounds:
        """Of a set that is not empty."""
        flags = bytes(self.start % width) + self.flags()
        top, bottom = flags.find(1) // width, (len(flags) - 1) // width + 1
        rows = [flags[row * width : (row + 1) * width] for row in range(top, bottom)]
        left = min(row.find(1) for row in rows if 1 in row)
        above = self.start // width
        return left, above + top, max(row.rfind(1) for row in rows) + 1, above + bottom


def meet(first: Bounds, second: Bounds) -> bool:
    return (
        first[0] < second[2]
        and second[0] < first[2]
        and first[1] < second[3]
        and second[1] < first[3]
    )


def cut(bounds: Bounds, width: int, height: int) -> Bounds:
    """All zeros if nothing is left."""
    left, top = max(bounds[0], 0), max(bounds[1], 0)
    right, bottom = min(bounds[2], width), min(bounds[3], height)
    return (left, top, right, bottom) if left < right and top < bottom else (0, 0, 0, 0)
