"""Replaying a route in a fresh process, as `run` would, before anything is said of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from pixelwright.game.contract.requests import InputEvent
from pixelwright.game.contract.results import describe_fault
from pixelwright.game.process.outcome import PlayOutcome, Screen
from pixelwright.game.process.plan import Capture, History
from pixelwright.game.process.pool import Games
from pixelwright.game.search.best_routes import Lead
from pixelwright.game.search.contract import Continuation, Finding
from pixelwright.game.search.rollouts import Question
from pixelwright.game.search.routes import length, to_events
from pixelwright.game.search.search import HANG_SECONDS
from pixelwright.game.worker.search.wire import Move
from pixelwright.game.worker.wire import Json

_TILES = 9
_ATTEMPTS = 3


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
class Prover:
    games: Games
    question: Question
    # What led to the search's start, and the frames that had been played by then.
    origin: History
    first_frame: int
    live: bool
    seconds_a_frame: float

    async def route(self, lead: Lead) -> Replayed | None:
        """The goal, or the best value."""
        wanted = lead.target.kind == "goal"
        proof = await self.replay(lead.route, expect=[self.question.goal or ""] * wanted)
        outcome = proof.outcome
        if outcome.ending or outcome.stopped or not all(c.passed for c in outcome.checks):
            return None
        return (
            proof if wanted or proof.value_of(self.question.maximize) == lead.target.value else None
        )

    async def finding(self, lead: Lead) -> tuple[Finding, Replayed] | None:
        kind, name = lead.target.kind, lead.target.name
        if kind == "invariant":
            return await self._breach(lead.route, name)
        proof = await self.replay(lead.route, hangs=kind == "hang")
        ending = proof.outcome.ending
        if not (ending and ending.fault and ending.kind == kind):
            return None
        fault = ending.fault
        if kind == "hang":
            fault = fault.model_copy(update={"message": "the frame never ends"})
        finding = Finding(
            kind="hang" if kind == "hang" else "crash",
            message=describe_fault(fault, hang=kind == "hang"),
            frame=proof.outcome.frame,
            inputs=proof.inputs,
            frames=proof.history.frames,
            from_here=proof.from_here,
            **fault.model_dump(include={"path", "line", "traceback", "locals"}),
        )
        return finding, proof

    async def _breach(self, route: list[Move], invariant: str) -> tuple[Finding, Replayed] | None:
        # Held against the last frame alone: a live game may have broken it before.
        proof = await self.replay(route, expect=[invariant])
        outcome = proof.outcome
        if outcome.ending or outcome.stopped or outcome.checks[0].passed:
            return None
        check, frame = outcome.checks[0], outcome.frame - 1
        values = ", ".join(f"{name} = {_brief(value)}" for name, value in check.values.items())
        why = (check.error or values or "it is false").rstrip(".")
        finding = Finding(
            kind="invariant",
            message=f"`{invariant}` broke on frame {frame}: {why[:200]}.",
            frame=frame,
            inputs=proof.inputs,
            frames=proof.history.frames,
            from_here=proof.from_here,
            expr=invariant,
            values=check.values,
        )
        return finding, proof

    async def replay(
        self, route: list[Move], *, expect: Sequence[str] = (), hangs: bool = False
    ) -> Replayed:
        origin, first = self.origin, self.first_frame
        gripping = any(event.buttons or event.axes for event in origin.inputs)
        before = [event.model_dump(mode="json", exclude_none=True) for event in origin.inputs]
        inputs = [*before, *to_events(route, first, let_go=gripping)]
        events = tuple(InputEvent.model_validate(_strictly(event)) for event in inputs)
        history = replace(origin, frames=first + length(route), inputs=events)
        outcome = await self._play(history, expect, hangs)
        onward = Continuation(inputs=to_events(route, let_go=gripping), frames=length(route))
        history = replace(history, seconds=0 if hangs else outcome.seconds)
        return Replayed(history, inputs, onward if self.live else None, outcome)

    async def _play(self, history: History, expect: Sequence[str], hangs: bool) -> PlayOutcome:
        first, frames = self.first_frame, history.frames
        tiles = sorted(
            {first + (frames - 1 - first) * n // (_TILES - 1) for n in range(_TILES - 1)}
        )
        measures = [self.question.maximize] if self.question.maximize else []
        captures = [Capture("screen", tiles, end=True), Capture("state", end=True, attrs=measures)]
        timeout = (HANG_SECONDS if hangs else 20) + 2 * self.seconds_a_frame * frames
        for _ in range(_ATTEMPTS):
            plan = replace(history.plan(), captures=captures, expect=expect, timeout=round(timeout))
            async with self.games.open(history.launch) as session:
                outcome = await session.advance(plan)
            too_soon = (
                outcome.ending and outcome.ending.kind == "hang" and outcome.frame < frames - 1
            )
            if outcome.stopped != "timeout" and not (too_soon and hangs):
                break
            timeout *= 4
        return outcome


def _strictly(event: Json) -> Json:
    return {**event, "mouse_pos": tuple(event["mouse_pos"])} if "mouse_pos" in event else event


def _brief(value: object) -> str:
    text = str(value)
    return text if len(text) <= 40 else f"{text[:40]}…"
