"""Pyxel's system functions, and Python's ways out of a program, as a headless game meets them."""

import builtins
import contextlib
import inspect
import os
import sys
import threading
from collections.abc import Iterator
from types import ModuleType
from typing import Any, NoReturn

import pyxel

from ..inspect.faults import Ending
from ..pyxel.input import VARIABLES
from .game import Game, Restart

# Pyxel makes a new view of these lists at each look, which takes longer than a `pset`. One serves.
_VIEWS = ("images", "tilemaps")


class System:
    def __init__(self, game: Game, real: Any) -> None:
        self._game, self._real = game, real
        self._window_exists = False

    def replacements(self) -> dict[str, Any]:
        real_exit, real_attribute = os._exit, self._real.__getattr__
        variable = self._game.controls.variable

        def attribute(name: str) -> Any:
            if name in VARIABLES:
                return variable(name)
            found = real_attribute(name)
            if name in _VIEWS:
                vars(pyxel)[name] = found
            return found

        def exit_process(status: int) -> NoReturn:
            if self._game.in_games_own_fork or self._game.paused:
                real_exit(status)
            message = f"The game process exited with code {status}, by os._exit()."
            fault = self._game.faults.at(sys._getframe(1), message)
            self._game.end(Ending("crash", fault, exit_code=status), "abrupt")

        def assign(module: ModuleType, name: str, value: object) -> None:
            if name == "frame_count":
                self._game.counts_frames = False
                message = "pyxel.frame_count stops counting once assigned. Keep your own counter."
                self._game.warn("frame_count_assigned", message, sys._getframe(1))
            ModuleType.__setattr__(module, name, value)

        pyxel.__class__ = type("module", (ModuleType,), {"__setattr__": assign})
        vars(os)["_exit"] = exit_process
        vars(builtins)["input"] = _refuse_input
        self._watch_threads()
        names = ("init", "run", "flip", "show", "quit", "reset")
        return {"__getattr__": attribute, **{name: getattr(self, name) for name in names}}

    def _watch_threads(self) -> None:
        """A game that sets a hook of its own has dealt with its threads' exceptions."""
        game, print_unraisable = self._game, sys.unraisablehook

        def note(event: Any) -> None:
            if not isinstance(event.exc_value, SystemExit):
                game.from_thread = game.from_thread or event.exc_value

        def note_unraisable(event: Any) -> None:
            # From `_thread.start_new_thread`.
            if "in thread started by" in (event.err_msg or ""):
                note(event)
            else:
                print_unraisable(event)

        threading.excepthook, sys.unraisablehook = note, note_unraisable

    def init(
        self,
        width: int,
        height: int,
        title: str | None = None,
        fps: int | None = None,
        quit_key: int | None = None,
        display_scale: int | None = None,
        capture_scale: int | None = None,
        capture_sec: int | None = None,
        headless: bool | None = None,
    ) -> None:
        if threading.current_thread() is not threading.main_thread():
            message = "pyxel.init() was called in a thread, which a headless run cannot follow."
            fault = self._game.faults.at(sys._getframe(1), message, "Call it in the main thread.")
            self._game.end(Ending("crash", fault))
        options = (title, fps, quit_key, display_scale, capture_scale, capture_sec)
        if self._window_exists and not self._game.initialized:
            self._real.resize(width, height)
        else:
            with _quiet_start():
                self._real.init(width, height, *options, headless=True)
        self._window_exists = self._game.initialized = True
        self._game.quit_key = pyxel.KEY_ESCAPE if quit_key is None else quit_key
        caller = sys._getframe(1)
        # As Pyxel does, though it could see only this wrapper.
        with contextlib.suppress(OSError):
            os.chdir(os.path.dirname(caller.f_code.co_filename) or ".")
        self._game.program.adopt(caller.f_globals)
        self._game.opened(fps or 30)

    def run(self, update: Any, draw: Any) -> NoReturn:
        self._require_window()
        self._game.run(update, draw, sys._getframe(1))

    def flip(self) -> None:
        self._require_window()
        self._game.flip(sys._getframe(1))

    def show(self) -> NoReturn:
        self._require_window()
        while True:
            self._game.flip(sys._getframe(1))

    def quit(self) -> NoReturn:
        self._require_window()
        self._game.end(Ending("quit", reason="The game called pyxel.quit()"))

    def reset(self) -> NoReturn:
        self._require_window()
        self._game.reset(sys._getframe(1))

    def _require_window(self) -> None:
        if self._game.restarting:
            raise Restart
        if not self._window_exists:
            # For the real panic.
            self._real.cls(0)


def _refuse_input(prompt: object = "", /) -> NoReturn:
    raise EOFError("input() cannot be used in a headless run; read pyxel.input_text instead")


@contextlib.contextmanager
def _quiet_start() -> Iterator[None]:
    """Hide Pyxel's line about the audio device, and spare it reading the source of every caller."""
    stack, nothing, output = inspect.stack, os.open(os.devnull, os.O_WRONLY), os.dup(1)
    here = inspect.FrameInfo(sys._getframe(), os.path.abspath("game"), 0, "", None, None)
    vars(inspect)["stack"] = lambda *_: [here, here]
    os.dup2(nothing, 1)
    try:
        yield
    finally:
        os.dup2(output, 1)
        os.close(output)
        os.close(nothing)
        inspect.stack = stack
