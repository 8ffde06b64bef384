"""Keyboard, mouse and gamepad state, kept here because Pyxel's own advances only in `flip`."""

import math
from collections.abc import Collection, Mapping, Sequence
from typing import Any, NamedTuple

import pyxel

MODIFIERS = {
    getattr(pyxel, f"KEY_{side}{name}"): getattr(pyxel, f"KEY_{name}")
    for name in ("SHIFT", "CTRL", "ALT", "GUI")
    for side in "LR"
}
_KEYS = frozenset(value for name, value in vars(pyxel).items() if name.startswith("KEY_"))
_TYPED_KEYS = {"\n": pyxel.KEY_RETURN, "\b": pyxel.KEY_BACKSPACE, "\t": pyxel.KEY_TAB}
_MOUSE = {
    "mouse_x": pyxel.MOUSE_POS_X,
    "mouse_y": pyxel.MOUSE_POS_Y,
    "mouse_wheel": pyxel.MOUSE_WHEEL_Y,
}
_WHEELS = (pyxel.MOUSE_WHEEL_X, pyxel.MOUSE_WHEEL_Y)
VARIABLES = frozenset((*_MOUSE, "input_keys", "input_text", "dropped_files"))


class Input(NamedTuple):
    """What changes at the start of one frame, in Pyxel's codes. `None` leaves a thing as it is."""

    buttons: Collection[int] | None = None
    tap: Collection[int] = ()
    # From -32767 to 32767. Axes that are left out go back to 0.
    axes: Mapping[int, int] | None = None
    mouse_pos: Sequence[int] | None = None
    text: str = ""
    wheel: int = 0
    drop: Sequence[str] = ()


