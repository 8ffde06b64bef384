"""A game in real time, with its newest picture sent whenever the display can take one."""

import asyncio
import contextlib
from collections.abc import Callable
from dataclasses import dataclass

from pixelwright.errors import DeviceError, InvalidArguments
from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.process.outcome import PlayOutcome, Screen
from pixelwright.game.process.plan import Capture, Plan
from pixelwright.game.process.session import GameSession
from pixelwright.panel.device import FrameStream
from pixelwright.render.game.camera import Camera
from pixelwright.render.game.recording import check_followed, check_outcome

# After a longer stall the game goes on from where it was, and does not race to catch up.
_MOST_SECONDS_BEHIND = 0.25
_SECONDS_TO_LOAD = 60
_SECONDS_TO_RETRY = 1
# A title screen may have no player yet, so this earns a warning and no more.
_SECONDS_TO_FIND_THE_PLAYER = 3


@dataclass
class Tally:
    played: int = 0
    shown: int = 0


class Cast:
    def __init__(
        self,
        session: GameSession,
        camera: Camera,
        display: FrameStream,
        read_input: Callable[[], InputEvent | None],
        warn: Callable[[str], None],
    ) -> None:
        self.tally = Tally()
        self._session = session
        self._camera = camera
        self._display = display
        self._read_input = read_input
        self._warn = warn
        # Only the newest is kept: a queue here would be lag.
        self._newest: Screen | None = None
        self._drawn = asyncio.Event()

    async def run(self, stop: asyncio.Event, frames: int | None = None) -> None:
        """Until the game ends, `stop` is set, or it has played `frames`."""
        sending = asyncio.create_task(self._send())
        sending.add_done_callback(lambda _: stop.set())
        try:
            await self._play(stop, frames)
        finally:
            sending.cancel()
            with contextlib.suppress(asyncio.CancelledError):
                await sending

    async def _play(self, stop: asyncio.Event, frames: int | None) -> None:
        session, clock = self._session, asyncio.get_running_loop().time
        check_outcome(await session.advance(Plan(0, timeout=_SECONDS_TO_LOAD)))
        captures = [Capture("screen", end=True)]
        if self._camera.expressions:
            captures.append(Capture("state", end=True, attrs=self._camera.expressions))
        due = clock()
        while not (stop.is_set() or session.ending or session.frame == frames):
            event = self._read_input()
            outcome = await session.advance(Plan(1, [event] if event else [], captures=captures))
            check_outcome(outcome)
            self._take(outcome)
            due = max(due + 1 / session.fps, clock() - _MOST_SECONDS_BEHIND)
            await asyncio.sleep(due - clock())

    def _take(self, outcome: PlayOutcome) -> None:
        self.tally.played = outcome.frame
        if self._camera.expressions:
            for values in outcome.values(1):
                self._camera.aim(values)
        if outcome.frame == _SECONDS_TO_FIND_THE_PLAYER * outcome.fps:
            try:
                check_followed(self._camera, outcome)
            except InvalidArguments as error:
                self._warn(error.message)
        for self._newest in outcome.screens(0):
            self._drawn.set()

    async def _send(self) -> None:
        failing = False
        while await self._drawn.wait():
            await self._display.ready()
            self._drawn.clear()
            assert self._newest is not None
            try:
                self.tally.shown += await self._display.show(self._camera.shoot(self._newest.rgb()))
                failing = False
            except DeviceError as error:
                if not failing:
                    self._warn(f"{error} Trying again.")
                failing = True
                await asyncio.sleep(_SECONDS_TO_RETRY)
