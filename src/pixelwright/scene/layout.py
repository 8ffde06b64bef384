"""The report of where each element landed."""

from typing import Literal

from pixelwright.models import CamelResult
from pixelwright.scene.anchors import Box

Action = Literal["none", "shrunk-to-compact", "scrolling"]


class LayoutBox(CamelResult):
    x: int | float
    y: int | float
    w: int
    h: int

    @staticmethod
    def of(box: Box) -> "LayoutBox":
        return LayoutBox(x=_plain(box.x), y=_plain(box.y), w=box.w, h=box.h)

    def __str__(self) -> str:
        return f"{self.w}×{self.h} at {self.x:g},{self.y:g}"


class LayoutEntry(CamelResult):
    element: int
    type: str
    box: LayoutBox
    fits: bool
    action: Action = "none"
    font: str | None = None
    scale: int | None = None


def _plain(number: float) -> int | float:
    return int(number) if number == int(number) else number
