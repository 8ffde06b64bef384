"""A person's keys, pointer and gamepad, which arrive at any time, as one event for each frame."""

from collections import deque
from collections.abc import Collection

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.worker.wire import Json

_MOST_WAITING = 64


class Controller:
    """A press that ends before the next frame is still seen by the game, and so is its release."""

    def __init__(self) -> None:
        self._presses: deque[list[str]] = deque(maxlen=_MOST_WAITING)
        self._wanted: Json = {"buttons": [], "axes": {}}
        self._told: Json = {}
        self._text, self._wheel = "", 0

    def move(self, event: InputEvent) -> None:
        """Its `frame` is not used."""
        if event.buttons is not None:
            self._presses.append(event.buttons)
        if event.axes is not None:
            self._wanted["axes"] = event.axes
        if event.mouse_pos is not None:
            self._wanted["mouse_pos"] = list(event.mouse_pos)
        self._text += event.text or ""
        self._wheel += event.wheel or 0

    def next_event(self, reads: Collection[str]) -> Json | None:
        """What changes on the next frame. Text and the pointer are for a game that `reads` them."""
        changed: set[str] = set()
        while self._presses:
            toggled = set(self._presses[0]) ^ set(self._wanted["buttons"])
            if toggled & changed:
                break
            changed |= toggled
            self._wanted["buttons"] = self._presses.popleft()
        event = {key: now for key, now in self._wanted.items() if self._told.get(key) != now}
        clicked = any(name.startswith("MOUSE_") for name in changed)
        if not (clicked or "mouse_x" in reads or "mouse_y" in reads):
            event.pop("mouse_pos", None)
        self._told |= event
        if self._text and "input_text" in reads:
            event["text"] = self._text
        if self._wheel:
            event["wheel"] = self._wheel
        self._text, self._wheel = "", 0
        return event or None
