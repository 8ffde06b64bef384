"""Game time: every clock that Python offers moves by 1/fps a frame.

What the game sleeps is part of its frame, since Pyxel waits only for the rest of one.
"""

import ctypes
import datetime
import gc
import math
import threading
import time
from collections.abc import Callable
from functools import partial
from types import SimpleNamespace
from typing import Any

from .import_hooks import after_import

# A game that reads the clock this often in one frame is waiting for it to move.
_READS_OF_A_BUSY_WAIT = 20_000
_BUSY_WAIT_STEP = 1e-4
# How long a frame waits for a thread that it has woken.
_THREAD_TURN_SECONDS = 0.25
_LEAST_DOZE_SECONDS = 0.05
# After a longer frame than this, `pyxel.run` does not catch up.
_MOST_DELAY_SECONDS = 0.1
_UPTIME = 1000.0
# Their timeouts are for other threads and processes, which work in real time.
_WAITING_ON_OTHERS = (
    *("subprocess", "queue", "concurrent.futures._base"),
    *("multiprocessing.connection", "multiprocessing.queues", "multiprocessing.synchronize"),
)
_CALENDAR_FUNCTIONS = ("localtime", "gmtime", "ctime")

# For modules that are imported once `time` has become the game's.
real_seconds = time.perf_counter
cpu_seconds = time.thread_time


