"""A history as the studio keeps it on the disk."""

import os
from pathlib import Path
from typing import Any, Self

from pixelwright.game.contract.requests import Frame, InputEvent
from pixelwright.game.process.launch import Launch
from pixelwright.game.process.plan import Change, GameCall, History
from pixelwright.models import Request


class _Change(Request):
    frame: Frame
    target: str
    value: Any


class _Call(Request):
    frame: Frame
    source: str


class StoredHistory(Request):
    """A `History`, whose game keeps no files. A file's content has one character for each byte."""

    script: str
    seed: int
    args: list[str]
    python: str | None
    files: dict[str, str | None]
    frames: Frame
    seconds: float
    inputs: list[InputEvent]
    changes: list[_Change | _Call]

    @classmethod
    def of(cls, history: History) -> Self:
        launch = history.launch
        files = {k: v.encode() if isinstance(v, str) else v for k, v in launch.files.items()}
        return cls(
            script=os.fspath(launch.script),
            seed=launch.seed,
            args=list(launch.args),
            python=os.fspath(launch.python) if launch.python else None,
            files={
                name: None if data is None else data.decode("latin-1")
                for name, data in files.items()
            },
            frames=history.frames,
            seconds=history.seconds,
            inputs=list(history.inputs),
            changes=[
                (_Change if isinstance(each, Change) else _Call)(**vars(each))
                for each in history.changes
            ],
        )

    def history(self) -> History:
        launch = Launch(
            Path(self.script),
            self.seed,
            tuple(self.args),
            Path(self.python) if self.python else None,
            keep_files=False,
            files={k: None if v is None else v.encode("latin-1") for k, v in self.files.items()},
        )
        changes = [
            (Change if isinstance(each, _Change) else GameCall)(**vars(each))
            for each in self.changes
        ]
        return History(launch, self.frames, tuple(self.inputs), tuple(changes), self.seconds)
