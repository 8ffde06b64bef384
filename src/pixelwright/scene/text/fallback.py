"""The 7 x 7 face for kana, kanji, hanzi and Hangul, read when a text first needs it.

`faces/cjk.bin` is made by `scripts/convert_cjk_font.py`. After its signature come records in code
point order: the code point in two bytes, high byte first, then a byte for each row, whose highest
bit is the leftmost pixel.
"""

from bisect import bisect_left
from functools import cache
from importlib.resources import files

from pixelwright.scene.grids import Grid

SIGNATURE = b"PWCJK\x01"
SIDE = 7
RECORD_BYTES = 2 + SIDE
# No earlier character is in the file.
FIRST = 0x3001

_LETTERS = str.maketrans("01", ".#")


@cache
def records() -> bytes:
    data = files(__package__).joinpath("faces/cjk.bin").read_bytes()
    return data.removeprefix(SIGNATURE)


def find(character: str) -> Grid | None:
    if not FIRST <= ord(character) <= 0xFFFF:
        return None
    data, wanted = records(), ord(character).to_bytes(2, "big")
    starts = range(0, len(data), RECORD_BYTES)
    start = RECORD_BYTES * bisect_left(starts, wanted, key=lambda at: data[at : at + 2])
    if data[start : start + 2] != wanted:
        return None
    rows = data[start + 2 : start + RECORD_BYTES]
    return tuple(f"{row:08b}"[:SIDE].translate(_LETTERS) for row in rows)
