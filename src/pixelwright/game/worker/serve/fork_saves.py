"""Save states by fork: a copy of the process that waits, and is copied again to be played."""

import contextlib
import os
import stat
import sys
import zlib
from os import _exit

from ..loop.game import Game
from ..process.channel import SocketChannel
from ..wire import Json


def copy(game: Game, request: Json) -> int | None:
    """Start a copy that serves the socket sent with this command.

    Both answer with their process id. None if there can be no copy.
    """
    assert game.channel is not None
    passed, game.channel.passed = game.channel.passed, None
    assert passed is not None
    if sys.platform == "win32" or not game.can_fork:
        os.close(passed)
        return None
    page = game.frame_page
    positions = game.file_positions or _file_positions()
    middle = game.fork()
    if middle:
        os.close(passed)
        with contextlib.suppress(ChildProcessError):
            os.waitpid(middle, 0)
        return os.getpid()
    # By way of a process that exits, the copy becomes the keeper's child, which reports its death.
    if game.fork():
        _exit(0)
    os.setpgid(0, 0)
    game.channel, game.frame_page, game.file_positions = SocketChannel(passed), page, positions
    return os.getpid()


def resume(game: Game, request: Json) -> None:
    """Make a copy the one that is played. Copies share these with it, so they are put back."""
    game.frame_page[0] = game.frame
    for descriptor, position in game.file_positions:
        os.lseek(descriptor, position, os.SEEK_SET)
    game.file_positions = []
    game.timer.start_sampling(game.fps)


def digest(game: Game, request: Json) -> int:
    """A mark of the game as it stands, to notice a replay that went another way."""
    return zlib.crc32(bytes(game.display.pixels), game.frame % 2**32)


def source_versions(game: Game, request: Json) -> dict[str, int | None]:
    """To notice a replay that ran edited code. An app is unpacked anew for each, so is left out."""
    program = game.program
    return {path: was for path, was in program.versions.items() if program.shown(path) == path}


def trail(game: Game, request: Json) -> bool:
    """Send what a live game has been on each frame, to compare with a replay."""
    for block in game.trail.blocks():
        game.send("trail", block)
    return True


def _file_positions() -> list[tuple[int, int]]:
    positions = []
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with contextlib.suppress(OSError):
            if stat.S_ISREG(os.fstat(descriptor).st_mode):
                positions.append((descriptor, os.lseek(descriptor, 0, os.SEEK_CUR)))
    return positions
