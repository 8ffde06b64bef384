"""Fuzz the game side's parsers: `python -m scripts.fuzz.game TARGET -max_total_time=120`.

TARGET is `sounds`, `frames` or `keys`. Install atheris by hand; further flags are libFuzzer's.
"""

import ast
import sys
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["pixelwright"]):
    from pixelwright.cli.game.keys import Keys
    from pixelwright.game.check import strings
    from pixelwright.game.check.api_calls import ApiCalls
    from pixelwright.game.check.budget import Budget
    from pixelwright.game.check.project import Project
    from pixelwright.game.check.resolver import Resolver
    from pixelwright.game.check.source import Source
    from pixelwright.game.check.stubs import installed_api
    from pixelwright.game.contract.results import GameFailure
    from pixelwright.game.play import validation

# Grammars in regular expressions and in Rust give no coverage, so high bytes stand for their words.
SOUND_WORDS = [*"[]{}<>&.,#-+cdrtqvkyol", "@ENV1", "@VIB1", "@GLI1", "@", "99", "4294967296"]
SOUND_WORDS += ["[" * 50, "]9" * 50, "]", "c2", "é", "\ud800", "\u212a", "\u017f", "\u3000"]
FRAME_WORDS = [":", "all", " ", "0", "1", "999999999", "-", "\u0663", "\u00b2", "\ud800"]
KEY_WORDS = [
    "\x1b",
    "\x1b[",
    "\x1bO",
    "u",
    "~",
    ";",
    ":",
    "?",
    "3",
    "55296",
    "57441",
    "999999",
    "ß",
]
PROJECT = Project(Path(__file__), [Path(__file__)], Budget())


def spell(data: bytes, words: list[str]) -> str:
    return "".join(chr(byte) if byte < 128 else words[byte % len(words)] for byte in data)


def sounds(data: bytes) -> None:
    text = repr(spell(data, SOUND_WORDS))
    code = f"s = pyxel.Sound()\ns.mml({text})\ns.set({text}, {text}, {text}, {text}, 1)"
    source = Source(PROJECT.script, ast.parse(code), is_main=True)
    view = ApiCalls(source, Resolver(PROJECT, installed_api()))
    for mistake in (*strings.bad_sounds(view), *strings.bad_mml(view)):
        assert len(mistake.message.encode()) < 1000


def frames(data: bytes) -> None:
    count = 10 ** (data[0] % 10) if data else 1
    with suppress(GameFailure):
        chosen = validation._frames(spell(data[1:], FRAME_WORDS), count, "snapshots[0]")
        assert 0 <= chosen[0] <= chosen[-1] < count


def keys(data: bytes) -> None:
    reader = Keys()
    for moment, received in enumerate(data.split(b"\0")):
        if event := reader.event(spell(received, KEY_WORDS), moment / 30):
            validation.check_buttons("keys", event.buttons or ())
            event.model_dump_json()


if __name__ == "__main__":
    target = {"sounds": sounds, "frames": frames, "keys": keys}[sys.argv.pop(1)]
    atheris.Setup(sys.argv, target)
    atheris.Fuzz()
