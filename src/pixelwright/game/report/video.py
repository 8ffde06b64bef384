"""A run's frames as a GIF or an MP4."""

import contextlib
import itertools
import shutil
import subprocess
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from pixelwright.errors import InvalidOutputPath
from pixelwright.game.contract.requests import VideoSnapshot
from pixelwright.game.contract.results import VideoResult
from pixelwright.game.process.outcome import Screen
from pixelwright.pixels.clip import Pixels
from pixelwright.pixels.indexed import index_closely, nearest
from pixelwright.pixels.write.gif import encode_indexed_gif

# A GIF counts in hundredths of a second, and viewers stretch a delay of 0.
MOST_GIF_FPS = 100
_MOST_SLOWED_FRAMES = 100_000


def find_ffmpeg() -> str | None:
    return shutil.which("ffmpeg")


def at_speed(
    video: VideoSnapshot, screens: list[Screen], pace: float
) -> tuple[VideoSnapshot, list[Screen]]:
    """Drop or repeat frames, so that a second of the video shows `pace` frames of the game."""
    is_gif = not (video.output.lower().endswith(".mp4") and find_ffmpeg())
    fps = min(video.fps, MOST_GIF_FPS) if is_gif else video.fps
    count = max(1, round(len(screens) * fps / pace))
    if count > max(len(screens), _MOST_SLOWED_FRAMES):
        raise InvalidOutputPath(
            f"at this `speed` the video would have {count:,} frames.",
            hint="Raise `speed`, lower `fps`, or ask for fewer frames.",
        )
    shown = [screens[min(int(n * pace / fps + 1e-9), len(screens) - 1)] for n in range(count)]
    return video.model_copy(update={"fps": fps}), shown


def encode_video(
    video: VideoSnapshot, screens: Sequence[Screen], each: Iterable[Screen]
) -> tuple[bytes, VideoResult]:
    """`each` yields `screens` again, and may raise to call the work off."""
    path, warnings, count = video.output, [], len(screens)
    ffmpeg = find_ffmpeg() if path.lower().endswith(".mp4") else None
    if path.lower().endswith(".mp4") and not ffmpeg:
        path = f"{path[:-4]}.gif"
        warnings.append("MP4 needs ffmpeg, which is not installed, so this is a GIF.")
    if ffmpeg:
        data = _mp4(screens, each, video.fps, video.scale, ffmpeg)
        seconds = round(count / video.fps, 6)
    else:
        data = _gif(screens, each, video.fps, video.scale)
        seconds = _gif_milliseconds(count, video.fps) / 1000
        if video.fps > MOST_GIF_FPS:
            warnings.append(f"A GIF plays at {MOST_GIF_FPS} fps at most. An .mp4 goes faster.")
    return data, VideoResult(
        path=path,
        format="mp4" if ffmpeg else "gif",
        frames_encoded=count,
        duration_seconds=seconds,
        warnings=warnings,
    )


def _canvas(screens: Sequence[Screen]) -> tuple[int, int]:
    return max(screen.height for screen in screens), max(screen.width for screen in screens)


def _padded(picture: Pixels, size: tuple[int, int]) -> Pixels:
    """A game may resize its screen, and a video may not."""
    if picture.shape[:2] == size:
        return picture
    margins = [(0, size[0] - picture.shape[0]), (0, size[1] - picture.shape[1])]
    return np.pad(picture, margins + [(0, 0)] * (picture.ndim - 2))


def _gif_milliseconds(frames: int, fps: int) -> int:
    """Rounding each frame's end, rather than its length, keeps the total."""
    return round(100 * frames / min(fps, MOST_GIF_FPS)) * 10


def _gif(screens: Sequence[Screen], each: Iterable[Screen], fps: int, scale: int) -> bytes:
    size = _canvas(screens)
    by_palette = {screen.palette: screen for screen in screens}
    colors = np.concatenate([screen.indexed().palette for screen in by_palette.values()])
    black = np.zeros((1, 3), np.uint8)
    palette = index_closely(np.concatenate([colors, black][: 1 + (len(colors) != 256)])).palette

    def indices(screen: Screen) -> Pixels:
        indexed = screen.indexed()
        return _padded(nearest(indexed.palette, palette).take(indexed.indices), size)

    ends = [_gif_milliseconds(number, fps) for number in range(len(screens) + 1)]
    delays = [end - start for start, end in itertools.pairwise(ends)]
    return encode_indexed_gif(map(indices, each), palette, delays, scale)


def _mp4(
    screens: Sequence[Screen], each: Iterable[Screen], fps: int, scale: int, ffmpeg: str
) -> bytes:
    size = _canvas(screens)
    # H.264 needs even sides.
    filters = f"scale=iw*{scale}:ih*{scale}:flags=neighbor,pad=ceil(iw/2)*2:ceil(ih/2)*2"
    source = ["-f", "rawvideo", "-pix_fmt", "rgb24", "-s", f"{size[1]}x{size[0]}", "-r", str(fps)]
    with tempfile.TemporaryDirectory() as folder, tempfile.TemporaryFile() as errors:
        output = Path(folder, "video.mp4")
        command = [ffmpeg, "-v", "error", *source, "-i", "-", "-vf", filters, "-pix_fmt", "yuv420p"]
        with subprocess.Popen(
            [*command, str(output)], stdin=subprocess.PIPE, stdout=errors, stderr=errors, bufsize=0
        ) as process:
            assert process.stdin is not None
            with contextlib.suppress(BrokenPipeError):
                for screen in each:
                    process.stdin.write(_padded(screen.rgb(), size).tobytes())
        if process.returncode:
            errors.seek(0)
            said = errors.read().decode("utf-8", "replace").strip()[-300:]
            raise InvalidOutputPath(f"ffmpeg failed: {said}", hint="Ask for a .gif instead.")
        return output.read_bytes()
