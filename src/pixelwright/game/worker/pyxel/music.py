"""Faults of looping music that a player would hear: a channel that stops, or slips out of step."""

import math
import sys
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..process.program import Program
from .playback import length_of

# A loop that is shorter or plainer than this is a hum or a siren, which effects are meant to end.
_SHORTEST_TUNE, _FEWEST_PITCHES = 0.4, 3
# What is longer may be a jingle, after which the game starts its music again.
_LONGEST_EFFECT = 1.0
# A channel that is silent this long while the others play is a fault, though it comes back later.
_LONGEST_SILENCE = 5.0
# Less than the shortest note, and more than MML's rounding.
_IN_STEP = 0.006
# Channels that meet again after whole phrases of this length do not sound out of step.
_PHRASE = 2.0
_MOST_FAULTS = 8
# Its channels differ a little, which the game's author cannot help.
GENERATED = "the generated music"


class MusicFault(NamedTuple):
    kind: str
    message: str
    place: tuple[str, int] | None
    frame: int


@dataclass
class _Part:
    """What one channel loops."""

    name: str
    seconds: float
    # The line and frame of the call that started it.
    place: tuple[str, int] | None
    frame: int

    @property
    def piece(self) -> tuple[str, int]:
        """Parts that began together are one piece."""
        return self.name, self.frame


@dataclass
class _Cut:
    fault: MusicFault
    part: _Part
    at: float
    effect_seconds: float
    # Whether the game has asked since if the channel is free.
    polled: bool = False


class MusicWatch:
    """`now` gives the game's time in seconds, and `frame` the frame under way."""

    def __init__(
        self, program: Program, now: Callable[[], float], frame: Callable[[], int]
    ) -> None:
        self._program, self._now, self._frame = program, now, frame
        self._parts: dict[int, _Part] = {}
        self._cuts: dict[int, _Cut] = {}
        self._faults: dict[object, MusicFault] = {}
        self._compared: set[tuple[float, ...]] = set()

    def started(
        self, channel: int, sounds: Sequence[Any], *, loop: bool, resume: bool, piece: str = ""
    ) -> None:
        """`piece` names the music that this is a part of, if the game said so."""
        if resume and not loop:
            return
        if not (loop or piece or channel in self._parts):
            return
        seconds, place = sum(map(length_of, sounds)), self._program.place_of(sys._getframe(1))
        if loop or piece:
            self._note_drift()
            self.stopped(channel)
            if (loop or seconds == math.inf) and seconds and (piece or _is_tune(sounds, seconds)):
                name = piece or "the looping music"
                self._parts[channel] = _Part(name, seconds, place, self._frame())
            return
        self._note_drift()
        part = self._parts.pop(channel)
        if seconds == math.inf:
            return
        message = (
            f"A sound on channel {channel} ends that channel of {part.name} for good. "
            "Play it with `resume=True`, or on a channel that the music leaves free."
        )
        fault = MusicFault("music_cut", message, place, self._frame())
        self._cuts[channel] = _Cut(fault, part, self._now(), seconds)

    def stopped(self, channel: int | None) -> None:
        """The game itself has ended what this channel played, or all of them."""
        if channel is None or channel in self._parts:
            self._note_drift()
        for cut in self._cuts.values():
            silence = self._now() - cut.at - cut.effect_seconds
            if silence > _LONGEST_SILENCE and self._others_of(cut.part):
                self._keep(cut.fault)
        for each in {*self._parts, *self._cuts} if channel is None else (channel,):
            self._cuts.pop(each, None)
            self._parts.pop(each, None)

    def polled(self, channel: int) -> None:
        if channel in self._cuts:
            self._cuts[channel].polled = True

    def verdicts(self) -> Iterator[MusicFault]:
        """The faults so far. A cut counts if the game has not brought the music back."""
        self._note_drift(even_new=True)
        for cut in self._cuts.values():
            may_return = cut.polled or cut.effect_seconds > _LONGEST_EFFECT
            if not may_return or self._now() > cut.at + cut.effect_seconds + _LONGEST_EFFECT:
                self._keep(cut.fault)
        faults, self._faults = self._faults, {}
        yield from faults.values()

    def _others_of(self, part: _Part) -> bool:
        return any(each.piece == part.piece for each in self._parts.values())

    def _keep(self, fault: MusicFault) -> None:
        if len(self._faults) < _MOST_FAULTS:
            self._faults.setdefault((fault.kind, fault.place), fault)

    def _note_drift(self, *, even_new: bool = False) -> None:
        """A piece that began in this frame may still lack some of its parts."""
        parts, now = self._parts, self._frame()
        for each in dict.fromkeys(p.piece for p in parts.values() if even_new or p.frame != now):
            piece = {n: part for n, part in parts.items() if part.piece == each}
            lengths = {n: part.seconds for n, part in sorted(piece.items())}
            if each[0] != GENERATED and (key := tuple(lengths.values())) not in self._compared:
                self._compared.add(key)
                if words := describe_drift(lengths):
                    part = piece[max(piece)]
                    message = f"The channels of {part.name} drift apart: {words}"
                    self._keep(MusicFault("music_drift", message, part.place, part.frame))


def describe_drift(lengths: dict[int, float]) -> str:
    """From each channel's seconds. Empty if they keep step, or differ as if on purpose."""
    finite = {channel: each for channel, each in lengths.items() if 0 < each < math.inf}
    longest = max(finite, key=lambda channel: finite[channel], default=0)
    odd = {n: each for n, each in finite.items() if not _both_divide(each, finite[longest], 1)}
    # One channel that lacks a phrase is a slip. Several lengths, or a far shorter one, are layers.
    layered = len(set(odd.values())) > 1
    for channel, seconds in odd.items():
        on_purpose = layered or 3 * seconds <= 2 * finite[longest] + _IN_STEP
        if not (on_purpose and _both_divide(seconds, finite[longest], int(seconds / _PHRASE))):
            return (
                f"channel {channel} lasts {seconds:.4g} s and channel {longest} "
                f"{finite[longest]:.4g} s. Count their notes, and compare their speeds."
            )
    return ""


def _both_divide(shorter: float, longer: float, most_phrases: int) -> bool:
    """Whether both are made of phrases of one length, the shorter of no more than so many."""
    phrases = (shorter / count for count in range(1, min(most_phrases, 64) + 1))
    return any(abs(math.remainder(longer, phrase)) <= _IN_STEP for phrase in phrases)


def _is_tune(sounds: Sequence[Any], seconds: float) -> bool:
    # MML has no notes to count.
    pitches = {note for sound in sounds for note in sound.notes if note >= 0}
    return seconds >= _SHORTEST_TUNE and not 0 < len(pitches) < _FEWEST_PITCHES
