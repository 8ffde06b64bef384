"""The value in the middle: whatever draws makes a clip, and whatever shows takes one."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pixelwright.pixels.size import Size

# Request models name these types, and listing the tools must not wait for numpy to load.
if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    Pixels = NDArray[np.uint8]
    Mask = NDArray[np.bool_]
    Array = NDArray[Any]
else:
    Pixels = Mask = Array = Any


@dataclass(frozen=True, eq=False)
class Clip:
    """Opaque frames, shaped (count, height, width, 3), each shown for `delay_ms`."""

    frames: Pixels
    delay_ms: int = 100

    def __post_init__(self) -> None:
        shape = self.frames.shape
        if self.frames.dtype != "uint8" or len(shape) != 4 or shape[3] != 3 or 0 in shape:
            raise ValueError(f"frames should be uint8, shaped (count, height, width, 3): {shape}")

    def __len__(self) -> int:
        return len(self.frames)

    @property
    def width(self) -> int:
        return int(self.frames.shape[2])

    @property
    def height(self) -> int:
        return int(self.frames.shape[1])

    @property
    def size(self) -> Size:
        return Size(self.width, self.height)

    def looks_like(self, other: "Clip") -> bool:
        same_pace = len(self) == 1 or self.delay_ms == other.delay_ms
        same_shape = self.frames.shape == other.frames.shape
        return same_pace and same_shape and bool((self.frames == other.frames).all())


def spread(count: int, kept: int) -> list[int]:
    """At most `kept` frame numbers, evenly spread over `count` frames."""
    kept = min(count, kept)
    return [k * count // kept for k in range(kept)]


def enlarge(picture: Pixels, scale: int) -> Pixels:
    """One picture, (height, width) with or without channels, with each pixel as a square."""
    return picture if scale == 1 else picture.repeat(scale, axis=1).repeat(scale, axis=0)
