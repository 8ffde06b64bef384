"""Effects and keyframes: where an element is, and how it looks, on each frame."""

import contextlib
import math
import zlib
from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated, Literal, TypeVar

from pydantic import BeforeValidator, Field, GetJsonSchemaHandler, field_validator
from pydantic_core import CoreSchema

from pixelwright.models import CamelRequest, JsonObject
from pixelwright.pixels.colors import Color, Rgb, parse_color, round_half_up
from pixelwright.scene.anchors import Distance

MAX_KEYFRAMES = 1600
_SHORTEST_PERIOD = 0.001

EffectName = Literal[
    "float",
    "drift",
    "scroll-left",
    "scroll-right",
    "pulse",
    "twinkle",
    "blink",
    "fade-in",
    "fade-out",
]
_DEFAULT_AMPLITUDES = {"pulse": 0.5, "twinkle": 0.6}

Value = TypeVar("Value")


@dataclass
class Motion:
    """Each list has a value for every frame. A list that is None is not animated."""

    dx: Sequence[float] | None = None
    dy: Sequence[float] | None = None
    opacity: Sequence[float] | None = None
    visible: Sequence[bool] | None = None
    color: Sequence[Rgb] | None = None


class Effect(CamelRequest):
    name: EffectName
    amplitude: Distance | None = None
    period: Distance | None = None
    phase: Distance = 0

    @field_validator("period")
    @classmethod
    def _lasts(cls, period: float | None) -> float | None:
        if period is not None and abs(period) < _SHORTEST_PERIOD:
            raise ValueError("a period is a number of frames, and cannot be 0")
        return period

    def motion(self, frames: int, seed: int = 0) -> Motion:
        """`seed` sets one twinkling element apart from the next."""
        size = _DEFAULT_AMPLITUDES.get(self.name, 2) if self.amplitude is None else self.amplitude
        period = self.period or frames
        numbers = range(frames)
        match self.name:
            case "float":
                return Motion(dy=[round_half_up(size * y) for y in self._wave(frames)])
            case "drift":
                return Motion(dx=[round_half_up(4 * size * y) for y in self._wave(frames)])
            case "scroll-left":
                return Motion(dx=[-2 * size * i for i in numbers])
            case "scroll-right":
                return Motion(dx=[2 * size * i for i in numbers])
            case "pulse" | "twinkle":
                wave = self._wave(frames, seed if self.name == "twinkle" else None)
                return Motion(opacity=[round_half_up(100 - 50 * size * (1 - y)) for y in wave])
            case "blink":
                period = abs(period)
                lead = round(self.phase * period, 9)
                return Motion(visible=[(i + lead) % period < period // 2 for i in numbers])
            case "fade-in" | "fade-out":
                shares = (i / max(frames - 1, 1) for i in numbers)
                shown = shares if self.name == "fade-in" else (1 - share for share in shares)
                return Motion(opacity=[round_half_up(100 * share) for share in shown])

    def _wave(self, frames: int, seed: int | None = None) -> list[float]:
        angles = [math.tau * (i / (self.period or frames) + self.phase) for i in range(frames)]
        if seed is not None:
            angles = [angle + _jitter(seed, i) for i, angle in enumerate(angles)]
        return list(map(math.sin, angles))


def _jitter(seed: int, frame: int) -> float:
    """In [0, 0.3), and the same on every run."""
    return zlib.crc32(b"%d/%d" % (seed, frame)) * 2654435761 % 2**32 / 2**32 * 0.3


def _read_number(value: object) -> object:
    if isinstance(value, str):
        with contextlib.suppress(ValueError):
            return float(value)
    return value


def _read_digits(value: object) -> object:
    return str(value) if type(value) is int else value


Track = Annotated[list[tuple[Distance, Value]], Field(min_length=1, max_length=MAX_KEYFRAMES)]
_Number = Annotated[Distance, BeforeValidator(_read_number)]


class Tracks(CamelRequest):
    """`[frame, value]` pairs for each property."""

    dx: Track[_Number] | None = None
    dy: Track[_Number] | None = None
    opacity: Track[_Number] | None = None
    visible: Track[bool] | None = None

    @classmethod
    def __get_pydantic_json_schema__(
        cls, schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonObject:
        """Advertised as any object, since spelling out the tracks takes a tenth of the budget."""
        exact = handler.resolve_ref_schema(handler(schema))
        return {"anyOf": [{"type": "object"}, {k: exact[k] for k in exact if k != "description"}]}

    @property
    def changes(self) -> bool:
        return any(track and len(track) > 1 for _, track in self)

    def motion(self, frames: int) -> Motion:
        return Motion(
            dx=_follow(self.dx, frames, _slide),
            dy=_follow(self.dy, frames, _slide),
            opacity=_follow(self.opacity, frames, _slide),
            visible=_follow(self.visible, frames, _switch),
        )


class ColorTracks(Tracks):
    color: Track[Annotated[Color, BeforeValidator(_read_digits)]] | None = None

    def motion(self, frames: int) -> Motion:
        motion = super().motion(frames)
        keyframes = [(frame, parse_color(color)) for frame, color in self.color or ()]
        motion.color = _follow(keyframes, frames, _shade)
        return motion


def _follow(
    keyframes: Sequence[tuple[float, Value]] | None,
    frames: int,
    between: Callable[[Value, Value, float, float], Value],
) -> list[Value] | None:
    """Keyframes are not sorted: each frame heads for the first that is not before it."""
    if not keyframes:
        return None
    reached = list(accumulate((frame for frame, _ in keyframes), max))
    (first, first_value), (last, last_value) = keyframes[0], keyframes[-1]

    def value_at(frame: int) -> Value:
        if frame <= first:
            return first_value
        if frame >= last:
            return last_value
        upcoming = bisect_left(reached, frame)
        (start, old), (end, new) = keyframes[upcoming - 1], keyframes[upcoming]
        return between(old, new, frame - start, end - start)

    return list(map(value_at, range(frames)))


def _slide(old: float, new: float, elapsed: float, length: float) -> float:
    # Dividing last keeps whole steps whole, which matters once they are floored.
    return old + (new - old) * elapsed / length


def _switch(old: bool, new: bool, elapsed: float, length: float) -> bool:
    return new if 2 * elapsed >= length else old


def _shade(old: Rgb, new: Rgb, elapsed: float, length: float) -> Rgb:
    share = elapsed / length
    red, green, blue = (round_half_up(a + (b - a) * share) for a, b in zip(old, new, strict=True))
    return red, green, blue
