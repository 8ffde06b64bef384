"""Moving along a take at the game's own pace, as a tape deck does.

Callers only say what they want: a take, a frame, a motion. One task makes the game catch up.
"""

import asyncio
import contextlib
import logging
import os
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from time import monotonic
from typing import Literal

from cachetools import LRUCache

from pixelwright.errors import PixelwrightError
from pixelwright.game.contract.results import Fault, GameFailure, invalid
from pixelwright.game.process.outcome import PlayOutcome
from pixelwright.game.process.plan import Capture
from pixelwright.game.process.pool import Games
from pixelwright.game.watch.controller import Controller
from pixelwright.game.watch.edits import Edits
from pixelwright.game.watch.film import Shot
from pixelwright.game.watch.take import Take
from pixelwright.game.watch.timeline import Timeline

logger = logging.getLogger("pixelwright.studio")

Motion = Literal["paused", "watching", "playing"]

MOST_PRINTS = 100
_MOST_PRINTED_CHARACTERS = 12_000
_SOUND_BYTES = 32 * 2**20
_LOOK_FOR_EDITS_SECONDS = 0.2
# A game that is further behind than this carries on from the present, and does not race.
_MOST_LATE_SECONDS = 0.1
_LEAST_SPARE_SECONDS = 0.01


@dataclass(frozen=True)
class LatestEdit:
    """With a `fault` the new code did not start, and the old is still shown."""

    files: list[str]
    fault: Fault | None
    number: int


