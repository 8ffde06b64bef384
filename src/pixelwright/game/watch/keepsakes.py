"""Saving a take as a playtest or a GIF, beside its game and under a name that is free."""

import asyncio
import itertools
import math
from dataclasses import replace
from pathlib import Path

from pixelwright.files import write_output
from pixelwright.game.contract.requests import VideoSnapshot
from pixelwright.game.contract.results import GameFailure, RunResult, invalid
from pixelwright.game.installation import pyxel_folder
from pixelwright.game.playtests.file import SUFFIX
from pixelwright.game.playtests.save import save_playtest
from pixelwright.game.process.launch import output_path
from pixelwright.game.process.plan import Capture
from pixelwright.game.process.pool import Games
from pixelwright.game.report.video import encode_video
from pixelwright.game.watch.transport import Transport

GIF_SECONDS = 30
_MOST_GIF_FPS = 30
_GIF_WIDTH = 512


async def keep_as_playtest(transport: Transport, games: Games) -> tuple[Path, str]:
    """The whole take. Gives the file, and a sentence on whether it passes."""
    history, last = transport.take.history(transport.frames), transport.timeline.last
    path = _free_path(history.launch.script, "playtests", SUFFIX, games)
    result = RunResult(summary="", ok=True, exit_status="ok")
    failing = bool(last and last.ending and last.ending.fault)
    await save_playtest(str(path), history, games, result, failing=failing)
    if result.errors:
        raise GameFailure(result.errors[0])
    return path, result.summary


async def keep_as_gif(transport: Transport, games: Games) -> tuple[Path, str]:
    """Half a minute at the true pace: that which ends at the frame shown, or the first."""
    fps = transport.timeline.fps
    stop = min(transport.frames, max(transport.frame + 1, GIF_SECONDS * fps))
    step = math.ceil(fps / _MOST_GIF_FPS)
    frames = range(max(0, stop - GIF_SECONDS * fps), stop, step)
    history = transport.take.history(stop)
    async with games.open(history.launch) as session:
        outcome = await session.advance(
            replace(history.plan(), captures=[Capture("screen", frames)])
        )
    if not (screens := outcome.screens(0)):
        raise invalid("The game has drawn nothing to put in a GIF.")
    path = _free_path(history.launch.script, "", ".gif", games)
    video = VideoSnapshot(
        kind="video",
        start_frame=frames.start,
        end_frame=stop,
        output=str(path),
        fps=round(fps / step),
        scale=max(1, _GIF_WIDTH // max(screens[0].width, screens[0].height)),
    )
    data, _ = await asyncio.to_thread(encode_video, video, screens, screens)
    write_output(path, data, "gif")
    return path, f"Saved frames {frames.start} to {stop - 1} as {path.name}."


def _free_path(script: Path, inside: str, suffix: str, games: Games) -> Path:
    folder = script if script.is_dir() else script.parent
    # Pyxel's own games lie in an installed package.
    if folder.resolve().is_relative_to(pyxel_folder().resolve()):
        folder = Path.cwd()
    paths = (folder / inside / f"{script.stem}-{n}{suffix}" for n in itertools.count(1))
    return output_path(str(next(p for p in paths if not p.exists())), "file", games.settings)
