"""Arabic, Persian and Urdu letters, put together from shapes and dots, and joined."""

import unicodedata
from functools import cache
from typing import NamedTuple

from pixelwright.scene.grids import Glyph, Grid, read_blocks
from pixelwright.scene.text.clusters import Cluster

ASCENT = 7
_STROKE_ROW = ASCENT - 1
_JOINER, _NON_JOINER = "\u200d", "\u200c"


class ArabicLetter(NamedTuple):
    # Its shape at the end of a word, and before another letter; None if it joins none after it.
    last: str
    first: str | None = None
    above: str | None = None
    below: str | None = None
    # A mark below that it has only before another letter.
    first_below: str | None = None


_L = ArabicLetter
LETTERS = {
    "ء": _L("hamza"),
    "ا": _L("alef"),
    "ٱ": _L("alef"),
    "أ": _L("alef-short", above="hamza-mark"),
    "إ": _L("alef", below="hamza-mark"),
    "آ": _L("alef-short", above="madda"),
    "ٮ": _L("beh", "beh"),
    "ب": _L("beh", "beh", below="one"),
    "پ": _L("beh", "beh", below="three-down"),
    "ت": _L("beh", "beh", "two"),
    "ث": _L("beh", "beh", "three"),
    "ٹ": _L("beh", "beh", "small-tah"),
    "ج": _L("hah", "hah", below="one"),
    "چ": _L("hah", "hah", below="three-down"),
    "ح": _L("hah", "hah"),
    "خ": _L("hah", "hah", "one"),
    "د": _L("dal"),
    "ذ": _L("dal", above="one"),
    "ڈ": _L("dal", above="small-tah"),
    "ر": _L("reh"),
    "ز": _L("reh", above="one"),
    "ژ": _L("reh", above="three"),
    "ڑ": _L("reh", above="small-tah"),
    "س": _L("seen", "seen"),
    "ش": _L("seen", "seen", "three"),
    "ص": _L("sad", "sad"),
    "ض": _L("sad", "sad", "one"),
    "ط": _L("tah", "tah"),
    "ظ": _L("tah", "tah", "one"),
    "ع": _L("ain", "ain"),
    "غ": _L("ain", "ain", "one"),
    "ف": _L("feh", "feh", "one"),
    "ڤ": _L("feh", "feh", "three"),
    "ق": _L("qaf", "feh", "two"),
    "ڨ": _L("qaf", "feh", "three"),
    "ك": _L("kaf", "keheh"),
    "ک": _L("keheh", "keheh"),
    "گ": _L("gaf", "gaf"),
    "ل": _L("lam", "lam"),
    "م": _L("meem", "meem"),
    "ن": _L("noon", "beh", "one"),
    "ں": _L("noon", "beh"),
    "ه": _L("heh", "knot"),
    "ھ": _L("knot", "knot"),
    "ہ": _L("goal", "goal"),
    "ۂ": _L("goal", "goal", "hamza-mark"),
    "ۃ": _L("goal", above="two"),
    "ة": _L("heh", above="two"),
    "ە": _L("heh"),
    "ۀ": _L("heh", above="hamza-mark"),
    "و": _L("waw"),
    "ؤ": _L("waw", above="hamza-mark"),
    "ى": _L("yeh", "beh"),
    "ي": _L("yeh", "beh", below="two"),
    "ی": _L("yeh", "beh", first_below="two"),
    "ئ": _L("yeh", "beh", "hamza-mark"),
    "ے": _L("barree"),
    "ۓ": _L("barree", above="hamza-mark"),
    "ـ": _L("tatweel", "tatweel"),
}
_SIGN_TWINS = dict(zip("۰۱۲۳۷۸۹٬", "٠١٢٣٧٨٩،", strict=True))


@cache
def _drawings() -> dict[str, Grid]:
    blocks = read_blocks(__package__, "faces/arabic.txt")
    drawings = {name: grid for block in blocks for name, grid in zip(*block, strict=True)}
    return drawings | {"goal": drawings["heh"]}


def sign(character: str) -> Glyph | None:
    """A digit or a punctuation mark."""
    grid = _drawings().get(_SIGN_TWINS.get(character, character))
    return Glyph(grid).trimmed() if grid else None


def join(text: str, start: int, end: int) -> list[Cluster]:
    """The letters of `text[start:end]`, each in the form that its neighbours give it."""
    clusters: list[Cluster] = []
    ligated = -1
    for at in range(start, end):
        if text[at] not in LETTERS or at == ligated:
            continue
        letter, after = LETTERS[text[at]], _neighbour(text, at, 1)
        before = text[_neighbour(text, at, -1) :][:1] if at else ""
        following = LETTERS.get(text[after]) if after < len(text) else None
        joins_before = letter.last != "hamza" and _joins_onward(before)
        joins_after = letter.first is not None and (
            following.last != "hamza" if following else text[after : after + 1] == _JOINER
        )
        if letter.last == "lam" and following and following.last.startswith("alef") and after < end:
            letter, joins_after, ligated = following._replace(last="lam-alef"), False, after
        glyph = _form(letter, joins_before, joins_after)
        cluster = Cluster.of(at, glyph, ASCENT)
        # The stroke to the letter before has taken the place of the gap.
        clusters.append(cluster._replace(advance=glyph.width) if joins_before else cluster)
    return clusters


def _neighbour(text: str, at: int, step: int) -> int:
    """The index of the next character that is no vowel mark; past the end if there is none."""
    at += step
    while 0 <= at < len(text) and _is_transparent(text[at]):
        at += step
    return at if at >= 0 else len(text)


def _is_transparent(character: str) -> bool:
    kind = unicodedata.category(character)
    return kind in ("Mn", "Cf") and character not in (_JOINER, _NON_JOINER)


def _joins_onward(character: str) -> bool:
    return character == _JOINER or (character in LETTERS and LETTERS[character].first is not None)


@cache
def _form(letter: ArabicLetter, joins_before: bool, joins_after: bool) -> Glyph:
    drawings = _drawings()
    if joins_after:
        names = [f"{letter.first}:medial"] * joins_before + [f"{letter.first}:initial"]
    else:
        names = [f"{letter.last}:final"] * joins_before
    names.append(letter.first if joins_after and letter.first else letter.last)
    shape = next(drawings[name] for name in names if name in drawings)
    ink = _places(shape, "#")
    stroke = [x for x, y in ink if y == _STROKE_ROW]
    below = letter.below or (letter.first_below if joins_after else None)
    for name, anchor in ((letter.above, "^"), (below, "v")):
        for x, y in _places(shape, anchor) if name else ():
            mark = drawings[str(name)]
            left, top = x - len(mark[0]) // 2, y if anchor == "v" else y + 1 - len(mark)
            ink |= {(left + dx, top + dy) for dx, dy in _places(mark, "#")}
    left, right = min(x for x, _ in ink), max(x for x, _ in ink) + joins_before
    if joins_before:
        ink |= {(x, _STROKE_ROW) for x in range(max(stroke), right + 1)}
    if joins_after:
        ink |= {(x, _STROKE_ROW) for x in range(left, min(stroke))}
    top, bottom = min(y for _, y in ink), max(y for _, y in ink)
    columns = range(left, right + 1)
    rows = ("".join(".#"[(x, y) in ink] for x in columns) for y in range(top, bottom + 1))
    return Glyph(tuple(rows), top)


def _places(grid: Grid, letter: str) -> set[tuple[int, int]]:
    return {(x, y) for y, row in enumerate(grid) for x, each in enumerate(row) if each == letter}
