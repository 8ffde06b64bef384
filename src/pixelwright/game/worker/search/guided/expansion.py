"""Trying, from one moment, each move that the game is asking for there."""

import random
from collections import Counter
from collections.abc import Hashable, Sequence
from itertools import combinations

from ...loop.game import Steps
from ..play.moment import Moment
from ..play.polls import HELD, RELEASED
from ..play.variables import Row
from ..wire import MOUSE, TEXT, WHEEL, Move
from .pointer import Point, Pointer
from .roles import RoleFinder
from .tries import Tries

_LONGEST_WAIT, _LONG_WAIT, _SHORT_WAIT = 900, 150, 20
_PATIENT_WAITS = (16, 32, 64, 128)
_MOST_CHORDS = 6
_MOST_WORDS = 60
_AIMS_IN_ACTION = 6
_SETTLING_MOVES = 12


def together(a: Move, b: Move) -> Move:
    frames = max(a.frames, b.frames)
    return Move(frames, a.held + b.held, a.tap + b.tap, a.mouse or b.mouse, a.axes + b.axes)


class _Outcomes:
    """What the moves from one moment have led to."""

    def __init__(self, start: Moment, idle: Moment, scene: Hashable) -> None:
        self.start, self.idle, self.scene = start, idle, scene
        self.rows: set[Row] = set()
        # Those of them that are no new life.
        self.steps: list[Row] = []
        # What pressing a mouse button, and not yet letting go, has led to.
        self.grabs: set[Row] = set()
        self.seen = {_cell(idle)}
        # The moves that did something that no other had.
        self.effective: list[Move] = []


def _cell(moment: Moment) -> Hashable:
    notes = moment.notes
    return (notes.context, notes.details, notes.x, notes.y) if notes else moment.stop


