"""The pictures that elements take from files, made ready before painting starts."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from pixelwright.errors import InvalidArguments
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.read.decoders import Pictures
from pixelwright.pixels.read.picture import Fitting, Picture
from pixelwright.pixels.size import Size
from pixelwright.scene.element import AssetElement
from pixelwright.scene.sizing import Slot
from pixelwright.scene.tree import TreePath, field_of

# As much as ten playing images that each fill 800 frames of the largest panel.
MAX_PLAYING_PIXELS = 10 * 800 * 64 * 64


class Use(NamedTuple):
    """An element that needs a picture, and the room that a container gave it."""

    element: AssetElement
    slot: Slot | None


class Assets:
    """Each file is decoded once, for all of its elements, and only their small copies are kept."""

    def __init__(self, size: Size, frames: int, speed: int) -> None:
        self._size, self._frames, self._speed = size, frames, speed
        self._playing_pixels = 0
        # By element: one picture, or one for each frame of the scene.
        self.pictures: dict[TreePath, Sequence[Pixels]] = {}
        # By what is said: the elements that it is said of.
        self.notices: dict[str, list[TreePath]] = defaultdict(list)

    def load(self, file: Pictures, uses: Mapping[TreePath, Use], check: Callable[[], None]) -> None:
        for origin in dict.fromkeys(use.element.origin for use in uses.values()):
            sharing = {path: use for path, use in uses.items() if use.element.origin == origin}
            picture = file(origin.choices)
            self._take(picture, sharing, check)
            for notice in picture.notices:
                self.notices[notice] += sharing

    def _take(
        self, picture: Picture, uses: Mapping[TreePath, Use], check: Callable[[], None]
    ) -> None:
        plans = {path: self._plan(picture, path, use) for path, use in uses.items()}
        wanted: dict[Fitting, set[int]] = defaultdict(set)
        for fitting, showing in plans.values():
            wanted[fitting].update(showing)
        taken = picture.take(wanted, lambda done, total: check())
        for path, (fitting, showing) in plans.items():
            check()
            numbers = sorted(set(showing))
            refined = uses[path].element.refine([taken[fitting][n] for n in numbers], check)
            by_number = dict(zip(numbers, refined, strict=True))
            self.pictures[path] = [by_number[number] for number in showing]

    def _plan(self, picture: Picture, path: TreePath, use: Use) -> tuple[Fitting, list[int]]:
        try:
            fitting = use.element.fitting(picture, self._size, use.slot)
        except InvalidArguments as error:
            raise InvalidArguments(f"{field_of(path)}.{error}", hint=error.hint) from None
        showing = use.element.showing(picture, self._frames, self._speed)
        self._playing_pixels += (len(set(showing)) - 1) * fitting.width * fitting.height
        if self._playing_pixels > MAX_PLAYING_PIXELS:
            raise InvalidArguments(
                f"{field_of(path)}: the playing images come to over {MAX_PLAYING_PIXELS:,} pixels.",
                hint="Play fewer images, or give them a smaller `w` and `h`.",
            )
        return fitting, showing
