"""A playtest given as `script`, which stands for its game, seed and input."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

from pixelwright.errors import InvalidPlaytest
from pixelwright.files import confine
from pixelwright.game.contract.requests import PlayRequest, RunRequest
from pixelwright.game.contract.results import invalid
from pixelwright.game.playtests.file import Playtest, read_playtest
from pixelwright.game.playtests.history import folder_of, history_of
from pixelwright.game.process.launch import Launch, find_python
from pixelwright.game.process.plan import Change, GameCall, History
from pixelwright.models import Request
from pixelwright.settings import Settings

StepsT = TypeVar("StepsT", RunRequest, PlayRequest)


@dataclass(frozen=True)
class Opening:
    playtest: Playtest
    history: History

    def launch(self, request: Request, settings: Settings) -> Launch:
        """The playtest's, with whatever the request says about how a game starts."""
        launch = self.history.launch
        given = {name: value for name, value in request if value is not None}
        return replace(
            launch,
            python=find_python(given["python"], settings) if "python" in given else launch.python,
            seed=given.get("random_seed", launch.seed),
            args=tuple(given.get("args", launch.args)),
            files={**launch.files, **given.get("files", {})},
        )


def open_playtest(script: str, settings: Settings) -> Opening:
    """Raises `GameFailure`."""
    path = confine(os.path.expanduser(script), settings.roots, "script")
    try:
        playtest = read_playtest(path)
    except InvalidPlaytest as error:
        raise invalid(f"script: {error.message}", path=path, hint=error.hint) from None
    return Opening(playtest, history_of(playtest, folder_of(path), settings))


def with_opening(
    request: StepsT, opening: Opening, settings: Settings
) -> tuple[StepsT, Sequence[Change | GameCall]]:
    """The request as if it had spelt the playtest out, and the playtest's `set`s and `call`s.

    Frames count from the game's start as ever. The request's own input is added to the playtest's.
    """
    history: History = opening.history
    launch, given = opening.launch(request, settings), request.model_fields_set
    whole = "frames" not in given
    frames: int = history.frames if whole else request.frames
    spelt = {
        "script": str(launch.script),
        "args": list(launch.args),
        "python": launch.python and str(launch.python),
        "keep_files": launch.keep_files if request.keep_files is None else request.keep_files,
        "files": launch.files,
        "random_seed": launch.seed,
        "frames": frames,
        "inputs": [*(e for e in history.inputs if e.frame < frames), *(request.inputs or ())],
        "until": request.until or (opening.playtest.until if whole else None),
        "timeout": request.timeout if "timeout" in given else opening.playtest.timeout,
    }
    return request.model_copy(update=spelt), [c for c in history.changes if c.frame <= frames]
