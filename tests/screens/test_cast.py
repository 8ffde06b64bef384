import asyncio
import os
import select
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pixelwright.cli.game.keyboard import read_console
from pixelwright.cli.game.keys import Keys
from pixelwright.game.play.validation import input_names
from pixelwright.game.process.launch import Launch
from pixelwright.game.process.pool import Games
from pixelwright.pixels.size import Size
from pixelwright.render.game.camera import Camera
from pixelwright.screens.cast import Cast
from tests.emulated import emulator
from tests.screens.schedule.manual_clock import color_of
from tests.support import COMMAND, environment, settings_for, wait_until

RIGHT, LEFT, EXACT = "\x1b[C", "\x1b[D", "\x1b[?11u"
# Row 0 counts presses of space, row 1 is lit once right was held, and row 2 counts frames.
GAME = """
import pyxel
pyxel.init(64, 64)
jumps = moved = 0
def update():
    global jumps, moved
    jumps += pyxel.btnp(pyxel.KEY_SPACE)
    moved |= pyxel.btn(pyxel.KEY_RIGHT)
    assert not pyxel.btn(pyxel.KEY_X), "x marks the bug"
def draw():
    pyxel.cls(0)
    pyxel.rect(0, 0, jumps, 1, 7)
    pyxel.rect(0, 1, moved, 1, 7)
    for n in range(pyxel.frame_count):
        pyxel.pset(n % 64, 2 + n // 64, 7)
pyxel.run(update, draw)
"""
on_a_pty = pytest.mark.skipif(sys.platform == "win32", reason="Windows has no pty")


def read_picture(frame):
    lit = frame.any(axis=2)
    return int(lit[0].sum()), int(lit[1].sum()), int(lit[2:].sum())


def seen(device):
    return read_picture(device.clip.frames[0]) if device.clip else (0, 0, 0)


class Terminal:
    def __init__(self, master, slave, process):
        self.master, self.slave, self.process = master, slave, process
        self._shown = b""

    def type(self, keys):
        os.write(self.master, keys.encode())

    def wait_for(self, words):
        def has_them():
            while select.select([self.master], [], [], 0)[0]:
                self._shown += os.read(self.master, 65536)
            return words.encode() in self._shown

        wait_until(has_them, 60)

    @property
    def echoes(self):
        import termios

        return bool(termios.tcgetattr(self.slave)[3] & termios.ECHO)


@contextmanager
def cast(env, *flags):
    Path("game.py").write_text(GAME)
    master, slave = os.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), slave)
    command = [*COMMAND, "game", "cast", "game.py", *flags]
    with subprocess.Popen(command, env=environment(env), **streams) as process:
        try:
            yield Terminal(master, slave, process)
        finally:
            process.kill()
            os.close(master)
            os.close(slave)


@on_a_pty
def test_it_is_played_from_a_terminal_on_a_panel_as_slow_as_a_real_one():
    with emulator(latency=True) as panel, cast(panel.env) as terminal:
        panel.wait(lambda device: seen(device)[2], 60)
        assert not terminal.echoes
        terminal.type(RIGHT + " ")
        panel.wait(lambda device: seen(device)[:2] == (1, 1))
        terminal.type(" ")
        panel.wait(lambda device: seen(device)[0] == 2)
        panel.wait(lambda device: device.pictures < seen(device)[2])
        terminal.type("\x1b")
        assert terminal.process.wait(60) == 0
        terminal.wait_for("Played")
        assert terminal.echoes
        assert (color_of(panel.device), panel.device.channel) == (None, 0)


@on_a_pty
def test_a_crash_is_told_and_the_terminal_is_given_back():
    with cast({}) as terminal:
        terminal.wait_for("No panel is configured")
        terminal.wait_for("▀")
        terminal.type("x")
        terminal.wait_for("game.py:9: AssertionError: x marks the bug")
        assert terminal.process.wait(60) == 1
        assert terminal.echoes