class Controls:
    def __init__(self) -> None:
        # What the game has asked about: codes for btn, btnp and btnr; for btnv; names in VARIABLES.
        self.polled: set[int] = set()
        self.polled_axes: set[int] = set()
        self.polled_variables: set[str] = set()
        self.held: Collection[int] = ()
        self._now = 0
        self._down_since: dict[int, int] = {}
        self._released: set[int] = set()
        self._tapped: Collection[int] = ()
        self._values: dict[int, int] = {}
        self._axes: Mapping[int, int] = {}
        self._keys: list[int] = []
        self._text = ""
        self._files: Sequence[str] = ()
        # Whether the last frame left anything that lasts only one frame.
        self._stirred = False

    def begin_frame(self, frame: int, change: Input | None) -> None:
        self._now = frame
        if self._stirred:
            self._stirred = False
            self._released.clear()
            self._keys, self._text, self._files = [], "", ()
            for wheel in _WHEELS:
                self._values.pop(wheel, None)
            if self._tapped and change is None:
                change = Input()
        if change is not None:
            self.apply(change)

    def apply(self, change: Input) -> None:
        self._stirred = True
        before = _with_modifiers([*self.held, *self._tapped])
        if change.buttons is not None:
            self.held = change.buttons
        taps = [*change.tap, *_keys_for(change.text)] if change.text else change.tap
        # A tap straight after a tap is a new press.
        again = self._tapped and [k for k in taps if k in self._tapped and k not in self.held]
        self._tapped = taps
        after = _with_modifiers([*self.held, *taps])
        for key in before:
            if key not in after or key in again:
                self.set_btn(key, False)
        for key in after:
            if key not in before or key in again:
                self.set_btn(key, True)
        if change.axes is not None and (change.axes or self._axes):
            self._values.update(dict.fromkeys(self._axes, 0))
            self._values.update(change.axes)
            self._axes = change.axes
        if change.mouse_pos is not None:
            self.set_mouse_pos(*change.mouse_pos)
        self._values[pyxel.MOUSE_WHEEL_Y] = change.wheel
        self._text = change.text and "".join(c for c in change.text if c not in _TYPED_KEYS)
        self._files = change.drop

    def save(self) -> tuple[Any, ...]:
        """Between frames, for `restore`."""
        return self.held, self._tapped, self._axes, self._down_since.copy(), self._values.copy()

    def restore(self, saved: tuple[Any, ...]) -> None:
        self.held, self._tapped, self._axes, down_since, values = saved
        self._down_since.clear()
        self._down_since.update(down_since)
        self._values, self._stirred = values.copy(), True

    def down(self) -> dict[int, tuple[int, bool]]:
        """For each button that is down, the frames since its press, and whether it was tapped."""
        return {key: (self._now - at, key in self._tapped) for key, at in self._down_since.items()}

    def let_go(self) -> None:
        """As a new process finds them: nothing is down until it is pressed again."""
        self._down_since.clear()

    def pressed_now(self, key: int) -> bool:
        return self._down_since.get(key) == self._now

    @property
    def mouse_pos(self) -> tuple[int, int]:
        return self._values.get(pyxel.MOUSE_POS_X, 0), self._values.get(pyxel.MOUSE_POS_Y, 0)

    def variable(self, name: str) -> Any:
        self.polled_variables.add(name)
        if name in _MOUSE:
            return self._values.get(_MOUSE[name], 0)
        if name == "input_text":
            return self._text
        return list(self._keys if name == "input_keys" else self._files)

    def set_btn(self, key: int, state: bool) -> None:
        self._stirred = True
        if state:
            self._down_since[key] = self._now
            if key in _KEYS:
                self._keys.append(key)
        else:
            self._down_since.pop(key, None)
            self._released.add(key)

    def set_btnv(self, key: int, val: int) -> None:
        self._stirred, self._values[key] = True, val

    def set_mouse_pos(self, x: float, y: float) -> None:
        for key, value in ((pyxel.MOUSE_POS_X, x), (pyxel.MOUSE_POS_Y, y)):
            self._values[key] = int(math.copysign(math.floor(abs(value) + 0.5), value))

    def set_input_text(self, text: str) -> None:
        self._stirred, self._text = True, text

    def set_dropped_files(self, files: list[str]) -> None:
        self._stirred, self._files = True, list(files)

    def replacements(self, real: Any) -> dict[str, Any]:
        """Pyxel's input functions. The real ones still see each new argument, to refuse it."""
        polled, down_since, released = self.polled, self._down_since, self._released

        def learn(check: Any, key: int, seen: set[int] = polled) -> None:
            check(key)
            seen.add(key)

        def btn(key: int) -> bool:
            if key not in polled:
                learn(real.btn, key)
            return key in down_since

        def btnp(key: int, hold: int | None = None, repeat: int | None = None) -> bool:
            if key not in polled or hold or repeat:
                real.btnp(key, hold, repeat)
                polled.add(key)
            if key not in down_since:
                return False
            age = self._now - down_since[key]
            if age == 0 or not repeat:
                return age == 0
            return age >= (hold or 0) and (age - (hold or 0)) % repeat == 0

        def btnr(key: int) -> bool:
            if key not in polled:
                learn(real.btnr, key)
            return key in released

        def btnv(key: int) -> int:
            if key not in self.polled_axes:
                learn(real.btnv, key, self.polled_axes)
            return self._values.get(key, 0)

        setters = ("set_btn", "set_btnv", "set_mouse_pos", "set_input_text", "set_dropped_files")
        readers = {"btn": btn, "btnp": btnp, "btnr": btnr, "btnv": btnv}
        return {**readers, **{name: getattr(self, name) for name in setters}}


def _with_modifiers(keys: list[int]) -> dict[int, None]:
    """In order, without repeats. KEY_LSHIFT brings KEY_SHIFT."""
    if MODIFIERS.keys().isdisjoint(keys):
        return dict.fromkeys(keys)
    return dict.fromkeys(each for key in keys for each in (key, MODIFIERS.get(key, key)))


def _keys_for(text: str) -> list[int]:
    """The keys that type it, where that is the same on every keyboard."""
    keys = []
    for letter in filter(str.isascii, text):
        if letter.isupper():
            keys.append(pyxel.KEY_LSHIFT)
        if letter in _TYPED_KEYS:
            keys.append(_TYPED_KEYS[letter])
        elif letter.isalnum() or letter in " ,.-":
            keys.append(ord(letter.lower()))
    return keys
