"""Telling a long run, which stops between frames, from a hang, which is stopped where it is."""

from types import FrameType

from ..inspect.expressions import FILENAME, Overdue
from ..inspect.faults import Ending
from ..loop.game import Game
from ..process.program import is_ours
from ..wire import GRACE_SECONDS


def ring(game: Game, _signal: int, stack: FrameType | None) -> None:
    deadline, limits = game.deadline, game.limits
    if game.channel and game.channel.busy:
        limits.ring_after(0.02)
        return
    if limits.over_memory and not game.ending:
        if not game.paused:
            game.end(Ending("crash", game.faults.out_of_memory(stack)))
        limits.ring_after(0.02)
        return
    if game.on_alarm:
        game.on_alarm(stack)
        return
    if not deadline.seconds:
        return
    stuck = deadline.expired and game.frame == deadline.frame_when_rung
    if not deadline.expired:
        game.send("overdue")
    deadline.expired, deadline.frame_when_rung = True, game.frame
    limits.ring_after(GRACE_SECONDS)
    if not stuck:
        return
    if game.finishing:
        fault = game.faults.at(stack, "Its clean-up was still running at the time limit.")
        game.leave(fault)
    if not game.paused:
        game.end(Ending("hang", game.faults.hang(stack, deadline.seconds)))
    if _in_expression(stack):
        raise Overdue(f"it was still running at the time limit of {deadline.seconds:g} s")


def _in_expression(stack: FrameType | None) -> bool:
    while stack and stack.f_code.co_filename != FILENAME:
        if stack.f_code.co_name == "ring" and is_ours(stack.f_code.co_filename):
            return False
        stack = stack.f_back
    return stack is not None
