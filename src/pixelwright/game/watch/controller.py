"""A person's keys, pointer and gamepad, which arrive at any time, as one event for each frame."""

from collections import deque
from collections.abc import Collection

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.worker.wire import Json

_MOST_WAITING = 64


class Controller:
    """A press that ends before the next frame is still seen by the game, and so is its release."""

    def __init__(self) -> None:
        # Each new set of buttons, and where the pointer was then.
        self._presses: deque[tuple[list[str], Json]] = deque(maxlen=_MOST_WAITING)
        self._wanted: Json = {"buttons": [], "axes": {}}
        self._pointer: Json = {}
        self._told: Json = {}
        self._text, self._wheel = "", 0

    def move(self, event: InputEvent) -> None:
        """Its `frame` is not used."""
        if event.axes is not None:
            self._wanted["axes"] = event.axes
        if event.mouse_pos is not None:
            self._pointer = {"mouse_pos": list(event.mouse_pos)}
        if event.buttons is not None:
            self._presses.append((event.buttons, self._pointer))
        self._text += event.text or ""
        self._wheel += event.wheel or 0

    def next_event(self, reads: Collection[str]) -> Json | None:
        """What changes on the next frame. Text and the pointer are for a game that `reads` them."""
        changed: set[str] = set()
        clicked_at: Json | None = None
        while self._presses:
            toggled = set(self._presses[0][0]) ^ set(self._wanted["buttons"])
            if toggled & changed:
                break
            changed |= toggled
            self._wanted["buttons"], pointer = self._presses.popleft()
            if any(name.startswith("MOUSE_") for name in toggled):
                clicked_at = pointer
        if clicked_at or "mouse_x" in reads or "mouse_y" in reads:
            self._wanted |= clicked_at or self._pointer
        event = {key: now for key, now in self._wanted.items() if self._told.get(key) != now}
        self._told |= event
        if self._text and "input_text" in reads:
            event["text"] = self._text
        if self._wheel:
            event["wheel"] = self._wheel
        self._text, self._wheel = "", 0
        return event or None
