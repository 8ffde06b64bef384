"""Setting a game's files up, as its launch asks."""

import contextlib
import os
import sys
from collections.abc import Callable

from ...process.program import Program
from ...wire import Json
from .access import FileAccess
from .databases import replace_database_functions
from .descriptors import identity_of
from .guard import refuse_other_writes
from .native import REAL
from .overlay import FileOverlay
from .python_calls import replace_file_functions
from .pyxel_calls import replace_pyxel_functions
from .record import FileRecord
from .tree import FileTree


class GameFiles:
    def __init__(self, folder: str, tell: Callable[[Json, bytes], None]) -> None:
        self._folder = folder
        self.access = FileAccess(FileRecord(folder, tell))
        # Why one of the files that the game was to be given could not be.
        self.problem: OSError | None = None

    def install(self) -> None:
        replace_file_functions(self.access)
        replace_pyxel_functions(self.access)
        replace_database_functions(self.access)

    def begin(self, start: Json, program: Program, *, removes_folder: bool) -> None:
        keeps = start["keep_files"]
        if start["files"] or not keeps:
            tree = FileTree(ignores_case=_ignores_case(program.entry))
            overlay = FileOverlay(self._folder, tree, keeps=keeps)
            for name, data in start["files"].items():
                path = os.path.join(program.folder, os.path.expanduser(name))
                try:
                    overlay.give(path, None if data is None else data.encode("latin-1"))
                except OSError as error:
                    self.problem = OSError(error.errno, f"`files`: {error.strerror}", name)
            self.access.overlay = overlay
            if not keeps:
                REAL.mkdir(overlay.temporary)
                os.environ.update(dict.fromkeys(("TMPDIR", "TEMP", "TMP"), overlay.temporary))
                refuse_other_writes(self._folder, removes_folder=removes_folder)
        self.access.record.begin(program.folder, program.owns)

    def before_fork(self) -> None:
        if self.access.overlay:
            for prepare in self.access.on_fork:
                prepare()
            self.access.overlay.before_fork()

    def after_fork(self) -> None:
        if self.access.overlay:
            self.access.overlay.after_fork()


def _ignores_case(script: str) -> bool:
    """The game's own disk speaks for all."""
    with contextlib.suppress(OSError):
        return sys.platform == "win32" or identity_of(script) == identity_of(script.swapcase())
    return False
