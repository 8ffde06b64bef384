"""Sound playback in game time. No audio device is open, so Pyxel's own channels never advance."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pyxel

from ..isolation.clock import GameClock

_TICKS_A_SECOND = 120
# Lengths are 32-bit floats, so a sound of exactly n frames would otherwise take n + 1.
_TOLERANCE = 1e-5
_PROBE_DETUNE = -31_337


class _Playback(NamedTuple):
    # In seconds; None for a sound that repeats for ever.
    lengths: list[float | None]
    began: float
    loop: bool
    # What goes on afterwards. It does not wait: it comes back as far along as it would have been.
    interrupted: "_Playback | None" = None

    def position(self, now: float) -> tuple[int, float] | None:
        seconds = now - self.began + _TOLERANCE
        total = sum(length or 0 for length in self.lengths)
        if self.loop and total and None not in self.lengths:
            seconds %= total
        for index, length in enumerate(self.lengths):
            if length is None or seconds < length:
                return index, max(0.0, round(seconds - _TOLERANCE, 9))
            seconds -= length
        return self.interrupted.position(now) if self.interrupted else None


class Audio:
    def __init__(self, clock: GameClock, real: Any) -> None:
        self._clock, self._real = clock, real
        self._playing: dict[int, _Playback] = {}
        self._mml_lengths: dict[str, float | None] = {}
        self.listener: Callable[..., None] | None = None

    def replacements(self) -> dict[str, Any]:
        """The real functions are still called, so that they refuse what they would refuse."""
        self._replace_channel_methods()
        names = ("play", "playm", "stop", "play_pos", "gen_bgm")
        return {name: getattr(self, name) for name in names}

    def play(
        self,
        ch: int,
        snd: Any,
        sec: float | None = None,
        loop: bool | None = None,
        resume: bool | None = None,
        tick: int | None = None,
    ) -> None:
        self._real.play(ch, snd, sec, loop, resume, tick)
        self._started(ch, snd, _seconds(sec, tick), loop, resume)

    def playm(
        self, msc: int, sec: float | None = None, loop: bool | None = None, tick: int | None = None
    ) -> None:
        self._real.playm(msc, sec, loop, tick)
        for channel, sounds in enumerate(self._real.musics[msc].seqs):
            if channel < len(self._real.channels):
                self._start(channel, list(sounds), _seconds(sec, tick), loop)
        self._tell(action="play", channel=None, music=int(msc), loop=bool(loop))

    def stop(self, ch: int | None = None) -> None:
        self._real.stop(ch)
        self._stopped(ch)

    def play_pos(self, ch: int) -> tuple[int, float] | None:
        self._real.play_pos(ch)
        return self._position(ch)

    def gen_bgm(
        self, preset: int, transp: int, instr: int, seed: int, play: bool | None = None
    ) -> list[str]:
        parts: list[str] = self._real.gen_bgm(preset, transp, instr, seed, play)
        for channel, mml in enumerate(parts if play else ()):
            self._started(channel, mml, 0, loop=True, resume=False)
        return parts

    def silence(self) -> None:
        self._playing.clear()

    def _position(self, channel: int) -> tuple[int, float] | None:
        playback = self._playing.get(channel)
        return playback.position(self._clock.read()) if playback else None

    def _started(self, channel: int, snd: Any, sec: float, loop: Any, resume: Any) -> None:
        several = hasattr(snd, "__len__") and not isinstance(snd, str)
        self._start(channel, list(snd) if several else [snd], sec, loop, resume)
        if self.listener:
            sound = [_name(each) for each in snd] if several else _name(snd)
            self._tell(action="play", channel=int(channel), sound=sound, loop=bool(loop))

    def _stopped(self, channel: int | None) -> None:
        if channel is None:
            self._playing.clear()
        else:
            self._playing.pop(channel, None)
        self._tell(action="stop", channel=channel if channel is None else int(channel))

    def _start(
        self, channel: int, sounds: list[Any], sec: float, loop: Any, resume: Any = False
    ) -> None:
        if not sounds:
            return
        earlier = self._playing.get(channel) if resume else None
        earlier = earlier and (earlier.interrupted or earlier)
        earlier = earlier and earlier._replace(began=earlier.began - sec)
        lengths = [self._length(sound) for sound in sounds]
        self._playing[channel] = _Playback(lengths, self._clock.elapsed - sec, bool(loop), earlier)

    def _length(self, sound: Any) -> float | None:
        if isinstance(sound, pyxel.Sound):
            return sound.total_sec()
        if not isinstance(sound, str):
            return self._length(self._real.sounds[sound])
        if sound not in self._mml_lengths:
            if len(self._mml_lengths) > 256:
                self._mml_lengths.clear()
            parsed = pyxel.Sound()
            parsed.mml(sound)
            self._mml_lengths[sound] = parsed.total_sec()
        return self._mml_lengths[sound]

    def _tell(self, **event: object) -> None:
        if self.listener:
            self.listener(event)

    def _replace_channel_methods(self) -> None:
        kind: Any = pyxel.Channel
        real_play, real_stop, real_position = kind.play, kind.stop, kind.play_pos

        def play(
            channel: Any,
            snd: Any,
            sec: float | None = None,
            loop: bool | None = None,
            resume: bool | None = None,
            tick: int | None = None,
        ) -> None:
            real_play(channel, snd, sec, loop, resume, tick)
            if (index := self._index_of(channel)) is not None:
                self._started(index, snd, _seconds(sec, tick), loop, resume)

        def stop(channel: Any) -> None:
            real_stop(channel)
            if (index := self._index_of(channel)) is not None:
                self._stopped(index)

        def play_pos(channel: Any) -> Any:
            index = self._index_of(channel)
            return real_position(channel) if index is None else self._position(index)

        kind.play, kind.stop, kind.play_pos = play, stop, play_pos

    def _index_of(self, channel: Any) -> int | None:
        """Each look at `pyxel.channels` makes new objects, so mark this one and find the mark."""
        detune, channel.detune = channel.detune, _PROBE_DETUNE
        marks = [each.detune for each in self._real.channels]
        channel.detune = detune
        return marks.index(_PROBE_DETUNE) if _PROBE_DETUNE in marks else None


def _seconds(sec: float | None, tick: int | None) -> float:
    return (sec or 0) if tick is None else tick / _TICKS_A_SECOND


def _name(sound: Any) -> int | str:
    if isinstance(sound, str):
        return sound[:40] + "…" * (len(sound) > 40)
    return "<Sound>" if isinstance(sound, pyxel.Sound) else int(sound)
