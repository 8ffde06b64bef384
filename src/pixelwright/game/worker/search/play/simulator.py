"""Playing a move from any moment that has been reached.

Going back is by a saved state where there is one that can be restored. Otherwise the moves are
replayed from an earlier state, or from a new run of the script.
"""

import builtins
import math
from collections import deque
from collections.abc import Callable
from functools import lru_cache
from typing import Any

import pyxel

from ...inspect.faults import Ending
from ...isolation.clock import real_seconds
from ...loop.advance import advance
from ...loop.game import BACK_TO_RUN, BACK_TO_START, Game, GameOver, Steps
from ...pyxel.input import Input
from ...wire import Json
from ..source.files import LISTENING, RAN, SourceFiles
from ..source.usage import Usage
from ..state.snapshots import Snapshots
from ..state.stack import IN_RUN
from ..wire import Move
from .comparisons import Comparisons
from .journal import RouteJournal
from .judge import Judge, Target
from .moment import Moment
from .polls import Polls
from .watchdog import Watchdog

RESET = "The game called pyxel.reset()"
_FULL_AXIS = 32767
_MOST_SAVED_BYTES = 250 * 2**20
_MOST_BANK_BYTES = 250 * 2**20
_SAVE_EVERY = 12
# In the units of `cost`, of which a frame is one.
_COST_OF_A_MOVE, _COST_OF_A_RUN = 4, 150
# Of the budget, for loading the game again.
_FRAMES_A_RUN = 50
# Saving is given up once the script has been run again this often, and states seldom restored.
_RUNS_TO_JUDGE, _RESTORES_A_RUN = 12, 3


class Spent(Exception):
    """The search has used its time, its budget or its memory."""


