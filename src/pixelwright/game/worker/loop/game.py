"""The running game, as a command sees it.

The game owns the stack: a frame may end in a `pyxel.flip()` deep inside its code. So a command is
a generator, resumed between frames. Each `yield` plays one frame, with the `Input` that it yields
or with none; if the game ends instead, `GameOver` is raised at the `yield`.
"""

import atexit
import contextlib
import operator
import os
import random
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Generator
from itertools import takewhile
from time import perf_counter
from types import FrameType
from typing import Any, NoReturn, TypeVar

import pyxel

from ..drawing.sight import Sight
from ..inspect.expressions import Expression, Watch
from ..inspect.faults import Ending, Faults
from ..inspect.scope import Scope
from ..inspect.trail import Trail
from ..inspect.values import clean_text
from ..isolation.clock import GameClock
from ..isolation.files.game_files import GameFiles
from ..isolation.randomness import Randomness
from ..process.channel import Channel
from ..process.limits import Deadline, Limits
from ..process.program import Program
from ..pyxel.audio import Audio
from ..pyxel.input import Controls, Input
from ..pyxel.music import MusicWatch
from ..pyxel.reset import PyxelDefaults
from ..pyxel.screen import Display
from ..pyxel.text import DrawnText
from ..wire import Json
from .profile import FrameProfile
from .shutdown import Manner
from .slow_frames import READ_EVERY, FrameTimer

T = TypeVar("T")
Steps = Generator[Input | None, None, T]

_LOAD = Input()
# A search yields these in place of a frame's input, even after a `GameOver`. The frame under way
# is given up, and the command resumed in `pyxel.run`'s loop, or before the script runs again.
BACK_TO_RUN, BACK_TO_START = Input(), Input()
_MOST_WARNINGS = 20
_PYTHONS_DEPTH = sys.getrecursionlimit()


class GameOver(Exception):
    """The frame did not finish. `game.ending` says why; its state can still be read."""


class Restart(BaseException):
    """Unwinds the script for `pyxel.reset`, where no block of the game's can notice it."""


class _Abandoned(BaseException):
    """Unwinds a frame for `BACK_TO_RUN`."""


