"""Which inputs the game asks about, and how."""

import re
from collections.abc import Collection
from typing import Any

import pyxel

from ...loop.game import Game
from ...pyxel.input import MODIFIERS
from ..wire import MOUSE, TEXT, WHEEL

# The ways of asking about a button. One that repeats is its `hold` and `repeat`.
HELD, PRESSED, RELEASED = "btn", "btnp", "btnr"

_BUTTON = re.compile(r"(KEY|MOUSE_BUTTON|GAMEPAD\d_BUTTON)_")
_AXIS = re.compile(r"GAMEPAD\d_AXIS_")
_VARIABLES = {"mouse_x": MOUSE, "mouse_y": MOUSE, "mouse_wheel": WHEEL, "dropped_files": "drop"}

Poll = tuple[int, Any]


class Polls:
    def __init__(self, game: Game) -> None:
        self._game = game
        # Since `clear`, in order.
        self.asked: dict[Poll, None] = {}
        self._ever: dict[Poll, None] = {}
        self._ever_analogue: set[str] = set()
        self._all_names = {c: name for name, c in vars(pyxel).items() if _BUTTON.match(name)}
        self._all_names.pop(pyxel.KEY_NONE, None)
        self._axes = {code: name for name, code in vars(pyxel).items() if _AXIS.match(name)}
        self._axes |= {pyxel.MOUSE_POS_X: MOUSE, pyxel.MOUSE_POS_Y: MOUSE}
        self._axes |= {pyxel.MOUSE_WHEEL_Y: WHEEL}
        # The buttons that may be pressed, by code.
        self.names = self._all_names
        self.chosen: Collection[str] | None = None

    def install(self) -> None:
        asked, real_btn, real_btnp, real_btnr = self.asked, pyxel.btn, pyxel.btnp, pyxel.btnr

        def btn(key: int) -> bool:
            asked[key, HELD] = None
            return real_btn(key)

        def btnp(key: int, hold: Any = None, repeat: Any = None) -> bool:
            asked[key, (hold or 0, repeat) if repeat else PRESSED] = None
            return real_btnp(key, hold, repeat)

        def btnr(key: int) -> bool:
            asked[key, RELEASED] = None
            return real_btnr(key)

        vars(pyxel).update(btn=btn, btnp=btnp, btnr=btnr)

    def allow(self, chosen: Collection[str] | None, banned: Collection[str]) -> None:
        self.chosen = chosen
        if chosen is not None:
            self.names = {vars(pyxel)[name]: name for name in chosen if _BUTTON.match(name)}
            # A game that asks about KEY_SHIFT is answered by KEY_LSHIFT.
            for side in MODIFIERS.keys() & self.names.keys():
                self.names.setdefault(MODIFIERS[side], self.names[side])
        self.names = {
            code: name
            for code, name in self.names.items()
            if name not in banned and code != self._game.quit_key
        }

    def clear(self) -> None:
        controls = self._game.controls
        self._ever.update(self.asked)
        self.asked.clear()
        if controls.polled_variables or controls.polled_axes:
            self._ever_analogue.update(self._analogue())
            controls.polled_variables.clear()
            controls.polled_axes.clear()

    def _analogue(self) -> set[str]:
        controls = self._game.controls
        found = {_VARIABLES.get(name, TEXT) for name in controls.polled_variables}
        return found | {self._axes.get(code, "btnv") for code in controls.polled_axes}

    def analogue(self) -> list[str]:
        """The mouse's place, the wheel, text and sticks, of those asked about since `clear`."""
        controls = self._game.controls
        if not (controls.polled_variables or controls.polled_axes):
            return []
        return sorted(filter(self._is_allowed, self._analogue()))

    def _is_allowed(self, name: str) -> bool:
        if self.chosen is None:
            return True
        part = {MOUSE: "MOUSE_", WHEEL: "MOUSE_WHEEL"}.get(name, name)
        return any(each.startswith(part) for each in self.chosen)

    def is_ever_asked(self, name: str, way: str) -> bool:
        return (vars(pyxel)[name], way) in self._ever

    def ever_asked(self) -> list[str]:
        """By name. With `chosen`, those."""
        self.clear()
        if self.chosen is not None:
            return sorted(self.chosen)
        codes = {code for code, _ in self._ever} - {self._game.quit_key}
        names = {self._all_names[code] for code in codes if code in self._all_names}
        return sorted(names | self._ever_analogue - {"btnv", "drop"})
