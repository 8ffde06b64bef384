"""A worker's life: wait for a game, serve the server's commands, and leave.

A command is a function `name(game, request)` in any module of this package, called by the server
as `module.name`. What it returns, as JSON, is its result. One that plays frames is a generator.
"""

import atexit
import contextlib
import faulthandler
import io
import mmap
import os
import sys
import traceback
from functools import partial
from os import _exit
from types import GeneratorType
from typing import Any, NoReturn

import pyxel

from ..isolation.file_overlay import FileOverlay
from ..isolation.file_redirects import redirect_files
from ..loop import advance
from ..loop.game import Finished, Game, GameOver, Steps
from ..loop.system import System
from ..process.channel import Channel
from ..process.limits import Limits
from ..process.program import Program
from ..wire import FRAME_FILE, LOG_MARK, STACK_FILE, Json
from . import fork_saves
from .alarm import ring

# Imported once, before any fork, and while `time` is still the real one.
PRELOADED = (advance, fork_saves)


def work(
    at_start_up: frozenset[str], channel: Channel, log: int, folder: str, limits: Limits
) -> NoReturn:
    # A stale .pyc would hide an edit made within a second, and the game's folder stays clean.
    sys.dont_write_bytecode = True
    try:
        _print_to(log)
        game = Game(Program(at_start_up), channel, limits, folder)
        stack = _install(game)
        game.send("ready", pid=os.getpid())
        _begin(game, channel.receive(), stack)
        _Host(game, log).run()
    except BaseException:
        traceback.print_exc()
    _exit(70)


def _print_to(log: int) -> None:
    os.set_inheritable(log, False)
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        os.dup2(log, descriptor)
        raw = io.BufferedWriter(io.FileIO(descriptor, "w", closefd=False))
        stream = io.TextIOWrapper(raw, "utf-8", "backslashreplace", "\n", line_buffering=True)
        vars(sys).update({name: stream, f"__{name}__": stream})


def _install(game: Game) -> int:
    """All that can be done before the game is known. Gives the stack file's descriptor."""
    with open(os.path.join(game.folder, FRAME_FILE), "wb+", buffering=0) as file:
        file.write(bytes(8))
        game.frame_page = memoryview(mmap.mmap(file.fileno(), 8)).cast("q")
    stack = os.open(os.path.join(game.folder, STACK_FILE), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
    faulthandler.enable(stack, all_threads=False)
    real = sys.modules["pyxel.pyxel_binding"]
    replacements = game.controls.replacements(real)
    for part in (System(game, real), game.display, game.text, game.audio):
        replacements.update(part.replacements())
    for name, function in replacements.items():
        # A wrong argument's error names the function.
        getattr(function, "__func__", function).__qualname__ = name
    # `from pyxel import *` brings no `frame_count` or `width`, which are plain variables here.
    public = [name for name in vars(pyxel) if not name.startswith("_")]
    vars(pyxel).update(replacements, frame_count=0, __all__=public)
    game.clock.install()
    game.randomness.install()
    return stack


def _begin(game: Game, start: Json, stack: int) -> None:
    game.program.choose(start)
    game.randomness.seed(start["seed"])
    game.clock.start_date, game.faults.memory_mb = start["start_date"], start["memory_mb"]
    game.limits.install(partial(ring, game), stack, start["memory_mb"] * 2**20)
    if not start["keep_files"]:
        game.overlay = FileOverlay(game.folder)
        redirect_files(game.overlay)


class _Host:
    def __init__(self, game: Game, log: int) -> None:
        self._game, self._log = game, log
        game.leave = self._leave

    def run(self) -> NoReturn:
        game, fault = self._game, None
        try:
            game.play(self._serve())
        except Finished:
            pass
        except BaseException as error:
            if game.in_games_own_fork:
                self._flush()
                _exit(0 if isinstance(error, SystemExit) and not error.code else 1)
            if not game.paused:
                # Not the game's doing: what it raises while playing becomes its ending.
                raise
            if not isinstance(error, SystemExit) or error.code:
                fault = {**game.faults.of_exception(error), "phase": "script_exit", "frame": None}
        atexit._run_exitfuncs()
        self._leave(fault)

    def _leave(self, fault: Json | None) -> NoReturn:
        self._done(result=fault)
        _exit(0)

    def _serve(self) -> Steps[None]:
        game = self._game
        while game.channel:
            request = game.channel.receive()
            game.deadline.start(request["timeout"])
            if request["command"] == "finish":
                game.finishing = True
                return
            try:
                result = self._find(request["command"])(game, request)
                if isinstance(result, GeneratorType):
                    result = yield from result
                self._done(result=result, quiet=request.get("quiet", False))
            except GameOver:
                self._done(result=None)
            except GeneratorExit:
                raise
            except BaseException:
                self._done(failure=traceback.format_exc())
        # A command's fork came back here instead of exiting.
        _exit(0)

    def _find(self, command: str) -> Any:
        module, _, name = command.rpartition(".")
        return getattr(self._game.program.import_ours(module), name)

    def _done(self, *, quiet: bool = False, **fields: Any) -> None:
        game = self._game
        game.deadline.start(0)
        if game.channel and not quiet:
            self._flush()
            os.write(self._log, LOG_MARK)
        game.send("done", frame=game.frame, fps=game.fps, **fields)

    def _flush(self) -> None:
        for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
            with contextlib.suppress(Exception):
                stream.flush()  # type: ignore[union-attr]
