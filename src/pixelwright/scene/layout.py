"""The report of where each element landed."""

from typing import Literal

from pixelwright.models import CamelResult, JsonObject
from pixelwright.scene.anchors import Box

Action = Literal["none", "shrunk-to-compact", "scrolling", "shrunk", "ellipsis", "clipped"]


class LayoutBox(CamelResult):
    x: int | float
    y: int | float
    w: int
    h: int

    @staticmethod
    def of(box: Box) -> "LayoutBox":
        return LayoutBox(**LayoutBox.fields_of(box))

    @staticmethod
    def fields_of(box: Box) -> JsonObject:
        x, y, w, h = box
        return {"x": x if x % 1 else int(x), "y": y if y % 1 else int(y), "w": w, "h": h}

    def __str__(self) -> str:
        return f"{self.w}×{self.h} at {round(self.x, 2)},{round(self.y, 2)}"


class LayoutEntry(CamelResult):
    element: int
    # In a scene: `element`, and then the index among each container's children, as in "0.2.1".
    path: str | None = None
    type: str
    box: LayoutBox
    fits: bool
    action: Action = "none"
    font: str | None = None
    scale: int | None = None
