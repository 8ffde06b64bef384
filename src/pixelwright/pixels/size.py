"""The size of a display or a picture."""

from typing import NamedTuple, Self


class Size(NamedTuple):
    width: int
    height: int

    @classmethod
    def square(cls, side: int) -> Self:
        return cls(side, side)

    def __str__(self) -> str:
        return f"{self.width}×{self.height}"
