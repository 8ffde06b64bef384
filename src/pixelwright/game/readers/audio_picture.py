"""A picture of a sound: its waveform above its notes, on one time axis."""

import io
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

_LEFT, _WIDTH = 44, 720
_WAVE_TOP, _WAVE_HEIGHT = 8, 96
_ROLL_TOP, _ROLL_HEIGHT = 112, 240
_SIZE = (_LEFT + _WIDTH + 16, _ROLL_TOP + _ROLL_HEIGHT + 22)
_PAPER, _PLOT, _GRID, _LABEL, _WAVE = (16, 17, 24), (27, 29, 41), (58, 62, 82), "#c8cbd8", "#70c6a9"
_CHANNEL_COLORS = ((233, 195, 91), (118, 150, 222), (255, 130, 140), (112, 198, 169))
# Pyxel's note 33 is 440 Hz. MML and samples reach beyond the 60 notes of the tracker.
_A440 = 33
_HEARD_NOTES = range(72)
_WINDOW = 2048


@dataclass(frozen=True)
class PlayedNote:
    channel: int
    start: float
    seconds: float
    pitch: int
    volume: int


def draw_audio(samples: NDArray[np.float32], rate: int, notes: Sequence[PlayedNote]) -> bytes:
    """Without `notes`, the lower plot shows the pitches that are heard in the samples."""
    picture = Image.new("RGB", _SIZE, _PAPER)
    pen = ImageDraw.Draw(picture)
    pen.font = ImageFont.load_default(12)
    seconds = max(len(samples), 1) / rate
    for top, height in ((_WAVE_TOP, _WAVE_HEIGHT), (_ROLL_TOP, _ROLL_HEIGHT)):
        pen.rectangle((_LEFT, top, _LEFT + _WIDTH - 1, top + height - 1), _PLOT)
    pitches = _span(notes) if notes else _HEARD_NOTES
    if not notes:
        picture.paste(_spectrogram(samples, rate), (_LEFT, _ROLL_TOP))
    _draw_axes(pen, seconds, pitches)
    _draw_wave(pen, samples)
    for note in notes:
        _draw_note(pen, note, seconds, pitches)
    channels = sorted({note.channel for note in notes})
    for place, channel in enumerate(channels if len(channels) > 1 else ()):
        corner = (_LEFT + 6 + 36 * place, _ROLL_TOP + 2)
        pen.text(corner, f"ch {channel}", _CHANNEL_COLORS[channel % len(_CHANNEL_COLORS)])
    encoded = io.BytesIO()
    picture.save(encoded, "PNG", compress_level=2)
    return encoded.getvalue()


def _span(notes: Sequence[PlayedNote]) -> range:
    """Whole octaves, with room above for the legend."""
    pitches = [note.pitch for note in notes]
    return range(min(pitches) // 12 * 12, max(pitches) // 12 * 12 + 16)


def _row(pitch: int, pitches: range) -> int:
    """The y of the pitch's lower edge."""
    return _ROLL_TOP + _ROLL_HEIGHT - (pitch - pitches.start) * _ROLL_HEIGHT // len(pitches)


def _draw_axes(pen: ImageDraw.ImageDraw, seconds: float, pitches: range) -> None:
    bottom = _ROLL_TOP + _ROLL_HEIGHT
    for pitch in pitches[::12]:
        y = _row(pitch, pitches) - 1
        pen.line((_LEFT, y, _LEFT + _WIDTH - 1, y), _GRID)
        pen.text((_LEFT - 6, y), f"C{pitch // 12}", _LABEL, anchor="rs")
    decade = 10.0 ** math.floor(math.log10(seconds / 10))
    step = next(decade * factor for factor in (1, 2, 5, 10) if seconds / (decade * factor) <= 10)
    for tick in range(int(seconds / step + 1e-6) + 1):
        x = _LEFT + min(round(tick * step / seconds * _WIDTH), _WIDTH - 1)
        pen.line((x, _WAVE_TOP, x, _WAVE_TOP + _WAVE_HEIGHT - 1), _GRID)
        pen.line((x, _ROLL_TOP, x, bottom + 2), _GRID)
        pen.text((x, bottom + 5), f"{tick * step:g} s", _LABEL, anchor="ma")


def _draw_wave(pen: ImageDraw.ImageDraw, samples: NDArray[np.float32]) -> None:
    middle, peak = _WAVE_TOP + _WAVE_HEIGHT // 2, float(np.abs(samples).max(initial=0))
    pen.text((_LEFT - 6, _WAVE_TOP), f"{peak:.2f}", _LABEL, anchor="ra")
    pen.text((_LEFT - 6, middle), "0", _LABEL, anchor="rm")
    if not len(samples):
        return
    starts = np.arange(_WIDTH) * len(samples) // _WIDTH
    reach = (_WAVE_HEIGHT // 2 - 1) / (peak or 1)
    highs, lows = np.maximum.reduceat(samples, starts), np.minimum.reduceat(samples, starts)
    for x, (high, low) in enumerate(zip(highs.tolist(), lows.tolist(), strict=True), _LEFT):
        pen.line((x, middle - round(high * reach), x, middle - round(low * reach)), _WAVE)


def _draw_note(pen: ImageDraw.ImageDraw, note: PlayedNote, seconds: float, pitches: range) -> None:
    left = round(note.start / seconds * _WIDTH)
    right = min(round((note.start + note.seconds) / seconds * _WIDTH), _WIDTH)
    strength = 0.35 + 0.65 * min(note.volume, 7) / 7
    full = _CHANNEL_COLORS[note.channel % len(_CHANNEL_COLORS)]
    color = tuple(round(a + (b - a) * strength) for a, b in zip(_PLOT, full, strict=True))
    top, bottom = _row(note.pitch + 1, pitches), _row(note.pitch, pitches) - 1
    pen.rectangle((_LEFT + left, top, _LEFT + max(left, right - 2), max(top, bottom)), color)


def _spectrogram(samples: NDArray[np.float32], rate: int) -> Image.Image:
    columns = _WIDTH // 2
    padded = np.pad(samples, _WINDOW // 2)
    starts = np.arange(columns) * len(samples) // columns
    windows = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[starts]
    spectrum = np.abs(np.fft.rfft(windows * np.hanning(_WINDOW)))
    lower_edges = 440 * 2 ** ((np.arange(len(_HEARD_NOTES) + 1) - 0.5 - _A440) / 12)
    bins = np.minimum(np.ceil(lower_edges * _WINDOW / rate).astype(int), _WINDOW // 2)
    loudness = np.maximum.reduceat(spectrum, bins, axis=1)[:, -2::-1].T
    share = (loudness / (loudness.max() or 1))[..., np.newaxis] ** 1.5
    colors = np.array(_PLOT) + share * (np.array(_CHANNEL_COLORS[0]) - _PLOT)
    plot = Image.fromarray(colors.astype(np.uint8))
    return plot.resize((_WIDTH, _ROLL_HEIGHT), Image.Resampling.NEAREST)
