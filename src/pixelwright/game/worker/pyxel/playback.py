"""One of Pyxel's channels, played by the clock instead of by an audio device."""

import math

import pyxel

# Lengths are 32-bit floats, so a sound of exactly n frames would otherwise take n + 1.
_TOLERANCE = 1e-5


def length_of(sound: pyxel.Sound) -> float:
    """In seconds. MML may repeat for ever."""
    seconds = sound.total_sec()
    return math.inf if seconds is None else seconds


class Playback:
    """As in Pyxel, what `resume` returns to outlasts a `stop`, unless it was MML text."""

    def __init__(self) -> None:
        self._sounds: list[pyxel.Sound] = []
        self._playing = self._loops = self._resumes = False
        self._earlier: list[pyxel.Sound] = []
        self._earlier_loops = False
        # Made from the MML text of the last call that gave any.
        self._from_text: pyxel.Sound | None = None
        self._index = 0
        # In seconds: the present sound's length, how far into it, and how far into the first call.
        self._length = self._into = self._total = 0.0
        self._clock = 0.0

    def catch_up(self, now: float) -> None:
        seconds, self._clock = now - self._clock, now
        self._advance(seconds)

    @property
    def queue(self) -> tuple[list[pyxel.Sound], bool]:
        """The sounds that `position` counts in, and whether they loop."""
        return self._sounds, self._loops

    def position(self) -> tuple[int, float] | None:
        return (self._index, max(0.0, round(self._into, 9))) if self._playing else None

    def play(self, sounds: list[pyxel.Sound], start: float, *, loop: bool, resume: bool) -> None:
        if not any(map(length_of, sounds)):
            self._playing = False
            return
        if not resume:
            self._total = 0.0
        elif not self._resumes:
            self._earlier, self._earlier_loops = self._sounds, self._loops
        self._sounds, self._playing, self._loops, self._resumes = sounds, True, loop, resume
        self._index, self._into, self._length = 0, 0.0, length_of(sounds[0])
        self._advance(start)
        if loop and start >= sum(map(length_of, sounds)):
            self._total = start

    def play_text(self, sound: pyxel.Sound, start: float, *, loop: bool, resume: bool) -> None:
        self._drop_text()
        self._from_text = sound
        self.play([sound], start, loop=loop, resume=resume)

    def stop(self) -> None:
        self._playing = False
        self._drop_text()

    def _drop_text(self) -> None:
        self._sounds = [sound for sound in self._sounds if sound is not self._from_text]
        self._earlier = [sound for sound in self._earlier if sound is not self._from_text]

    def _advance(self, seconds: float) -> None:
        while self._playing and (left := self._length - self._into) <= seconds + _TOLERANCE:
            seconds, self._total = seconds - left, self._total + left
            self._index, self._into = self._index + 1, 0.0
            if self._index < len(self._sounds):
                self._length = length_of(self._sounds[self._index])
            elif self._loops and (whole := sum(map(length_of, self._sounds))):
                passed = max(0.0, seconds // whole * whole) if whole < math.inf else 0.0
                seconds, self._total = seconds - passed, self._total + passed
                self._index, self._length = 0, length_of(self._sounds[0])
            elif self._resumes:
                # It has not waited: it comes back as far along as it would have been.
                earlier, self._earlier = self._earlier, []
                self.play(earlier, self._total, loop=self._earlier_loops, resume=False)
            else:
                self._playing = False
        if self._playing:
            self._into, self._total = self._into + seconds, self._total + seconds
