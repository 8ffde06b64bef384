"""`game cast` to an emulated 128×64 WLED matrix: the frames that arrive, and what they cost."""

import asyncio
import os
import time
from tempfile import TemporaryDirectory

import psutil

from benchmarks.harness import Report, installed
from pixelwright.game.installation import pyxel_folder
from pixelwright.panel.wled.emulator.device import EmulatedWled
from pixelwright.panel.wled.emulator.server import WledEmulator
from pixelwright.pixels.size import Size

GAME = str(pyxel_folder() / "examples" / "10_platformer.py")
GAME_FPS, SECONDS = 30, 10


def processor_seconds(process):
    return sum(sum(p.cpu_times()[:2]) for p in (process, *process.children(recursive=True)))


async def measure(matrix, folder):
    env = {**os.environ, "PIXOO_IP": matrix.address, "XDG_STATE_HOME": folder}
    quiet = dict.fromkeys(("stdin", "stdout"), asyncio.subprocess.DEVNULL)
    command = (installed("pixelwright"), "game", "cast", GAME)
    cast = await asyncio.create_subprocess_exec(*command, env=env, cwd=folder, **quiet)
    try:
        async with asyncio.timeout(60):
            while matrix.device.pictures < GAME_FPS:  # noqa: ASYNC110
                await asyncio.sleep(0.1)
        process = psutil.Process(cast.pid)

        def counts():
            return matrix.device.pictures, processor_seconds(process), time.monotonic()

        before = counts()
        await asyncio.sleep(SECONDS)
        return [now - then for now, then in zip(counts(), before, strict=True)]
    finally:
        cast.terminate()
        await cast.wait()


async def main():
    report, matrix = Report(), WledEmulator(EmulatedWled(Size(128, 64)))
    await matrix.start()
    with TemporaryDirectory() as folder:
        pictures, used, passed = await measure(matrix, folder)
    await matrix.aclose()
    rate = pictures / passed
    report.at_least(
        "Cast: frames shown over the game's", rate / GAME_FPS, 0.99, f"{rate:.1f} a second"
    )
    report.at_most("Cast: share of one core, with the game", used / passed, 1)
    report.finish()


if __name__ == "__main__":
    asyncio.run(main())
