"""Which inputs the game reads, how, and when it last did."""

import re
from typing import Any

import pyxel

from ..loop.game import Game
from .wire import MOUSE, TEXT, WHEEL

_BUTTON = re.compile(r"(KEY|MOUSE_BUTTON|GAMEPAD\d_BUTTON)_")
_AXIS = re.compile(r"GAMEPAD\d_AXIS_")
_VARIABLES = {
    "mouse_x": MOUSE,
    "mouse_y": MOUSE,
    "mouse_wheel": WHEEL,
    "input_text": TEXT,
    "input_keys": TEXT,
}


def is_button(name: str) -> bool:
    return bool(_BUTTON.match(name))


def is_axis(name: str) -> bool:
    return bool(_AXIS.match(name))


class Polls:
    def __init__(self, game: Game) -> None:
        self._game = game
        # For each code, the last frame on which it was read as held, and as pressed or released.
        self.held: dict[int, int] = {}
        self.pressed: dict[int, int] = {}
        self.names = {code: name for name, code in vars(pyxel).items() if is_button(name)}
        self._analogue = {code: name for name, code in vars(pyxel).items() if is_axis(name)}
        self._analogue.update(
            {pyxel.MOUSE_POS_X: MOUSE, pyxel.MOUSE_POS_Y: MOUSE, pyxel.MOUSE_WHEEL_Y: WHEEL}
        )
        self.names.pop(pyxel.KEY_NONE, None)

    def install(self) -> None:
        game, held, pressed = self._game, self.held, self.pressed
        real_btn, real_btnp, real_btnr = pyxel.btn, pyxel.btnp, pyxel.btnr

        def btn(key: int) -> bool:
            held[key] = game.frame
            return real_btn(key)

        def btnp(key: int, hold: Any = None, repeat: Any = None) -> bool:
            pressed[key] = game.frame
            if repeat:
                held[key] = game.frame
            return real_btnp(key, hold=hold, repeat=repeat)

        def btnr(key: int) -> bool:
            pressed[key] = game.frame
            return real_btnr(key)

        vars(pyxel).update(btn=btn, btnp=btnp, btnr=btnr)

    def inputs(self) -> list[str]:
        """Buttons and axes by name, with `MOUSE`, `WHEEL` and `TEXT`. Never the quit key."""
        controls = self._game.controls
        codes = {*self.held, *self.pressed} - {self._game.quit_key}
        found = {self.names[code] for code in codes if code in self.names}
        found.update(self._analogue[c] for c in controls.polled_axes if c in self._analogue)
        found.update(_VARIABLES[v] for v in controls.polled_variables if v in _VARIABLES)
        return sorted(found)
