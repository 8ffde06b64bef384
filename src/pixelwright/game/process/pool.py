"""Workers, started ahead of need and limited in number."""

import asyncio
import contextlib
import os
import sys
from collections.abc import AsyncIterator
from contextvars import ContextVar

from pixelwright.files import Scratch
from pixelwright.game.process.launch import Launch
from pixelwright.game.process.session import GameSession
from pixelwright.game.process.workers import (
    ForkedWorker,
    SpawnedWorker,
    Worker,
    Zygote,
    game_environment,
)
from pixelwright.settings import Settings

WARM_INTERPRETERS = 4


class Games:
    """Starts games."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.scratch = Scratch()
        self.can_fork = settings.game_fork and sys.platform == "linux"
        self._environment = game_environment(os.environ)
        self._slots = asyncio.Semaphore(settings.game_workers or max(4, os.cpu_count() or 1))
        self._has_slot = ContextVar("has_slot", default=False)
        self._zygotes: dict[str, Zygote] = {}
        self._spares: dict[str, asyncio.Task[Worker]] = {}
        self._workers: set[Worker] = set()
        self._closing: set[asyncio.Task[None]] = set()

    @contextlib.asynccontextmanager
    async def slot(self) -> AsyncIterator[None]:
        """A turn at the processor. A call that has one does not wait again for more games."""
        if self._has_slot.get():
            yield
            return
        async with self._slots:
            self._has_slot.set(True)
            try:
                yield
            finally:
                self._has_slot.set(False)

    @contextlib.asynccontextmanager
    async def open(self, launch: Launch) -> AsyncIterator[GameSession]:
        """A game whose script has not begun. It ends, with its children, when the block does."""
        async with self.slot():
            session = await self.start(launch)
            try:
                yield session
            finally:
                await session.close()

    async def start(self, launch: Launch) -> GameSession:
        """As `open`, for a game that outlives the call. The caller closes it."""
        python = str(launch.python or sys.executable)
        worker = await self._take(python)
        session = GameSession(
            worker, worker.link, launch, self.settings.game_memory_mb, self._release
        )
        try:
            await session.begin()
        except BaseException:
            await session.close()
            raise
        if python not in self._spares:
            self._spares[python] = asyncio.create_task(self._make(python))
            await self._retire_interpreters()
        return session

    async def _take(self, python: str) -> Worker:
        if spare := self._spares.pop(python, None):
            # What stopped it may have been mended since, so a failed spare is only tried again.
            with contextlib.suppress(Exception):
                worker = await spare
                if not worker.link.exited:
                    return worker
                await self._release(worker)
        return await self._make(python)

    async def _make(self, python: str) -> Worker:
        worker = ForkedWorker() if self.can_fork else SpawnedWorker()
        self._workers.add(worker)
        try:
            if isinstance(worker, ForkedWorker):
                await worker.start(self._zygote(python))
            else:
                await worker.start(python, self._environment)
        except BaseException:
            await self._release(worker)
            raise
        return worker

    def _zygote(self, python: str) -> Zygote:
        zygote = self._zygotes.get(python)
        if zygote is None or not zygote.alive:
            if zygote:
                self._zygotes.pop(python).close()
            zygote = self._zygotes[python] = Zygote(python, self._environment)
        return zygote

    async def _release(self, worker: Worker) -> None:
        """It goes on to the end even if the caller is cancelled."""
        if worker in self._workers:
            self._workers.remove(worker)
            closing = asyncio.create_task(worker.close())
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)
            await asyncio.shield(closing)

    async def _retire_interpreters(self) -> None:
        while len(self._spares) > WARM_INTERPRETERS:
            python = next(iter(self._spares))
            with contextlib.suppress(Exception):
                await self._release(await self._spares.pop(python))
            if python in self._zygotes:
                self._zygotes.pop(python).close()

    async def aclose(self) -> None:
        spares, self._spares = list(self._spares.values()), {}
        for spare in spares:
            spare.cancel()
        await asyncio.gather(*spares, return_exceptions=True)
        await asyncio.gather(*map(self._release, list(self._workers)), *self._closing)
        while self._zygotes:
            self._zygotes.popitem()[1].close()