class Expander:
    def __init__(
        self,
        tries: Tries,
        finder: RoleFinder,
        pointer: Pointer,
        own_moves: Sequence[Sequence[Move]],
        chance: random.Random,
    ) -> None:
        self._tries, self._finder, self._pointer, self._chance = tries, finder, pointer, chance
        self._simulator, self._buttons, self._own_moves = tries.simulator, tries.buttons, own_moves
        self.expansions = 0
        # Whether it has left out moves that the game might have answered.
        self.samples = False
        self._scenes: Counter[Hashable] = Counter()

    def expand(self, moment: Moment, frames: int, grain: int | None = None) -> Steps[None]:
        """With moves of this many frames. What has to be waited for is kept at `grain`."""
        tries = self._tries
        if not (yield from self._simulator.keep(moment)):
            return
        self.expansions += 1
        idle = yield from tries.play(moment, Move(frames))
        asked, analogue = tries.asked, tries.analogue
        tries.note_ending(moment, idle)
        out_of_play = not idle.stop and self._is_out_of_play(asked, analogue)
        if out_of_play and not (yield from self._wait(moment, asked, grain)):
            return
        outcomes = _Outcomes(moment, idle, asked)
        if self._own_moves:
            yield from self._try_own_moves(outcomes)
        else:
            yield from self._try_buttons(outcomes, asked, analogue, frames)
            yield from self._try_analogue(outcomes, asked, analogue, frames)
        if idle.stop:
            return
        # A new life changes everything, and says nothing of any one variable.
        if (self.expansions < 600 or self.expansions % 8 == 0) and not tries.leaps(moment, idle):
            before = moment.parent.row if moment.parent and moment.parent.row else moment.row
            self._finder.learn(before, moment.row, idle.row, outcomes.steps, frames)
        if not outcomes.effective and _cell(idle) == _cell(moment):
            yield from self._settle(moment, idle, grain)
        elif idle.row != moment.row:
            yield from self._be_patient(outcomes)

    def _be_patient(self, outcomes: _Outcomes) -> Steps[None]:
        """Something goes on by itself, and may come to something, as a shot or a fuse does."""
        idle, scenes = outcomes.idle, self._scenes
        if _cell(idle) != _cell(outcomes.start):
            return
        if self._chance.random() < max(0.01, (2 + scenes["paid"]) / (4 + 2 * scenes["waited"])):
            kept = len(self._tries.frontier.regions)
            yield from self._tries.play(idle, Move(self._chance.choice(_PATIENT_WAITS)))
            scenes.update(["waited", *["paid"] * (len(self._tries.frontier.regions) > kept)])

    def _is_out_of_play(self, asked: Sequence[str], analogue: Sequence[str]) -> bool:
        buttons = self._buttons
        if self._own_moves:
            return not (analogue or self._simulator.polls.asked)
        if buttons.steering:
            return buttons.steering.isdisjoint(asked) and MOUSE not in analogue
        return not analogue and buttons.leaving.issuperset(asked)

    def _wait(self, moment: Moment, asked: tuple[str, ...], grain: int | None) -> Steps[bool]:
        """Play through frames that ask nothing new. True if this moment's moves are worth trying.

        A death scene is entered from every place, and is the same from each.
        """
        simulator, notes, tries = self._simulator, moment.notes, self._tries
        alike = (asked, notes.context, notes.details)
        self._scenes.update([alike, asked, (asked, notes.context)])
        rare = self._scenes[asked, notes.context] <= 2 or self._chance.random() < 0.02
        silent = self._buttons.leaving.issuperset(asked)
        longest = (_LONGEST_WAIT if silent else _LONG_WAIT) if rare else _SHORT_WAIT
        if not rare and self._scenes["long", asked] > 8 + 8 * self._scenes["short", asked]:
            tries.add_ending(moment)
            return self._scenes[alike] <= 2
        polls, names = simulator.polls, simulator.polls.names

        def asks_more() -> bool:
            fresh = (code for code, _ in polls.asked if code in names and names[code] not in asked)
            return any(fresh) or bool(polls.analogue())

        later = yield from simulator.play(moment, Move(longest), asks_more)
        waited = later.move.frames - (not later.stop)
        pauses = waited < _SHORT_WAIT - 1 and not later.stop
        self._scenes["short" if pauses else "long", asked] += 1
        if not pauses and self._buttons.steering:
            tries.add_ending(moment)
        if waited and not later.stop:
            only = grain if later.move.frames < longest else None
            yield from tries.play(moment, Move(waited), only=only)
        return self._scenes[alike] <= 2

    def _settle(self, moment: Moment, idle: Moment, grain: int | None) -> Steps[None]:
        """No move does anything now, but something is under way, such as a slide."""
        frontier, whole = self._tries.frontier, self._tries.observer.variables.whole
        clocks, context = frontier.roles.clocks, ("settling", moment.notes.context)

        def differ(a: Moment, b: Moment) -> bool:
            pairs = enumerate(zip(whole(a.row), whole(b.row), strict=True))
            return any(x != y and n not in clocks for n, (x, y) in pairs)

        if not differ(moment, idle) or self._scenes[context] > 4:
            return
        for _ in range(_SETTLING_MOVES):
            moment, idle = idle, (yield from self._tries.play(idle, Move(4)))
            if idle.stop or _cell(idle) != _cell(moment):
                return
            if not differ(moment, idle):
                frontier.offer(moment, only=grain)
                return
        self._scenes[context] += 1
        frontier.offer(idle, only=grain)

    def _try(self, outcomes: _Outcomes, *moves: Move) -> Steps[Moment]:
        tries, moment = self._tries, outcomes.start
        for number, move in enumerate(moves):
            before, moment = moment, (yield from tries.play(moment, move, counts=not number))
            if moment.stop:
                break
        tries.note_ending(before, moment)
        self._note(outcomes, moves[0], moment)
        return moment

    def _note(self, outcomes: _Outcomes, move: Move, moment: Moment) -> None:
        start, idle, cell = outcomes.start, outcomes.idle, _cell(moment)
        places = None
        if moment.stop:
            outcome = "same" if moment.stop in ("goal", "avoid") or idle.stop else "ended"
        elif (
            idle.stop
            or moment.row != idle.row[: len(moment.row)]
            or len(moment.row) > len(idle.row)
        ):
            outcome = "echo" if moment.row in outcomes.rows else "new"
            outcomes.rows.add(moment.row)
            if not self._tries.leaps(start, moment):
                outcomes.steps.append(moment.row)
            places = self._travel(start, idle, moment)
        else:
            outcome = "same"
        if cell not in outcomes.seen and not moment.stop:
            outcomes.seen.add(cell)
            outcomes.effective.append(move)
        if not (move.mouse or move.text or move.wheel):
            self._buttons.note(outcomes.scene, move, outcome, places)

    def _travel(
        self, start: Moment, idle: Moment, moment: Moment
    ) -> tuple[Hashable, Hashable] | None:
        if not (idle.notes and self._tries.frontier.roles.position):
            return _cell(start), _cell(moment)
        here, there = (start.notes.x, start.notes.y), (moment.notes.x, moment.notes.y)
        if there == (idle.notes.x, idle.notes.y) or self._tries.leaps(start, idle):
            return None
        if len(moment.move.held) + len(moment.move.tap) == 1 and not moment.move.mouse:
            self._buttons.note_travel(moment.move, leaps=self._tries.leaps(start, moment))
        return (_cell(start), _cell(moment)) if self._tries.frontier.roles.waits else (here, there)

    def _try_own_moves(self, outcomes: _Outcomes) -> Steps[None]:
        for moves in self._own_moves:
            before = moment = outcomes.start
            for move in moves[:-1]:
                moment = yield from self._simulator.play(moment, move)
                if moment.stop:
                    break
            else:
                moment.moves, moment.row = before.moves + 1, before.row
                moment = yield from self._tries.play(moment, moves[-1], counts=False)
                self._note(outcomes, moves[0]._replace(mouse=None, wheel=1), moment)

    def _try_buttons(
        self, outcomes: _Outcomes, asked: Sequence[str], analogue: Sequence[str], frames: int
    ) -> Steps[None]:
        buttons, chance, tries = self._buttons, self._chance, self._tries
        singles = [buttons.press(name, frames) for name in asked]
        singles += [Move(frames, axes=((a, t),)) for a in analogue if "AXIS" in a for t in (1, -1)]
        chords: list[Move] = []
        for move in singles:
            if buttons.is_worth_trying(outcomes.scene, move):
                yield from self._try(outcomes, move)
                # Some are asked about only while another is down.
                hidden = [name for name in tries.asked if name not in asked][:_MOST_CHORDS]
                if move in outcomes.effective:
                    hidden = hidden if frames == 1 and chance.random() < 0.2 else []
                chords += [together(move, buttons.press(name, frames)) for name in hidden]
        leading = [m for m in outcomes.effective if buttons.leaving.isdisjoint((*m.held, *m.tap))]
        pairs = [together(a, b) for a, b in combinations(leading, 2)]
        if tries.frontier.roles.waits:
            pairs = []
        if len(singles) > 1 and chance.random() < 0.1:
            pairs.append(together(*chance.sample(singles, 2)))
        pairs = [each for each in pairs if buttons.is_worth_trying(outcomes.scene, each)]
        if len(pairs) > _MOST_CHORDS:
            pairs = chance.sample(pairs, _MOST_CHORDS)
        for move in (*chords, *pairs):
            if len(dict(move.axes)) == len(move.axes):
                yield from self._try(outcomes, move)

    def _try_analogue(
        self, outcomes: _Outcomes, asked: Sequence[str], analogue: Sequence[str], frames: int
    ) -> Steps[None]:
        clicks = [name for name in asked if name.startswith("MOUSE_")]
        if not (analogue or clicks):
            return
        start, chance, self.samples = outcomes.start, self._chance, True
        self._scenes["code", self._tries.new_code] += 1
        first = self._scenes["code", self._tries.new_code] <= 2 or chance.random() < 0.004
        if TEXT in analogue:
            words = list(self._simulator.files.words)
            for word in chance.sample(words, min(len(words), _MOST_WORDS if first else 4)):
                yield from self._try(outcomes, Move(frames, text=word))
        for notches in (1, -1) if WHEEL in analogue else ():
            yield from self._try(outcomes, Move(frames, wheel=notches))
        if clicks or MOUSE in analogue:
            yield from self._pointer.look(start)
            points = self._pointer.targets(scan=first and bool(clicks))
            if not (self._tries.frontier.roles.waits or first):
                points = chance.sample(points, min(len(points), _AIMS_IN_ACTION))
            for point in points:
                for name in clicks:
                    yield from self._click(outcomes, name, point, frames, surely=first)
                if MOUSE in analogue and (not clicks or self._pointer.is_worth("hover", point)):
                    known = len(outcomes.seen)
                    yield from self._try(outcomes, Move(frames, mouse=point))
                    self._pointer.note("hover", point, answered=len(outcomes.seen) > known)

    def _click(
        self, outcomes: _Outcomes, name: str, point: Point, frames: int, *, surely: bool
    ) -> Steps[None]:
        pointer, polls, known = self._pointer, self._simulator.polls, len(outcomes.seen)
        if not (surely or pointer.is_worth(name, point)):
            return
        grabs = False
        if polls.is_ever_asked(name, HELD) or polls.is_ever_asked(name, RELEASED):
            press = Move(1, (name,), mouse=point)
            down = yield from self._tries.play(outcomes.start, press, keeps=False)
            up = down if down.stop else (yield from self._let_go(down, frames))
            self._note(outcomes, press, up)
            # Something that is picked up is put back when the button is let go.
            grabs = not up.stop and down.row != up.row and down.row not in outcomes.grabs
            if grabs:
                outcomes.grabs.add(down.row)
                yield from self._drag(outcomes, down, frames)
        else:
            yield from self._try(outcomes, Move(frames, tap=(name,), mouse=point))
        pointer.note(name, point, answered=grabs or len(outcomes.seen) > known)

    def _let_go(self, down: Moment, frames: int) -> Steps[Moment]:
        return (yield from self._tries.play(down, Move(frames), counts=False))

    def _drag(self, outcomes: _Outcomes, down: Moment, frames: int) -> Steps[None]:
        pointer, tries = self._pointer, self._tries
        points = [each for each in pointer.targets(scan=False) if pointer.is_worth("drop", each)]
        if not tries.frontier.roles.waits:
            points = self._chance.sample(points, min(len(points), 2))
        if not (points and (yield from self._simulator.keep(down))):
            return
        for point in points:
            move, known = down.move._replace(mouse=point), len(outcomes.seen)
            there = yield from tries.play(down, move, counts=False, keeps=False)
            if not there.stop:
                self._note(outcomes, move, (yield from self._let_go(there, frames)))
            pointer.note("drop", point, answered=len(outcomes.seen) > known)