class Simulator:
    judge: Judge

    def __init__(self, game: Game) -> None:
        """Before the script runs."""
        self.game = game
        self.files, self.polls = SourceFiles(game.program), Polls(game)
        self.usage = Usage(self.files, game.program)
        self.comparisons = Comparisons(game, self.files)
        self.snapshots = Snapshots(game, self.files, self.usage)
        self.watchdog = Watchdog(game, self.files, lambda: self.frames)
        self.journal = RouteJournal(game.folder)
        self.root = Moment()
        # Where the game stands, unless it has ended.
        self.now: Moment | None = self.root
        # Frames played; and the work done, in a measure that is the same on every machine.
        self.frames = self.cost = 0
        self.budget = math.inf
        self.most_saved_bytes = _MOST_SAVED_BYTES
        self.on_alarm: Callable[[], None] = lambda: None
        # Whether every frame is drawn, as part of the game's logic; and whether the next ones are.
        self.always_draws = self.draws = False
        self.drew_input = False
        # Whether to notice, as a proof must, that an update has read the clock.
        self.watches_clock = self.read_clock = False
        # Whether a replay has ever ended where the first play did not.
        self.strayed = False
        # The last crash or hang.
        self.failure = Target("")
        self._origin: Json = {}
        self._saved: deque[Moment] = deque()
        # How often the script has been run again, and a state restored.
        self.runs = self._runs_before = self._restores = 0
        self._gave_up_saving = False
        self._saved_bytes = 0
        self._playing: tuple[Moment, Move, int] = (self.root, Move(0), 0)
        self._searching = False
        self.files.install()
        self.polls.install()
        self._stop_at_reset()

    def _stop_at_reset(self) -> None:
        real_reset = pyxel.reset

        def reset() -> None:
            if self._searching:
                self.game.end(Ending("quit", reason=RESET))
            real_reset()

        vars(pyxel)["reset"] = reset

    def begin(self, judge: Judge, origin: Json) -> None:
        """With the game where the search starts. `origin` is the plan that brought it there."""
        self.judge, self._origin, judge.now = judge, origin, self._moment_so_far
        if self.game.flipped_at:
            self.usage.include_loading()
        self._enter()

    def _enter(self) -> None:
        self._searching, self.game.call_draw, self.now = True, self._draw, self.root
        vars(builtins)[RAN] = self.files.updated
        self.snapshots.loaded()
        self._save(self.root)

    def listen(self, on: bool) -> None:
        """To the game's comparisons."""
        vars(builtins)[LISTENING] = self.files.listening if on else self.files.deaf

    def _draw(self, draw: Any) -> None:
        if self.always_draws:
            draw()
        elif self.draws:
            names, asked = vars(builtins), len(self.polls.asked)
            listening = names[LISTENING]
            names[RAN], names[LISTENING] = self.files.drawn, self.files.deaf
            try:
                draw()
            finally:
                names[RAN], names[LISTENING] = self.files.updated, listening
            self.drew_input |= len(self.polls.asked) > asked
        else:
            self.game.display.cursor_visible = False

    @property
    def replays(self) -> bool:
        """Whether every return to an earlier moment is by a new run of the script."""
        return not self.snapshots.usable

    def save_again(self) -> None:
        """With new code: the main loop may be one that can be restored, as its menus were not."""
        self._runs_before, self._restores = self.runs, 0
        if self._gave_up_saving:
            self.snapshots.usable, self._gave_up_saving = True, False

    def is_dear(self, moment: Moment) -> bool:
        """Whether going there would run the script again, and lose all that is saved."""
        if self.replays or not (self.runs and self._saved and self._can_restore(self._saved[-1])):
            return False
        return not any(each is self.now or self._can_restore(each) for each in moment.ancestry())

    def play(
        self, start: Moment, move: Move, until: Callable[[], object] | None = None
    ) -> Steps[Moment]:
        """The moment after the move, or after as much of it as was played before a `stop`."""
        if self.frames >= self.budget or self.watchdog.rung:
            self.look_at_limits()
        if start is not self.now and not (yield from self.go(start)):
            return _lost(start)
        judge, check = self.judge, self.judge.check
        change: Input | None = input_of(move)
        self.journal.begin(start, move)
        self.polls.clear()
        self.comparisons.readings.clear()
        self._touch()
        judge.stage, self._playing, stop = start.stage, (start, move, self.frames), None
        try:
            for _ in range(move.frames):
                if self.watchdog.rung or self.frames >= self.budget:
                    self.look_at_limits()
                self.frames += 1
                yield change
                change = None
                stop = check()
                self.read_clock |= self.watches_clock and self.game.clock.was_read
                if stop or (until and until()):
                    break
        except GameOver:
            return self._ended()
        moment = self.now = self._moment_so_far()
        moment.stop = stop
        self.cost += moment.move.frames + _COST_OF_A_MOVE
        return moment

    def _touch(self) -> None:
        self.now = None
        if heap := self.snapshots.heap:
            heap.stale = True

    def _moment_so_far(self) -> Moment:
        start, move, first = self._playing
        played = self.frames - first
        moment = Moment(start, move if played == move.frames else move._replace(frames=played))
        moment.stage = self.judge.stage
        return moment

    def _ended(self) -> Moment:
        moment, ending = self._moment_so_far(), self.game.ending
        assert ending is not None
        self.read_clock |= self.watches_clock and self.game.clock.was_read
        self.cost += moment.move.frames + 10 * _COST_OF_A_MOVE
        moment.stop = "reset" if ending.reason == RESET else ending.kind
        if fault := ending.fault:
            self.failure = Target(ending.kind, self._identify(ending.kind, fault))
            self.judge.note(self.failure, moment)
        return moment

    def _identify(self, kind: str, fault: Json) -> str:
        """Equal for two failures that are the same mistake."""
        if kind == "hang":
            return self.watchdog.place_of_hang()[0]
        return f"{fault['path']}:{fault.get('line')} {fault['message'].partition(':')[0]}"

    def look_at_limits(self) -> None:
        self.watchdog.rung = False
        if self.frames >= self.budget or real_seconds() > self.watchdog.due:
            raise Spent
        self.on_alarm()

    def keep(self, moment: Moment) -> Steps[bool]:
        """Be ready to play several moves from it. False if it cannot be reached again."""
        if self.replays or (moment.saved and self._can_restore(moment)):
            return True
        if not (yield from self.go(moment)):
            return False
        self._save(moment)
        return True

    def release(self, moment: Moment) -> None:
        if moment.saved and moment is not self.root:
            self._saved_bytes -= moment.saved.objects.size
            moment.saved = None

    def _save(self, moment: Moment) -> None:
        self.release(moment)
        moment.saved = self.snapshots.save()
        if self.snapshots.banks.size > _MOST_BANK_BYTES:
            raise Spent
        if moment.saved and moment is not self.root:
            self._saved_bytes += moment.saved.objects.size
            self._saved.append(moment)
            while self._saved_bytes > self.most_saved_bytes or (
                self._saved and not self._saved[0].saved
            ):
                self.release(self._saved.popleft())

    def _can_restore(self, moment: Moment) -> bool:
        return moment.saved is not None and self.snapshots.can_restore(moment.saved)

    def go(self, target: Moment) -> Steps[bool]:
        """False if the game ended on the way, as it had not before."""
        path: list[Moment] = []
        base: Moment | None = target
        while base and base is not self.now and not self._can_restore(base):
            path.append(base)
            base = base.parent
        try:
            if base is None:
                path.pop()
                yield from self._run_again()
            elif base is not self.now and (saved := base.saved):
                if saved.stack is IN_RUN and (self.game.ending or self.game.flipped_at):
                    yield BACK_TO_RUN
                self.snapshots.restore(saved)
                self.now, self._restores = base, self._restores + 1
            if path:
                yield from self._replay(path)
        except GameOver:
            self.now, self.strayed = None, True
        return self.now is target

    def _replay(self, path: list[Moment]) -> Steps[None]:
        draws, self.draws = self.draws, False
        try:
            while path:
                moment = path.pop()
                self._touch()
                self.cost += moment.move.frames
                change: Input | None = input_of(moment.move)
                for _ in range(moment.move.frames):
                    self.frames += 1
                    yield change
                    change = None
                self.now = moment
                if len(path) % _SAVE_EVERY == _SAVE_EVERY - 1 and not self.replays:
                    self._save(moment)
        finally:
            self.draws = draws

    def _run_again(self) -> Steps[None]:
        game, self.now, self._searching = self.game, None, False
        self.runs, self.cost = self.runs + 1, self.cost + _COST_OF_A_RUN
        self.budget -= _FRAMES_A_RUN
        runs = self.runs - self._runs_before
        if not self.replays and runs >= _RUNS_TO_JUDGE and self._restores < _RESTORES_A_RUN * runs:
            self.snapshots.usable, self._gave_up_saving = False, True
        self.forget_saved()
        self.root.saved, listening = None, vars(builtins)[LISTENING]
        self.listen(False)
        vars(builtins)[RAN] = self.files.loaded
        yield BACK_TO_START
        self.snapshots.unload()
        game.call_draw = lambda draw: draw()
        yield from advance(game, self._origin)
        if game.ending:
            raise GameOver
        self.frames += max(1, game.frame)
        vars(builtins)[LISTENING] = listening
        self._enter()

    def forget_saved(self) -> None:
        while self._saved:
            self.release(self._saved.pop())


def _lost(start: Moment) -> Moment:
    moment = Moment(start, Move(1))
    moment.stop = "lost"
    return moment


@lru_cache(4096)
def input_of(move: Move) -> Input:
    codes = vars(pyxel)
    return Input(
        buttons=[codes[name] for name in move.held],
        tap=[codes[name] for name in move.tap],
        axes={codes[name]: round(tilt * _FULL_AXIS) for name, tilt in move.axes},
        mouse_pos=move.mouse,
        text=move.text,
        wheel=move.wheel,
    )
