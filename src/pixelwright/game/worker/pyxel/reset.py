"""Pyxel's `reset` starts a new process. This leaves the old one as a new one would find it."""

import contextlib
from typing import Any

import pyxel

_TONE_FIELDS = ("mode", "sample_bits", "gain")


class PyxelDefaults:
    def __init__(self, real: Any) -> None:
        self._real = real
        self._colors = real.colors[:]
        self._tones = [
            ([getattr(tone, field) for field in _TONE_FIELDS], tone.wavetable[:])
            for tone in real.tones
        ]
        self._pictures = {
            name: bytes(getattr(real, name).data_ptr()) for name in ("cursor", "font")
        }

    def restore(self) -> None:
        real = self._real
        real.stop()
        for name in ("camera", "clip", "pal"):
            getattr(pyxel, name)()
        real.dither(1)
        real.cls(0)
        pyxel.mouse(False)
        real.colors[:] = self._colors
        side, tiles = pyxel.IMAGE_SIZE, pyxel.TILEMAP_SIZE
        real.images[:] = [pyxel.Image(side, side) for _ in range(pyxel.NUM_IMAGES)]
        real.tilemaps[:] = [pyxel.Tilemap(tiles, tiles, 0) for _ in range(pyxel.NUM_TILEMAPS)]
        real.sounds[:] = [pyxel.Sound() for _ in range(pyxel.NUM_SOUNDS)]
        real.musics[:] = [pyxel.Music() for _ in range(pyxel.NUM_MUSICS)]
        real.channels[:] = [pyxel.Channel() for _ in range(pyxel.NUM_CHANNELS)]
        real.tones[:] = [pyxel.Tone() for _ in self._tones]
        for tone, (values, wavetable) in zip(real.tones, self._tones, strict=True):
            for field, value in zip(_TONE_FIELDS, values, strict=True):
                # The noise tones start with a `sample_bits` that cannot be assigned, or heard.
                with contextlib.suppress(ValueError):
                    setattr(tone, field, value)
            tone.wavetable[:] = wavetable
        for name, pixels in self._pictures.items():
            getattr(real, name).data_ptr()[:] = pixels
