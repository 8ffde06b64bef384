"""A picture from a file, whatever its format, and how it is asked to fit."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from pixelwright.errors import InvalidImage
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.colors import Rgb

MAX_PIXELS = 120_000_000
MAX_ANIMATION_FRAMES = 20_000
MAX_ANIMATION_FRAME_PIXELS = 4096 * 4096
MAX_ANIMATION_PIXELS = 2_000_000_000

Fit = Literal["contain", "cover", "fill"]
Kernel = Literal["nearest", "lanczos3", "mitchell"]


class Fitting(NamedTuple):
    width: int
    height: int
    fit: Fit = "contain"
    kernel: Kernel = "nearest"
    # The part of the picture to take: x, y, width and height.
    region: tuple[int, int, int, int] | None = None


class Choices(NamedTuple):
    """What a request says of a file that can be shown in more than one way."""

    # For a Pyxel resource file.
    bank: int | None = None
    color_key: int | None = None
    # For an SVG.
    color: Rgb | None = None


# Gives one frame as RGBA, shaped as the fitting asks. It holds until the next frame is taken.
Frame = Callable[[Fitting], Pixels]


@dataclass(frozen=True)
class Picture:
    """Known from its header. No pixel is decoded until a frame is taken."""

    width: int
    height: int
    frames: Callable[[], Iterator[Frame]]
    delays_ms: Sequence[float] = (0,)
    # The most pixels that one frame takes to decode. An SVG has none until it is fitted.
    decoded_pixels: int = 0
    # What a browser would show of it, and this does not.
    notices: Sequence[str] = ()

    def __len__(self) -> int:
        return len(self.delays_ms)

    def take(
        self,
        wanted: Mapping[Fitting, Collection[int]],
        on_frame: Callable[[int, int], None] = lambda done, total: None,
    ) -> dict[Fitting, dict[int, Pixels]]:
        """For each fitting, the frames with the numbers that it wants, from a single decoding."""
        taken: dict[Fitting, dict[int, Pixels]] = {fitting: {} for fitting in wanted}
        count = 1 + max(max(numbers) for numbers in wanted.values())
        for number, frame in zip(range(count), self.frames(), strict=False):
            for fitting, numbers in wanted.items():
                on_frame(number, count)
                if number in numbers:
                    taken[fitting][number] = frame(fitting)
        return taken


def check_size(width: int, height: int, frames: int = 1) -> None:
    """Refuse what would take too long, or too much memory, to decode."""
    pixels = width * height
    if pixels < 1 or frames < 1:
        raise InvalidImage("it has no pixels")
    if frames > MAX_ANIMATION_FRAMES:
        problem = f"it has more than {MAX_ANIMATION_FRAMES:,} frames"
    elif pixels > (most := MAX_PIXELS if frames == 1 else MAX_ANIMATION_FRAME_PIXELS):
        problem = f"it is {width}×{height}, over the limit of {most:,} pixels"
    elif pixels * frames > MAX_ANIMATION_PIXELS:
        problem = f"{frames} frames of {width}×{height} are over {MAX_ANIMATION_PIXELS:,} pixels"
    else:
        return
    raise InvalidImage(problem, hint="Shrink or shorten it first: a panel shows 64×64 at most.")
