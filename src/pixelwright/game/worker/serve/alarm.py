"""Telling a long run, which stops between frames, from a hang, which is stopped where it is."""

from types import FrameType
from typing import TYPE_CHECKING

from ..inspect.faults import Ending
from ..wire import GRACE_SECONDS
from ..process.limits import Limits
from ..process.program import is_ours

if TYPE_CHECKING:
    from ..loop.game import Game


class Overdue(Exception):
    """Raised inside an expression that outlasts the time limit."""


class Deadline:
    """Once `expired`, a command should return. A frame that never ends becomes a `hang`."""

    def __init__(self, game: "Game", limits: Limits) -> None:
        self._game, self._limits = game, limits
        self._seconds = 0.0
        self._frame_when_rung = -1
        self.expired = False

    def start(self, seconds: float) -> None:
        """Count `seconds` of real time from now; 0 stops the count."""
        self._seconds, self.expired = seconds, False
        self._limits.ring_after(seconds)

    def ring(self, _signal: int, stack: FrameType | None) -> None:
        game = self._game
        if game.channel and game.channel.busy:
            self._limits.ring_after(0.02)
            return
        if self._limits.over_memory and not game.ending:
            if not game.paused:
                game.end(Ending("crash", game.faults.out_of_memory(stack)))
            self._limits.ring_after(0.02)
            return
        if not self._seconds:
            return
        stuck = self.expired and game.frame == self._frame_when_rung
        if not self.expired:
            game.send("overdue")
        self.expired, self._frame_when_rung = True, game.frame
        self._limits.ring_after(GRACE_SECONDS)
        if not stuck:
            return
        if game.finishing:
            fault = game.faults.at(stack, "Its clean-up was still running at the time limit.")
            game.leave(fault)
        if not game.paused:
            game.end(Ending("hang", game.faults.hang(stack, self._seconds)))
        if _in_expression(stack):
            raise Overdue(f"it was still running at the time limit of {self._seconds:g} s")


def _in_expression(stack: FrameType | None) -> bool:
    while stack and stack.f_code.co_filename != "<expression>":
        if stack.f_code.co_name == "ring" and is_ours(stack.f_code.co_filename):
            return False
        stack = stack.f_back
    return stack is not None
