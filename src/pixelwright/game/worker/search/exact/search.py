"""Breadth first over whole states, by the number of moves. Waiting a frame is free."""

from collections.abc import Collection, Sequence

from ...loop.game import Steps
from ..play.moment import Moment
from ..play.observer import Observer
from ..play.simulator import Simulator
from ..wire import MOUSE, Move
from .doubts import doubts_about_game, reads_frame_count
from .inputs import WAIT, ExactInputs

# Where an edge leads, if not to a state.
WON, ENDED = -1, -2
_MOST_BYTES = 300 * 2**20
_BYTES_A_STATE, _BYTES_AN_EDGE = 900, 70
_MOST_INPUTS = 3000
_MOST_REMEMBERED = 5
_LONG_WAIT, _LONGEST_WAIT = 200, 8000


class _Unprovable(Exception):
    pass


class _Stale(Exception):
    """Keys are now made otherwise, so those so far cannot be compared with new ones."""


class ExactSearch:
    def __init__(
        self,
        simulator: Simulator,
        observer: Observer,
        own_moves: Sequence[Sequence[Move]],
        *,
        start: Moment | None = None,
        without: Collection[str] = (),
        keeps_edges: bool = False,
        goes_on: bool = False,
        draws_all: bool = False,
    ) -> None:
        """It `goes_on` past the nearest goal to every state, and never presses those `without`."""
        self._simulator, self._observer, self._own_moves = simulator, observer, own_moves
        self._start, self._without = start or simulator.root, frozenset(without)
        self._keeps_edges, self._goes_on, self._draws_all = keeps_edges, goes_on, draws_all
        self._inputs = ExactInputs(simulator.polls, simulator.game.controls)
        self._needs_mouse = any(not moves[0].mouse for moves in own_moves)
        # Why it cannot go on, once it cannot; and doubts that do not stop it.
        self.obstacle = ""
        self._doubts: dict[str, None] = {}
        # Whether every state has been expanded.
        self.closed = False
        self._version: tuple[object, ...] = ()
        self._files: object = None
        self.states: list[Moment] = []
        self._clear()

    def _clear(self) -> None:
        for moment in self.states:
            self._simulator.release(moment)
        self.states = []
        # For each state: where waiting leads, and where each other move does.
        self.waits: list[int] = []
        self.edges: list[list[tuple[int, Move]]] = []
        self.asked: list[tuple[int, ...]] = []
        self.goal: Moment | None = None
        self._numbers: dict[bytes, int] = {}
        # States are expanded in the order in which they were found, a layer at a time: those that
        # waiting leads to have to join the layer before any move is tried from it.
        self._layer_end = self._moved = self._bytes = 0

    @property
    def is_done(self) -> bool:
        return bool(self.obstacle or self.closed or (self.goal and not self._goes_on))

    @property
    def is_still_waiting(self) -> bool:
        """Whether waiting has gone on changing the game for so long that it may never stop."""
        if not (self.states and self._moved == self._layer_end):
            return False
        return self.states[-1].frame - self.states[max(0, self._layer_end - 1)].frame > _LONG_WAIT

    @property
    def has_other_inputs(self) -> bool:
        """Whether it tries any that `asked` does not list."""
        return bool(self._own_moves or self._inputs.remembered)

    def doubts(self) -> list[str]:
        found = [self.obstacle, *self._doubts, *doubts_about_game(self._simulator)]
        if self._inputs.mixes_modifiers:
            found.append("it asks about both sides of a modifier key")
        return list(filter(None, found))

    def turn(self) -> Steps[None]:
        simulator = self._simulator
        always = simulator.always_draws
        simulator.listen(False)
        simulator.always_draws = always or not self._observer.drawing_is_harmless
        simulator.snapshots.strictly = simulator.watches_clock = True
        stops, simulator.judge.stops_at_goal = simulator.judge.stops_at_goal, True
        try:
            self._check_clock()
            for _ in range(8):
                if not self.is_done:
                    yield from self._step()
        except _Stale:
            self._clear()
        except _Unprovable as why:
            self.obstacle = str(why)
            self._numbers = {}
        finally:
            simulator.always_draws, simulator.watches_clock = always, False
            simulator.snapshots.strictly, simulator.judge.stops_at_goal = False, stops

    def _step(self) -> Steps[None]:
        simulator, states = self._simulator, self.states
        if not states:
            yield from self._begin()
        elif self._moved < self._layer_end:
            yield from self._try_moves(self._moved)
            simulator.release(states[self._moved])
            self._moved += 1
        elif len(self.waits) < len(states):
            yield from self._try_waiting(len(self.waits))
        elif self._moved < len(states):
            self._layer_end = len(states)
        else:
            self._check_version()
            self.closed = True

    def _begin(self) -> Steps[None]:
        simulator, start = self._simulator, self._start.twin()
        start.moves = 0
        if not (yield from simulator.go(start)) or not simulator.snapshots.begin():
            raise _Unprovable("its state cannot be saved and restored")
        self._files = simulator.snapshots.files_now()
        if simulator.snapshots.keys:
            simulator.snapshots.keys.review()
        key = self._key(start)
        self._version = self._versions()
        # A tap is no new press of a button that is held already.
        self._add(start, key + b"held" if simulator.game.controls.down() else key)
        yield from simulator.keep(start)

    def _versions(self) -> tuple[object, ...]:
        keys = self._simulator.snapshots.keys
        return keys, keys and keys.version, self._inputs.version, self._needs_mouse

    def _check_version(self) -> None:
        if self._versions() != self._version:
            if self._simulator.snapshots.keys is not self._version[0]:
                raise _Unprovable("its state cannot be saved and restored")
            raise _Stale

    def _key(self, moment: Moment) -> bytes:
        simulator = self._simulator
        mouse = simulator.game.controls.mouse_pos if self._needs_mouse else None
        key = simulator.snapshots.key((moment.stage, self._inputs.state(), mouse))
        if key is None or not simulator.snapshots.last_stack_was_plain:
            raise _Unprovable("its state cannot be saved and restored")
        return key

    def _add(self, moment: Moment, key: bytes) -> int:
        self._numbers[key] = len(self.states)
        self.states.append(moment)
        self._bytes += len(key) + _BYTES_A_STATE
        if self._bytes > _MOST_BYTES:
            raise _Unprovable(f"it has more than {len(self.states):,} states")
        return len(self.states) - 1

    def _try_waiting(self, number: int) -> Steps[None]:
        start = self.states[number]
        target, asked = yield from self._try(start, [WAIT], start.moves)
        if start.frame - self._start.frame > _LONGEST_WAIT:
            raise _Unprovable("it goes on changing however long the player waits")
        self.waits.append(target)
        self.asked.append(asked)

    def _try_moves(self, number: int) -> Steps[None]:
        start, inputs, edges = self.states[number], self._inputs, []
        if len(inputs.remembered) > _MOST_REMEMBERED:
            raise _Unprovable("it has too many chords to try them all")
        for moves in self._own_moves:
            target, _ = yield from self._try(start, moves, start.moves + 1)
            edges.append((target, moves[0]))
        choices = [] if self._own_moves else inputs.first_choices(self.asked[number])
        for choice in choices:
            move = choice[0]
            if self._without and not self._without.isdisjoint((*move.tap, *move.held)):
                continue
            target, asked = yield from self._try(start, [move], start.moves + 1)
            edges.append((target, move))
            choices += inputs.branches(choice, asked)
            if len(choices) > _MOST_INPUTS:
                raise _Unprovable("it has too many chords to try them all")
        if self._keeps_edges:
            self.edges.append([edge for edge in edges if edge[0] != number])
            self._bytes += _BYTES_AN_EDGE * len(edges)

    def _try(
        self, start: Moment, moves: Sequence[Move], count: int
    ) -> Steps[tuple[int, tuple[int, ...]]]:
        simulator, moment = self._simulator, start
        for move in moves:
            moment = yield from simulator.play(moment, move)
            self._check_frame(moment, waits=move is WAIT)
            if moment.stop:
                break
        asked, moment.moves = () if self._own_moves else self._inputs.asked(), count
        is_new = simulator.usage.is_behind and self._look(moment)
        if moment.stop:
            self._check_version()
            if moment.stop == "goal":
                self.goal = self.goal or moment
            return (WON if moment.stop == "goal" else ENDED), asked
        key = self._key(moment)
        self._check_version()
        if (number := self._numbers.get(key)) is None:
            number = self._add(moment, key)
            if not moment.row:
                self._observer.look(moment)
            yield from simulator.keep(moment)
            if is_new or self._draws_all:
                yield from self._draw(moment)
        return number, asked

    def _look(self, moment: Moment) -> bool:
        is_new = self._observer.look(moment)
        self._check_clock()
        return is_new

    def _check_clock(self) -> None:
        if reads_frame_count(self._simulator):
            raise _Unprovable(
                "it reads the frame count or a sound's position, so no two frames are alike"
            )

    def _draw(self, moment: Moment) -> Steps[None]:
        """For its faults. The state stays, since a drawing that fails may not fail every time."""
        simulator = self._simulator
        if not simulator.always_draws and moment.parent:
            simulator.draws = True
            try:
                yield from simulator.play(moment.parent, moment.move)
            finally:
                simulator.draws = False

    def _check_frame(self, moment: Moment, *, waits: bool) -> None:
        simulator = self._simulator
        if simulator.read_clock:
            raise _Unprovable("it reads the clock")
        if analogue := simulator.polls.analogue():
            if not self._own_moves:
                raise _Unprovable(f"it reads {_described(analogue[0])}, which can only be sampled")
            self._needs_mouse |= waits and MOUSE in analogue
        if moment.stop in ("reset", "hang", "lost"):
            self._doubts[_CUT[moment.stop]] = None
        if simulator.snapshots.files_now() != self._files:
            raise _Unprovable("it writes files as it plays")


_CUT = {
    "reset": "play was not followed past `pyxel.reset`",
    "hang": "a frame was cut short as a hang",
    "lost": "a replay did not repeat what was played",
}


def _described(name: str) -> str:
    return {MOUSE: "the mouse's place", "text": "typed text", "wheel": "the wheel"}.get(
        name, "a stick"
    )
