"""Text that is too long for its box, passing through it in a loop with no seam."""

from math import ceil
from typing import NamedTuple

from pixelwright.scene.text.pace import readable_step, too_fast

MAX_FRAMES = 800
# At scale 1: about three letters a second, or most of a line.
_LEDS_A_SECOND, _ROWS_A_SECOND = 14, 6
_REST_MS = 1000


class Marquee(NamedTuple):
    """It rests at its start, and then moves until a second copy has taken the first one's place."""

    length: int
    room: int
    scale: int
    upward: bool
    # Milliseconds a frame.
    speed: int

    @property
    def distance(self) -> int:
        """From one copy to the next."""
        return self.length + (4 if self.upward else 8) * self.scale

    @property
    def frames(self) -> int:
        """How many one pass takes at an easy pace."""
        return self._rest + ceil(self.distance / self._step)

    def offsets(self, frames: int) -> list[int]:
        """How far it has moved on each frame. With frames to spare, it passes more than once."""
        if frames >= self.frames:
            period, rest, step = frames // (frames // self.frames), self._rest, self._step
        else:
            period, (rest, step) = frames, self._hurried(frames) or (0, self._step)
        moved = (int(max(0, frame % period - rest) * step + 1e-9) for frame in range(frames))
        return [0 if offset >= self.distance else offset for offset in moved]

    def trouble(self, frames: int) -> str | None:
        if frames >= self.frames or self._hurried(frames):
            return None
        if self.frames <= MAX_FRAMES:
            remedy = f"Leave `frames` out, or set it to {self.frames}"
        elif self._hurried(MAX_FRAMES):
            remedy = f"Leave `frames` out, or set it to {MAX_FRAMES}"
        else:
            remedy = "Shorten the text, or raise `speed`, the ms a frame"
        return f"the marquee never reaches its end at a pace that can be read. {remedy}."

    @property
    def _rest(self) -> int:
        return ceil(_REST_MS / self.speed)

    @property
    def _step(self) -> float:
        """Whole LEDs a frame, or whole frames an LED, since an uneven step judders."""
        rate = (_ROWS_A_SECOND if self.upward else _LEDS_A_SECOND) * self.scale * self.speed / 1000
        if rate < 1:
            return 1 / round(1 / rate)
        return min(round(rate), readable_step(self.scale, self.room))

    def _hurried(self, frames: int) -> tuple[int, float] | None:
        """A rest and a step that finish in fewer frames, if that can still be read."""
        for rest in (min(self._rest, frames // 5), 0):
            step = max(self.distance / (frames - rest), self._step)
            if not too_fast(step, self.speed, self.scale, self.room, upward=self.upward):
                return rest, step
        return None
