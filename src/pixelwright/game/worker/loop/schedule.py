"""A request's input events, frame by frame. Repeats are unrolled only as they fall due."""

import heapq
import itertools

import pyxel

from ..pyxel.input import Input
from ..wire import Json

_FULL_AXIS = 32767


class Schedule:
    def __init__(self, events: list[Json], first_frame: int = 0) -> None:
        # The frame, the order in the request, the event, and how often it has happened.
        self._queue = [(first_frame + e["frame"], n, e, 0) for n, e in enumerate(events)]
        heapq.heapify(self._queue)
        self._order = itertools.count(len(events))

    def is_due(self, frame: int) -> bool:
        return bool(self._queue) and self._queue[0][0] <= frame

    def add(self, frame: int, event: Json) -> None:
        """It comes after the other events of its frame."""
        heapq.heappush(self._queue, (frame, next(self._order), event, 0))

    def at(self, frame: int) -> Input | None:
        """The change on this frame. Ask for frames in order."""
        queue, merged = self._queue, None
        while queue and queue[0][0] <= frame:
            due, order, event, done = heapq.heappop(queue)
            merged = _merge(merged or Input(), event)
            if event.get("every") and done + 1 != event.get("times"):
                repeat = {key: event.get(key) for key in ("tap", "every", "times")}
                heapq.heappush(queue, (due + event["every"], order, repeat, done + 1))
        return merged


def _merge(change: Input, event: Json) -> Input:
    buttons, axes = change.buttons, change.axes
    if "buttons" in event:
        buttons = [*(buttons or ()), *_codes(event["buttons"])]
    if "axes" in event:
        given = event["axes"].items()
        axes = {**(axes or {}), **{getattr(pyxel, k): round(v * _FULL_AXIS) for k, v in given}}
    return Input(
        buttons,
        [*change.tap, *_codes(event.get("tap") or [])],
        axes,
        event.get("mouse_pos", change.mouse_pos),
        change.text + event.get("text", ""),
        change.wheel + event.get("wheel", 0),
        [*change.drop, *event.get("drop", ())],
    )


def _codes(names: list[str]) -> list[int]:
    return [getattr(pyxel, name) for name in names]
