"""Commands that read Pyxel's banks once the script has reached `pyxel.run`, or later.

Bulk travels as events. An index that is out of range gives only the bank's `count`.
"""

import ctypes
import os
import sys
from typing import Any

from ..loop.game import Game, Steps
from ..pyxel.music import describe_drift
from ..pyxel.playback import length_of
from ..wire import Json

_real: Any = sys.modules["pyxel.pyxel_binding"]
_SOUND_FIELDS = ("notes", "tones", "volumes", "effects")


def palette(game: Game, request: Json) -> Steps[Json]:
    yield from game.load()
    game.send("pixels", b"".join(bytes(bank.data_ptr()) for bank in _real.images))
    return {"colors": _real.colors[:]}


def image(game: Game, request: Json) -> Steps[Json]:
    yield from game.load()
    if request["index"] >= len(_real.images):
        return {"count": len(_real.images)}
    _send(game, "pixels", _real.images[request["index"]])
    return {"colors": _real.colors[:]}


def tilemap(game: Game, request: Json) -> Steps[Json]:
    yield from game.load()
    if request["index"] >= len(_real.tilemaps):
        return {"count": len(_real.tilemaps)}
    tiles = _real.tilemaps[request["index"]]
    _send(game, "tiles", tiles)
    source = tiles.imgsrc
    number: int | None
    if isinstance(source, int):
        number, source = source, _real.images[source] if source < len(_real.images) else None
    else:
        # Each look at `images` makes new objects, but they share the bank's memory.
        addresses = [ctypes.addressof(bank.data_ptr()) for bank in _real.images]
        address = ctypes.addressof(source.data_ptr())
        number = addresses.index(address) if address in addresses else None
    if source is not None:
        _send(game, "pixels", source)
    return {"colors": _real.colors[:], "imgsrc": number}


def audio(game: Game, request: Json) -> Steps[Json]:
    yield from game.load()
    is_sound, index = request["bank"] == "sound", request["index"]
    bank = _real.sounds if is_sound else _real.musics
    if index >= len(bank):
        return {"count": len(bank)}
    length = bank[index].total_sec() if is_sound else None
    usual = request["endless_seconds"] if length is None else length or 1
    path = os.path.join(game.folder, "audio.wav")
    try:
        bank[index].save(path, min(request["seconds"] or usual, request["most_seconds"]))
        with open(path, "rb") as file:
            game.send("wav", file.read())
    except BaseException as error:
        return {"problem": str(error)}
    sequences = [[index]] if is_sound else [list(sequence) for sequence in bank[index].seqs]
    known = {number for numbers in sequences for number in numbers if number < len(_real.sounds)}
    sounds = {number: {**_describe(_real.sounds[number]), "number": number} for number in known}
    sequences = [[number for number in numbers if number in known] for numbers in sequences]
    lengths = (sum(length_of(_real.sounds[n]) for n in numbers) for numbers in sequences)
    return {
        "tracks": [[sounds[number] for number in numbers] for numbers in sequences],
        "drift": describe_drift(dict(enumerate(lengths))),
    }


def _send(game: Game, name: str, grid: Any) -> None:
    game.send(name, bytes(grid.data_ptr()), width=grid.width, height=grid.height)


def _describe(sound: Any) -> Json:
    lists = {field: list(getattr(sound, field)) for field in _SOUND_FIELDS}
    return {**lists, "speed": sound.speed, "seconds": sound.total_sec()}