class GameClock:
    def __init__(self, is_paused: Callable[[], bool]) -> None:
        self._is_paused = is_paused
        self.start_date = 0.0
        self._frame = self._first_frame = self._reads = 0
        self._fps = 30
        # How far the frames have slipped, and how far past this one's due time it is.
        self._slip = self._late = 0.0
        self._catches_up = False
        self._frames_behind = 0
        self._main_thread = threading.get_ident()
        self._sleepers: dict[threading.Thread, tuple[float, threading.Event]] = {}
        self._fell_asleep = threading.Event()

    @property
    def elapsed(self) -> float:
        return (self._frame - self._first_frame) / self._fps + self._slip + self._late

    @property
    def was_read(self) -> bool:
        """By the game, in this frame."""
        return self._reads > 0

    @property
    def lateness(self) -> tuple[float, int]:
        """What sleeping and waiting have added to this frame."""
        return self._late, self._reads

    @lateness.setter
    def lateness(self, earlier: tuple[float, int]) -> None:
        self._late, self._reads = earlier

    def set_fps(self, fps: int, *, catches_up: bool = False) -> None:
        """Frames are due from now on. `catches_up` under `pyxel.run`, and not with `flip`."""
        self._slip, self._first_frame, self._fps = self.elapsed, self._frame, fps
        self._late, self._frames_behind, self._catches_up = 0.0, 0, catches_up

    def _end_late_frame(self) -> None:
        period = 1 / self._fps
        if self._frames_behind:
            self._late, self._frames_behind = self._late - period, self._frames_behind - 1
            return
        missed = max(0, math.ceil(self._late / period - 1e-6) - 1)
        if not missed:
            self._late = 0.0
        elif not self._catches_up:
            # A late `flip` returns at once.
            self._slip += (missed - 1) * period
            self._late -= missed * period
        elif (missed + 1) * period <= _MOST_DELAY_SECONDS + 1e-6:
            self._late, self._frames_behind = missed * period, missed
        else:
            self._slip, self._late = self._slip + missed * period, 0.0

    def begin_frame(self, frame: int) -> None:
        if self._late:
            self._end_late_frame()
        self._frame, self._reads = frame, 0
        if self._sleepers:
            self._wake_threads()

    def read(self, origin: float = 0.0) -> float:
        """`elapsed` as the game asks for it, which moves on for a game that waits for it."""
        if threading.get_ident() == self._main_thread:
            self._reads += 1
            if self._reads > _READS_OF_A_BUSY_WAIT:
                self._late += _BUSY_WAIT_STEP
        return origin + self.elapsed

    def sleep(self, seconds: float, /) -> None:
        if math.isnan(seconds) or seconds < 0:
            raise ValueError("sleep length must be non-negative")
        if threading.get_ident() == self._main_thread:
            self._late += seconds
            self._wake_threads()
            return
        self._doze(self._set_alarm(threading.current_thread(), seconds), seconds)

    def _set_alarm(self, thread: threading.Thread, seconds: float) -> threading.Event:
        alarm = threading.Event()
        self._sleepers[thread] = (self.elapsed + seconds, alarm)
        self._fell_asleep.set()
        return alarm

    def _doze(self, alarm: threading.Event, seconds: float) -> None:
        """Real time ends it too if one frame lasts that long: the game may be joining this."""
        frame = self._frame
        while not alarm.wait(seconds) and (self._is_paused() or self._frame != frame):
            frame, seconds = self._frame, max(seconds, _LEAST_DOZE_SECONDS)
        self._sleepers.pop(threading.current_thread(), None)

    def _wake_threads(self) -> None:
        for thread, (due, alarm) in list(self._sleepers.items()):
            if due <= self.elapsed + 1e-9:
                alarm.set()
                self._wait_for(thread, alarm)

    def _wait_for(self, thread: threading.Thread, alarm: threading.Event | None) -> None:
        """Until the thread sleeps again or ends, so that its work lands on the same frame."""
        for _ in range(int(_THREAD_TURN_SECONDS / 0.001)):
            self._fell_asleep.clear()
            if not thread.is_alive() or self._sleepers.get(thread, (0, alarm))[1] is not alarm:
                return
            self._fell_asleep.wait(0.001)

    def install(self) -> None:
        real_time = SimpleNamespace(**vars(time))

        def now() -> float:
            return self.read(self.start_date)

        uptime = partial(self.read, _UPTIME)
        clocks: dict[str, Callable[[], float]] = {
            "time": now,
            "monotonic": uptime,
            "perf_counter": uptime,
        }
        clocks["process_time"] = clocks["thread_time"] = self.read
        for name, read in clocks.items():
            setattr(time, name, read)
            setattr(time, f"{name}_ns", partial(_nanoseconds, read))
        for name in _CALENDAR_FUNCTIONS:
            setattr(time, name, partial(_of_now, getattr(time, name), now))
        strftime, asctime = time.strftime, time.asctime
        vars(time).update(
            sleep=self.sleep,
            strftime=lambda form, when=None, /: strftime(form, when or time.localtime()),
            asctime=lambda when=None, /: asctime(when or time.localtime()),
        )
        if hasattr(time, "clock_gettime"):
            vars(time)["clock_gettime"] = lambda kind: uptime() if kind else now()
            vars(time)["clock_gettime_ns"] = lambda kind: _nanoseconds(uptime if kind else now)
        _replace_dates(now)
        self._replace_timers()
        for module in _WAITING_ON_OTHERS:
            after_import(module, partial(_keep_real_time, real_time))
        after_import("asyncio.base_events", self._skip_event_loop_waits)

    def _replace_timers(self) -> None:
        """A `threading.Timer` sleeps from the moment it is started, unless it is cancelled."""
        kind: Any = threading.Timer
        start_thread, run_timer, cancel_timer = kind.start, kind.run, kind.cancel

        def start(timer: Any) -> None:
            if type(timer).run is run:
                timer._alarm = self._set_alarm(timer, timer.interval)
                if timer.finished.is_set():
                    timer._alarm.set()
            start_thread(timer)

        def run(timer: Any) -> None:
            if not hasattr(timer, "_alarm"):
                run_timer(timer)
                return
            self._doze(timer._alarm, timer.interval)
            if not timer.finished.is_set():
                timer.function(*timer.args, **timer.kwargs)
            timer.finished.set()

        def cancel(timer: Any) -> None:
            cancel_timer(timer)
            if hasattr(timer, "_alarm"):
                timer._alarm.set()

        kind.start, kind.run, kind.cancel = start, run, cancel

    def _skip_event_loop_waits(self, module: Any) -> None:
        """An idle event loop would wait in real time for a clock that stands still."""
        run_once = module.BaseEventLoop._run_once

        def without_waiting(loop: Any) -> None:
            if loop._scheduled and not loop._ready:
                self.sleep(max(0.0, loop._scheduled[0].when() - loop.time()))
            run_once(loop)

        module.BaseEventLoop._run_once = without_waiting


def _keep_real_time(real_time: Any, module: Any) -> None:
    for name, value in list(vars(module).items()):
        if value is time or value is time.monotonic:
            setattr(module, name, real_time if value is time else real_time.monotonic)


def _nanoseconds(read: Callable[[], float]) -> int:
    return round(read() * 1e6) * 1000


def _of_now(convert: Any, now: Callable[[], float], seconds: float | None = None, /) -> Any:
    return convert(now() if seconds is None else seconds)


def _replace_dates(now: Callable[[], float]) -> None:
    """In the classes themselves: a subclass would break `isinstance`, `repr` and pickles."""

    def utcnow(cls: Any) -> Any:
        return cls.fromtimestamp(now(), datetime.UTC).replace(tzinfo=None)

    def today(cls: Any, tz: Any = None) -> Any:
        return cls.fromtimestamp(now()) if tz is None else cls.fromtimestamp(now(), tz)

    methods: list[tuple[type, str, Callable[..., Any]]] = [
        (datetime.date, "today", today),
        (datetime.datetime, "now", today),
        (datetime.datetime, "utcnow", utcnow),
    ]
    for kind, name, method in methods:
        gc.get_referents(vars(kind))[0][name] = classmethod(method)
        ctypes.pythonapi.PyType_Modified(ctypes.py_object(kind))
