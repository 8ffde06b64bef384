"""A picture from a file, still or playing."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import Annotated, Literal

from pydantic import Field

from pixelwright.errors import InvalidArguments
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.colors import Color, parse_color
from pixelwright.pixels.finish import Finish
from pixelwright.pixels.read.picture import Choices, Fit, Fitting, Kernel, Picture
from pixelwright.pixels.read.sources import Source
from pixelwright.pixels.size import Size
from pixelwright.scene.anchors import MAX_SIDE, Length, Side, WholeX, WholeY
from pixelwright.scene.element import AssetElement, Drawing, Origin, Surface, square_extent
from pixelwright.scene.sizing import Measurement, Pair, Slot
from pixelwright.scene.stamp import Stamp
from pixelwright.scene.terse import Terse

_Offset = Annotated[int, Field(ge=0)]


class ImageElement(AssetElement):
    type: Literal["image"]
    source: Source
    x: WholeX = 0
    y: WholeY = 0
    w: Side | None = None
    h: Side | None = None
    fit: Fit = "contain"
    kernel: Annotated[Kernel, Terse("string")] = "nearest"
    finish: Annotated[Finish, Terse()] | None = None
    play: bool = False
    region: tuple[_Offset, _Offset, Length, Length] | None = None
    # For a Pyxel resource file: the image bank, and the palette index that is left clear.
    bank: _Offset | None = None
    color_key: int | None = Field(None, ge=0, le=255)
    # For an SVG: its `currentColor`.
    color: Color | None = None

    @property
    def origin(self) -> Origin:
        color = parse_color(self.color) if self.color else None
        return Origin(self.source, "source", Choices(self.bank, self.color_key, color))

    @property
    def needs_frames(self) -> bool:
        return self.play or super().needs_frames

    def measure(self, room: Pair) -> Measurement:
        if self.region and not self.grow:
            return Measurement.rigid(min(self.region[2], room[0]), min(self.region[3], room[1]))
        return square_extent(self.fixed, room)

    def settle(self, w: int, h: int) -> Pair:
        return min(w, MAX_SIDE), min(h, MAX_SIDE)

    def fitting(self, picture: Picture, size: Size, slot: Slot | None) -> Fitting:
        x, y, w, h = self.region or (0, 0, *size)
        if self.region and (x + w > picture.width or y + h > picture.height):
            raise InvalidArguments(
                f"region: {list(self.region)} reaches outside the picture, which is "
                f"{picture.width}×{picture.height}.",
                hint="Give a region as [x, y, width, height], inside the picture.",
            )
        width, height = self.w or min(w, size.width), self.h or min(h, size.height)
        if slot:
            width, height = max(slot.w, 1), max(slot.h, 1)
        return Fitting(width, height, self.fit, self.kernel, self.region)

    def showing(self, picture: Picture, frames: int, speed: int) -> list[int]:
        """The picture keeps its own pace, and loops. A frame with no delay lasts one of ours."""
        if not self.play:
            return [0]
        ends = list(accumulate(delay or speed for delay in picture.delays_ms))
        return [bisect_right(ends, frame * speed % ends[-1]) for frame in range(frames)]

    def refine(self, pictures: Sequence[Pixels], check: Callable[[], None]) -> Sequence[Pixels]:
        import numpy as np

        if not self.finish:
            return pictures
        frames = np.stack(pictures)
        frames[..., :3] = self.finish.apply(frames[..., :3], frames[..., 3] > 0, check)
        return list(frames)

    def draw(self, surface: Surface) -> Drawing:
        w, h = surface.slot[2:4] if surface.slot else surface.pictures[0].shape[1::-1]
        box = surface.place(self.x, self.y, w, h)
        x, y = int(box.x), int(box.y)
        stamps = {id(pixels): Stamp(x, y, pixels[:h, :w]) for pixels in surface.pictures}
        film = [stamps[id(pixels)] for pixels in surface.pictures]
        return Drawing(box, film[0], film=film if len(stamps) > 1 else ())
