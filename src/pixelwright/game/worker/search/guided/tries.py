"""One try: play a move, look at what came of it, and keep that if it is new."""

import math
from collections.abc import Hashable

from ...loop.game import Steps
from ..play.moment import Moment
from ..play.observer import Observer
from ..play.simulator import Simulator
from ..wire import Move
from .buttons import Buttons
from .frontier import Frontier, MomentNotes

# Farther in a frame than this many times the usual is a new life or a new level.
_LEAP = 6
_MOST_ENDINGS = 5000


class Tries:
    frontier: Frontier

    def __init__(self, simulator: Simulator, observer: Observer, buttons: Buttons) -> None:
        self.simulator, self.observer, self.buttons = simulator, observer, buttons
        # What the game asked about during the last try.
        self.asked: tuple[str, ...] = ()
        self.analogue: list[str] = []
        self.new_code = 0
        # The moments that play could go on from, since this was last cleared.
        self.made: list[Moment] = []
        # For each kind of leap, the places that it has been made from.
        self._leaps: dict[Hashable, set[tuple[float, float]]] = {}
        self._setbacks = 0
        self.reached_goal: Moment | None = None
        # The last moments before play ended, or began again.
        self.endings: list[Moment] = []

    def play(
        self,
        start: Moment,
        move: Move,
        *,
        counts: bool = True,
        only: int | None = None,
        keeps: bool = True,
    ) -> Steps[Moment]:
        """It `counts` as one of the player's moves. `only` is a grain that has to keep it."""
        simulator, observer = self.simulator, self.observer
        moment = yield from simulator.play(start, move)
        self.asked, self.analogue = self.buttons.asked(), simulator.polls.analogue()
        moment.moves += counts and move != Move(move.frames)
        self._read_meters(moment)
        is_new = observer.look(moment)
        if moment.stop == "goal" and not self.reached_goal:
            self.reached_goal = moment
        if moment.stop:
            return moment
        moment.notes = MomentNotes(simulator.judge.gauge(moment.stage))
        moment.notes.in_play = not self.buttons.steering.isdisjoint(self.asked)
        regions = len(self.frontier.regions)
        if is_new:
            self.new_code += 1
            observer.news.pop()
        self.frontier.annotate(moment)
        if not is_new and (not keeps or self._is_setback(start, moment)):
            return moment
        self.made.append(moment)
        if self.frontier.offer(moment, forced=is_new, only=only, annotated=True):
            arrives = len(self.frontier.regions) > regions and regions % 4 == 0
            if is_new or arrives or observer.is_due_a_check():
                yield from observer.check(moment)
        return moment

    def _is_setback(self, start: Moment, moment: Moment) -> bool:
        """A leap that is made from many places is a lost life, of which few are worth keeping."""
        if not self.leaps(start, moment) or start.notes.region is None:
            return False
        frontier, notes = self.frontier, moment.notes
        if notes.region[1:] not in frontier.places or notes.gauge > start.notes.gauge:
            return False
        sources = self._leaps.setdefault((start.notes.context, notes.context), set())
        sources.add(start.notes.region[1:])
        if len(sources) < 4 and start.notes.context != notes.context:
            return False
        self._setbacks += 1
        return bool(self._setbacks % 50)

    def _read_meters(self, moment: Moment) -> None:
        simulator = self.simulator
        followed, readings = simulator.comparisons.followed, simulator.comparisons.readings
        before, meters = moment.meters, simulator.judge.margins() if simulator.now is moment else {}
        for number in followed:
            if number in readings:
                hits, gap = readings[number]
                meters[number] = (
                    hits + before.get(number, (0, 0))[0],
                    0 if math.isinf(gap) else gap,
                )
            elif number in before:
                meters[number] = before[number]
        moment.meters = meters

    def leaps(self, start: Moment, moment: Moment) -> bool:
        if not (start.notes and moment.notes) or moment.move.mouse:
            return False
        far = abs(moment.notes.x - start.notes.x) + abs(moment.notes.y - start.notes.y)
        return bool(far > _LEAP * moment.move.frames + 2)

    def note_ending(self, start: Moment, moment: Moment) -> None:
        """Unless a button that quits or restarts brought it about."""
        ended = moment.stop not in (None, "goal", "lost") or self.leaps(start, moment)
        if ended and self.buttons.steering.issuperset((*moment.move.held, *moment.move.tap)):
            self.add_ending(start)

    def add_ending(self, moment: Moment) -> None:
        if len(self.endings) < _MOST_ENDINGS:
            self.endings.append(moment)
