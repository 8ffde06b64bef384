"""One trip: go to a known state, play on from it, and tell what happened."""

import os
import sys
import traceback
from array import array
from collections.abc import Iterator

import pyxel

from ..isolation.clock import real_seconds
from ..loop.game import Game, GameOver, Steps
from ..pyxel.input import Input
from ..wire import Json
from .conditions import Judge, is_setback
from .coverage import Probes
from .polls import Polls
from .random_player import Player
from .roots import Roots
from .state import Row
from .wire import ABSENT, REST, Move, Style

_FULL_AXIS = 32767
_STUCK_MOVES = 12


class Scout:
    def __init__(self, game: Game) -> None:
        """Before the script runs."""
        self._game = game
        self._probes, self._polls = Probes(game.program), Polls(game)
        self._probes.install()
        self._polls.install()

    def begin(self, question: Json) -> Json:
        """Where the search starts."""
        self._roots, self._judge = Roots(self._game), Judge(self._game, question)
        self._baseline = self._read()
        return {
            "baseline": self._baseline,
            "problems": self._judge.problems(self._probes.identifiers),
            "outlines": self._probes.new_outlines(),
            "lines": self._probes.newly_run(),
        }

    def problems(self) -> Json:
        return self._judge.problems(self._probes.identifiers)

    def follow(self, route: list[Json], patience: float) -> Steps[None]:
        """Play moves that have been played before, without looking."""
        for move in map(Move.of_json, route):  # type: ignore[arg-type]
            self._game.deadline.start(patience)
            yield _input(move)
            for _ in range(move.frames - 1):
                yield None

    def travel(self, order: Json) -> Steps[tuple[Json, bytes]]:
        """The report, and its rows of 32-bit floats: one before the moves, and one after each."""
        game, judge = self._game, self._judge
        self._moves: list[Move] = []
        self._rows: list[Row] = []
        self._lines: list[tuple[int, Json]] = []
        judge.begin(order["goal"], order["invariants"], order["cautious"])
        self._roots.wake(order["awake"])
        began, first = real_seconds(), game.frame
        fault = None
        try:
            yield from self.follow(order["route"], order["patience"])
            self._probes.newly_run()
            stop = yield from self._play(order)
        except GameOver:
            assert game.ending is not None
            stop, fault = game.ending.kind, self._identify(game.ending.kind, game.ending.fault)
        game.deadline.start(0)
        self._note_lines()
        names, table = self._tabulate()
        report = {
            "moves": self._moves,
            "stop": stop,
            "fault": fault,
            "frame": game.frame,
            "breaches": judge.breaches,
            "best": judge.best,
            "set_back": judge.set_back,
            "valued": judge.valued(),
            "names": names,
            "rows": len(self._rows),
            "lines": self._lines,
            "outlines": self._probes.new_outlines(),
            "inputs": self._polls.inputs(),
            "awake": self._roots.changed_constants() if order["thorough"] else [],
            "played": game.frame - first,
            "seconds": real_seconds() - began,
        }
        return report, table

    def _play(self, order: Json) -> Steps[str | None]:
        game, verdict, observe = self._game, self._judge.verdict, order["observe"]
        due = real_seconds() + order["seconds"]
        if observe:
            self._rows.append(self._read())
        for move in self._choose(order):
            self._moves.append(move)
            # If the process dies, this is all that the server will know.
            game.send("move", move=move)
            game.deadline.start(order["patience"])
            change: Input | None = _input(move)
            for _ in range(move.frames):
                yield change
                change = None
                if stop := verdict():
                    return stop
                if game.deadline.expired:
                    if real_seconds() > due:
                        return "time"
                    game.deadline.start(order["patience"])
            if observe:
                self._rows.append(self._read())
                self._note_lines()
                if order["gauge"] and (stop := self._why_hopeless(order["gauge"])):
                    return stop
            if real_seconds() > due:
                return "time"
        return None

    def _why_hopeless(self, gauge: str) -> str | None:
        """After a death, the rest of a trip would be spent on a restart or a still screen."""
        rows = self._rows
        least, last, value = (row.get(gauge, 0) for row in (self._baseline, *rows[-2:]))
        if is_setback(least, last, value):
            return "setback"
        still = len(rows) > _STUCK_MOVES and all(row == rows[-1] for row in rows[-_STUCK_MOVES:])
        return "stuck" if still else None

    def _choose(self, order: Json) -> Iterator[Move]:
        yield from map(Move.of_json, order["script"])
        if wander := order["wander"]:
            style, focus = Style(*wander["style"]), wander["focus"]
            inputs = wander["weights"], wander["fixed"]
            words = self._probes.words
            player = Player(self._game, self._polls, words, style, wander["seed"], *inputs)
            for _ in range(wander["moves"]):
                yield player.move(tuple(map(self._rows[-1].get, focus)) or None)
        if order["rest"]:
            yield from map(Move, REST)

    def _read(self) -> Row:
        row = self._roots.read()
        row.update(self._judge.gauges())
        return row

    def _note_lines(self) -> None:
        if lines := self._probes.newly_run():
            self._lines.append((len(self._moves), lines))

    def _tabulate(self) -> tuple[list[str], bytes]:
        """Only the variables that at some point differed from where the search began."""
        differing: set[str] = set()
        before = self._baseline
        for row in self._rows:
            if row != before:
                differing.update([name for name, value in row.items() if before.get(name) != value])
                differing.update(before.keys() - row.keys())
            before = row
        names = sorted(differing)
        values = [row.get(name, ABSENT) for row in self._rows for name in names]
        return names, array("f", values).tobytes()

    def _identify(self, kind: str, fault: Json | None) -> str | None:
        """Equal for two failures that are the same mistake."""
        if fault is None:
            return None
        if kind != "hang":
            return f"{fault['path']}:{fault['line']} {fault['message'].partition(':')[0]}"
        # The alarm rings anywhere in an endless loop, or in what it calls.
        stack = [(f.f_code, line) for f, line in traceback.walk_stack(sys._getframe())]
        own = [each for each in stack if self._game.program.owns(each[0].co_filename)]
        for code, line in reversed(own):
            if loop := self._probes.loop_around(code.co_filename, line):
                return f"{os.path.basename(code.co_filename)}:{loop}"
        return own[0][0].co_qualname if own else ""


def _input(move: Move) -> Input:
    codes = vars(pyxel)
    return Input(
        buttons=[codes[name] for name in move.held],
        tap=[codes[name] for name in move.tap],
        axes={codes[name]: round(tilt * _FULL_AXIS) for name, tilt in move.axes},
        mouse_pos=move.mouse,
        text=move.text,
        wheel=move.wheel,
    )
