"""From what a terminal sends to the buttons that a game sees.

Most terminals report presses and their repeats, but no release, so a key is taken to be down for
a moment after each. Those that speak the kitty keyboard protocol report releases, and are exact.
"""

import math
import re
from dataclasses import dataclass

from pixelwright.game.contract.requests import InputEvent

# Asks for presses, repeats and releases of every key, then whether that was understood.
REPORT_RELEASES = "\x1b[>11u\x1b[?u"
STOP_REPORTING = "\x1b[<u"

# A direction must last until the keyboard starts to repeat it; anything else is more often a tap.
_DIRECTION_SECONDS = 0.4
_TAP_SECONDS = 0.15
_REPEAT_SECONDS = 0.12
_LONGEST_SEQUENCE = 32

_TOKEN = re.compile(r"\x1b[\[O]([0-?]*)([@-~])|(\x1b(?:[\[O][0-?]*)?\Z)|(.)", re.S)
_BY_FINAL = {"A": "UP", "B": "DOWN", "C": "RIGHT", "D": "LEFT", "H": "HOME", "F": "END"}
_BY_NUMBER = {"2": "INSERT", "3": "DELETE", "5": "PAGEUP", "6": "PAGEDOWN"}
_BY_CHARACTER = {
    "\r": "RETURN", "\n": "RETURN", "\t": "TAB", "\x1b": "ESCAPE", " ": "SPACE",
    "\x7f": "BACKSPACE", "\b": "BACKSPACE", ",": "COMMA", ".": "PERIOD", "/": "SLASH",
    "-": "MINUS", "=": "EQUALS", ";": "SEMICOLON", "'": "QUOTE", "`": "BACKQUOTE",
    "[": "LEFTBRACKET", "]": "RIGHTBRACKET", "\\": "BACKSLASH",
    # The kitty protocol's private characters
    "\ue061": "LSHIFT", "\ue062": "LCTRL", "\ue063": "LALT", "\ue067": "RSHIFT",
}  # fmt: skip
_OPPOSITES = {"LEFT": "RIGHT", "UP": "DOWN", "A": "D", "W": "S"}
_OPPOSITES |= {key: opposite for opposite, key in _OPPOSITES.items()}
_CTRL, _SHIFT = 4, 1


@dataclass
class _Down:
    last_seen: float
    until: float


class Keys:
    def __init__(self) -> None:
        # Ctrl+C, which in the kitty protocol is a key and no longer a signal.
        self.interrupted = False
        self._exact = False
        self._unfinished = ""
        self._down: dict[str, _Down] = {}
        self._pressed: list[str] = []
        self._typed = ""
        self._reported: list[str] = []
        self._again: list[str] = []

    def event(self, received: str, now: float) -> InputEvent | None:
        """The next frame's input, given what has come since the last; None if nothing changes."""
        self._pressed, self._again, self._typed = self._again, [], ""
        self._read(received, now)
        self._down = {key: down for key, down in self._down.items() if down.until > now}
        # A new press of a key that is still down needs a frame without it, for `btnp` to see.
        self._again = [key for key in self._pressed if key in self._reported]
        held = sorted({*self._down, *self._pressed} - {*self._again})
        if held == self._reported and not self._typed:
            return None
        self._reported = held
        # Typing taps its keys too, which would fill that gap.
        typed = "" if self._again else self._typed
        return InputEvent(frame=0, buttons=[f"KEY_{key}" for key in held], text=typed or None)

    def _read(self, received: str, now: float) -> None:
        if self._unfinished == "\x1b" and not received:
            self._press("ESCAPE", now)
        text, self._unfinished = (self._unfinished + received if received else ""), ""
        for parameters, final, unfinished, character in _TOKEN.findall(text):
            if unfinished:
                self._unfinished = unfinished[:_LONGEST_SEQUENCE]
            elif final:
                self._read_sequence(parameters, final, now)
            else:
                self._typed += character if character.isprintable() else ""
                self.interrupted |= character == "\x03"
                self._press(_key_for(character), now)

    def _read_sequence(self, parameters: str, final: str, now: float) -> None:
        if parameters.startswith("?"):
            self._exact |= final == "u"
            return
        code, modifiers, kind = re.findall(r"^(\d{0,6})[\d:]*;?(\d{0,3}):?(\d?)", parameters)[0]
        mask = int(modifiers or 1) - 1
        key = _BY_NUMBER.get(code) if final == "~" else _BY_FINAL.get(final)
        if final == "u":
            character = chr(int(code or 0))
            self.interrupted |= character == "c" and bool(mask & _CTRL)
            key = _key_for(character)
            if character.isprintable() and kind != "3":
                self._typed += character.upper() if mask & _SHIFT else character
        if kind == "3":
            self._down.pop(key or "", None)
        elif kind != "2":
            self._press(key, now)

    def _press(self, key: str | None, now: float) -> None:
        if key is None:
            return
        earlier = self._down.get(key)
        repeats = not self._exact and earlier and now - earlier.last_seen < _REPEAT_SECONDS
        if not repeats:
            self._pressed.append(key)
        if self._exact:
            self._down[key] = _Down(now, math.inf)
            return
        self._down.pop(_OPPOSITES.get(key, ""), None)
        # Only the last key pressed repeats, so a jump would otherwise end the run-up.
        for other, down in self._down.items():
            if other in _OPPOSITES and key not in _OPPOSITES:
                down.until = now + _DIRECTION_SECONDS
        seconds = _DIRECTION_SECONDS if key in _OPPOSITES else _TAP_SECONDS
        self._down[key] = _Down(now, now + (_REPEAT_SECONDS if repeats else seconds))


def _key_for(character: str) -> str | None:
    if character.isascii() and character.isalnum():
        return character.upper()
    return _BY_CHARACTER.get(character)
