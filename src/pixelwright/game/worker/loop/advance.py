"""The command behind `run` and `play`: play frames, with input, captures and checks."""

import os
from functools import partial
from time import thread_time
from typing import Any

from ..inspect.expressions import Condition
from ..inspect.side_effects import Watcher
from ..wire import Json
from .captures import NEVER, Capturer, make_capture
from .changes import make_changes
from .game import Game, GameOver, Steps
from .lookout import Lookout
from .policy.player import PolicyFailure, PolicyPlayer
from .schedule import Schedule

# "end" is the last completed frame, so its values are copied after every frame in case the next
# is cut short. Costly ones are copied only while these CPU seconds last.
_ALLOWANCE = 0.15
_ALLOWANCE_A_FRAME = 20e-6
_TIMED_EVERY = 32


def advance(game: Game, request: Json) -> Steps[Json]:
    """The request counts frames from here; the answers count them from the game's start."""
    if not request["thorough"]:
        return (yield from _advance(game, request, None))
    with Lookout(game, request) as lookout:
        result = yield from _advance(game, request, lookout)
        lookout.conclude(result)
    return result


def _advance(game: Game, request: Json, lookout: Lookout | None) -> Steps[Json]:
    sounds = [
        make_capture(game, number, capture, 0)
        for number, capture in enumerate(request["captures"])
        if capture["kind"] == "sounds"
    ]
    try:
        changes_first = any(change["frame"] == 0 for change in request["changes"])
        if not request["frames"] or changes_first or request["policy"]:
            yield from game.load()
    except GameOver:
        pass
    if lookout:
        lookout.begin()
        game.watch = Watcher(game.scope, partial(_warn_of_change, game)).watched
    stretch = _Stretch(game, request, sounds)
    game.watch = None
    if edited := game.program.edited_source():
        name = os.path.basename(edited)
        message = f"{name} was edited, and this game runs the old code. `reload` takes the new."
        game.warn_at("source_changed", message, None)
    game.send("began", frame=game.frame)
    try:
        if not game.ending:
            yield from stretch.play()
    except GameOver:
        stretch.cut_short = True
    game.program.note_sources()
    return stretch.conclude()


def _warn_of_change(game: Game, source: str, what: str) -> None:
    message = (
        f"`{source[:200]}` changed the game ({what}), and no replay or playtest will. "
        "An expression should only read: make changes with `call`."
    )
    game.warn_at("expression_changes_game", message, None, about=source)


