"""The pictures that elements take from files, made ready before painting starts."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

from pixelwright.errors import InvalidArguments
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.read.decoders import Pictures
from pixelwright.pixels.read.picture import Fitting, Picture
from pixelwright.pixels.size import Size
from pixelwright.scene.element import AssetElement

# As much as ten playing images that each fill 800 frames of the largest panel.
MAX_PLAYING_PIXELS = 10 * 800 * 64 * 64


class Assets:
    """Each file is decoded once, for all of its elements, and only their small copies are kept."""

    def __init__(self, size: Size, frames: int, speed: int) -> None:
        self._size, self._frames, self._speed = size, frames, speed
        self._playing_pixels = 0
        # By element: one picture, or one for each frame of the scene.
        self.pictures: dict[int, Sequence[Pixels]] = {}
        # By what is said: the elements that it is said of.
        self.notices: dict[str, list[int]] = defaultdict(list)

    def load(
        self, file: Pictures, elements: Mapping[int, AssetElement], check: Callable[[], None]
    ) -> None:
        for origin in dict.fromkeys(element.origin for element in elements.values()):
            sharing = {index: each for index, each in elements.items() if each.origin == origin}
            picture = file(origin.choices)
            self._take(picture, sharing, check)
            for notice in picture.notices:
                self.notices[notice] += sharing

    def _take(
        self, picture: Picture, elements: Mapping[int, AssetElement], check: Callable[[], None]
    ) -> None:
        plans = {index: self._plan(picture, index, element) for index, element in elements.items()}
        wanted: dict[Fitting, set[int]] = defaultdict(set)
        for fitting, showing in plans.values():
            wanted[fitting].update(showing)
        taken = picture.take(wanted, lambda done, total: check())
        for index, (fitting, showing) in plans.items():
            check()
            numbers = sorted(set(showing))
            refined = elements[index].refine([taken[fitting][n] for n in numbers], check)
            by_number = dict(zip(numbers, refined, strict=True))
            self.pictures[index] = [by_number[number] for number in showing]

    def _plan(
        self, picture: Picture, index: int, element: AssetElement
    ) -> tuple[Fitting, list[int]]:
        try:
            fitting = element.fitting(picture, self._size)
        except InvalidArguments as error:
            raise InvalidArguments(f"elements.{index}.{error}", hint=error.hint) from None
        showing = element.showing(picture, self._frames, self._speed)
        self._playing_pixels += (len(set(showing)) - 1) * fitting.width * fitting.height
        if self._playing_pixels > MAX_PLAYING_PIXELS:
            raise InvalidArguments(
                f"elements.{index}: the playing images come to over {MAX_PLAYING_PIXELS:,} pixels.",
                hint="Play fewer images, or give them a smaller `w` and `h`.",
            )
        return fitting, showing
