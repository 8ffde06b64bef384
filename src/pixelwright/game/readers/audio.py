"""The audio reader: a sound or a music, as a WAV file, notes and a picture."""

import asyncio
import io
import itertools
import math
import wave
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from pixelwright.game.contract.results import unwritten
from pixelwright.game.readers.audio_picture import PlayedNote, draw_audio
from pixelwright.game.readers.fetch import Bank, BankSource
from pixelwright.game.readers.models import MOST_SECONDS, AudioRequest, AudioResult, Note, Track
from pixelwright.game.readers.outputs import BankReading, checked_path, save

MOST_NOTES = 2000
_NOTES_A_CHANNEL = 500
_ENDLESS_SECONDS = 10
_SECONDS_TO_RENDER = 60
_TICKS_A_SECOND = 120
_PITCHES = ("C", "C#", "D", "D#", "E", "F", "F#", "G", "G#", "A", "A#", "B")
_TONES, _EFFECTS = "tspn", "nsvfhq"
_FULL_VOLUME = 7


@dataclass(frozen=True)
class Sound:
    number: int
    notes: Sequence[int]
    tones: Sequence[int]
    volumes: Sequence[int]
    effects: Sequence[int]
    speed: int
    # None if it never ends.
    seconds: float | None

    @property
    def plays_its_notes(self) -> bool:
        """One that was given MML or a sample plays that, whatever notes it still holds."""
        expected = len(self.notes) * self.speed / _TICKS_A_SECOND
        return self.seconds is not None and math.isclose(self.seconds, expected, rel_tol=1e-3)

    def volume(self, step: int) -> int:
        return _repeating(self.volumes, step, _FULL_VOLUME)

    def pitch(self, step: int) -> str:
        octave, pitch = divmod(self.notes[step], 12)
        return "rest" if octave < 0 else f"{_PITCHES[pitch]}{octave}"

    def note(self, step: int) -> Note:
        return Note(
            frame=step,
            note=self.pitch(step),
            tone=_letter(_TONES, _repeating(self.tones, step, 0)),
            volume=self.volume(step),
            effect=_letter(_EFFECTS, _repeating(self.effects, step, 0)),
        )


async def read_audio(request: AudioRequest, banks: BankSource) -> BankReading[AudioResult]:
    path = checked_path(request.output_path, "output_path", (".wav",), banks.games.settings)
    target = request.target
    kind, index = ("music", target.music) if target.sound is None else ("sound", target.sound)
    limits = {"endless_seconds": _ENDLESS_SECONDS, "most_seconds": MOST_SECONDS}
    wanted = {"bank": kind, "index": index, "seconds": request.seconds, **limits}
    bank = await banks.fetch(request, "audio", wanted, _SECONDS_TO_RENDER)
    name = f"{kind.capitalize()} {index}"
    if "problem" in bank.fields:
        raise unwritten(f"Pyxel cannot render {name.lower()}: {bank.fields['problem']}.", path)
    return await asyncio.to_thread(_read, request, name, bank, path)


def _read(request: AudioRequest, name: str, bank: Bank, path: Path) -> BankReading[AudioResult]:
    data = bank.blobs["wav"].blob
    save(data, path, "wav")
    with wave.open(io.BytesIO(data)) as file:
        rate, channels, count = file.getframerate(), file.getnchannels(), file.getnframes()
        samples = np.frombuffer(file.readframes(count), "<i2").astype(np.float32) / 32768
    tracks = [[Sound(**sound) for sound in track] for track in bank.fields["tracks"]]
    sound = None if request.target.sound is None else tracks[0][0]
    seconds, peak = count / rate, float(np.abs(samples).max(initial=0))
    level = f"with a peak of {peak:.2f}" if peak else "of silence"
    result = AudioResult(
        summary=f"{name}: {seconds:.3g} s {level}.",
        path=str(path),
        duration_seconds=seconds,
        sample_rate=rate,
        channels=channels,
        peak_amplitude=peak,
        notes=[sound.note(step) for step in range(len(sound.notes))[:MOST_NOTES]] if sound else [],
        warnings=[*_warnings(request, name, sound, seconds, peak)],
    )
    if sound is None:
        result.tracks = [_track(channel, track) for channel, track in enumerate(tracks) if track]
    if drift := bank.fields["drift"]:
        result.warnings.insert(0, f"If it loops, its channels drift apart: {drift}")
        result.add(result.warnings[0])
    reading = BankReading(result)
    if request.inline:
        notes = [*_played(tracks, seconds)] if peak else []
        reading.show(draw_audio(samples[::channels].astype(np.float32), rate, notes))
    reading.add_fault(bank.late_fault)
    return reading


def _track(channel: int, sounds: Sequence[Sound]) -> Track:
    notes, room = {}, _NOTES_A_CHANNEL
    for number, sound in {sound.number: sound for sound in sounds}.items():
        steps = range(len(sound.notes))[:room]
        words = [*map(sound.pitch, steps), *["…"] * (len(steps) < len(sound.notes))]
        notes[str(number)] = " ".join(words) if sound.plays_its_notes else "(MML or a sample)"
        room -= len(steps)
    lengths = [sound.seconds for sound in sounds]
    return Track(
        channel=channel,
        seconds=None if None in lengths else round(sum(filter(None, lengths)), 4),
        sounds=[sound.number for sound in sounds[:_NOTES_A_CHANNEL]],
        notes=notes,
    )


def _warnings(
    request: AudioRequest, name: str, sound: Sound | None, seconds: float, peak: float
) -> Iterator[str]:
    if not peak:
        yield f"{name} is empty or silent."
    elif request.seconds is None and (sound is None or sound.seconds is None):
        endless = "Music loops" if sound is None else f"{name} never ends"
        yield f"{endless}, so this is its first {seconds:g} s. `seconds` sets the length."
    elif request.seconds is None and sound and (sound.seconds or 0) > MOST_SECONDS:
        yield f"This is the first {MOST_SECONDS} s of {sound.seconds:.0f}."
    if sound and sound.notes and not sound.plays_its_notes:
        yield f"{name} plays MML or a sample, not the `notes` that it still holds."
    if sound and len(sound.notes) > MOST_NOTES:
        yield f"These are the first {MOST_NOTES} notes of {len(sound.notes)}."


def _played(tracks: Sequence[Sequence[Sound]], seconds: float) -> Iterator[PlayedNote]:
    """Nothing, unless notes tell the whole story. Pyxel repeats each track until time is up."""
    if not all(sound.plays_its_notes for track in tracks for sound in track):
        return
    for channel, track in enumerate(tracks):
        ticks = 0
        steps = [(sound, step) for sound in track for step in range(len(sound.notes))]
        for sound, step in itertools.cycle(steps):
            start, length = ticks / _TICKS_A_SECOND, sound.speed / _TICKS_A_SECOND
            if start >= seconds - 1e-3 or not length:
                break
            if sound.notes[step] >= 0:
                yield PlayedNote(channel, start, length, sound.notes[step], sound.volume(step))
            ticks += sound.speed


def _repeating(values: Sequence[int], step: int, default: int) -> int:
    return values[step % len(values)] if values else default


def _letter(letters: str, number: int) -> str:
    return letters[number] if number < len(letters) else str(number)