class Transport:
    """`on_shot` is called when `shot` is new, and `on_change` when anything else may be."""

    def __init__(
        self, games: Games, take: Take, on_shot: Callable[[], None], on_change: Callable[[], None]
    ) -> None:
        self.take, self.speed, self.sound = take, 1.0, False
        self.motion: Motion = "paused"
        self.expressions: tuple[str, ...] = ()
        self.controller = Controller()
        self.shot: Shot | None = None
        self.reloaded: LatestEdit | None = None
        # Why the frame that is wanted cannot be had.
        self.failure: Fault | None = None
        self.prints: deque[tuple[int, str]] = deque(maxlen=MOST_PRINTS)
        self.sounds: LRUCache[str, bytes] = LRUCache(_SOUND_BYTES, getsizeof=len)
        self.timeline = Timeline(games, take, self.sounds.__setitem__)
        self._games, self._on_shot, self._on_change = games, on_shot, on_change
        # It outlasts an edit that ends the game sooner, so that mending that one leads back here.
        self._wanted = 0
        self._reached: object = None
        self._due = self._look_due = 0.0
        self._edits = Edits()
        self._turns, self._wake = asyncio.Lock(), asyncio.Event()
        self._driving: asyncio.Task[None] | None = None

    @property
    def frames(self) -> int:
        """How many frames there are to move among."""
        return self.timeline.frames if self.timeline.take is self.take else self.take.frames

    @property
    def frame(self) -> int:
        return min(self._wanted, self.frames - 1)

    @property
    def arrived(self) -> bool:
        """Whether the game itself stands at `frame`. Its picture may be shown sooner."""
        return self._reached == self._goal

    @property
    def ended(self) -> bool:
        """Whether the game is over on this frame."""
        last = self.timeline.last
        return self.timeline.take is self.take and last is not None and last.frame <= self._wanted

    @property
    def _goal(self) -> object:
        return self.timeline, self.take, self.frame, self.expressions

    def go(self, frame: int, motion: Motion = "paused", take: Take | None = None) -> None:
        """Show that frame, and move on from it in that way."""
        self.take, self.motion = take or self.take, motion
        self._wanted = max(0, min(frame, self.take.frames - 1))
        self._due, self.controller, self.failure = 0.0, Controller(), None
        known = self.timeline.take is self.take and self.timeline.film.shots.get(self.frame)
        if known and known is not self.shot:
            self._show(known)
        self.changed()

    def pause(self) -> None:
        self.motion = "paused"
        self.changed()

    def changed(self) -> None:
        """Call it after setting an attribute."""
        self._wake.set()
        self._on_change()

    async def observe(self, capture: Capture) -> tuple[int, PlayOutcome]:
        """Take a capture of the present frame. Gives that frame too."""
        async with self._turns:
            await self.timeline.follow(self.take, self.expressions)
            frame = self.frame
            if self.ended and not capture.end:
                raise invalid("The game ended on this frame.", hint="Go one frame back.")
            return frame, await self.timeline.observe(frame, capture)

    def start(self) -> None:
        """Someone is looking."""
        self._driving = self._driving or asyncio.create_task(self._drive())

    async def stop(self) -> None:
        """End the game's processes. After `start` it is found again by replay."""
        driving, self._driving, self.motion = self._driving, None, "paused"
        if driving:
            driving.cancel()
            await asyncio.wait([driving])
        async with self._turns:
            old = self.timeline
            self.timeline = Timeline(self._games, self.take, self.sounds.__setitem__)
            self._edits, self.reloaded = Edits(), None
            await old.aclose()

    async def _drive(self) -> None:
        while True:
            self._wake.clear()
            try:
                async with self._turns:
                    idle = await self._turn()
            except Exception as error:
                self.failure, idle = _as_fault(error), _LOOK_FOR_EDITS_SECONDS
                self.pause()
            if idle:
                with contextlib.suppress(TimeoutError):
                    async with asyncio.timeout(idle):
                        await self._wake.wait()

    async def _turn(self) -> float:
        """The next small piece of work. Gives the seconds until there is more."""
        if monotonic() >= self._look_due:
            await self._look_for_edits()
        if self.failure:
            return _LOOK_FOR_EDITS_SECONDS
        timeline = self.timeline
        await timeline.follow(self.take, self.expressions)
        if not self.arrived:
            await self._approach()
            return 0
        spare = _LOOK_FOR_EDITS_SECONDS if self.motion == "paused" else self._due - monotonic()
        if spare <= 0:
            self._step()
            return 0
        # A survey may have to start a process, which a player would feel.
        free = self.motion != "playing" and not (self.reloaded and self.reloaded.fault)
        if free and spare > _LEAST_SPARE_SECONDS and not timeline.surveyed:
            await timeline.survey(min(spare / 2, 0.03))
            self._on_change()
            return 0
        return 0 if free and self.motion == "paused" and await timeline.place_spares() else spare

    async def _approach(self) -> None:
        timeline, take, frame, expressions = self.timeline, self.take, self.frame, self.expressions
        if timeline.take is not take or timeline.expressions is not expressions:
            return
        moving = self.motion != "paused"
        shot = await timeline.approach(frame, sound=moving and self.sound)
        log = timeline.take_log()
        if shot and log and (moving or shot.ending or not frame):
            self._note_print(shot.frame, log)
        if shot and (self.take, self.frame) == (take, shot.frame):
            self._reached = (timeline, take, shot.frame, expressions)
            self._show(shot)
            if shot.ending:
                self.motion = "paused"
        self._on_change()

    def _note_print(self, frame: int, text: str) -> None:
        """What was printed on later frames belongs to a future that was left."""
        while self.prints and self.prints[-1][0] >= frame:
            self.prints.pop()
        self.prints.append((frame, text))
        while sum(len(each) for _, each in self.prints) > _MOST_PRINTED_CHARACTERS:
            self.prints.popleft()

    def _step(self) -> None:
        now = monotonic()
        self._due = (self._due if now - self._due < _MOST_LATE_SECONDS else now) + 1 / (
            self.timeline.fps * self.speed
        )
        if self.ended or (self.motion == "watching" and self.frame + 1 >= self.frames):
            self.pause()
            return
        if self.motion == "playing":
            self.take.add_frame(self.controller.next_event(self.timeline.reads))
        self._wanted += 1

    def _show(self, shot: Shot) -> None:
        self.shot = shot
        self._on_shot()

    async def _look_for_edits(self) -> None:
        self._look_due = monotonic() + _LOOK_FOR_EDITS_SECONDS
        with contextlib.suppress(GameFailure):
            self._edits.include(await self.timeline.files(), self.timeline.began_ns)
        if changed := self._edits.settled():
            await self._reload([os.path.basename(path) for path in changed])

    async def _reload(self, files: list[str]) -> None:
        fresh = Timeline(self._games, self.take, self.sounds.__setitem__)
        try:
            await fresh.follow(self.take, self.expressions)
            first = await fresh.approach(0)
            self._edits.include(await fresh.files(), fresh.began_ns)
            fault = first.ending.fault if first and first.ending and not fresh.loaded else None
            kept = fault if self.timeline.loaded else None
            if not kept:
                self.timeline, fresh = fresh, self.timeline
                self.prints.clear()
        finally:
            await fresh.aclose()
        self.reloaded = LatestEdit(files, kept, self.reloaded.number + 1 if self.reloaded else 1)
        self.failure = None
        self._on_change()


def _as_fault(error: Exception) -> Fault:
    if isinstance(error, GameFailure):
        return error.fault
    if not isinstance(error, PixelwrightError):
        logger.error("A watched game failed", exc_info=error)
    return invalid(str(error) or type(error).__name__, hint=getattr(error, "hint", None)).fault