async def test_a_stalled_display_gets_the_newest_frame_and_does_not_hold_up_the_game():
    Path("game.py").write_text(GAME)
    shown, stop = [], asyncio.Event()

    class Display:
        async def ready(self):
            wanted = playing.tally.played + 10
            await asyncio.to_thread(wait_until, lambda: stop.is_set() or played() >= wanted)

        async def show(self, frame):
            shown.append((read_picture(frame)[2] + 1, played()))
            if len(shown) == 2:
                stop.set()
            return True

    def played():
        return playing.tally.played

    games, started = Games(settings_for()), time.monotonic()
    try:
        async with games.open(Launch(Path("game.py").absolute())) as session:
            camera = Camera("contain", Size.square(64), (None, None))
            playing = Cast(session, camera, Display(), lambda: None, pytest.fail)
            await playing.run(stop)
    finally:
        await games.aclose()
    assert [frame for frame, _ in shown] == [newest for _, newest in shown]
    assert shown[1][0] - shown[0][0] >= 10
    # Never ahead of real time.
    assert played() <= (time.monotonic() - started) * 30 + 1


def play(script, frames):
    """The buttons down in each frame, at 30 a second, when `script` says what comes in which."""
    keys, down, timeline = Keys(), [], []
    for frame in range(frames):
        if event := keys.event(script.get(frame, ""), frame / 30):
            down = [name.removeprefix("KEY_") for name in event.buttons]
        timeline.append("+".join(down))
    return timeline


def test_a_repeating_key_is_held_and_then_let_go():
    timeline = play({0: RIGHT, **dict.fromkeys(range(15, 30), RIGHT)}, 40)
    assert set(timeline[:12]) == set(timeline[15:32]) == {"RIGHT"}
    assert set(timeline[34:]) == {""}


def test_a_jump_keeps_the_run_up_and_turning_round_is_at_once():
    timeline = play({**dict.fromkeys(range(5), RIGHT), 5: " ", 14: LEFT}, 15)
    assert (timeline[5], timeline[13], timeline[14]) == ("RIGHT+SPACE", "RIGHT", "LEFT")


def test_a_second_press_is_a_new_one():
    assert play({0: RIGHT, 6: RIGHT}, 8)[5:] == ["RIGHT", "", "RIGHT"]


def test_a_terminal_that_reports_releases_is_followed_exactly():
    script = {0: EXACT + RIGHT, 1: "\x1b[122u", 2: "\x1b[122;1:3u", 3: "\x1b[1;1:2C"}
    timeline = play(script | {50: "\x1b[1;1:3C\x1b[32u\x1b[32;1:3u"}, 52)
    assert timeline[:3] == ["RIGHT", "RIGHT+Z", "RIGHT"]
    assert timeline[49:] == ["RIGHT", "SPACE", ""]
    keys = Keys()
    keys.event(EXACT + "\x1b[99;5u", 0)
    assert keys.interrupted


def test_a_split_arrow_is_not_escape():
    assert play({0: "\x1b", 1: "[C"}, 2) == ["", "RIGHT"]
    assert play({0: "\x1b"}, 2) == ["", "ESCAPE"]


@given(
    st.lists(st.text("\x1b[O?;:0123456789u~ACPSazé \r\t\x7f,`\\\ue061", max_size=12), max_size=5)
)
def test_whatever_a_terminal_sends_gives_only_pyxels_buttons(chunks):
    keys = Keys()
    for number, chunk in enumerate(chunks):
        event = keys.event(chunk, number / 30)
        assert event is None or set(event.buttons) <= input_names()[0]


def test_the_windows_console_reads_like_a_terminal():
    waiting = list("z\xe0M\r")

    class Console:
        kbhit = staticmethod(lambda: bool(waiting))
        getwch = staticmethod(lambda: waiting.pop(0))

    assert read_console(Console) == f"z{RIGHT}\r"
