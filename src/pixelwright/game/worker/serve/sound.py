"""What each channel is playing, as WAV files that Pyxel renders and a place in them."""

import os
import sys
import zlib
from contextlib import suppress
from typing import Any

from ..loop.game import Game
from ..pyxel.playback import length_of
from ..wire import Json

MOST_SECONDS = 120
# A sound's MML cannot be read back, so its beginning stands for it.
_SAMPLE_SECONDS = 1
_MOST_REMEMBERED = 2000

_real: Any = sys.modules["pyxel.pyxel_binding"]
_sent: set[str] = set()
# For each channel: the sounds that it was last given, and their names and lengths.
_named: dict[int, tuple[object, list[tuple[str, float]]]] = {}


def sounding(game: Game) -> list[Json]:
    """A sound that is new is sent first, as a `wav` event."""
    channels = []
    for channel, playback in game.audio.save().items():
        # It is a copy, so that listening cannot change what the game is told.
        playback.catch_up(game.clock.elapsed)
        if not (position := playback.position()) or channel >= len(_real.channels):
            continue
        sounds, loops = playback.queue
        if channel not in _named or _named[channel][0] is not sounds:
            _named[channel] = sounds, [_name(game, sound) for sound in sounds]
        named, (index, into) = _named[channel][1], position
        channels.append(
            {
                "channel": channel,
                "sounds": named,
                "at": into + sum(seconds for _, seconds in named[:index]),
                "loops": loops,
                "gain": _real.channels[channel].gain / _real.Channel().gain,
            }
        )
    return channels


def _name(game: Game, sound: Any) -> tuple[str, float]:
    seconds = min(length_of(sound), MOST_SECONDS)
    steps = [list(each) for each in (sound.notes, sound.tones, sound.volumes, sound.effects)]
    sample = _render(game, sound, min(seconds, _SAMPLE_SECONDS))
    name = f"{zlib.crc32(sample):08x}{zlib.crc32(repr((steps, seconds)).encode()):08x}"
    if name not in _sent and sample:
        if len(_sent) > _MOST_REMEMBERED:
            _sent.clear()
        _sent.add(name)
        whole = sample if seconds <= _SAMPLE_SECONDS else _render(game, sound, seconds)
        game.send("wav", whole, name=name)
    return name, seconds


def _render(game: Game, sound: Any, seconds: float) -> bytes:
    path = os.path.join(game.folder, "sound.wav")
    # Pyxel refuses a sound that is empty, or shorter than one sample.
    with suppress(BaseException):
        sound.save(path, seconds)
        with open(path, "rb") as file:
            return file.read()
    return b""
