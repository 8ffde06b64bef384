"""Linux: a warm process that forks, for each game, a keeper and under it the worker.

The keeper runs no game code, so it always notices when the server lets go or dies. It adopts
whatever the game leaves behind, reports each exit, and in the end kills them all.
"""

import contextlib
import ctypes
import gc
import os
import select
import signal
import socket
from typing import NoReturn

from ..process.channel import SocketChannel
from ..process.limits import KernelLimits, remove_tree
from . import host

_PR_SET_CHILD_SUBREAPER = 36


def main(descriptor: int, at_start_up: frozenset[str]) -> None:
    server = socket.socket(fileno=descriptor)
    server.setblocking(True)
    prctl = ctypes.CDLL(None).prctl
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    # The collector would otherwise copy every inherited page into every fork.
    gc.freeze()
    while True:
        folder, descriptors, _, _ = socket.recv_fds(server, 4096, 3)
        if not descriptors:
            return
        if os.fork() == 0:
            server.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
            _keep(os.fsdecode(folder), descriptors, at_start_up)
        for passed in descriptors:
            os.close(passed)


def _keep(folder: str, descriptors: list[int], at_start_up: frozenset[str]) -> NoReturn:
    control, log, lifeline = descriptors
    worker = os.fork()
    if worker == 0:
        os.setpgid(0, 0)
        os.close(lifeline)
        host.work(at_start_up, SocketChannel(control), log, folder, KernelLimits())
    try:
        os.close(control)
        os.close(log)
        with contextlib.suppress(OSError):
            _report_exits(lifeline)
        _kill_descendants()
        # The server waits for the processes, not for the folder.
        os.close(lifeline)
        remove_tree(folder)
    finally:
        os._exit(0)


def _report_exits(lifeline: int) -> None:
    woken, waking = os.pipe2(os.O_NONBLOCK)
    signal.set_wakeup_fd(waking, warn_on_full_buffer=False)
    signal.signal(signal.SIGCHLD, lambda *_: None)
    signal.signal(signal.SIGTERM, lambda *_: None)
    while True:
        with contextlib.suppress(ChildProcessError):
            while (ended := os.waitpid(-1, os.WNOHANG))[0]:
                os.write(lifeline, b"%d %d\n" % (ended[0], os.waitstatus_to_exitcode(ended[1])))
        ready, _, _ = select.select([lifeline, woken], [], [])
        if lifeline in ready or signal.SIGTERM in os.read(woken, 4096):
            return


def _kill_descendants() -> None:
    """Each death hands its orphans to the keeper, so this ends only when none is left."""
    with contextlib.suppress(ChildProcessError):
        while True:
            children = _children()
            for child in children:
                os.kill(child, signal.SIGKILL)
            for child in children:
                os.waitpid(child, 0)
            os.waitpid(-1, os.WNOHANG)


def _children() -> list[int]:
    keeper = os.getpid()
    with contextlib.suppress(OSError), open(f"/proc/self/task/{keeper}/children", "rb") as file:
        return [int(child) for child in file.read().split()]
    found = []
    for name in filter(str.isdecimal, os.listdir("/proc")):
        with contextlib.suppress(OSError), open(f"/proc/{name}/stat", "rb") as file:
            if int(file.read().rpartition(b")")[2].split()[1]) == keeper:
                found.append(int(name))
    return found
