"""Playing what a search found in a fresh process, as `run` would, before it is reported."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.contract.results import describe_fault, listed
from pixelwright.game.process.outcome import PlayOutcome, Screen
from pixelwright.game.process.plan import Capture, History
from pixelwright.game.search.contract import Continuation, Finding
from pixelwright.game.search.report import FoundLock, FoundRoute
from pixelwright.game.search.routes import to_events
from pixelwright.game.search.searcher import Searcher
from pixelwright.game.worker.search.wire import LOOP_SECONDS, Move, length
from pixelwright.game.worker.wire import Json
from pixelwright.wording import counted

_TILES = 9
_ATTEMPTS = 3
_PATIENT_SECONDS = 30


@dataclass(frozen=True)
class Replayed:
    """`history` and `inputs` begin at the game's start."""

    history: History
    inputs: list[Json]
    from_here: Continuation | None
    outcome: PlayOutcome

    @property
    def screens(self) -> list[Screen]:
        by_frame = {screen.frame: screen for screen in self.outcome.screens(0)}
        return list(by_frame.values())

    def value_of(self, source: str | None) -> float | None:
        values = self.outcome.values(1)
        value = values[-1].get(source or "") if values else None
        return +value if isinstance(value, int | float) else None


@dataclass(frozen=True)
class Replayer:
    searcher: Searcher
    live: bool
    # Expressions to read at the end of each route.
    measures: Sequence[str]

    async def route(self, found: FoundRoute) -> Replayed | None:
        """To the goal, or to the best value."""
        question = self.searcher.question
        expect = [question.goal or ""] if found.kind == "goal" else []
        replayed = await self.replay(found.route, expect=expect, invariants=question.keep)
        outcome = replayed.outcome
        if outcome.ending or outcome.stopped or not all(c.passed for c in outcome.checks):
            return None
        if found.kind == "goal":
            return replayed
        # Shortening the route may have bettered it.
        value = replayed.value_of(self.measures[0])
        worse = value is None or (bool(question.maximize) and value < found.best)
        return None if worse else replayed

    async def fault(self, found: FoundRoute) -> tuple[Finding, Replayed] | None:
        if found.kind == "invariant":
            return await self._breach(found.route, found.name)
        hangs = found.kind == "hang"
        replayed = await self.replay(found.route, hangs=hangs)
        ending = replayed.outcome.ending
        if not (ending and ending.fault and ending.kind == found.kind):
            return None
        fault = ending.fault
        if hangs:
            fault = fault.model_copy(update={"message": "the frame never ends"})
        finding = _finding(
            replayed,
            kind=found.kind,
            message=describe_fault(fault, hang=hangs),
            frame=replayed.outcome.frame,
            **fault.model_dump(include={"path", "line", "traceback", "locals"}),
        )
        return finding, replayed

    async def _breach(self, route: list[Move], invariant: str) -> tuple[Finding, Replayed] | None:
        # Held against the last frame alone: a live game may have broken it before.
        replayed = await self.replay(route, expect=[invariant])
        outcome = replayed.outcome
        if outcome.ending or outcome.stopped or outcome.checks[0].passed:
            return None
        check, frame = outcome.checks[0], outcome.frame - 1
        values = ", ".join(f"{name} = {_brief(value)}" for name, value in check.values.items())
        why = (check.error or values or "it is false").rstrip(".")
        message = f"`{invariant}` broke on frame {frame}: {why[:200]}."
        fields = {"kind": "invariant", "expr": invariant, "values": check.values}
        return _finding(replayed, message=message, frame=frame, **fields), replayed

    async def soft_lock(
        self, lock: FoundLock, position: Sequence[str]
    ) -> tuple[Finding, Replayed] | None:
        replayed = await self.replay(lock.route)
        outcome, goal = replayed.outcome, (self.searcher.question.goal or "")[:200]
        if outcome.ending or outcome.stopped:
            return None
        values = {
            name: value for name in position if (value := replayed.value_of(name)) is not None
        }
        where = f", at {listed(values)}" if values else ""
        without = f" without {' or '.join(lock.restarts)}, which restarts" if lock.restarts else ""
        if not lock.doubts:
            how = "no input reaches"
            why = "" if lock.frames else f" That holds in {counted(lock.moments, 'state')}."
        else:
            how = "the search did not reach"
            tried = (
                f"{lock.frames:,} frames of play"
                if lock.frames
                else "every input it could tell apart"
            )
            why = f" It tried {tried}, which is no proof: {lock.doubts[0]}."
        frame = outcome.frame - 1
        message = (
            f"Soft-lock on frame {frame}{where}: the game goes on, but from there {how} `{goal}`"
            f"{without}.{why}"
        )
        fields = {"kind": "soft_lock", "proved": not lock.doubts, "values": values}
        return _finding(replayed, message=message, frame=frame, **fields), replayed

    def history_of(self, route: list[Move]) -> tuple[History, list[Json]]:
        origin, first = self.searcher.origin, self.searcher.first_frame
        before = [event.model_dump(mode="json", exclude_none=True) for event in origin.inputs]
        inputs = [*before, *to_events(route, first, let_go=self._may_be_holding)]
        events = tuple(InputEvent.model_validate(_strictly(event)) for event in inputs)
        return replace(origin, frames=first + length(route), inputs=events), inputs

    @property
    def _may_be_holding(self) -> bool:
        return any(event.buttons or event.axes for event in self.searcher.origin.inputs)

    async def replay(
        self,
        route: list[Move],
        *,
        expect: Sequence[str] = (),
        invariants: Sequence[str] = (),
        hangs: bool = False,
    ) -> Replayed:
        history, inputs = self.history_of(route)
        first, frames = self.searcher.first_frame, history.frames
        tiles = {first + (frames - 1 - first) * n // (_TILES - 1) for n in range(_TILES - 1)}
        captures = [
            Capture("screen", sorted(tiles), end=True),
            Capture("state", end=True, attrs=self.measures),
        ]
        plan = replace(history.plan(), captures=captures, expect=expect, invariants=invariants)
        timeout = LOOP_SECONDS if hangs else _PATIENT_SECONDS
        timeout += min(4 * self.searcher.seconds_a_frame, 0.05) * frames
        for _ in range(_ATTEMPTS):
            async with self.searcher.games.open(history.launch) as session:
                outcome = await session.advance(replace(plan, timeout=round(timeout)))
            hung = outcome.ending and outcome.ending.kind == "hang"
            if outcome.stopped != "timeout" and not (hangs and hung and outcome.frame < frames - 1):
                break
            timeout *= 4
        events = to_events(route, let_go=self._may_be_holding)
        onward = Continuation(inputs=events, frames=length(route)) if self.live else None
        history = replace(history, seconds=0 if hangs else outcome.seconds)
        return Replayed(history, inputs, onward, outcome)


def _finding(replayed: Replayed, **fields: Any) -> Finding:
    frames = replayed.history.frames
    return Finding(inputs=replayed.inputs, frames=frames, from_here=replayed.from_here, **fields)


def _strictly(event: Json) -> Json:
    return {**event, "mouse_pos": tuple(event["mouse_pos"])} if "mouse_pos" in event else event


def _brief(value: object) -> str:
    text = str(value)
    return text if len(text) <= 40 else f"{text[:40]}…"