class Game:
    def __init__(self, program: Program, channel: Channel, limits: Limits, folder: str) -> None:
        real = sys.modules["pyxel.pyxel_binding"]
        self.program, self.limits = program, limits
        # The worker's own, which is removed after it.
        self.folder = folder
        # None in a fork, which must not speak on its parent's.
        self.channel: Channel | None = channel
        # Completed frames, which is also the number of the next.
        self.frame = 0
        self.fps = 30
        # Whether the script has reached `pyxel.run` or a `flip`.
        self.loaded = False
        # Whether a command, rather than the game, is running.
        self.paused = True
        # Whether the game's clean-up is running, with no command left.
        self.finishing = False
        self.initialized = self.restarting = False
        self.quit_key = pyxel.KEY_NONE
        # Pyxel's own count is hidden for good by a value that the game assigns to it.
        self.counts_frames = True
        self.ending: Ending | None = None
        self.manner: Manner = "quit"
        # What another thread met, for the main thread to end the game with.
        self.from_thread: Ending | BaseException | None = None
        self.controls = Controls()
        self.clock = GameClock(lambda: self.paused and not self.finishing)
        self.randomness = Randomness(program)
        self.audio = Audio(self.clock, real)
        self.display = Display(real, self.warn)
        self.text = DrawnText(real, self.display, self.warn)
        self.sight = Sight(self.display, self.text, program, lambda: self.frame)
        self.music = MusicWatch(program, lambda: self.clock.elapsed, lambda: self._shown_frame)
        self.profiles: list[FrameProfile] = []
        self._on_loaded: list[Callable[[], None]] = []
        self.faults = Faults(program, limits, lambda: self.frame if self.loaded else None)
        self.deadline = Deadline(limits)
        self.timer = FrameTimer(program, limits)
        self.files = GameFiles(folder, self._tell_of_file)
        self._file_news: deque[tuple[Json, bytes]] = deque()
        specials: dict[str, Callable[[], object]] = {
            "pyxel": lambda: pyxel,
            "frame": lambda: self._shown_frame,
            "screen_text": self.sight.screen_text,
            "visible_text": self.sight.visible_text,
        }
        self.scope = Scope(program, specials)
        # `advance` sets it, to hear of expressions that change the game.
        self.watch: Watch | None = None
        # A live game's, to compare its play with that of edited code.
        self.trail = Trail(self.scope, lambda: self.display.pixels)
        # Shared with the server, which reads it if this process dies.
        self.frame_page: Any = [0]
        # In a save state that waits: where its open files stood.
        self.file_positions: list[tuple[int, int]] = []
        self._commands: Steps[None]
        self.leave: Callable[[Json | None], NoReturn]
        # `pyxel.run`'s two functions, and the caller of the `flip` that is under way.
        self.callbacks: tuple[Any, Any] | None = None
        self.flipped_at: FrameType | None = None
        # A search replaces these, to skip the drawing and to keep its own time.
        self.call_draw: Callable[[Any], object] = operator.call
        self.on_alarm: Callable[[FrameType | None], None] | None = None
        self._going_back: Input | None = None
        self._first_input: Input | None = None
        self._loading = False
        self._shown_frame = self._frame_at_reset = 0
        self._warned: set[object] = set()
        self._variables = vars(pyxel)
        self._defaults, self._process = PyxelDefaults(real), os.getpid()

    # For commands.

    def load(self) -> Steps[None]:
        """Run the script up to `pyxel.run`. One that calls `flip` first has played frame 0."""
        if not self.loaded:
            yield _LOAD

    def when_loaded(self, look: Callable[[], None]) -> None:
        """Call `look` now, or once the script reaches `pyxel.run` or a `flip`."""
        self._on_loaded.append(look)
        if self.loaded:
            self._tell_loaded()

    def _tell_loaded(self) -> None:
        paused, self.paused = self.paused, True
        while self._on_loaded:
            self._on_loaded.pop()()
        self.paused = paused

    def expression(self, source: str) -> Expression:
        self.sight.prepare_for(source)
        return Expression(source, self.scope, self.watch)

    def send(self, event: str, blob: bytes = b"", /, **fields: Any) -> None:
        if self.channel:
            self.channel.send({"event": event, **fields}, blob)

    def _tell_of_file(self, fields: Json, blob: bytes) -> None:
        if self.channel and not self.in_games_own_fork:
            self._file_news.append((fields, blob))
            if threading.current_thread() is threading.main_thread() and not self.channel.busy:
                self.send_file_news()

    def send_file_news(self) -> None:
        """Only the main thread may speak on the channel."""
        while self._file_news:
            fields, blob = self._file_news.popleft()
            self.send("file", blob, **fields)

    def warn(self, kind: str, message: str, stack: FrameType | None = None) -> None:
        self.warn_at(kind, message, self.program.place_of(stack))

    def warn_at(
        self,
        kind: str,
        message: str,
        place: tuple[str, int] | None,
        *,
        once: bool = False,
        about: str = "",
        frame: int | None = None,
    ) -> None:
        """Once for each kind, place and `about`, or just `once`. `frame` defaults to this one."""
        key = kind if once else (kind, place, about)
        frame = self._shown_frame if frame is None else frame
        if key not in self._warned and len(self._warned) < _MOST_WARNINGS:
            self._warned.add(key)
            path, line = (self.program.shown(place[0]), place[1]) if place else (None, None)
            warning = {"kind": kind, "message": clean_text(message), "frame": frame}
            self.send("warning", warning={**warning, "path": path, "line": line})

    @property
    def can_fork(self) -> bool:
        """A fork would lose the game's other threads."""
        return self.limits.can_fork and threading.active_count() == 1

    def fork(self) -> int:
        """As `os.fork`. The child is the same game, with no channel and no deadline."""
        if sys.platform == "win32":
            raise NotImplementedError("Windows has no fork.")
        generator = random.getstate()
        sys.stdout.flush()
        self.files.before_fork()
        child = os.fork()
        if child == 0:
            # Python reseeds it in every child.
            random.setstate(generator)
            self._process = os.getpid()
            self.deadline.start(0)
            if self.channel:
                self.channel.close()
            self.channel, self.frame_page, self.timer.read_at = None, [0], 0.0
            self.files.after_fork()
        return child

    # For the host and the system functions.

    @property
    def in_games_own_fork(self) -> bool:
        return os.getpid() != self._process

    def play(self, commands: Steps[None]) -> NoReturn:
        """Serve commands until one wants a frame; then run the script, and them between frames."""
        self._commands = commands
        self._await_first_frame()
        self._start(again=False)

    def _await_first_frame(self) -> None:
        first = self._resume()
        self._loading = first is _LOAD
        self._first_input = None if self._loading else first

    def reset(self, caller: FrameType) -> NoReturn:
        """Pyxel starts a new process, and the old one runs `atexit` but no `finally` block."""
        if self.paused:
            self._require_playing()
        atexit._run_exitfuncs()
        frames = [frame for frame, _ in traceback.walk_stack(caller)]
        own = takewhile(lambda frame: frame.f_code is not Game._run_script.__code__, frames)
        if any(self.program.owns(f.f_code.co_filename) and f.f_code.co_exceptiontable for f in own):
            # Unwinding would run them, so the new game is played on top of the old.
            sys.setrecursionlimit(max(sys.getrecursionlimit(), len(frames) + _PYTHONS_DEPTH))
            self._start(again=True)
        self.restarting = True
        raise Restart

    def _start(self, *, again: bool) -> NoReturn:
        while True:
            if again:
                self._clear()
            with contextlib.suppress(Restart):
                self._run_script()
            again = True

    def _clear(self) -> None:
        self.initialized, self.restarting, self.counts_frames = False, False, True
        self.callbacks = self.flipped_at = None
        self._defaults.restore()
        self.scope.forget()
        self.sight.recorder.forget()
        self.audio.silence()
        self.controls.let_go()
        self.randomness.move_on()
        if self._going_back:
            self._going_back, self.loaded, self.frame, self._shown_frame = None, False, 0, 0
            self._await_first_frame()
        self._frame_at_reset, self._variables["frame_count"] = self.frame, 0
        self.timer.read_at = 0.0

    def _run_script(self) -> None:
        """Returns only to have it run again."""
        try:
            if self.files.problem:
                raise self.files.problem
            self.program.run()
        except BaseException as error:
            if self.restarting:
                return
            if self.paused or self.in_games_own_fork:
                raise
            ending = self._ending_of(error)
        else:
            if self.restarting:
                return
            ending = self.threads_ending() or self._ending_of(None)
        self.end(ending, "script")

    def threads_ending(self) -> Ending | None:
        met, self.from_thread = self.from_thread, None
        if not isinstance(met, BaseException):
            return met
        fault = self.faults.of_exception(met)
        fault["message"] = f"In a thread, {fault['message']}"
        fault["hint"] = fault["hint"] or "A player's game would go on, without that thread's work."
        return Ending("crash", fault)

    def _ending_of(self, error: BaseException | None) -> Ending:
        if error is not None and not isinstance(error, SystemExit):
            return Ending("crash", self.faults.of_exception(error))
        code = error.code or 0 if error else 0
        if error and not (code == 0 and self.loaded):
            fault = self.faults.of_exception(error)
            said = f"with code {code}" if isinstance(code, int) else f"saying: {code}"
            when = "" if self.loaded else " before pyxel.run()"
            fault["message"] = clean_text(f"The game exited{when} {said}", 600)
            return Ending("crash", fault, exit_code=code if isinstance(code, int) else 1)
        if self.loaded:
            reason = "The game called sys.exit(0)" if error else "The script reached its end"
            return Ending("quit", reason=reason, exit_code=0)
        message = "The script ended without calling pyxel.run(), flip() or show()."
        hint = "Give the file that starts the game, and check that it creates its App."
        return Ending("crash", self.faults.at(None, message, hint))

    def opened(self, fps: int) -> None:
        self.fps = fps
        self.clock.set_fps(fps)
        self.display.opened()
        self.timer.start_sampling(fps)
        self.randomness.seed_pyxel()
        if self._first_input and self.program.calls_flip():
            self._apply_first_input()

    def _apply_first_input(self) -> None:
        first, self._first_input = self._first_input, None
        if first:
            self.controls.apply(first)
            self._check_quit_key()

    def run(self, update: Any, draw: Any, caller: FrameType) -> NoReturn:
        self._require_playing()
        self.program.adopt(caller.f_globals)
        self.scope.enter_run((update, draw), caller)
        self.loaded, self.callbacks, self.flipped_at = True, (update, draw), None
        self.clock.set_fps(self.fps, catches_up=True)
        self._tell_loaded()
        if self._loading:
            self._loading = False
            self._first_input = self._resume()
        if self.frame == 0:
            self.text.drawn = []
            self.sight.recorder.loaded()
        self._apply_first_input()
        self.timer.read(perf_counter())
        self._watch_frame()
        while True:
            with contextlib.suppress(_Abandoned):
                if self._going_back is BACK_TO_RUN:
                    self._going_back = self.flipped_at = None
                    self._begin_frame()
                self._play_frames(update, draw)

    def _play_frames(self, update: Any, draw: Any) -> NoReturn:
        try:
            while True:
                update()
                self.call_draw(draw)
                self._turn()
        except BaseException as error:
            if self.paused or isinstance(error, Restart | _Abandoned) or self.in_games_own_fork:
                raise
            ending, exits = self._ending_of(error), isinstance(error, SystemExit)
        self.end(ending, "callback" if exits else "abrupt")

    def flip(self, caller: FrameType) -> None:
        self._require_playing()
        self.scope.enter_flip(caller)
        if not self.loaded:
            self.loaded, self._loading = True, False
            self._tell_loaded()
            self._apply_first_input()
        self.flipped_at = caller
        self._turn()
        self.flipped_at = None

    def _require_playing(self) -> None:
        if self._going_back:
            # The game caught the exception that was unwinding it.
            self._go_back(self._going_back)
        if self.paused:
            if not self.finishing:
                raise RuntimeError("only the game itself can play frames, reset or quit")
            # Its clean-up asked for a frame, or to quit.
            self.leave(None)

    def _turn(self) -> None:
        """End one frame, let the command look at it, and begin the next."""
        if self._going_back:
            self._go_back(self._going_back)
        if self.from_thread and (ending := self.threads_ending()):
            self.end(ending)
        for profile in self.profiles:
            profile.end(self.frame)
        if self.display.cursor_visible:
            self.display.draw_cursor(*self.controls.mouse_pos)
        if (now := perf_counter()) - self.timer.read_at > READ_EVERY:
            self._note_slow_frame(now)
        if self.frame >= self.sight.due:
            self.sight.end_frame(self.frame)
        self.frame = self.frame_page[0] = self.frame + 1
        self._begin_frame()

    def _begin_frame(self) -> None:
        change = self._resume()
        frame = self.frame
        if (now := perf_counter()) - self.timer.read_at > READ_EVERY:
            self.timer.read(now)
        self._shown_frame = frame
        if self.counts_frames:
            self._variables["frame_count"] = frame - self._frame_at_reset
        text = self.text
        text.drawn_before, text.drawn = text.drawn, []
        self.clock.begin_frame(frame)
        self.controls.begin_frame(frame, change)
        if change is not None:
            self._check_quit_key()
        if frame >= self.sight.due or self.profiles:
            self._watch_frame()

    def _watch_frame(self) -> None:
        self.sight.begin_frame(self.frame)
        for profile in self.profiles:
            profile.begin(self.frame, recorded=self.sight.recorder.entries is not None)

    def _note_slow_frame(self, now: float) -> None:
        slow = self.timer.overrun(now, self.fps, self.sight.overhead())
        self.display.count_colors()
        if slow:
            self.warn_at("slow_frame", f"Frame {self.frame} took {slow[0]}.", slow[1], once=True)

    def _check_quit_key(self) -> None:
        key = self.quit_key
        if self.controls.pressed_now(key) and key != pyxel.KEY_NONE:
            names = (n for n, code in vars(pyxel).items() if n.isupper() and code == key)
            name = next((name for name in names if "KEY_" in name or "BUTTON_" in name), key)
            self.end(Ending("quit", reason=f"The quit key, {name}, closed the game"))

    def _resume(self) -> Input | None:
        self.paused = True
        change = next(self._commands)
        self.paused = False
        if change is BACK_TO_RUN or change is BACK_TO_START:
            self._go_back(change)
        return change

    def _go_back(self, where: Input | None) -> NoReturn:
        self._going_back, self.ending, self.paused = where, None, False
        self.restarting = where is BACK_TO_START
        raise Restart if self.restarting else _Abandoned

    def end(self, ending: Ending, manner: Manner = "quit") -> NoReturn:
        """No more frames. Commands go on being served from here, with the game as it stands."""
        if threading.current_thread() is not threading.main_thread():
            self.from_thread = self.from_thread or ending
            raise SystemExit
        if self.in_games_own_fork:
            sys.stdout.flush()
            os._exit(0)
        self._require_playing()
        self.ending, self.paused, self.manner = ending, True, manner
        self.send("ended", **ending._asdict())
        while True:
            change = self._commands.throw(GameOver())
            if change is BACK_TO_RUN or change is BACK_TO_START:
                self._go_back(change)
