"""The stage of each panel."""

import asyncio
import contextlib
import os
import tempfile
from pathlib import Path

from pixelwright.clock import Clock
from pixelwright.panel.pixoo.device import Panel
from pixelwright.screens.schedule.board import Board
from pixelwright.screens.schedule.scheduler import Scheduler


class Schedulers:
    def __init__(self, clock: Clock) -> None:
        self._clock = clock
        self._stages: dict[Panel, Scheduler] = {}
        self._private_folders = contextlib.ExitStack()

    def of(self, panel: Panel) -> Scheduler:
        if panel not in self._stages:
            self._stages[panel] = Scheduler(panel, self._board(panel), self._clock)
        return self._stages[panel]

    async def wait_until_idle(self) -> None:
        await asyncio.gather(*(stage.finish() for stage in self._stages.values()))

    async def aclose(self) -> None:
        stages, self._stages = self._stages.values(), {}
        with self._private_folders:
            await asyncio.gather(*(stage.aclose() for stage in stages))

    def _board(self, panel: Panel) -> Board:
        from platformdirs import user_state_path

        if not panel.address.virtual:
            # With a read-only home, a process still works alone.
            with contextlib.suppress(OSError):
                shared = user_state_path("pixelwright", appauthor=False) / "boards" / panel.key
                board = Board(shared)
                if os.access(shared, os.W_OK):
                    return board
        folder = tempfile.TemporaryDirectory(prefix="pixelwright-", ignore_cleanup_errors=True)
        return Board(Path(self._private_folders.enter_context(folder)))
