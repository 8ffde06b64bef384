"""A playtest as the history of a game, with its paths made absolute."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from operator import attrgetter
from pathlib import Path

from pixelwright.game.contract.requests import InputEvent, LaunchOptions
from pixelwright.game.installation import pyxel_folder
from pixelwright.game.play.validation import check_inputs
from pixelwright.game.playtests.file import Assignment, Playtest, StoredCall
from pixelwright.game.process.launch import make_launch
from pixelwright.game.process.plan import Change, GameCall, History
from pixelwright.settings import Settings

_BUNDLED = "/pyxel/examples/"


def folder_of(path: Path) -> Path:
    """What a playtest's paths start from."""
    return Path(os.path.realpath(path)).parent


def history_of(playtest: Playtest, folder: Path, settings: Settings) -> History:
    """Raises `GameFailure`."""
    # A bare name, such as `python3.12`, is looked for on PATH.
    python = playtest.python
    if python and ("/" in python or os.path.exists(folder / python)):
        python = within(folder, python)
    launch = make_launch(
        _script(folder, playtest.script),
        LaunchOptions(args=playtest.args, python=python),
        settings,
        seed=playtest.seed,
        keep_files=playtest.keep_files,
    )
    inputs = check_inputs(with_drops(playtest.inputs, partial(within, folder)), settings)
    return History(
        replace(launch, files=playtest.file_contents()),
        playtest.frames,
        tuple(inputs),
        tuple(sorted(map(_change, [*playtest.set, *playtest.call]), key=attrgetter("frame"))),
    )


def _change(stored: Assignment | StoredCall) -> Change | GameCall:
    if isinstance(stored, StoredCall):
        return GameCall(stored.frame, stored.statement)
    return Change(stored.frame, stored.target, stored.value)


def with_drops(events: Iterable[InputEvent], respell: Callable[[str], str]) -> list[InputEvent]:
    """The same events, with the path of each dropped file respelt."""
    return [
        event.model_copy(update={"drop": [*map(respell, event.drop)]}) if event.drop else event
        for event in events
    ]


def within(folder: Path, name: str) -> str:
    return os.path.normpath(folder / os.path.expanduser(name.replace("\\", "/")))


def _script(folder: Path, name: str) -> str:
    path = within(folder, name)
    # One of Pyxel's own games does not move with the project.
    _, bundled, example = Path(path).as_posix().rpartition(_BUNDLED)
    return (
        str(pyxel_folder() / "examples" / example) if bundled and not os.path.exists(path) else path
    )
