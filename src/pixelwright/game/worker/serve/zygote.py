"""Linux: a warm process that forks, for each game, a keeper and under it the worker.

The keeper runs no game code, so it always notices when the server lets go or dies. It adopts
whatever the game leaves behind, reports each exit, and in the end kills them all. If the keeper
itself is killed, the zygote does that for it.
"""

import sys

if sys.platform != "linux":
    raise ImportError("Games are forked on Linux only.")

import contextlib
import ctypes
import gc
import os
import select
import signal
import socket
from typing import NoReturn

from ..process.channel import SocketChannel
from ..process.kernel_limits import KernelLimits
from ..process.limits import remove_tree
from . import host

_PR_SET_CHILD_SUBREAPER = 36


def main(descriptor: int, at_start_up: frozenset[str]) -> None:
    server = socket.socket(fileno=descriptor)
    server.setblocking(True)
    prctl = ctypes.CDLL(None).prctl
    prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    keepers: dict[int, str] = {}
    # It is heard only between requests, so that a new keeper is never taken for an orphan.
    signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
    signal.signal(signal.SIGCHLD, lambda *_: _clear_up_after(keepers))
    # The collector would otherwise copy every inherited page into every fork.
    gc.freeze()
    while True:
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
        folder, descriptors, _, _ = socket.recv_fds(server, 4096, 3)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])
        if not descriptors:
            return
        if (keeper := os.fork()) == 0:
            server.close()
            signal.signal(signal.SIGCHLD, signal.SIG_DFL)
            signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGCHLD])
            prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
            _keep(os.fsdecode(folder), descriptors, at_start_up)
        keepers[keeper] = os.fsdecode(folder)
        for passed in descriptors:
            os.close(passed)


def _clear_up_after(keepers: dict[int, str]) -> None:
    """Any child that is no keeper was left by one that was killed."""
    with contextlib.suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            folder = keepers.pop(ended[0], None)
            if folder and ended[1]:
                while orphans := [child for child in _children() if child not in keepers]:
                    for orphan in orphans:
                        with contextlib.suppress(ProcessLookupError, ChildProcessError):
                            os.kill(orphan, signal.SIGKILL)
                            os.waitpid(orphan, 0)
                remove_tree(folder)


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
