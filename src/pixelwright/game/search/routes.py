"""A list of moves as the input events that `run` takes, and the other way round."""

from collections.abc import Iterator, Sequence
from typing import Any

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.worker.search.wire import Move, merged
from pixelwright.game.worker.wire import Json

_LEAST_REPEATS = 2


def to_moves(events: Sequence[InputEvent], frames: int) -> list[Move]:
    """The first `frames` frames of them. Dropped files are left out."""
    by_frame: dict[int, list[InputEvent]] = {0: []}
    for event in events:
        by_frame.setdefault(event.frame, []).append(event)
        later = range(event.frame, frames, event.every)[1:] if event.every else range(0)
        for frame in later[: event.times and event.times - 1]:
            by_frame.setdefault(frame, []).append(InputEvent(frame=frame, tap=event.tap))
    starts = sorted(frame for frame in by_frame if frame < frames)
    moves = [Move(0)]
    for start, stop in zip(starts, [*starts[1:], frames], strict=True):
        moves.append(_move(by_frame[start], stop - start, moves[-1]))
    return merged(moves)


def _move(events: list[InputEvent], frames: int, before: Move) -> Move:
    grips = [event.buttons for event in events if event.buttons is not None]
    tilts = [event.axes for event in events if event.axes is not None]
    axes = {name: tilt for each in tilts for name, tilt in each.items()}
    return Move(
        frames,
        tuple(name for grip in grips for name in grip) if grips else before.held,
        tuple(name for event in events for name in event.tap or ()),
        next((event.mouse_pos for event in reversed(events) if event.mouse_pos), None),
        tuple(axes.items()) if tilts else before.axes,
        "".join(event.text or "" for event in events),
        sum(event.wheel or 0 for event in events),
    )


def to_events(moves: Sequence[Move], first_frame: int = 0, *, let_go: bool = False) -> list[Json]:
    """`let_go` if something may be held already, as in a live game."""
    events: dict[int, Json] = {}
    taps: list[tuple[int, tuple[str, ...]]] = []
    frame, before = first_frame, Move(0)
    for number, move in enumerate(moves):
        fields: dict[str, Any] = {"mouse_pos": move.mouse and list(move.mouse)}
        fields.update(text=move.text, wheel=move.wheel)
        event = {name: value for name, value in fields.items() if value}
        if move.held != before.held or (let_go and not number):
            event["buttons"] = list(move.held)
        if move.axes != before.axes or (let_go and not number):
            event["axes"] = dict(move.axes)
        if event:
            events[frame] = event
        if move.tap:
            taps.append((frame, move.tap))
        frame, before = frame + move.frames, move
    for frame, tap in _repeats(taps):
        events.setdefault(frame, {}).update(tap)
    return [{"frame": frame, **events[frame]} for frame in sorted(events)]


def _repeats(taps: list[tuple[int, tuple[str, ...]]]) -> Iterator[tuple[int, Json]]:
    """Evenly spaced taps of the same buttons become one event."""
    start = 0
    while start < len(taps):
        (frame, buttons), times = taps[start], 1
        every = taps[start + 1][0] - frame if start + 1 < len(taps) else 0
        while taps[start + times : start + times + 1] == [(frame + times * every, buttons)]:
            times += 1
        repeat = {"every": every, "times": times} if times >= _LEAST_REPEATS else {}
        yield frame, {"tap": list(buttons), **repeat}
        start += times
