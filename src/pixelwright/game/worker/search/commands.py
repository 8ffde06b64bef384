"""What the server asks of a process that searches."""

import contextlib
import gc
import json
import os
import select
import signal
import traceback
from typing import NoReturn

from ..isolation.clock import real_seconds
from ..loop.game import Game, Steps
from ..wire import HEADER, Json, pack
from .rollout import Scout


def prepare(game: Game, request: Json) -> None:
    """Before the script runs."""
    vars(game)["scout"] = Scout(game)
    # Prints from thousands of trips would only keep the server busy.
    with open(os.devnull, "wb") as nothing:
        for descriptor in (1, 2):
            os.dup2(nothing.fileno(), descriptor)


def begin(game: Game, request: Json) -> Json:
    report = _scout(game).begin(request)
    # The collector would copy every page into every fork.
    gc.freeze()
    return {**report, "can_fork": game.can_fork, "megabytes": _megabytes()}


def follow(game: Game, request: Json) -> Steps[Json]:
    yield from _scout(game).follow(request["route"], request["patience"])
    return {"can_fork": game.can_fork, "problems": _scout(game).problems()}


def travel(game: Game, order: Json) -> Steps[None]:
    """One trip, which uses this process up."""
    report, table = yield from _scout(game).travel(order)
    game.send("trip", table, **report)


def travel_in_fork(game: Game, order: Json) -> Steps[None]:
    """One trip, which leaves this process as it was. No `trip` event means that the fork died."""
    reading, writing = os.pipe()
    child = game.fork()
    if child == 0:
        yield from _be_the_fork(game, order, writing)
    os.close(writing)
    try:
        message = _receive(reading, real_seconds() + order["allowance"])
    finally:
        os.close(reading)
        for kill in (os.killpg, os.kill):
            with contextlib.suppress(ProcessLookupError, PermissionError):
                kill(child, signal.SIGKILL)
        with contextlib.suppress(ChildProcessError):
            os.waitpid(child, 0)
    if message and "failure" in message[0]:
        raise RuntimeError(message[0]["failure"])
    if message:
        game.send("trip", message[1], **message[0])


def _be_the_fork(game: Game, order: Json, pipe: int) -> Steps[NoReturn]:
    try:
        # So that any process which the game starts on this trip ends with it.
        os.setpgid(0, 0)
        message = pack(*(yield from _scout(game).travel(order)))
    except Exception:
        message = pack({"failure": traceback.format_exc()})
    try:
        while message:
            message = message[os.write(pipe, message) :]
    finally:
        os._exit(0)


def _receive(pipe: int, due: float) -> tuple[Json, bytes] | None:
    data, waiting = b"", select.poll()
    waiting.register(pipe, select.POLLIN)
    while waiting.poll(max(0, due - real_seconds()) * 1000) and (part := os.read(pipe, 2**20)):
        data += part
        if len(data) >= HEADER.size:
            text, blob = HEADER.unpack_from(data)
            middle = HEADER.size + text
            if len(data) == middle + blob:
                return json.loads(data[HEADER.size : middle]), data[middle:]
    return None


def _scout(game: Game) -> Scout:
    scout: Scout = vars(game)["scout"]
    return scout


def _megabytes() -> float:
    """What a fork would take if it came to share nothing. Only Linux forks."""
    with contextlib.suppress(OSError), open("/proc/self/statm", "rb") as file:
        return int(file.read().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
    return 0
