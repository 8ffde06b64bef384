"""What `cast` does once its flags are read. Import this inside the command: it is not light."""

import asyncio
import contextlib
import shutil
import sys
import time
from collections.abc import AsyncIterator
from dataclasses import dataclass
from pathlib import Path

from pixelwright.cli.game.keyboard import keyboard
from pixelwright.cli.game.keys import Keys
from pixelwright.cli.output import say
from pixelwright.cli.terminal import to_ansi
from pixelwright.game.contract.requests import InputEvent, LaunchOptions
from pixelwright.game.play.validation import check_expressions
from pixelwright.game.process.launch import make_launch
from pixelwright.panel.device import FrameStream
from pixelwright.pixels.clip import Pixels
from pixelwright.render.game.camera import Camera
from pixelwright.render.game.recording import as_tool_errors
from pixelwright.render.game.request import Fit
from pixelwright.screens.cast import Cast
from pixelwright.tools.declaration import Call
from pixelwright.tools.toolbox import Toolbox

_HOW_TO_END = "Esc or Ctrl+C ends it."
_TERMINAL_PICTURES_A_SECOND = 20


@dataclass(frozen=True)
class Casting:
    script: str
    options: LaunchOptions
    seed: int | None
    frames: int | None
    panel: str | None
    fit: Fit
    follow: tuple[str | None, str | None]


async def run_cast(casting: Casting, toolbox: Toolbox) -> None:
    call = Call(toolbox.services)
    games = call.services.games
    size = await call.services.panels.size(casting.panel)
    camera = Camera(casting.fit, size, casting.follow)
    async with contextlib.AsyncExitStack() as stack:
        with as_tool_errors():
            check_expressions("--follow-x or --follow-y", camera.expressions)
            launch = make_launch(
                casting.script, casting.options, call.settings, seed=casting.seed, keep_files=True
            )
            session = await stack.enter_async_context(games.open(launch))
        display, stop = await stack.enter_async_context(_display(casting, call))
        read, keys = stack.enter_context(keyboard()), Keys()

        def read_input() -> InputEvent | None:
            event = keys.event(read(), time.monotonic())
            if keys.interrupted:
                stop.set()
            return event

        playing = Cast(session, camera, display, read_input, lambda text: say(text, sys.stderr))
        try:
            await playing.run(stop, casting.frames)
        finally:
            say(f"Played {playing.tally.played} frames, and showed {playing.tally.shown}.")
            await session.finish()


@contextlib.asynccontextmanager
async def _display(
    casting: Casting, call: Call
) -> AsyncIterator[tuple[FrameStream, asyncio.Event]]:
    """Where the pictures go, and the event that ends the game."""
    panels, name = call.services.panels, Path(casting.script).name
    if panels.find(casting.panel) is None and sys.stdout.isatty():
        say(f"No panel is configured (PIXOO_IP), so {name} shows here. {_HOW_TO_END}")
        yield _Terminal(), asyncio.Event()
        return
    panel = panels.get(casting.panel)
    scheduler = call.services.schedulers.of(panel)
    await panel.record.open()
    if scheduler.notifications.have_the_panel():
        say("Waiting for a notification to end; `pixelwright panel playlist dismiss` ends it.")
    async with scheduler.lend(f"the game {name}") as loan:
        where = f"the emulated panel at {panel.viewer_url}" if panel.viewer_url else "the panel"
        say(f"Casting {name} to {where} from this keyboard. {_HOW_TO_END}")
        yield loan, loan.held.dismissed


class _Terminal:
    def __init__(self) -> None:
        self._lines = 0

    async def ready(self) -> None:
        await asyncio.sleep(1 / _TERMINAL_PICTURES_A_SECOND)

    async def show(self, frame: Pixels) -> bool:
        # Each line holds two rows; in a short window, rows are skipped.
        step = -(-len(frame) // max(2 * (shutil.get_terminal_size().lines - 2), 8))
        picture = to_ansi(frame[::step, ::step])
        sys.stdout.flush()
        sys.stdout.buffer.write((f"\x1b[{self._lines}A" * bool(self._lines) + picture).encode())
        sys.stdout.buffer.flush()
        self._lines = picture.count("\n")
        return True
