"""A take, played by one version of the game's code: any of its frames, soon."""

import os
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from time import monotonic, time_ns

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.contract.results import GameFailure
from pixelwright.game.process.connection import Event
from pixelwright.game.process.launch import find_entry
from pixelwright.game.process.outcome import Ending, PlayOutcome
from pixelwright.game.process.plan import Capture, Plan
from pixelwright.game.process.pool import Games
from pixelwright.game.process.session import GameSession
from pixelwright.game.watch.checkpoints import MOST_PARKED, Checkpoints, frames_played
from pixelwright.game.watch.film import Film, Shot
from pixelwright.game.watch.take import Take

# Work is done in slices, so that the next thing that a person asks for never waits long.
SLICE_SECONDS = 0.03
SECONDS_FOR_A_FRAME, SECONDS_TO_LOAD = 5, 30
# Without fork, going back means replaying, so more pictures are kept.
FILM_BYTES = {True: 16 * 2**20, False: 96 * 2**20}
_MOST_FRAMES_A_SLICE = 2000
# Without fork, spare games are played ahead of need to where a replay would be felt. For a take
# that is slower than this to replay, they would keep a core busy for minutes.
_FELT_SECONDS, _MOST_SPARE_SECONDS = 0.4, 20


class Timeline:
    """Call one method at a time. `on_wav` is given each new sound's name and file."""

    def __init__(self, games: Games, take: Take, on_wav: Callable[[str, bytes], None]) -> None:
        self.take = take
        self.expressions: Sequence[str] = ()
        self.film = Film(FILM_BYTES[games.can_fork])
        # The frame on which this code ends the game, which may be before the take's last.
        self.last: Shot | None = None
        self.fps = 30
        # Whether the script has ever got as far as its first frame.
        self.loaded = False
        # When it first read the game's files.
        self.began_ns = 0
        # The buttons, and Pyxel's variables such as `mouse_x`, that the game has asked about.
        self.reads: dict[str, None] = {}
        # A `set` or `call` of the take that this code refused.
        self.problem: str | None = None
        self._checkpoints, self._on_wav = Checkpoints(games), on_wav
        # One stands where the person looks. The other goes ahead, for plots and checkpoints.
        self._head: GameSession | None = None
        self._scout: GameSession | None = None
        self._log, self._games = "", games
        self._seconds_a_frame = 0.0
        # Where the scout is to wait as a spare, and how many more may follow until the next move.
        self._spare_at = self._spares_left = 0

    @property
    def frames(self) -> int:
        """How many of the take's frames can be played, as far as is known."""
        return min(self.take.frames, self.last.frame + 1) if self.last else self.take.frames

    @property
    def surveyed(self) -> bool:
        return self.film.plotted >= self.frames

    async def follow(self, take: Take, expressions: Sequence[str]) -> None:
        """Change to these, keeping all that still holds."""
        if take is not self.take:
            shared, self.take = take.frames_shared_with(self.take), take
            self.film.forget_from(shared)
            self.last = self.last if self.last and self.last.frame < shared else None
            await self._forget_after(shared)
        if expressions is not self.expressions:
            if set(expressions) - set(self.expressions):
                self.film.plotted = 0
            self.expressions = expressions
            self.film.plots = {k: plot for k, plot in self.film.plots.items() if k in expressions}

    async def approach(self, frame: int, *, sound: bool = False) -> Shot | None:
        """One slice of the way to a frame. Gives it on arrival, or the game's end if sooner."""
        if self.last and frame >= self.last.frame and not self.last.pixels:
            # It killed the process once, perhaps slowly.
            return self.last
        stop = min(frame + 1, self.frames)
        self._checkpoints.focus, self._spares_left = stop, MOST_PARKED
        self._head, have = None, self._head
        self._head = await self._checkpoints.session_for(self.take.base.launch, stop, have)
        return await self._play(self._head, stop, SLICE_SECONDS, every=False, sound=sound)

    async def survey(self, seconds: float = SLICE_SECONDS) -> None:
        """Play on for that long from the first frame that is not yet plotted."""
        start = max(1, self.film.plotted)
        self._scout, have, self._spare_at = None, self._scout, 0
        scout = self._scout = await self._checkpoints.session_for(
            self.take.base.launch, start, have
        )
        await self._play(scout, self.frames, seconds, every=True, sound=False)
        if self.surveyed:
            self._scout = None
            await self._checkpoints.park(scout)

    async def place_spares(self) -> bool:
        """One slice of that work, for when nothing else is wanted. False if there is none."""
        if not (self._scout and frames_played(self._scout) < self._spare_at < self.frames):
            self._scout, arrived = None, self._scout
            await self._checkpoints.park(arrived)
            start, stop = self._checkpoints.widest_gap(self.frames)
            gap, whole = (frames * self._seconds_a_frame for frames in (stop - start, self.frames))
            worth = gap > max(_FELT_SECONDS, whole / 5) and whole < _MOST_SPARE_SECONDS
            if self._games.can_fork or not (worth and self._spares_left):
                return False
            self._spare_at, self._spares_left = (start + stop) // 2, self._spares_left - 1
            self._scout = await self._games.start(self.take.base.launch)
        await self._play(self._scout, self._spare_at, SLICE_SECONDS, every=False, sound=False)
        return True

    async def observe(self, frame: int, capture: Capture) -> PlayOutcome:
        """Play that frame again, or with `capture.end` only look at it, as `play` would."""
        stop = frame + capture.end
        if not stop:
            await self._checkpoints.park(self._head)
            self._head = None
            self._head = await self._checkpoints.session_for(self.take.base.launch, 0, None)
        while stop and not await self.approach(stop - 1):
            pass
        assert self._head is not None
        if capture.end:
            return await self._head.advance(Plan(0, captures=[capture]))
        inputs = [
            InputEvent.model_validate({**event, "frame": 0}, strict=False)
            for event in self.take.inputs(frame, frame + 1)
        ]
        changes = [replace(each, frame=0) for each in self.take.base.changes if each.frame == frame]
        return await self._head.advance(Plan(1, inputs, changes, [capture]))

    async def files(self) -> list[str]:
        """The code and data that the game has read so far."""
        script, head = self.take.base.launch.script, self._head
        if not self.began_ns:
            return []
        if head is None or head.launch.is_app:
            return [str(script)]
        entry = find_entry(script).file
        data = [
            os.path.normpath(entry.parent / read.path)
            for read in head.files.read.values()
            if not read.is_users and not read.rewritten and read.path not in head.launch.files
        ]
        code = (await head.command("serve.stream.sources")).result or []
        fault = head.ending and head.ending.fault
        at_fault = [fault.path] if fault and fault.path and Path(fault.path).is_absolute() else []
        return [str(entry), *code, *data, *at_fault]

    def take_log(self) -> str:
        """What the game printed on the last slice of `approach`."""
        log, self._log = self._log, ""
        return log

    async def _play(
        self, session: GameSession, stop: int, seconds: float, *, every: bool, sound: bool
    ) -> Shot | None:
        shots: list[Shot] = []

        def take_event(event: Event) -> None:
            if event.name == "shot":
                fields = event.fields
                shots.append(Shot(fields["frame"], fields, event.blob, session.ending))
            elif event.name == "wav":
                self._on_wav(event.fields["name"], event.blob)

        start, began = session.frame, monotonic()
        self.began_ns = self.began_ns or time_ns()
        # A checkpoint after the first frame keeps this version of the code.
        reach = min(stop, start + _MOST_FRAMES_A_SLICE if start else 1)
        request = {
            "stop": reach,
            "seconds": seconds,
            "every": every,
            "sound": sound and reach == stop,
            "attrs": self.expressions,
            "inputs": self.take.inputs(start, reach),
            "changes": self.take.changes(start, reach),
        }
        timeout = SECONDS_FOR_A_FRAME if start else SECONDS_TO_LOAD
        reply = await session.command(
            "serve.stream.play", request, timeout=timeout, on_event=take_event
        )
        result, ending = reply.result or {}, session.ending
        if ending and ending.fault and self.loaded and not (start or result.get("loaded")):
            # The files have changed since, and this is not the game that is being shown.
            raise GameFailure(ending.fault)
        if start and session.frame > start + 1:
            seconds = (monotonic() - began) / (session.frame - start)
            self._seconds_a_frame += (seconds - self._seconds_a_frame) / 4
        self.loaded |= bool(result.get("loaded"))
        self.fps, self.problem = session.fps, result.get("problem") or self.problem
        self.reads |= dict.fromkeys(result.get("reads", ()))
        self._log = self._log if every else reply.log
        if ending:
            self.last = _last_shot(shots, session.frame, ending)
            shots.append(self.last)
        for shot in shots:
            self.film.add(shot)
        await self._checkpoints.mark(session)
        return shots[-1] if ending or frames_played(session) >= stop else None

    async def _forget_after(self, frames: int) -> None:
        for name in ("_head", "_scout"):
            session: GameSession | None = getattr(self, name)
            if session and frames_played(session) > frames:
                setattr(self, name, None)
                await session.close()
        await self._checkpoints.forget_after(frames)

    async def aclose(self) -> None:
        await self._forget_after(-1)


def _last_shot(shots: list[Shot], frame: int, ending: Ending) -> Shot:
    if shots and shots[-1].ending:
        return shots[-1]
    return Shot(frame, {"frame": frame, "held": [], "values": {}}, b"", ending)
