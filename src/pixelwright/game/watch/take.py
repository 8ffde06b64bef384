"""One way through a game, from its first frame: the agent's, a search's or a person's."""

import secrets
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, Self

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.process.plan import History
from pixelwright.game.worker.wire import Json

# From a frame up to, and without, another.
FrameSpan = tuple[int, int]
TakeKind = Literal["start", "agent", "route", "finding", "person"]
# What replaying a person's frame is taken to cost, for the time limits of a replay.
_SECONDS_A_FRAME = 0.002


class Take:
    """A history, and then the frames that a person adds. It only ever grows.

    `persons` are the parts of `base` that a person played earlier.
    """

    def __init__(
        self, kind: TakeKind, title: str, base: History, persons: Sequence[FrameSpan] = ()
    ) -> None:
        self.id, self.kind, self.title = secrets.token_hex(4), kind, title
        # A game that has played no frame has nothing to show.
        base = base if base.frames else replace(base, frames=1)
        # This gives an end to taps that repeat, which would go on into a person's frames.
        self.base = History(base.launch).followed_by(base.plan(), 0, base.frames, base.seconds)
        self.frames = self.base.frames
        self._persons = list(persons)
        timed = sorted(_unrolled(self.base), key=lambda pair: pair[0])
        # Events are kept apart from their frames, so that the taps of a repeat can share one.
        self._times, self._events = [at for at, _ in timed], [event for _, event in timed]

    @property
    def by_person(self) -> bool:
        """Whether its last frames are a person's own, and can be added to."""
        return self.frames > self.base.frames

    @property
    def persons(self) -> list[FrameSpan]:
        """All the parts that a person played."""
        return self._persons + [(self.base.frames, self.frames)] * self.by_person

    def add_frame(self, event: Json | None) -> None:
        """One more frame, with this change of input."""
        self.extend([{**event, "frame": self.frames}] if event else [], self.frames + 1)

    def extend(self, inputs: list[Json], frames: int) -> None:
        """Grow to `frames`, with inputs that come after those that it has."""
        for event in inputs:
            self._times.append(event["frame"])
            self._events.append({key: event[key] for key in event if key != "frame"})
        self.frames = frames

    def inputs(self, start: int, stop: int) -> list[Json]:
        """The events of those frames."""
        found = range(bisect_left(self._times, start), bisect_left(self._times, stop))
        return [{"frame": self._times[n], **self._events[n]} for n in found]

    def changes(self, start: int, stop: int) -> list[Json]:
        """The `set`s and `call`s of those frames."""
        return [vars(each) for each in self.base.changes if start <= each.frame < stop]

    def holds_anything(self, frames: int) -> bool:
        """Whether a button is down, or a stick is pushed, after that many frames."""
        events = self._events[: bisect_left(self._times, frames)][::-1]
        return any(next((e[key] for e in events if key in e), ()) for key in ("buttons", "axes"))

    def branch(self, title: str, frames: int) -> Self:
        """A person's take that is the same for that many frames, and has no more."""
        base, persons = self._base_until(frames), clip_spans(self._persons, frames)
        take = type(self)("person", title, base, persons)
        take.extend(self.inputs(take.frames, frames), frames)
        return take

    def history(self, frames: int) -> History:
        """What replays that many frames."""
        base = self._base_until(frames)
        added = (
            InputEvent.model_validate(e, strict=False) for e in self.inputs(base.frames, frames)
        )
        seconds = base.seconds + (frames - base.frames) * _SECONDS_A_FRAME
        return replace(base, frames=frames, inputs=(*base.inputs, *added), seconds=seconds)

    def _base_until(self, frames: int) -> History:
        base = self.base
        if frames >= base.frames:
            return base
        cut = History(base.launch).followed_by(base.plan(), 0, frames, base.seconds)
        return replace(cut, changes=tuple(each for each in cut.changes if each.frame < frames))

    def frames_shared_with(self, other: "Take") -> int:
        """For how many frames the two are the same game."""
        if self.base.launch != other.base.launch:
            return 0
        shared = min(self.frames, other.frames)
        for read in (Take.inputs, Take.changes):
            end = [{"frame": shared}]
            pairs = zip(read(self, 0, shared) + end, read(other, 0, shared) + end, strict=False)
            shared = next((min(a["frame"], b["frame"]) for a, b in pairs if a != b), shared)
        return shared


def clip_spans(spans: Sequence[FrameSpan], frames: int) -> list[FrameSpan]:
    """What is left of them in the first `frames` frames."""
    return [(start, min(stop, frames)) for start, stop in spans if start < frames]


def _unrolled(history: History) -> Iterator[tuple[int, Json]]:
    for event in history.inputs:
        fields = event.model_dump(
            mode="json", exclude_none=True, exclude={"frame", "every", "times"}
        )
        yield event.frame, fields
        if event.every:
            tap, later = {"tap": event.tap}, range(event.frame, history.frames, event.every)
            yield from ((frame, tap) for frame in later[1 : event.times])
