"""Save states by fork: a copy of the process that waits, and is copied again to be played."""

import contextlib
import os
import stat
import zlib
from os import _exit

from .channel import SocketChannel
from .game import Game
from .wire import Json


def copy(game: Game, request: Json) -> Json | None:
    """Start a copy that serves the socket sent with this command. None if that cannot be done."""
    assert game.channel is not None
    passed, game.channel.passed = game.channel.passed, None
    assert passed is not None
    if not game.can_fork:
        os.close(passed)
        return None
    page = game.frame_page
    # Processes share a file's position, so a save state must note its own, and put it back.
    positions = request["positions"] or _file_positions()
    middle = game.fork()
    if middle:
        os.close(passed)
        with contextlib.suppress(ChildProcessError):
            os.waitpid(middle, 0)
        return {"positions": positions}
    # By way of a process that exits, the copy becomes the keeper's child, which reports its death.
    if game.fork():
        _exit(0)
    os.setpgid(0, 0)
    if request["positions"]:
        page[0] = game.frame
        for descriptor, position in positions:
            os.lseek(descriptor, position, os.SEEK_SET)
    game.channel, game.frame_page = SocketChannel(passed), page
    return {"pid": os.getpid()}


def digest(game: Game, request: Json) -> int:
    """A mark of the game as it stands, to notice a replay that went another way."""
    return zlib.crc32(bytes(game.display.pixels), game.frame % 2**32)


def _file_positions() -> list[tuple[int, int]]:
    positions = []
    for descriptor in map(int, os.listdir("/proc/self/fd")):
        with contextlib.suppress(OSError):
            if stat.S_ISREG(os.fstat(descriptor).st_mode):
                positions.append((descriptor, os.lseek(descriptor, 0, os.SEEK_CUR)))
    return positions