class _Stretch:
    def __init__(self, game: Game, request: Json, sounds: list[Capturer]) -> None:
        self._game, self._first = game, game.frame
        self._stop = game.frame + request["frames"]
        self._schedule = Schedule(request["inputs"], game.frame)
        self._policy = PolicyPlayer(game, request["policy"]) if request["policy"] else None
        self._tells_input: bool = request["thorough"]
        self._changes: dict[int, list[Json]] = {}
        for change in request["changes"]:
            self._changes.setdefault(game.frame + change["frame"], []).append(change)
        self._captures = sounds + [
            make_capture(game, number, capture, game.frame)
            for number, capture in enumerate(request["captures"])
            if capture["kind"] != "sounds"
        ]
        self._at_end = [capture for capture in self._captures if capture.at_end]
        self._held: dict[Capturer, Any] = {}
        self._allowance, self._cost, self._holds = _ALLOWANCE, 0.0, 0
        self._due = min((capture.due for capture in self._captures), default=NEVER)
        self._trail = game.trail if request["live"] else None
        self._until = Condition(game.expression(request["until"])) if request["until"] else None
        self._invariants = [Condition(game.expression(each)) for each in request["invariants"]]
        self._expect = [Condition(game.expression(each)) for each in request["expect"]]
        self._stall_window: int | None = request["stall_window"]
        self._streaks: dict[str, tuple[object, int]] = {}
        self._breaches: dict[Condition, Json] = {}
        self._result: Json = {"stopped": None, "until_met": None}
        self.cut_short = False

    def play(self) -> Steps[None]:
        game, deadline, input_at = self._game, self._game.deadline, self._schedule.at
        conditions = self._until or self._invariants
        while not (game.frame in self._changes and not self._change()):
            frame = game.frame
            if frame >= self._stop:
                return
            if deadline.expired:
                self._result["stopped"] = "timeout"
                return
            if self._policy and not self._consult(self._policy, frame):
                return
            if self._at_end and frame:
                self._hold()
            yield input_at(frame)
            if self._trail:
                self._trail.note(frame)
            if frame == self._due:
                self._capture(frame)
            if conditions:
                self._check(frame)
            if self._result["stopped"]:
                return

    def _change(self) -> bool:
        failure = make_changes(self._game, self._changes[self._game.frame])
        self._result.update(failure or {})
        return failure is None

    def _consult(self, policy: PolicyPlayer, frame: int) -> bool:
        try:
            event = policy.choose(alone=not self._schedule.is_due(frame))
        except PolicyFailure as failure:
            self._result.update(failure.result)
            return False
        if event:
            self._schedule.add(frame, event)
        if event and self._tells_input:
            self._game.send("chosen", input={**event, "frame": frame - self._first})
        return True

    def _hold(self) -> None:
        self._allowance += _ALLOWANCE_A_FRAME
        if self._cost > self._allowance:
            self._held = {}
            return
        timed = self._holds < 2 or self._holds % _TIMED_EVERY == 0 or self._cost > 1e-3
        began = thread_time() if timed else 0
        self._held = {capture: capture.read() for capture in self._at_end}
        if timed:
            self._cost = thread_time() - began
        self._holds += 1
        self._allowance -= self._cost

    def _capture(self, frame: int) -> None:
        signals: dict[str, list[object]] = {}
        for capture in self._captures:
            if capture.due == frame:
                reading = capture.take(frame)
                if self._stall_window and (signal := capture.signal(reading)) is not None:
                    signals.setdefault(capture.request["kind"], []).append(signal)
        self._due = min(capture.due for capture in self._captures)
        for kind, signal in signals.items():
            last, count = self._streaks.get(kind, (None, 0))
            self._streaks[kind] = (signal, count + 1 if signal == last else 1)
            if self._streaks[kind][1] >= (self._stall_window or NEVER):
                self._result["stopped"] = "stalled"

    def _check(self, frame: int) -> None:
        for invariant in self._invariants:
            if invariant.holds() is False or invariant.broken:
                self._breaches[invariant] = invariant.report(False, frame)
                self._result["stopped"] = "breach"
        if until := self._until:
            met = until.holds()
            if until.broken:
                self._result.update(stopped="until_error", problem=until.problem())
                return
            self._result["until_met"] = bool(met)
            if met and self._result["stopped"] != "breach":
                self._result["stopped"] = "until"

    def conclude(self) -> Json:
        game = self._game
        last = game.frame - 1 if game.frame else None
        # Quitting on frame 0 leaves no frame to show, but a crash there leaves evidence.
        quit_at_once = last is None and game.ending is not None and game.ending.kind == "quit"
        for capture in self._at_end if game.loaded and not quit_at_once else ():
            if self.cut_short and capture in self._held:
                capture.report(last, self._held[capture])
            else:
                capture.report(game.frame if self.cut_short else last, capture.read())
        for capture in self._captures:
            capture.close()
        if self._until and not self._until.broken and (problem := self._until.problem()):
            game.send("unresolved", message=f"`{self._until.expression.source}`: {problem}")
        elif self._until and self._result["until_met"] is False:
            self._result["until_values"] = self._until.expression.parts()
        return {**self._result, "checks": self._checks(last) if game.loaded else []}

    def _checks(self, last: int | None) -> list[Json]:
        checks = [each.report(each.holds() is True, last) for each in self._expect]
        for invariant in self._invariants:
            # With no frame played, it is held against the game as it stands.
            held = invariant.resolved or (self._game.frame == self._first and invariant.holds())
            checks.append(self._breaches.get(invariant) or invariant.report(bool(held), last))
        return checks
