"""Checking a game inside the server if it is small, and otherwise in a process of its own."""

import asyncio
import faulthandler
import os
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from shutil import rmtree
from tempfile import mkdtemp

from pydantic import TypeAdapter

from pixelwright.game.check.budget import Budget, OverBudget
from pixelwright.game.check.checker import Review, review_game
from pixelwright.game.contract.results import Fault, GameFailure, invalid
from pixelwright.settings import Settings

if sys.platform == "linux":
    import resource

MOST_SECONDS = 40
_ANSWER_FILE = "answer.json"


async def review(script: Path, settings: Settings) -> Review:
    """Raises `GameFailure`."""
    with suppress(OverBudget):
        return await asyncio.to_thread(review_game, script, settings.roots, Budget.of_server())
    folder = Path(mkdtemp(prefix="pixelwright-check-"))
    try:
        await _run_process(script, folder, settings)
        return await asyncio.to_thread(_read_answer, script, folder, settings.game_memory_mb)
    finally:
        await asyncio.shield(asyncio.to_thread(rmtree, folder, ignore_errors=True))


async def _run_process(script: Path, folder: Path, settings: Settings) -> None:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", __name__),
        *map(str, (folder, settings.game_memory_mb, script, *settings.roots)),
        env={**os.environ, "PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        await process.wait()
    finally:
        if process.returncode is None:
            process.kill()
            await process.wait()


def _answers() -> TypeAdapter[Review | Fault]:
    return TypeAdapter(Review | Fault)


def _read_answer(script: Path, folder: Path, memory_mb: int) -> Review:
    try:
        answer = _answers().validate_json((folder / _ANSWER_FILE).read_bytes())
    except (OSError, ValueError):
        raise invalid(
            f"{script.name} could not be checked within {MOST_SECONDS} s and {memory_mb} MB.",
            path=script,
            hint="Move large tables into data files, or raise PIXELWRIGHT_GAME_MEMORY_MB.",
        ) from None
    if isinstance(answer, Fault):
        raise GameFailure(answer)
    return answer


def _answer(folder: Path, memory_mb: int, script: Path, roots: Sequence[Path]) -> None:
    # This ends the process even inside native code, and after the server has died.
    faulthandler.dump_traceback_later(MOST_SECONDS, exit=True)
    if sys.platform == "linux":
        # Raising a lower limit is refused, and that one then holds.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_DATA, (memory_mb * 2**20,) * 2)
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    answer: Review | Fault
    try:
        answer = review_game(script, roots, Budget(), folder)
    except GameFailure as failure:
        answer = failure.fault
    (folder / _ANSWER_FILE).write_bytes(_answers().dump_json(answer))


if __name__ == "__main__":
    _answer(Path(sys.argv[1]), int(sys.argv[2]), Path(sys.argv[3]), [*map(Path, sys.argv[4:])])
