"""The decoding process: it answers each message on standard input, about one file at a time."""

import faulthandler
import os
import pickle
import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import IO

from pixelwright.errors import PixelwrightError
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.read.file import PictureFile, StoredPicture
from pixelwright.pixels.read.picture import Choices, Fitting, Frame, Picture


class _Reader:
    _file: PictureFile
    _picture: Picture
    _frames: Iterator[Frame]
    _frame: Frame

    def open(self, stored: StoredPicture) -> None:
        self._file = PictureFile(stored.open(), stored.name, stored.field, stored.palette)

    def picture(self, choices: Choices) -> Picture:
        self._picture = self._file.picture(choices)
        # A function cannot be sent. The caller puts one that asks for each frame in its place.
        return replace(self._picture, frames=partial(iter, ()))

    def rewind(self) -> None:
        self._frames = self._picture.frames()

    def advance(self) -> None:
        self._frame = next(self._frames)

    def fit(self, fitting: Fitting) -> Pixels:
        return self._frame(fitting)

    def close(self) -> None:
        self._file.file.close()
        vars(self).clear()


def serve(seconds: float) -> None:
    """A message that takes longer than `seconds` ends the process, even one without a parent."""
    answers = os.fdopen(os.dup(1), "wb")
    # What a library prints must not mix with the answers.
    os.dup2(2, 1)
    # On Windows, the process that the parent started may be only a launcher.
    _send(answers, os.getpid())
    reader = _Reader()
    while True:
        try:
            name, arguments = pickle.load(sys.stdin.buffer)
        except EOFError:
            return
        # Its timer runs without the interpreter's lock, which resvg never lets go.
        faulthandler.dump_traceback_later(seconds, exit=True)
        try:
            answer = getattr(reader, name)(*arguments)
        except PixelwrightError as error:
            answer = error
        faulthandler.cancel_dump_traceback_later()
        _send(answers, answer)
        del arguments, answer


def _send(answers: IO[bytes], answer: object) -> None:
    pickle.dump(answer, answers)
    answers.flush()
