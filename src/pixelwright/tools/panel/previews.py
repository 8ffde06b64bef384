"""A render's preview, and the files that are kept of it."""

import asyncio
import contextlib
import os
import re
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pixelwright.errors import InvalidOutputPath, MachineProblem, PixelwrightError
from pixelwright.files import Scratch, check_replaceable, confine, write_atomically, write_output
from pixelwright.panel.playable import Playable, make_playable
from pixelwright.pixels.clip import Clip
from pixelwright.pixels.write.gif import encode_gif
from pixelwright.pixels.write.png import encode_png
from pixelwright.pixels.write.sheet import PREVIEW_SCALE, preview_png
from pixelwright.settings import Settings


@dataclass(frozen=True)
class Preview:
    playable: Playable
    png: bytes
    file: Path | None = None
    notices: Sequence[str] = ()


def check_output(given: str | None, settings: Settings) -> Path | None:
    """The `output` path, judged as it was written: once resolved, any path looks normal."""
    if not given:
        return None
    parts = re.split(r"[\\/]" if os.altsep else "/", os.path.splitdrive(given)[1])
    if not Path(given).is_absolute() or any(part in ("", ".", "..") for part in parts[1:]):
        raise InvalidOutputPath(f"output: {given[:200]} is not an absolute, normalised file path.")
    path = confine(given, settings.roots, "output")
    check_replaceable(path, "png")
    return path


async def make_preview(
    clip: Clip, output: Path | None, folder: Path | None, prefix: str, scratch: Scratch
) -> Preview:
    # A still that goes to no file takes less time than handing it to a thread.
    if len(clip) == 1 and not (output or folder):
        return _preview_and_save(clip, output, folder, prefix, scratch)
    return await asyncio.to_thread(_preview_and_save, clip, output, folder, prefix, scratch)


def _preview_and_save(
    clip: Clip, output: Path | None, folder: Path | None, prefix: str, scratch: Scratch
) -> Preview:
    playable = make_playable(clip)
    png = preview_png(playable.clip)
    if output:
        first = png if len(clip) == 1 else encode_png(playable.clip.frames[0], PREVIEW_SCALE)
        try:
            write_output(output, first, "png")
        except InvalidOutputPath as error:
            error.message += " Nothing was pushed."
            attach(error, Preview(playable, png), prefix, scratch)
            raise
        return Preview(playable, png, output)
    if folder is None:
        return Preview(playable, png)
    try:
        return Preview(playable, png, _save(playable, png, folder, prefix))
    except OSError as error:
        # The caller did not ask for this copy, so its loss does not stop the push.
        notice = f"No copy was saved: cannot write in PIXOO_OUTPUT_DIR {folder} ({error.strerror})."
        return Preview(playable, png, notices=[notice])


def attach(error: PixelwrightError, preview: Preview, prefix: str, scratch: Scratch) -> None:
    """Add the picture and a file of it to a failure, so that the drawing is not lost."""
    error.preview = preview.png
    try:
        file = preview.file or scratch.write(prefix, *_encode(preview.playable, preview.png))
    except MachineProblem as problem:
        error.message += f" {problem.message}"
    else:
        error.data["outputFiles"] = [str(file)]
        error.message += f" The picture is saved at {file}"


def _encode(playable: Playable, png: bytes) -> tuple[str, bytes]:
    if len(playable.clip) == 1:
        return ".png", png
    return ".gif", playable.gif if playable.indexed else encode_gif(playable.clip, PREVIEW_SCALE)


def _save(playable: Playable, png: bytes, folder: Path, prefix: str) -> Path:
    suffix, data = _encode(playable, png)
    path = _claim(folder, prefix, suffix)
    try:
        write_atomically(path, data)
    except OSError:
        path.unlink(missing_ok=True)
        raise
    return path


def _claim(folder: Path, prefix: str, suffix: str) -> Path:
    """A name of its own, even for two renders in one millisecond."""
    folder.mkdir(parents=True, exist_ok=True)
    stamp = time.time_ns() // 1_000_000
    while True:
        path = folder / f"{prefix}-{stamp}{suffix}"
        with contextlib.suppress(FileExistsError):
            path.touch(exist_ok=False)
            return path
        stamp += 1
