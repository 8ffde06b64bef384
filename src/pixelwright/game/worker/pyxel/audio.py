"""Sound playback in game time. No audio device is open, so Pyxel's own channels never advance."""

from collections.abc import Callable
from copy import copy
from functools import lru_cache
from typing import Any

import pyxel

from ..isolation.clock import GameClock
from .music import GENERATED, MusicWatch
from .playback import Playback

_TICKS_A_SECOND = 120
_PROBE_DETUNE = -31_337


class Audio:
    def __init__(self, clock: GameClock, real: Any) -> None:
        self._clock, self._real = clock, real
        self._playing: dict[int, Playback] = {}
        self.listener: Callable[..., None] | None = None
        self.watch: MusicWatch | None = None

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
        # An empty list does nothing here, though it stops a `Channel`.
        if not (_is_list(snd) and len(snd) == 0):
            self._started(ch, snd, _seconds(sec, tick), loop, resume)

    def playm(
        self, msc: int, sec: float | None = None, loop: bool | None = None, tick: int | None = None
    ) -> None:
        self._real.playm(msc, sec, loop, tick)
        for channel, sounds in enumerate(self._real.musics[msc].seqs):
            if channel < len(self._real.channels) and len(sounds):
                self._start(channel, list(sounds), _seconds(sec, tick), loop, piece=f"music {msc}")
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
        for channel, mml in enumerate(parts[: len(self._real.channels)] if play else ()):
            self._start(channel, [_parsed.__wrapped__(mml)], 0, loop=True, piece=GENERATED)
            self._tell(action="play", channel=channel, sound=_name(mml), loop=True)
        return parts

    def save(self) -> dict[int, Playback]:
        return {channel: copy(playback) for channel, playback in self._playing.items()}

    def restore(self, saved: dict[int, Playback]) -> None:
        self._playing = {channel: copy(playback) for channel, playback in saved.items()}

    def silence(self) -> None:
        self._playing.clear()
        if self.watch:
            self.watch.stopped(None)

    def _channel(self, channel: int) -> Playback:
        if channel not in self._playing:
            self._playing[channel] = Playback()
        self._playing[channel].catch_up(self._clock.elapsed)
        return self._playing[channel]

    def _position(self, channel: int) -> tuple[int, float] | None:
        # A game may be waiting for the sound to end.
        self._clock.read()
        if self.watch:
            self.watch.polled(channel)
        return self._channel(channel).position()

    def _started(self, channel: int, snd: Any, sec: float, loop: Any, resume: Any) -> None:
        several = _is_list(snd)
        if isinstance(snd, str):
            playback = self._channel(channel)
            playback.play_text(_parsed(snd), sec, loop=bool(loop), resume=bool(resume))
            if self.watch:
                self.watch.started(channel, [_parsed(snd)], loop=bool(loop), resume=bool(resume))
        else:
            self._start(channel, list(snd) if several else [snd], sec, loop, resume)
        if self.listener:
            sound = [_name(each) for each in snd] if several else _name(snd)
            self._tell(action="play", channel=int(channel), sound=sound, loop=bool(loop))

    def _stopped(self, channel: int | None) -> None:
        for each in list(self._playing) if channel is None else [channel]:
            self._channel(each).stop()
        if self.watch:
            self.watch.stopped(channel)
        self._tell(action="stop", channel=channel if channel is None else int(channel))

    def _start(
        self,
        channel: int,
        sounds: list[Any],
        sec: float,
        loop: Any,
        resume: Any = False,
        piece: str = "",
    ) -> None:
        bank = self._real.sounds
        found = [each if isinstance(each, pyxel.Sound) else bank[each] for each in sounds]
        self._channel(channel).play(found, sec, loop=bool(loop), resume=bool(resume))
        if self.watch:
            self.watch.started(channel, found, loop=bool(loop), resume=bool(resume), piece=piece)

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


def _is_list(snd: Any) -> bool:
    return hasattr(snd, "__len__") and not isinstance(snd, str)


@lru_cache(maxsize=256)
def _parsed(mml: str) -> pyxel.Sound:
    sound = pyxel.Sound()
    sound.mml(mml)
    return sound


def _seconds(sec: float | None, tick: int | None) -> float:
    return (sec or 0) if tick is None else tick / _TICKS_A_SECOND


def _name(sound: Any) -> int | str:
    if isinstance(sound, str):
        return sound[:40] + "…" * (len(sound) > 40)
    return "<Sound>" if isinstance(sound, pyxel.Sound) else int(sound)
