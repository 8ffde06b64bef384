"""What is still run and saved when a game's process ends, as under real Pyxel."""

import atexit
import contextlib
import gc
import io
import sys
import threading
from types import ModuleType
from typing import Any, Literal

from ..isolation.clock import GameClock
from ..process.program import Program

# quit: `pyxel.quit`, the quit key or a closed window, which run `atexit` and nothing else.
# script: the script ended, by itself or by an exception, and Python shuts down as ever.
# callback: `sys.exit` under `pyxel.run`. Python shuts down, but frees nothing on the stack.
# abrupt: an exception under `pyxel.run`, or `os._exit`. Nothing more is run.
Manner = Literal["quit", "script", "callback", "abrupt"]

_THREAD_TURNS = 100


def shut_down(manner: Manner, program: Program, clock: GameClock) -> BaseException | None:
    """Gives the first exception of the game's clean-up, which Python itself would only print."""
    errors: list[BaseException] = []
    print_error = sys.unraisablehook

    def note(unraisable: Any) -> None:
        if not isinstance(unraisable.exc_value, SystemExit | None):
            errors.append(unraisable.exc_value)
        print_error(unraisable)

    if manner in ("script", "callback"):
        _wait_for_threads(clock)
    if manner != "abrupt":
        sys.unraisablehook = note
        atexit._run_exitfuncs()
        sys.unraisablehook = print_error
    if manner == "script":
        _finalize_objects(program)
    elif manner == "callback":
        for module in (program.main, *program.modules().values()):
            _clear(module)
    return errors[0] if errors else None


def _wait_for_threads(clock: GameClock) -> None:
    """Not for ever, as Python would, and with their sleeps cut short."""
    for _ in range(_THREAD_TURNS):
        others = [t for t in threading.enumerate() if not t.daemon and t != threading.main_thread()]
        if not others:
            return
        others[0].join(0.005)
        clock.sleep(1)


def _finalize_objects(program: Program) -> None:
    """One by one, since the worker's own references would keep them from being freed."""
    objects = gc.get_objects()
    for value in objects:
        finalize = getattr(type(value), "__del__", None)
        code = getattr(finalize, "__code__", None)
        if finalize and code and (program.owns(code.co_filename) or "shelve" in code.co_filename):
            with contextlib.suppress(Exception):
                finalize(value)
    for value in reversed(objects):
        if issubclass(type(value), io.TextIOWrapper | io.BufferedWriter | io.BufferedRandom):
            with contextlib.suppress(Exception):
                file: Any = value
                file.flush()


def _clear(module: ModuleType) -> None:
    variables = vars(module)
    for name in sorted(variables, key=lambda name: not name.startswith("_")):
        if name != "__builtins__":
            variables[name] = None
