"""What is asked of the renderer, and what it gives back."""

from dataclasses import dataclass

from pixelwright.pixels.clip import Clip
from pixelwright.pixels.size import Size

SUPERSAMPLE_SCALE = 8
_PIXOO_64 = Size.square(64)


@dataclass(frozen=True)
class Job:
    html: str
    size: Size = _PIXOO_64
    frames: int = 1
    delay_ms: int = 150
    # Device pixels along one LED.
    scale: int = 1


@dataclass(frozen=True)
class RenderedPage:
    clip: Clip
    errors: list[str]
    # Whether there were more errors than those.
    errors_cut: bool


@dataclass(frozen=True)
class PageLimits:
    seconds_per_frame: float = 30
    seconds_in_all: float = 120
    idle_seconds: float = 300
    # Of any one of the browser's processes.
    memory_mib: int = 2048
    renders_at_once: int = 3
