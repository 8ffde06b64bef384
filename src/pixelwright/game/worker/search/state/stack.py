"""The part of a game's state that is on its stack, which matters where it calls `flip`."""

import ctypes
import sys
from functools import lru_cache
from types import CodeType, FrameType
from typing import Any, NamedTuple

from ...loop.game import Game
from ..source.files import SourceFiles


class StackCopy(NamedTuple):
    # Equal where the stack could stand for this one, once its variables are put back.
    shape: tuple[Any, ...]
    variables: list[dict[str, Any]]
    # False if the interpreter holds something more there, such as the place in a `for`.
    plain: bool


IN_RUN = StackCopy((), [], True)


class GameStack:
    def __init__(self, game: Game, files: SourceFiles) -> None:
        self._game, self._files = game, files

    def _frames(self) -> list[FrameType]:
        """From the call of `flip` outwards, as far as `pyxel.run` or the script."""
        frames, frame = [], self._game.flipped_at
        while frame and frame.f_code is not Game.run.__code__:
            if self._game.program.owns(frame.f_code.co_filename):
                frames.append(frame)
            frame = frame.f_back
        return frames

    def lines(self) -> int:
        return hash(tuple([frame.f_lineno for frame in self._frames()]))

    def save(self) -> StackCopy:
        if self._game.flipped_at is None:
            return IN_RUN
        frames = self._frames()
        shape, plain = self._shape(frames)
        return StackCopy(shape, [dict(each.f_locals) for each in _functions(frames)], plain)

    def _shape(self, frames: list[FrameType]) -> tuple[tuple[Any, ...], bool]:
        shape: list[Any] = []
        # What a frame holds cannot have changed while one and the same call from it has lasted.
        callee: object = object()
        for frame in frames:
            shape += (frame.f_code, frame.f_lasti)
            if _end_of_call(frame.f_code, frame.f_lasti) not in self._files.plain_calls:
                shape.append(callee)
            callee = frame
        return tuple(shape), len(shape) == 2 * len(frames)

    def is_lasting(self, saved: StackCopy) -> bool:
        """Whether the stack can ever have this shape again."""
        return not any(type(part) is object for part in saved.shape)

    def fits(self, saved: StackCopy) -> bool:
        frames = self._frames()
        if self._shape(frames)[0] != saved.shape:
            return False
        pairs = zip(_functions(frames), saved.variables, strict=True)
        return all(variables.keys() <= set(frame.f_locals) for frame, variables in pairs)

    def restore(self, saved: StackCopy) -> None:
        for frame, variables in zip(_functions(self._frames()), saved.variables, strict=True):
            frame.f_locals.update(variables)
            if sys.version_info < (3, 13):
                # Until 3.13, a function's f_locals is only a copy.
                ctypes.pythonapi.PyFrame_LocalsToFast(ctypes.py_object(frame), 0)


@lru_cache(1024)
def _end_of_call(code: CodeType, instruction: int) -> tuple[str, int | None, int | None]:
    _, line, _, column = list(code.co_positions())[instruction // 2]
    return code.co_filename, line, column


def _functions(frames: list[FrameType]) -> list[FrameType]:
    return [frame for frame in frames if frame.f_code.co_name != "<module>"]
