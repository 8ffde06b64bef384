"""A worker's life: wait for a game, serve the server's commands, and leave.

A command is a function `name(game, request)` in any module of this package, called by the server
as `module.name`. What it returns, as JSON, is its result. One that plays frames is a generator.
"""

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

from ..isolation.files.python_calls import file_function_holders
from ..loop import advance
from ..loop.game import Game, GameOver, Steps
from ..loop.shutdown import shut_down
from ..loop.system import System
from ..process.channel import Channel
from ..process.limits import Limits
from ..process.program import Program
from ..wire import FRAME_FILE, LOG_MARK, STACK_FILE, Json
from . import fork_saves
from .alarm import ring
from .warm import warm_up

# Imported once, before any fork, and while `time` is still the real one.
PRELOADED = (advance, fork_saves)
# Looked for once too: in a fork, reading every module would copy its pages.
file_function_holders()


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
        if limits.can_fork:
            warm_up(game, channel)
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
    with open(os.path.join(game.folder, FRAME_FILE), "rb+", buffering=0) as file:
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
    game.files.install()
    game.clock.install()
    game.randomness.install()
    return stack


def _begin(game: Game, start: Json, stack: int) -> None:
    game.program.choose(start)
    game.randomness.seed(start["seed"])
    game.clock.start_date, game.faults.memory_mb = start["start_date"], start["memory_mb"]
    game.limits.install(partial(ring, game), stack, start["memory_mb"] * 2**20)
    game.files.begin(start, game.program, removes_folder=not game.limits.can_fork)


class _Host:
    def __init__(self, game: Game, log: int) -> None:
        self._game, self._log = game, log
        game.leave = self._leave

    def run(self) -> NoReturn:
        try:
            self._game.play(self._serve())
        except BaseException as error:
            if not self._game.in_games_own_fork:
                # Not the game's doing: what it raises while playing becomes its ending.
                raise
            self._flush()
            _exit(0 if isinstance(error, SystemExit) and not error.code else 1)

    def _finish(self) -> NoReturn:
        """A game that is still playing ends as if its window were closed."""
        game = self._game
        game.finishing = True
        error = shut_down(game.manner, game.program, game.clock)
        late = game.threads_ending()
        self._leave(game.faults.of_exception(error) if error else late.fault if late else None)

    def _leave(self, fault: Json | None) -> NoReturn:
        self._done(result=fault)
        _exit(0)

    def _serve(self) -> Steps[None]:
        game = self._game
        while game.channel:
            request = game.channel.receive()
            game.deadline.start(request["timeout"])
            if request["command"] == "finish":
                self._finish()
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
            game.send_file_news()
            self._flush()
            os.write(self._log, LOG_MARK)
        game.send("done", frame=game.frame, fps=game.fps, **fields)

    def _flush(self) -> None:
        for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
            with contextlib.suppress(Exception):
                stream.flush()  # type: ignore[union-attr]
